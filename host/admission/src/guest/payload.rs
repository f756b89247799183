//! What an operation is given.

use std::sync::{Arc, OnceLock};

use tidegate_kit::index;

/// A larger payload is indexed in the sandbox, where its time and memory are bounded.
const MAX_INDEXED_BYTES: usize = 1 << 20;

/// An operation's JSON text. Modules that are sent the same text can share it, and so its index.
pub struct Payload {
    pub(super) text: String,
    index: OnceLock<Vec<u8>>,
}

impl Payload {
    pub fn new(text: String) -> Arc<Self> {
        Arc::new(Self { text, index: OnceLock::new() })
    }

    /// A module that gets an empty index makes its own.
    pub(super) fn index(&self) -> &[u8] {
        let write = || index::write(&self.text).ok();
        let is_small = self.text.len() <= MAX_INDEXED_BYTES;
        self.index.get_or_init(|| is_small.then(write).flatten().unwrap_or_default())
    }
}
