//! Compiled modules on disk. Whatever goes wrong here costs only the time to compile again.
//!
//! An entry is native code, so it is trusted only in a folder that nobody else can write to. It
//! starts with a checksum, which catches the damage that wasmtime would otherwise execute.

use std::{
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use sha2::{Digest, Sha256};
use wasmtime::{Engine, Module};

/// Entries of other releases are deleted once they are this old.
const MAX_AGE: Duration = Duration::from_hours(30 * 24);

#[derive(Clone)]
pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub fn compile(&self, engine: &Engine, wasm: &[u8]) -> wasmtime::Result<Module> {
        if let Err(error) = make_private(&self.folder) {
            tracing::debug!(folder = %self.folder.display(), %error, "the compile cache is not used");
            return Module::from_binary(engine, wasm);
        }
        let mut compiler = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut compiler);
        let path = self.folder.join(format!(
            "{}-{:016x}",
            hex::encode(Sha256::digest(wasm)),
            compiler.finish()
        ));
        if let Some(module) = load(engine, &path) {
            return Ok(module);
        }
        let module = Module::from_binary(engine, wasm)?;
        if let Err(error) = self.store(&path, &module.serialize()?) {
            tracing::debug!(folder = %self.folder.display(), %error, "the compile cache cannot be written");
        }
        Ok(module)
    }

    fn store(&self, path: &Path, code: &[u8]) -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(&checksum(path, code))?;
        file.write_all(code)?;
        file.persist(path)?;
        for entry in fs::read_dir(&self.folder)?.flatten() {
            if entry.metadata()?.modified()?.elapsed().is_ok_and(|age| age > MAX_AGE) {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }
}

#[expect(unsafe_code, reason = "loading native code is what a compile cache is for")]
fn load(engine: &Engine, path: &Path) -> Option<Module> {
    let entry = fs::read(path).ok()?;
    let (recorded, code) = entry.split_first_chunk()?;
    // SAFETY: only this user can write to the folder, and the checksum shows that these are the
    // bytes that `Module::serialize` gave for this very entry.
    (*recorded == checksum(path, code))
        .then(|| unsafe { Module::deserialize(engine, code) }.ok())?
}

/// Covers the entry's name too, so that one module's code cannot pass for another's.
fn checksum(path: &Path, code: &[u8]) -> [u8; 32] {
    Sha256::new()
        .chain_update(path.file_name().unwrap_or_default().as_encoded_bytes())
        .chain_update(code)
        .finalize()
        .into()
}

#[cfg(unix)]
fn make_private(folder: &Path) -> io::Result<()> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};

    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let metadata = fs::metadata(folder)?;
    let is_private =
        metadata.uid() == rustix::process::geteuid().as_raw() && metadata.mode() & 0o022 == 0;
    if is_private { Ok(()) } else { Err(io::Error::other("others can write to it")) }
}

/// The cache folder of a Windows profile is its user's alone.
#[cfg(not(unix))]
fn make_private(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)
}
