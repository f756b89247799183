//! Kubernetes objects in files as people have them.

mod entry;
mod part;
mod place;
mod source;

use std::sync::Arc;

pub(crate) use entry::Entry;
pub(crate) use part::Flaw;
pub(crate) use place::Place;
use serde_json::Value;
pub use source::{Excerpt, Location, MAX_SOURCE_BYTES, Problem, Source};

use crate::{Workers, kinds::Catalog};

/// An object with an `apiVersion` and a `kind`, and where it was written.
pub struct Manifest {
    /// The object.
    pub object: Value,
    pub(crate) api_version: String,
    pub(crate) kind: String,
    pub(crate) place: Place,
}

impl Manifest {
    /// Its `spec`, if it is a CRD.
    pub(crate) fn definition(&self) -> Option<&Value> {
        (self.kind == "CustomResourceDefinition" && self.api_version == "apiextensions.k8s.io/v1")
            .then(|| &self.object["spec"])
    }
}

/// What some sources hold, in their order.
pub struct Reading<T = Manifest> {
    /// The objects, with those of each List in its stead.
    pub manifests: Vec<T>,
    /// What could not be read.
    pub problems: Vec<Problem>,
    /// How many files that were found in folders hold something else.
    pub skipped: usize,
    /// The templates that were passed over in files that have manifests too.
    pub notes: Vec<String>,
}

impl Reading {
    /// Parses sources.
    pub fn of(sources: Vec<Source>, workers: &impl Workers) -> Self {
        Self::sort_out(part::each(sources, workers, part::read).into_iter())
    }

    /// The objects as a cluster holds them: a namespaced one without a namespace is in `namespace`.
    pub fn into_objects(self, namespace: &str) -> Vec<Value> {
        let mut catalog = Catalog::new(self.manifests.iter().filter_map(Manifest::definition));
        let place = |Manifest { mut object, api_version, kind, .. }| {
            catalog.kind(&api_version, &kind).place(&mut object, namespace);
            object
        };
        self.manifests.into_iter().map(place).collect()
    }
}

impl<T> Reading<T> {
    /// A file in a folder is skipped if nothing in it is meant to be a finished manifest.
    pub(crate) fn sort_out(
        found: impl ExactSizeIterator<Item = (Arc<Source>, Result<T, Flaw>)>,
    ) -> Self {
        let manifests = Vec::with_capacity(found.len());
        let mut reading = Self { manifests, problems: Vec::new(), skipped: 0, notes: Vec::new() };
        let (mut found, mut flaws, mut has_manifest) = (found.peekable(), Vec::new(), false);
        while let Some((source, item)) = found.next() {
            has_manifest |= matches!(item, Ok(_) | Err(Flaw::Broken(_)));
            match item {
                Ok(manifest) => reading.manifests.push(manifest),
                Err(flaw) => flaws.push(flaw),
            }
            if found.peek().is_none_or(|(next, _)| !Arc::ptr_eq(next, &source)) {
                if source.in_folder && !has_manifest {
                    reading.skipped += 1;
                    flaws.clear();
                }
                flaws.drain(..).for_each(|flaw| reading.note(flaw, source.in_folder));
                has_manifest = false;
            }
        }
        reading
    }

    fn note(&mut self, flaw: Flaw, in_folder: bool) {
        match flaw {
            Flaw::Blank => {}
            Flaw::Template(problem) if in_folder => self.notes.push(format!("skipped {problem}")),
            Flaw::Broken(problem) | Flaw::Foreign(problem) | Flaw::Template(problem) => {
                self.problems.push(*problem);
            }
        }
    }
}
