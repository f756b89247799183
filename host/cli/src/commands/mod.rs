//! One module for each subcommand, with its arguments and what it does.

pub mod check;
pub mod completions;
pub mod export;
pub mod manifests;
pub mod policies;
pub mod pull;
pub mod push;
pub mod run;
pub mod serve;
pub mod snapshot;
