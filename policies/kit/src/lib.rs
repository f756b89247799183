//! What every tidegate policy is made from.
//!
//! A rule reads the [`Request`] through [`Field`]s, which borrow from the request's text and know
//! their own path, and writes denials and edits to a [`Verdict`]. It handles no errors: a field of
//! the wrong type reads as absent, a failed look-up as empty, and either way the kit denies the
//! request and says why. [`policy!`] does the rest. See `docs/adding-a-policy.md`.

mod cluster;
pub mod direct;
mod finding;
mod host;
mod json;
pub mod names;
mod policy;
pub mod quantity;
mod request;
pub mod selector;
mod sort;
pub mod spelling;
#[cfg(not(target_os = "wasi"))]
pub mod trial;
mod verdict;
#[cfg(target_os = "wasi")]
#[doc(hidden)]
pub mod wapc;

pub use cluster::{Lookup, Narrowing};
pub use finding::Finding;
pub use host::Host;
pub use json::{Document, Field, IntOrString, Path, Segment, Shape, SyntaxError, index};
pub use policy::Policy;
pub use request::{Operation, Request};
pub use sort::sorted_by_key;
pub use tidegate_macros::policy;
pub use verdict::Verdict;
