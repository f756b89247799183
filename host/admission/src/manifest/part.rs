//! What stands between two lines of dashes.

use std::{ops::Range, sync::Arc};

use serde_json::Value;

use super::{Manifest, Place, Problem, Source};
use crate::{
    Workers,
    syntax::{self, Document, SyntaxError},
};

/// A document with two of these is meant to be a manifest. A chart's values may have one.
const TELLING_KEYS: [&str; 3] = ["apiVersion", "kind", "metadata"];
const UNRENDERED: &str = "this is a template; render it first, as with `helm template`";

pub type Found = Result<Manifest, Flaw>;

/// Why a document is no manifest.
pub enum Flaw {
    /// It has only comments, or is a List without items.
    Blank,
    Broken(Box<Problem>),
    /// YAML for some other program.
    Foreign(Box<Problem>),
    Template(Box<Problem>),
}

/// Gathers what `visit` makes of each part of the sources, beside its source.
pub fn each<T: Send>(
    sources: Vec<Source>,
    workers: &impl Workers,
    visit: impl Fn(&Arc<Source>, Range<usize>, &mut dyn FnMut(T)) + Send + Sync,
) -> Vec<(Arc<Source>, T)> {
    let parts = workers.batches(sources, |sources| {
        let parts = sources.into_iter().map(Arc::new).flat_map(|source| {
            syntax::parts(&source.text).into_iter().map(move |part| (Arc::clone(&source), part))
        });
        parts.collect()
    });
    workers.batches(parts, |parts| {
        let mut all = Vec::with_capacity(parts.len());
        for (source, part) in parts {
            visit(&source, part, &mut |item| all.push((Arc::clone(&source), item)));
        }
        all
    })
}

/// Parses a part, in which at least one thing is `found`.
pub fn read(source: &Arc<Source>, part: Range<usize>, found: &mut dyn FnMut(Found)) {
    let documents = match syntax::parse(&source.text, part.clone()) {
        Ok(documents) => documents,
        Err(error) => return found(Err(unreadable(source, error, part))),
    };
    let mut is_blank = true;
    for Document { value, spans } in documents {
        let (source, spans) = (Arc::clone(source), Arc::new(spans));
        collect(value, Place { source, spans, node: 0, is_secret: false }, &mut |item| {
            is_blank = false;
            found(item);
        });
    }
    if is_blank {
        found(Err(Flaw::Blank));
    }
}

fn collect(mut object: Value, place: Place, found: &mut dyn FnMut(Found)) {
    let item_kind = object["kind"].as_str().map_or(Some(""), |kind| kind.strip_suffix("List"));
    let is_list = object.get("items").is_some_and(|items| items.is_array() || items.is_null());
    let Some(item_kind) = item_kind.filter(|_| is_list).map(str::to_owned) else {
        return found(classify(object, place));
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
        return Err(Flaw::Foreign(place.problem(&[], message).into()));
    }
    if text("apiVersion").starts_with("kustomize.config.k8s.io/") {
        let message = "this is input for kustomize; check the output of `kustomize build`";
        return Err(Flaw::Foreign(place.problem(&[], message).into()));
    }
    if let Some(key) = ["apiVersion", "kind"].into_iter().find(|key| text(key).is_empty()) {
        let message = format!("the manifest must have a string as its {key}");
        return Err(Flaw::Broken(place.problem(&[key.into()], message).into()));
    }
    let metadata = &object["metadata"];
    let labels = metadata["labels"].as_object().into_iter().flat_map(|labels| labels.values());
    let has_braces = |name: &Value| name.as_str().is_some_and(|name| name.contains("{{"));
    if [&metadata["name"], &metadata["namespace"]].into_iter().chain(labels).any(has_braces) {
        return Err(Flaw::Template(place.problem(&["metadata".into()], UNRENDERED).into()));
    }
    let (api_version, kind) = (text("apiVersion").into(), text("kind").into());
    Ok(Manifest { object, api_version, kind, place })
}

/// Tells a broken manifest from other text by its look, as it cannot be parsed.
fn unreadable(source: &Source, error: SyntaxError, part: Range<usize>) -> Flaw {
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
        Flaw::Template(Problem { message: UNRENDERED.into(), ..problem }.into())
    } else if TELLING_KEYS.into_iter().filter(|key| has_key(key)).count() < 2 {
        Flaw::Foreign(problem.into())
    } else {
        Flaw::Broken(problem.into())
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
