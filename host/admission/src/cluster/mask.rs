//! Leaves out of cluster objects what policies do not read.

use std::mem::replace;

use serde_json::Value;
use tidegate_kit::{Document, Field, Shape};

use crate::syntax::quoted;

/// The annotation in which kubectl keeps the manifest that an object was last applied from.
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// The annotation of an object that a snapshot has cut down. Policies see it, but nothing updates it.
pub const PARTIAL: &str = "tidegate-partial";

/// Removes the managed fields, and the last applied configuration, which repeats the whole object.
pub fn drop_bookkeeping(object: &mut Value) {
    let Some(Value::Object(metadata)) = object.get_mut("metadata") else { return };
    metadata.remove("managedFields");
    if let Some(Value::Object(annotations)) = metadata.get_mut("annotations") {
        annotations.remove(LAST_APPLIED);
    }
}

/// Whether [`drop_bookkeeping`] would remove anything.
pub(super) fn has_bookkeeping(object: &Value) -> bool {
    let metadata = &object["metadata"];
    metadata.get("managedFields").or(metadata["annotations"].get(LAST_APPLIED)).is_some()
}

/// Prunes an object to its type, its metadata and the dotted `paths`, which pass through lists.
///
/// Without paths it stays whole.
pub fn keep_fields(object: &mut Value, paths: &[String]) {
    if !paths.is_empty() {
        Mask::of(paths).prune(object);
    }
}

/// What [`keep_fields`] leaves of an object's JSON, given some paths.
pub(super) fn kept_fields(json: &str, paths: &[String]) -> String {
    let Ok(document) = Document::parse(json) else { return json.into() };
    let mut kept = String::with_capacity(json.len());
    Mask::of(paths).copy(document.root(), &mut kept);
    kept.shrink_to_fit();
    kept
}

/// The parts of a value that are kept.
enum Mask<'a> {
    All,
    Paths(Vec<&'a str>),
}

impl<'a> Mask<'a> {
    fn of(paths: &'a [String]) -> Self {
        let paths = paths.iter().map(String::as_str);
        Self::Paths(["apiVersion", "kind", "metadata"].into_iter().chain(paths).collect())
    }

    /// What is kept of a member, if anything is.
    fn below(&self, key: &str) -> Option<Self> {
        match self {
            Self::Paths(paths) if !paths.contains(&key) => {
                let below = paths.iter().filter_map(|it| it.strip_prefix(key)?.strip_prefix('.'));
                Some(below.collect::<Vec<_>>()).filter(|it| !it.is_empty()).map(Self::Paths)
            }
            _ => Some(Self::All),
        }
    }

    fn prune(&self, value: &mut Value) {
        match (self, value) {
            (Self::Paths(_), Value::Array(items)) => items.iter_mut().for_each(|it| self.prune(it)),
            (Self::Paths(_), Value::Object(members)) => {
                members.retain(|key, member| self.below(key).map(|it| it.prune(member)).is_some());
            }
            _ => {}
        }
    }

    fn copy(&self, field: Field<'_>, out: &mut String) {
        let mut separator = "";
        match (self, field.shape()) {
            (Self::Paths(_), Some(Shape::List)) => {
                out.push('[');
                for item in field.items() {
                    out.push_str(replace(&mut separator, ","));
                    self.copy(item, out);
                }
                out.push(']');
            }
            (Self::Paths(_), Some(Shape::Object)) => {
                out.push('{');
                for (key, member) in field.entries() {
                    let Some(mask) = self.below(key) else { continue };
                    out.extend([replace(&mut separator, ","), &quoted(key), ":"]);
                    mask.copy(member, out);
                }
                out.push('}');
            }
            _ => out.push_str(field.raw().unwrap_or_default()),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn paths_pass_through_lists_and_metadata_stays() {
        let mut pod = json!({"metadata": {"name": "a"}, "spec": {"containers": [{"image": "b", "env": []}, {}, 1], "node": "c", "\"": 2}, "status": {}});
        let kept = json!({"metadata": {"name": "a"}, "spec": {"containers": [{"image": "b"}, {}, 1], "\"": 2}});
        let paths = ["spec.containers.image".into(), "spec.\"".into()];
        assert_eq!(super::kept_fields(&pod.to_string(), &paths), kept.to_string());
        super::keep_fields(&mut pod, &paths);
        assert_eq!(pod, kept);
    }
}
