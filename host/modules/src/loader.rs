//! From a policy's reference to a module that can be run.

use std::{borrow::Cow, fs, io, path::Path, sync::Arc};

use tidegate_admission::Module;
use tidegate_declaration::Metadata;
use tidegate_engine::Engine;
use tidegate_registry::Registries;

use crate::{BuiltIn, SectionError, read_metadata};

/// Why a reference gives no module. The caller names the reference.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// It looks like a built-in policy's name, but is none.
    #[error("{0}")]
    UnknownName(String),
    /// The file cannot be read.
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    /// The module cannot be pulled.
    #[error(transparent)]
    Registry(#[from] tidegate_registry::Error),
    /// The file is not a policy.
    #[error(transparent)]
    Section(#[from] SectionError),
    /// It is a sort of policy that tidegate does not run.
    #[error("tidegate does not support {0}")]
    Unsupported(String),
}

/// Loads modules into one engine.
#[derive(Clone)]
pub struct Loader {
    engine: Engine,
    registries: Arc<Registries>,
}

impl Loader {
    /// A loader for an engine. It reaches registries by HTTPS, and keeps nothing that it pulls.
    pub fn new(engine: Engine) -> Self {
        Self { engine, registries: Arc::default() }
    }

    /// The same loader, with another way to registries.
    pub fn pulling_from(self, registries: Registries) -> Self {
        Self { registries: Arc::new(registries), ..self }
    }

    /// Loads a module by any reference that [`Loader::read`] takes. A pull blocks the thread.
    pub fn load(&self, reference: &str) -> Result<Module, LoadError> {
        let wasm = Self::read(reference, &self.registries)?;
        let metadata = read_metadata(&wasm)?.unwrap_or_default();
        refuse_unsupported(&metadata)?;
        Ok(Module { metadata: Arc::new(metadata), sandbox: self.engine.sandbox(wasm) })
    }

    /// The bytes of a built-in policy by its name, or of a module by its path or its `file://` or
    /// `registry://` URL.
    pub fn read(reference: &str, registries: &Registries) -> Result<Cow<'static, [u8]>, LoadError> {
        Ok(match reference.split_once("://") {
            Some(("file", path)) => fs::read(path)?.into(),
            Some(("registry", _)) => registries.pull(&reference.parse()?)?.wasm.into(),
            Some((scheme, _)) => {
                return Err(LoadError::Unsupported(format!("{scheme}:// references")));
            }
            None => match BuiltIn::named(reference) {
                Ok(built_in) => built_in.wasm.into(),
                Err(_)
                    if reference.contains(['/', '\\', '.']) || Path::new(reference).is_file() =>
                {
                    fs::read(reference)?.into()
                }
                Err(unknown) => return Err(unknown),
            },
        })
    }
}

fn refuse_unsupported(metadata: &Metadata) -> Result<(), LoadError> {
    Err(LoadError::Unsupported(match (&*metadata.execution_mode, &*metadata.policy_type) {
        (Metadata::WAPC, Metadata::KUBERNETES) => return Ok(()),
        (Metadata::WAPC, other) => format!("{other} policies"),
        (mode @ ("opa" | "gatekeeper"), _) => format!("Rego modules (execution mode {mode})"),
        ("wasi", _) => "WASI modules (execution mode wasi)".into(),
        (mode, _) => format!("the execution mode {mode}"),
    }))
}
