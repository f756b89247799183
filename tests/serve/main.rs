//! `tidegate serve`, end to end.
