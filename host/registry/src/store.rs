//! Pulled manifests and modules on disk, each under its digest.
//!
//! Tags are not kept, so none can be stale. What is read is verified, so the folder needs no trust.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use crate::digest::Digest;

pub struct Store<'a> {
    folder: Option<&'a Path>,
}

impl<'a> Store<'a> {
    pub fn new(folder: Option<&'a Path>) -> Self {
        Self { folder }
    }

    pub fn get(&self, digest: Digest) -> Option<Vec<u8>> {
        let content = fs::read(self.folder?.join(digest.hex())).ok()?;
        (Digest::of(&content) == digest).then_some(content)
    }

    /// Adds an entry whole or not at all.
    pub fn put(&self, content: &[u8]) -> io::Result<()> {
        let folder = self.folder.ok_or_else(|| io::Error::other("there is no cache folder"))?;
        let path = folder.join(Digest::of(content).hex());
        if fs::read(&path).is_ok_and(|stored| stored == content) {
            return Ok(());
        }
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(content)?;
        file.persist(path)?;
        Ok(())
    }
}
