//! `tidegate run`, `policies` and `export`, end to end.
