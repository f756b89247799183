//! Admission without I/O: requests, policies, the cluster view and the API server's pipeline.
//!
//! The command line, the webhook and the browser are thin front ends to this crate, so they cannot
//! disagree. Each brings a [`Sandbox`] that runs modules, and a [`Cluster`](cluster::Cluster).

pub mod check;
pub mod cluster;
mod fault;
pub mod guest;
mod kinds;
pub mod manifest;
mod policy;
mod request;
mod schema;
mod syntax;
mod verdict;
mod workers;
mod workloads;

pub use fault::Fault;
pub use guest::{Environment, Grants, Sandbox};
pub use policy::{DEFAULT_TIMEOUT, Module, Policy, SettingsError};
pub use request::{MAX_REQUEST_BYTES, MAX_REQUEST_DEPTH, Request, RequestError};
pub use syntax::{MAX_DEPTH, to_yaml};
pub use tidegate_kit::{Finding, Path, Segment};
pub use verdict::Verdict;
pub use workers::{OneThread, Workers};
