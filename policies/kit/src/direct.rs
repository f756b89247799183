//! The host calls of a module's direct entry, through which tidegate has it validate a request.
//!
//! Every instance is new, and waPC's own entry would have each one set up a table of operations first.
//! The direct entry has the same signature, needs no set-up, and makes these two calls.

/// Their namespace.
pub const NAMESPACE: &str = "tidegate";
/// Gets the payload, followed by its [index](crate::index) unless the module has to make that itself.
pub const REQUEST: &str = "request";
/// Gives the answer.
pub const ANSWER: &str = "answer";
