//! `--trace`: a line of JSON for each instruction that a simulator runs.

use std::fmt::{self, Display};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Serialize, Serializer};
use warpsmith::internals::reference::trace::{Sink, Tracer};
use warpsmith::internals::reference::world::{Cause, Trap};
use warpsmith::simulate::{Access, Record, Written};

use crate::failure::{Failure, Result};
use crate::files;

/// Unlike other outputs it is written as the run goes, since it can be larger than memory.
#[derive(Clone)]
pub struct Trace(Arc<Mutex<Output>>);

struct Output {
    path: PathBuf,
    /// The file is opened by the first line, so that a run which never starts leaves the old one.
    writer: Option<BufWriter<Box<dyn Write + Send>>>,
    error: Option<io::Error>,
}

impl Trace {
    /// Fails if `path` is one of the command's other files.
    pub fn create<'p>(
        path: &Path,
        inputs: impl IntoIterator<Item = &'p PathBuf>,
        outputs: impl IntoIterator<Item = &'p PathBuf>,
    ) -> Result<Self> {
        inputs.into_iter().try_for_each(|input| files::refuse_overwrite(path, input))?;
        if outputs.into_iter().any(|output| files::identity(output) == files::identity(path)) {
            return Err(
                Failure::usage("the trace and another output would both go here").in_file(path)
            );
        }
        let output = Output { path: path.to_owned(), writer: None, error: None };
        Ok(Self(Arc::new(Mutex::new(output))))
    }

    fn output(&self) -> MutexGuard<'_, Output> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn tracer(&self, stage: &'static str) -> Tracer {
        Arc::new(StageTrace { trace: self.clone(), stage, warps: AtomicU64::new(0) })
    }

    /// Reports any failure to write, which has also stopped the run. If nothing ran and the command
    /// has `succeeded`, the trace is empty.
    pub fn finish(self, succeeded: bool) -> Result<()> {
        let mut output = self.output();
        let finished = match output.error.take() {
            Some(error) => Err(error),
            None if output.writer.is_none() && !succeeded => Ok(()),
            None => output.writer().and_then(Write::flush),
        };
        finished.map_err(|error| files::cannot_write(&output.path, error))
    }
}

impl Output {
    fn writer(&mut self) -> io::Result<&mut BufWriter<Box<dyn Write + Send>>> {
        Ok(match &mut self.writer {
            Some(writer) => writer,
            none => none.insert(BufWriter::new(files::open_output(&self.path)?)),
        })
    }

    fn write(&mut self, line: &Line<'_>) -> io::Result<()> {
        let writer = self.writer()?;
        serde_json::to_writer(&mut *writer, line)?;
        writer.write_all(b"\n")
    }
}

struct StageTrace {
    trace: Trace,
    stage: &'static str,
    warps: AtomicU64,
}

impl Sink for StageTrace {
    fn next_warp(&self) -> u64 {
        self.warps.fetch_add(1, Ordering::Relaxed)
    }

    fn take(
        &self,
        warp: u64,
        records: &[Record],
        trap: Option<&Trap>,
    ) -> std::result::Result<(), Cause> {
        let mut output = self.trace.output();
        let mut lines = records.iter().map(|record| Line::new(self.stage, warp, record, trap));
        lines.try_for_each(|line| output.write(&line)).map_err(|error| {
            output.error = Some(error);
            Cause::Host("the trace cannot be written".into())
        })
    }
}

#[derive(Serialize)]
struct Line<'a> {
    stage: &'static str,
    warp: u64,
    address: u32,
    text: Text<'a>,
    active: Hex,
    executed: Hex,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    writes: Vec<WrittenFields<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    memory: Option<MemoryFields>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trap: Option<Text<'a>>,
}

#[derive(Serialize)]
struct WrittenFields<'a> {
    register: Text<'a>,
    /// By lane, as far as the last that wrote it.
    values: Vec<Option<u32>>,
}

#[derive(Serialize)]
struct MemoryFields {
    space: &'static str,
    kind: &'static str,
    accesses: Vec<AccessFields>,
}

#[derive(Serialize)]
struct AccessFields {
    lane: usize,
    slot: u32,
    address: Hex,
    bytes: u32,
}

impl<'a> Line<'a> {
    fn new(stage: &'static str, warp: u64, record: &'a Record, trap: Option<&'a Trap>) -> Self {
        let access = |&Access { lane, slot, address, bytes, .. }: &Access| AccessFields {
            lane,
            slot,
            address: Hex(address),
            bytes,
        };
        Self {
            stage,
            warp,
            address: record.instruction.address(),
            text: Text(&record.instruction),
            active: Hex(record.active),
            executed: Hex(record.executed),
            writes: record.writes.iter().map(WrittenFields::new).collect(),
            memory: record.instruction.memory().map(|memory| MemoryFields {
                space: memory.space.name(),
                kind: memory.kind.name(),
                accesses: record.accesses.iter().map(access).collect(),
            }),
            trap: trap.map(|trap| Text(&trap.cause)),
        }
    }
}

impl<'a> WrittenFields<'a> {
    fn new(Written { register, lanes, values, .. }: &'a Written) -> Self {
        let value = |lane: u32| (lanes >> lane & 1 != 0).then_some(values[lane as usize]);
        let values = (0..u64::BITS - lanes.leading_zeros()).map(value).collect();
        Self { register: Text(register), values }
    }
}

struct Text<'a>(&'a dyn Display);

impl Serialize for Text<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(self.0)
    }
}

/// A string, because many readers of JSON keep only 53 bits of a number.
struct Hex(u64);

impl Serialize for Hex {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:#x}", self.0))
    }
}

impl fmt::Debug for StageTrace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the trace of the {} stage", self.stage)
    }
}
