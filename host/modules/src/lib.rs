//! Finds a policy module by name, path or registry reference, and carries the built-in ones.

pub mod config;
mod loader;
mod section;

pub use loader::{LoadError, Loader};
pub use section::{SectionError, read_metadata};
use tidegate_declaration::{Declaration, Metadata};

/// Every policy of this workspace, by name.
pub static BUILT_IN: &[BuiltIn] = include!(concat!(env!("OUT_DIR"), "/built_in.rs"));

/// A module inside the binary.
#[derive(Clone, Copy)]
pub struct BuiltIn {
    /// The policy's name.
    pub name: &'static str,
    /// The module, with its metadata section.
    pub wasm: &'static [u8],
}

impl BuiltIn {
    /// The built-in policy of that name. An error names the nearest one.
    pub fn named(name: &str) -> Result<Self, LoadError> {
        BUILT_IN.iter().find(|policy| policy.name == name).copied().ok_or_else(|| {
            LoadError::UnknownName(tidegate_kit::spelling::unknown(
                "built-in policy",
                name,
                BUILT_IN.iter().map(|policy| policy.name),
            ))
        })
    }

    /// What its metadata section says.
    pub fn metadata(self) -> Metadata {
        read_metadata(self.wasm).ok().flatten().expect("`policy!` writes a metadata section")
    }

    /// Its `metadata.yml`.
    pub fn declaration(self) -> Declaration {
        self.metadata().tidegate.expect("`policy!` puts the declaration into the metadata")
    }
}
