//! Holds glslang to a share of time and memory.
//!
//! A few lines of macros, nested structures or huge arrays can keep it busy for years, and it has no
//! limits of its own and no way to be interrupted. So it is watched, and stopped with its process.

use std::process::ExitStatus;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{panic, process, thread};

use cpu_time::ProcessTime;

use crate::failure::Failure;

/// For the whole process, which holds tables for each version of GLSL that it has read.
const MEMORY_BYTES: usize = 232 << 20;
/// What a shader may take however many tables there are.
const LEAST_ROOM_BYTES: usize = 128 << 20;
/// More than may be used, so that deep recursion meets the limit and not the stack's end.
const STACK_BYTES: usize = 2 * MEMORY_BYTES;
/// Processor time, which a busy machine does not use up.
const LEAST_TIME: Duration = Duration::from_millis(400);
const TIME_PER_BYTE: Duration = Duration::from_micros(10);
const WATCH_INTERVAL: Duration = Duration::from_millis(4);

const OUT_OF_TIME: i32 = 70;
const OUT_OF_MEMORY: i32 = 71;

fn resident_bytes() -> usize {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem)
}

/// Does `work`, or ends the process. `text_bytes` grows as `work` reads includes.
pub fn within<T: Send>(text_bytes: &AtomicUsize, work: impl FnOnce() -> T + Send) -> T {
    let (start, most_bytes) =
        (ProcessTime::now(), MEMORY_BYTES.max(resident_bytes() + LEAST_ROOM_BYTES));
    let (running, finished) = mpsc::channel::<()>();
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || {
            let _hangs_up_at_the_end = running;
            work()
        });
        while finished.recv_timeout(WATCH_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            let bytes = text_bytes.load(Ordering::Relaxed) as u32;
            if resident_bytes() > most_bytes {
                process::exit(OUT_OF_MEMORY);
            } else if start.elapsed() > LEAST_TIME + TIME_PER_BYTE * bytes {
                process::exit(OUT_OF_TIME);
            }
        }
        let worker = worker.unwrap_or_else(|_| process::exit(OUT_OF_MEMORY));
        worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}

/// Why a process that ran glslang has ended.
pub fn explain(status: ExitStatus) -> Failure {
    let hint = "for translating GLSL; look for runaway macros, types or expressions";
    match status.code() {
        Some(OUT_OF_TIME) => {
            Failure::over_limit(format!("{LEAST_TIME:?} plus {TIME_PER_BYTE:?} a byte"), hint)
        }
        Some(OUT_OF_MEMORY) => Failure::over_limit(format!("{} MiB", MEMORY_BYTES >> 20), hint),
        _ => Failure::new(format!("glslang crashed on this shader ({status})")),
    }
}
