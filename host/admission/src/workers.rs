//! How independent pieces of work are run, which is the front end's choice.

/// Runs work, on as many threads as it likes.
pub trait Workers {
    /// Does the work for batches of any size, and joins their results in the order of the items.
    fn batches<T: Send, U: Send>(
        &self,
        items: Vec<T>,
        work: impl Fn(Vec<T>) -> Vec<U> + Send + Sync,
    ) -> Vec<U>;

    /// Does the work for every item. The results are in the order of the items.
    fn map<T: Send, U: Send>(&self, items: Vec<T>, work: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
        self.batches(items, |batch| batch.into_iter().map(&work).collect())
    }

    /// Gets rid of a large value. A program that is about to end need not free it.
    fn discard<T>(&self, value: T) {
        drop(value);
    }
}

/// Does everything on the calling thread.
pub struct OneThread;

impl Workers for OneThread {
    fn batches<T: Send, U: Send>(
        &self,
        items: Vec<T>,
        work: impl Fn(Vec<T>) -> Vec<U> + Send + Sync,
    ) -> Vec<U> {
        work(items)
    }
}
