//! Derives manifests, catalogue entries and docs from the policies' declarations.
