//! The admission pipeline for JavaScript, which runs the modules with its own WebAssembly engine.
//!
//! Everything here is synchronous and trades in JSON text, which keeps integers exact. The package
//! in `js/` fetches the modules, and is what users call.

mod catalogue;
mod check;
mod input;
mod review;
mod sandbox;

pub use catalogue::{Catalogue, examples};
pub use check::Check;
pub use review::review;
