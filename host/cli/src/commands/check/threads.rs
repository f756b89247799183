//! Spreads a check over all cores, and shows a terminal how far it is.

use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use tidegate_admission::{OneThread, Workers};

/// Fewer items are done before threads would have started.
const MIN_SHARED: usize = 16;
/// Fewer items are done before a bar could be read.
const MIN_SHOWN: usize = 2000;

/// Rayon's threads, with what the progress bar calls their work.
pub struct Threads(pub &'static str);

impl Workers for Threads {
    fn map<T: Send, U: Send>(&self, items: Vec<T>, work: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
        if items.len() < MIN_SHARED {
            return OneThread.map(items, work);
        }
        let bar = ProgressBar::new(items.len() as u64).with_prefix(self.0);
        if items.len() < MIN_SHOWN || bar.is_hidden() {
            return items.into_par_iter().map(work).collect();
        }
        let style =
            ProgressStyle::with_template("{prefix:.bold} {wide_bar} {human_pos}/{human_len}");
        bar.set_style(style.expect("the template is valid"));
        let results = items.into_par_iter().map(work).inspect(|_| bar.inc(1)).collect();
        bar.finish_and_clear();
        results
    }
}
