//! Registries, manifests and generated files, end to end.
