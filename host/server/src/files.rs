//! Notices when files change.

use std::{fs, mem, path::PathBuf, thread, time::Duration};

/// Reading the files again sees through every way of replacing them, a volume's symlink swap included.
const POLL: Duration = Duration::from_millis(250);

/// What each file holds, or why one cannot be read.
type Contents = Result<Vec<Vec<u8>>, String>;

/// Files that belong together.
pub struct Files {
    paths: Vec<PathBuf>,
    settled: Contents,
    latest: Contents,
}

impl Files {
    pub fn new(paths: Vec<PathBuf>) -> Self {
        let contents = read(&paths);
        Self { paths, settled: contents.clone(), latest: contents }
    }

    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// What the files held when they last settled, in the order of their paths.
    pub fn contents(&self) -> anyhow::Result<&[Vec<u8>]> {
        self.settled.as_deref().map_err(|error| anyhow::anyhow!("{error}"))
    }

    /// Waits a moment, and says whether the files have settled on new contents.
    ///
    /// Two readings must agree, so that a file is not taken while it is half written.
    pub fn poll(&mut self) -> bool {
        thread::sleep(POLL);
        let previous = mem::replace(&mut self.latest, read(&self.paths));
        let changed = previous == self.latest && previous != self.settled;
        if changed {
            self.settled = previous;
        }
        changed
    }
}

fn read(paths: &[PathBuf]) -> Contents {
    let read =
        |path: &PathBuf| fs::read(path).map_err(|error| format!("{}: {error}", path.display()));
    paths.iter().map(read).collect()
}
