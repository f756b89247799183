//! What a policy declares about itself, and the Kubewarden metadata derived from it.
//!
//! A [`Declaration`] is a policy's `metadata.yml`. It travels inside the module, in the
//! [`Metadata`] section that Kubewarden reads, so a host needs nothing but the module.

mod declaration;
pub mod examples;
mod matching;
mod metadata;

pub use declaration::{Declaration, FailurePolicy, Gate, Read, Setting, Upstream};
pub use matching::{LabelSelector, MatchExpression, Operation, Rule};
pub use metadata::{KindRef, Metadata};
