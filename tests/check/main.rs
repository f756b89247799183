//! `tidegate check`, end to end.
