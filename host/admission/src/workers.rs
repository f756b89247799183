//! How independent pieces of work are run, which is the front end's choice.

/// Runs work, on as many threads as it likes.
pub trait Workers {
    /// Does the work for every item. The results are in the order of the items.
    fn map<T: Send, U: Send>(&self, items: Vec<T>, work: impl Fn(T) -> U + Send + Sync) -> Vec<U>;
}

/// Does everything on the calling thread.
pub struct OneThread;

impl Workers for OneThread {
    fn map<T: Send, U: Send>(&self, items: Vec<T>, work: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
        items.into_iter().map(work).collect()
    }
}
