//! Everything that a module can see of its host, written once for every engine.
//!
//! An engine makes a fresh instance, links each of its imports to [`Exchange::import`], runs the
//! [`STARTERS`] that it exports, calls [`ENTRY`] with [`Exchange::arguments`], and gives the result to
//! [`Exchange::finish`]. Where it can, it calls the [`DIRECT_ENTRY`] in place of the starters and that entry.

mod exchange;
mod grants;
mod host_calls;
mod payload;
mod wasi;

use std::{sync::Arc, time::Duration};

pub use exchange::{Exchange, Import, Interrupt, Memory};
pub use grants::Grants;
pub(crate) use payload::Payload;

use crate::{Fault, cluster::Cluster};

/// The exports that set an instance up, in their order. Each is optional.
pub const STARTERS: [&str; 2] = ["_start", "wapc_init"];
/// The export that performs an operation.
pub const ENTRY: &str = "__guest_call";
/// The export of the kit's modules for an exchange that [is direct](Exchange::is_direct).
pub const DIRECT_ENTRY: &str = tidegate_declaration::Metadata::DIRECT_ENTRY;

/// Runs one module.
pub trait Sandbox: Send + Sync {
    /// Compiles and links the module now, and not on the first call.
    fn prepare(&self) -> Result<(), Fault>;

    /// Carries out an exchange in a fresh instance, and returns the module's answer.
    fn call(&self, exchange: Exchange, timeout: Duration) -> Result<Vec<u8>, Fault>;
}

/// The world as one evaluation sees it.
#[derive(Clone)]
pub struct Environment {
    /// What look-ups read. Without one they fail.
    pub cluster: Option<Arc<dyn Cluster>>,
    /// The time since 1970.
    pub now: Duration,
    /// What all its randomness follows from.
    pub seed: [u8; 32],
}
