//! `tidegate serve`, end to end.

mod bad_input;
mod client;
mod cluster;
mod interface;
mod objects;
mod resilience;
mod server;
mod snapshot;
