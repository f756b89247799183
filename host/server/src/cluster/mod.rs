//! The cluster as the server's policies see it.

mod api;
mod connection;
mod scope;
mod shallow;
mod snapshot;
mod view;
mod watch;

pub use connection::{Connection, Credentials};
pub use scope::Scope;
pub use snapshot::snapshot;
pub use view::{Source, View};
