//! Kubernetes objects in files as people have them.

mod place;
mod source;

use std::{ops::Range, sync::Arc};

pub(crate) use place::Place;
use serde_json::Value;
pub use source::{Excerpt, Location, MAX_SOURCE_BYTES, Problem, Source};

use crate::{
    Workers,
    kinds::Catalog,
    syntax::{self, Document, SyntaxError},
};

/// A document with two of these is meant to be a manifest. A chart's values may have one.
const TELLING_KEYS: [&str; 3] = ["apiVersion", "kind", "metadata"];
const UNRENDERED: &str = "this is a template; render it first, as with `helm template`";

/// An object with an `apiVersion` and a `kind`, and where it was written.
pub struct Manifest {
    /// The object.
    pub object: Value,
    pub(crate) api_version: String,
    pub(crate) kind: String,
    pub(crate) place: Place,
}

/// What some sources hold, in their order.
#[derive(Default)]
pub struct Reading {
    /// The objects, with those of each List in its stead.
    pub manifests: Vec<Manifest>,
    /// What could not be read.
    pub problems: Vec<Problem>,
    /// How many files that were found in folders hold something else.
    pub skipped: usize,
    /// The templates that were passed over in files that have manifests too.
    pub notes: Vec<String>,
}

enum Found {
    Manifest(Manifest),
    Broken(Problem),
    /// YAML for some other program.
    Foreign(Problem),
    Template(Problem),
}

impl Reading {
    /// Parses sources.
    pub fn of(sources: Vec<Source>, workers: &impl Workers) -> Self {
        let parts = sources.into_iter().map(Arc::new).flat_map(|source| {
            syntax::parts(&source.text).into_iter().map(move |part| (Arc::clone(&source), part))
        });
        let read =
            workers.map(parts.collect(), |(source, part)| (read_part(&source, part), source));

        let (mut reading, mut read) = (Self::default(), read.into_iter().peekable());
        while let Some((mut found, source)) = read.next() {
            while let Some((more, _)) = read.next_if(|(_, next)| Arc::ptr_eq(next, &source)) {
                found.extend(more);
            }
            reading.add_file(found, source.in_folder);
        }
        reading
    }

    /// The objects as a cluster holds them: a namespaced one without a namespace is in `namespace`.
    pub fn into_objects(self, namespace: &str) -> Vec<Value> {
        let mut catalog = Catalog::new(self.definitions());
        let place = |Manifest { mut object, api_version, kind, .. }| {
            catalog.kind(&api_version, &kind).place(&mut object, namespace);
            object
        };
        self.manifests.into_iter().map(place).collect()
    }

    /// The `spec` of each CRD.
    pub(crate) fn definitions(&self) -> impl Iterator<Item = &Value> {
        (self.manifests.iter())
            .filter(|it| it.kind == "CustomResourceDefinition")
            .filter(|it| it.api_version == "apiextensions.k8s.io/v1")
            .map(|definition| &definition.object["spec"])
    }

    fn add_file(&mut self, found: Vec<Found>, in_folder: bool) {
        if in_folder && found.iter().all(|it| matches!(it, Found::Foreign(_) | Found::Template(_)))
        {
            self.skipped += 1;
            return;
        }
        for found in found {
            match found {
                Found::Manifest(manifest) => self.manifests.push(manifest),
                Found::Template(problem) if in_folder => {
                    self.notes.push(format!("skipped {problem}"));
                }
                Found::Broken(problem) | Found::Foreign(problem) | Found::Template(problem) => {
                    self.problems.push(problem);
                }
            }
        }
    }
}

fn read_part(source: &Arc<Source>, part: Range<usize>) -> Vec<Found> {
    let mut found = Vec::with_capacity(1);
    match syntax::parse(&source.text, part.clone()) {
        Ok(documents) => {
            for Document { value, spans } in documents {
                let (source, spans) = (Arc::clone(source), Arc::new(spans));
                collect(value, Place { source, spans, node: 0, is_secret: false }, &mut found);
            }
        }
        Err(error) => found.push(unreadable(source, error, part)),
    }
    found
}

fn collect(mut object: Value, place: Place, found: &mut Vec<Found>) {
    let item_kind = object["kind"].as_str().map_or(Some(""), |kind| kind.strip_suffix("List"));
    let is_list = object.get("items").is_some_and(|items| items.is_array() || items.is_null());
    let Some(item_kind) = item_kind.filter(|_| is_list).map(str::to_owned) else {
        return found.push(classify(object, place));
    };
    let Value::Array(items) = object["items"].take() else { return };
    for (mut item, place) in items.into_iter().zip(place.items("items")) {
        // The API server leaves the type out of a typed list's items.
        if let Some(item) = item.as_object_mut().filter(|_| !item_kind.is_empty()) {
            item.entry("kind").or_insert_with(|| item_kind.as_str().into());
            item.entry("apiVersion").or_insert_with(|| object["apiVersion"].clone());
        }
        collect(item, Place { is_secret: item_kind == "Secret", ..place }, found);
    }
}

fn classify(object: Value, place: Place) -> Found {
    let text = |key: &str| object[key].as_str().unwrap_or_default();
    if TELLING_KEYS.iter().filter(|&key| object.get(key).is_some()).count() < 2 {
        let message = "this is no Kubernetes manifest, which has an apiVersion and a kind";
        return Found::Foreign(place.problem(&[], message));
    }
    if text("apiVersion").starts_with("kustomize.config.k8s.io/") {
        let message = "this is input for kustomize; check the output of `kustomize build`";
        return Found::Foreign(place.problem(&[], message));
    }
    if let Some(key) = ["apiVersion", "kind"].into_iter().find(|key| text(key).is_empty()) {
        let message = format!("the manifest must have a string as its {key}");
        return Found::Broken(place.problem(&[key.into()], message));
    }
    let metadata = &object["metadata"];
    let labels = metadata["labels"].as_object().into_iter().flat_map(|labels| labels.values());
    let has_braces = |name: &Value| name.as_str().is_some_and(|name| name.contains("{{"));
    if [&metadata["name"], &metadata["namespace"]].into_iter().chain(labels).any(has_braces) {
        return Found::Template(place.problem(&["metadata".into()], UNRENDERED));
    }
    let (api_version, kind) = (text("apiVersion").into(), text("kind").into());
    Found::Manifest(Manifest { object, api_version, kind, place })
}

/// Tells a broken manifest from other text by its look, as it cannot be parsed.
fn unreadable(source: &Source, error: SyntaxError, part: Range<usize>) -> Found {
    let text = &source.text[part.clone()];
    let has_key = |key: &str| {
        text.match_indices(key).any(|(offset, _)| {
            !text[..offset].ends_with(char::is_alphanumeric)
                && text[offset + key.len()..].trim_start_matches(['"', '\'', ' ']).starts_with(':')
        })
    };
    // Braces may be text in a manifest, such as an alert's. Then its mistake stays without them.
    let is_template = text.contains("{{")
        && !syntax::parse(&without_actions(text), 0..text.len())
            .is_err_and(|again| part.start + again.offset == error.offset);

    let problem = source.syntax_problem(error, part);
    if is_template {
        Found::Template(Problem { message: UNRENDERED.into(), ..problem })
    } else if TELLING_KEYS.into_iter().filter(|key| has_key(key)).count() < 2 {
        Found::Foreign(problem)
    } else {
        Found::Broken(problem)
    }
}

/// A text with spaces in the place of each `{{ … }}`.
fn without_actions(text: &str) -> String {
    let (mut blanked, mut rest) = (String::with_capacity(text.len()), text);
    while let Some((before, action)) = rest.split_once("{{") {
        let after = action.split_once("}}").map_or("", |(_, after)| after);
        blanked.extend([before, &" ".repeat(rest.len() - before.len() - after.len())]);
        rest = after;
    }
    blanked + rest
}
