//! One job for each of many inputs.

use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

/// As much as the main thread has.
const WORKER_STACK_BYTES: usize = 8 << 20;

/// Runs `job` on every core, with a progress bar on a terminal. Results come in the inputs' order.
pub fn map<T: Sync, R: Send>(inputs: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let pool = || rayon::ThreadPoolBuilder::new().stack_size(WORKER_STACK_BYTES).build().ok();
    let Some(pool) = (inputs.len() > 1).then(pool).flatten() else {
        return inputs.iter().map(job).collect();
    };
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left");
    let bar = ProgressBar::new(inputs.len() as u64).with_style(style.expect("a valid template"));
    let jobs = inputs.par_iter().with_max_len(1).map(&job).inspect(|_| bar.inc(1));
    let results = pool.install(|| jobs.collect());
    bar.finish_and_clear();
    results
}
