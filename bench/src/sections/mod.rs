//! The parts of the benchmark. Each prints its own tables.

pub mod check;
pub mod context;
pub mod latency;
pub mod policies;
pub mod run;
pub mod throughput;
