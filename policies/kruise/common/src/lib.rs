//! What the Kruise policies share.

pub mod distinct;
pub mod go_json;
pub mod image;
pub mod job;
pub mod pull_policy;
pub mod scope;
