//! Admission without I/O: requests, policies, the cluster view and the API server's pipeline.
//!
//! The command line, the webhook and the browser are thin front ends to this crate, so they cannot
//! disagree. Each brings a [`Sandbox`] that runs modules, and a [`Cluster`](cluster::Cluster).

pub mod cluster;
mod fault;
pub mod guest;
mod policy;
mod request;
mod verdict;

pub use fault::Fault;
pub use guest::{Environment, Grants, Sandbox};
pub use policy::{DEFAULT_TIMEOUT, Module, Policy, SettingsError};
pub use request::{MAX_REQUEST_BYTES, MAX_REQUEST_DEPTH, Request, RequestError};
pub use tidegate_kit::{Finding, Path, Segment};
pub use verdict::Verdict;
