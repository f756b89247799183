//! Every policy, through its module.

mod harness;
mod properties;
mod recorded;
