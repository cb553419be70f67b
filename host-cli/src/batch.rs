//! One job for each of many inputs.

use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use rayon::{ThreadBuilder, ThreadPoolBuilder};

/// As much as the main thread has.
const WORKER_STACK_BYTES: usize = 8 << 20;

/// Runs `job` on every core, with a progress bar on a terminal. Results come in the inputs' order.
pub fn map<T: Sync, R: Send>(inputs: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if inputs.len() < 2 {
        return inputs.iter().map(job).collect();
    }
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left");
    let bar = ProgressBar::new(inputs.len() as u64).with_style(style.expect("a valid template"));
    let jobs = inputs.par_iter().with_max_len(1).map(&job).inspect(|_| bar.inc(1));
    // The threads end here, so that none takes a signal while the outputs are written.
    let results = ThreadPoolBuilder::new()
        .stack_size(WORKER_STACK_BYTES)
        .build_scoped(ThreadBuilder::run, |pool| pool.install(|| jobs.collect()));
    bar.finish_and_clear();
    results.unwrap_or_else(|_| inputs.iter().map(&job).collect())
}
