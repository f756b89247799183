//! JSON that is read in place and changed by naming what changes.

mod document;
mod edits;
mod field;
pub mod index;
mod path;
mod render;

pub use document::{Document, Shape};
pub(crate) use edits::Edits;
pub use field::{Field, IntOrString};
pub use index::SyntaxError;
pub use path::{Path, Segment};
pub(crate) use render::push_json;

#[cfg(test)]
mod tests;
