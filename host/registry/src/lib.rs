//! Pushes and pulls policy modules as Kubewarden's OCI artifacts.

mod artifact;
mod digest;
mod error;
mod login;
mod reference;
mod response;
mod session;
mod sources;
mod store;

use std::{io, panic, path::PathBuf, thread};

pub use error::{Cause, Error};
pub use reference::Reference;
pub use sources::Sources;
use tidegate_declaration::Metadata;

use crate::{digest::Digest, session::Session, store::Store};

/// The largest module that is pulled or pushed.
pub const MAX_MODULE_BYTES: u64 = 64 << 20;

/// The way to every registry. Nothing is started or read until one is asked for something.
///
/// Its methods block, and may be called inside or outside an async runtime.
#[derive(Clone, Debug, Default)]
pub struct Registries {
    /// Whom to trust.
    pub sources: Sources,
    /// The folder of Docker's `config.json`, unless it is the one that Docker would use.
    pub docker_config: Option<PathBuf>,
    /// Where pulled modules are kept, if anywhere.
    pub store: Option<PathBuf>,
}

/// A module whose digest has been verified.
#[derive(Debug)]
pub struct Pulled {
    /// The module.
    pub wasm: Vec<u8>,
    /// The reference that will always give this module.
    pub immutable: Reference,
    /// Whether the store has it now. If not, the next pull is another download.
    pub stored: io::Result<()>,
}

impl Registries {
    /// Gets a module. The registry is always asked what a tag means; a digest may need no network.
    pub fn pull(&self, reference: &Reference) -> Result<Pulled, Error> {
        let store = Store::new(self.store.as_deref());
        let from_store = || {
            let manifest = store.get(reference.digest()?)?;
            let wasm = store.get(artifact::module_layer(&manifest).ok()?.digest)?;
            Some((manifest, wasm))
        };
        let download = async || {
            let mut session = Session::open(self, reference, "pull").await?;
            let manifest = session.get_manifest().await?;
            let digest = artifact::module_layer(&manifest)?.digest;
            match store.get(digest) {
                Some(wasm) => Ok((manifest, wasm)),
                None => Ok((manifest, session.get_module(digest).await?)),
            }
        };
        let (manifest, wasm) = from_store().map_or_else(|| block_on(download), Ok)?;
        if !wasm.starts_with(b"\0asm") {
            return Err(Error::NotPolicy("its layer is not a WebAssembly module".into()));
        }
        let stored = store.put(&wasm).and_then(|()| store.put(&manifest));
        Ok(Pulled { immutable: reference.pinned(Digest::of(&manifest)), wasm, stored })
    }

    /// Publishes a module under a tag, and returns the reference that will always give it.
    pub fn push(
        &self,
        reference: &Reference,
        wasm: &[u8],
        metadata: &Metadata,
    ) -> Result<Reference, Error> {
        if reference.digest().is_some() {
            return Err(Error::Reference("a module is pushed to a tag, not to a digest".into()));
        }
        if wasm.len() as u64 > MAX_MODULE_BYTES {
            return Err(Error::TooLarge { what: "module", limit: MAX_MODULE_BYTES });
        }
        let manifest = artifact::manifest(wasm, metadata);
        block_on(async || {
            let mut session = Session::open(self, reference, "pull,push").await?;
            session.put_blob(wasm).await?;
            session.put_blob(artifact::CONFIG).await?;
            session.put_manifest(&manifest).await
        })?;
        Ok(reference.pinned(Digest::of(&manifest)))
    }
}

/// Works on a thread of its own, since the caller's may already be running a runtime.
fn block_on<T: Send>(work: impl AsyncFnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    let run = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        runtime.map_err(Error::Runtime)?.block_on(work())
    };
    thread::scope(|scope| scope.spawn(run).join())
        .unwrap_or_else(|cause| panic::resume_unwind(cause))
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use super::*;

    #[tokio::test]
    async fn a_pull_may_be_made_inside_a_runtime() {
        let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let outcome = Registries::default().pull(&format!("{closed}/policy").parse().unwrap());
        assert!(matches!(outcome, Err(Error::Unreachable(..) | Error::Client(_))), "{outcome:?}");
    }
}
