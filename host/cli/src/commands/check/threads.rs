//! Spreads a check over all cores, and shows a terminal how far it is.

use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use tidegate_admission::Workers;

/// Fewer items are done before threads would have started.
const MIN_SHARED: usize = 16;
/// Fewer items are done before a bar could be read.
const MIN_SHOWN: usize = 2000;
/// Enough that threads finish together.
const BATCHES_PER_THREAD: usize = 8;
/// Bounds how long the other threads wait for the last batch.
const MAX_BATCH: usize = 128;

/// Rayon's threads, with what the progress bar calls their work.
pub struct Threads(pub &'static str);

impl Workers for Threads {
    fn batches<T: Send, U: Send>(
        &self,
        items: Vec<T>,
        work: impl Fn(Vec<T>) -> Vec<U> + Send + Sync,
    ) -> Vec<U> {
        if items.len() < MIN_SHARED {
            return work(items);
        }
        let bar =
            if items.len() < MIN_SHOWN { ProgressBar::hidden() } else { self.bar(items.len()) };
        let size = items.len().div_ceil(BATCHES_PER_THREAD * rayon::current_num_threads());
        let batches = items.into_par_iter().chunks(size.min(MAX_BATCH)).with_max_len(1);
        let counted = |batch: Vec<T>| {
            let count = batch.len() as u64;
            let done = work(batch);
            bar.inc(count);
            done
        };
        let results: Vec<_> = batches.map(counted).collect();
        bar.finish_and_clear();
        let mut joined = Vec::with_capacity(results.iter().map(Vec::len).sum());
        for batch in results {
            joined.extend(batch);
        }
        joined
    }

    fn discard<T>(&self, value: T) {
        std::mem::forget(value);
    }
}

impl Threads {
    fn bar(&self, items: usize) -> ProgressBar {
        let style =
            ProgressStyle::with_template("{prefix:.bold} {wide_bar} {human_pos}/{human_len}");
        let bar = ProgressBar::new(items as u64).with_prefix(self.0);
        bar.with_style(style.expect("the template is valid"))
    }
}
