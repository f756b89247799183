//! What the API server itself does to an object, before and after the mutating policies.

use std::sync::Arc;

use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use serde_json::Value;
use tidegate_declaration::Operation;
use tidegate_kit::names::{self, Syntax};

use super::{
    API_SERVER, Severity,
    case::{Case, finding},
    pods,
};
use crate::{
    Finding, Path, Segment,
    kinds::{Kind, Served, text},
    schema::{Schema, describe},
};

/// The metadata that is the server's to write. `kubectl get` prints it, and a create starts anew.
const SERVER_METADATA: [&str; 8] = [
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "generation",
    "managedFields",
    "resourceVersion",
    "selfLink",
    "uid",
];
pub const NAMESPACE_NAME_LABEL: &str = "kubernetes.io/metadata.name";
const MAX_ANNOTATION_BYTES: usize = 256 << 10;
const GENERATED_LETTERS: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";
/// How much of a `generateName` is kept, so that five more letters make a DNS label.
const MAX_PREFIX_BYTES: usize = 58;

/// The least that any name must be: one part of a URL.
const PATH_SEGMENT: Syntax = Syntax {
    accepts: |name| !matches!(name, "." | "..") && !name.contains(['/', '%']),
    description: "a name without / and %, other than . and ..",
};

pub fn drop_server_metadata(object: &mut Value) {
    if let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.retain(|key, _| !SERVER_METADATA.contains(&key.as_str()));
    }
}

/// Prunes and defaults an object. Says what was pruned.
pub fn decode(kind: &Kind, object: &mut Value) -> Vec<Finding> {
    let Served::Known { schema, .. } = &kind.served else { return Vec::new() };
    let pruned = schema.shape(object);
    if kind.is("", "Pod") {
        pods::default_resources(object);
    }
    label_namespace(kind, object);
    pruned
}

fn label_namespace(kind: &Kind, object: &mut Value) {
    if kind.is("", "Namespace") {
        let name = object["metadata"]["name"].clone();
        if let Some(label) = member(object, &["metadata", "labels", NAMESPACE_NAME_LABEL]) {
            *label = text(&name).into();
        }
    }
}

/// A field to write to, with its parents made as needed, unless one of them is no object.
pub fn member<'a>(value: &'a mut Value, keys: &[&str]) -> Option<&'a mut Value> {
    (keys.iter()).try_fold(value, |value, &key| {
        (value.is_null() || value.is_object()).then(|| &mut value[key])
    })
}

impl Case {
    /// Refuses an object of a kind that is not served, and else prunes and defaults it.
    pub(super) fn decode(&mut self, unknown_fields: Severity) {
        let kind = Arc::clone(&self.target.kind);
        let Kind { group, name, version, .. } = &*kind;
        match &kind.served {
            Served::Known { .. } => {
                let pruned = decode(&kind, self.object.edit());
                self.remark(unknown_fields, API_SERVER, pruned);
            }
            Served::OtherVersions(others) => {
                let served = others.join(" and ");
                let message = format!("{group} serves {name} at {served}, but not at {version}");
                self.refuse([finding(&["apiVersion"], message)]);
            }
            Served::Misspelt(right_group, right_name) => {
                let is_elsewhere = right_group != group;
                let home = if right_group.is_empty() { "the core group" } else { right_group };
                let api_version = text(&self.object["apiVersion"]);
                let message = format!(
                    "{api_version} has no kind {name}; did you mean {right_name} of {home}?"
                );
                self.refuse([finding(
                    &[if is_elsewhere { "apiVersion" } else { "kind" }],
                    message,
                )]);
            }
            Served::Unreadable(cause) => {
                let message = format!("the given CRD's schema cannot be read: {cause}");
                self.remark(Severity::Undecided, API_SERVER, [finding(&[], message)]);
            }
            Served::Unknown => {}
        }
    }

    /// [Decodes](Self::decode) it again after a change that stayed inside its metadata.
    pub(super) fn decode_metadata(&mut self) {
        if let Served::Known { .. } = self.target.kind.served {
            let object = self.object.edit();
            let pruned = Schema::shape_metadata(object);
            label_namespace(&self.target.kind, object);
            self.remark(Severity::Warning, API_SERVER, pruned);
        }
    }

    /// Completes the mutated object as it would be stored, and validates it.
    pub(super) fn settle(&mut self, seed: u64) {
        let kind = Arc::clone(&self.target.kind);
        let Served::Known { schema, has_status_subresource } = &kind.served else { return };
        if *has_status_subresource && !kind.is("", "Node") {
            self.keep_old_status();
        }
        let is_generated = self.generate_name(seed);

        let mut findings = schema.validate(&self.object);
        if kind.zero_filled && !findings.is_empty() && !self.asked.is_empty() {
            findings = self.fill_zeros(schema, findings);
        }
        if self.operation == Operation::Update && !kind.is_native() {
            findings.retain(|finding| !is_unchanged(&finding.path, &self.object, &self.old));
        }
        findings.extend(check_metadata(&kind, &self.object["metadata"], is_generated));
        if kind.is("", "Pod") {
            findings.extend(pods::check_resources(&self.object));
        }
        self.refuse(findings);
    }

    fn keep_old_status(&mut self) {
        if self.object.get("status") != self.old.get("status")
            && let Value::Object(members) = self.object.edit()
        {
            members.remove("status");
            members.extend(self.old.get("status").map(|old| ("status".into(), old.clone())));
        }
    }

    fn generate_name(&mut self, seed: u64) -> bool {
        let metadata = &self.object["metadata"];
        let (name, prefix) = (text(&metadata["name"]), text(&metadata["generateName"]));
        if !name.is_empty() || prefix.is_empty() {
            name.clone_into(&mut self.name);
            return false;
        }
        let mut random = ChaCha8Rng::from_seed(self.seed(seed, API_SERVER));
        let letter =
            |_| GENERATED_LETTERS[usize::from(random.random::<u16>()) % GENERATED_LETTERS.len()];
        prefix[..prefix.floor_char_boundary(MAX_PREFIX_BYTES)].clone_into(&mut self.name);
        self.name.extend((0..5).map(letter).map(char::from));
        self.object.edit()["metadata"]["name"] = self.name.as_str().into();
        true
    }

    /// Does what upstream's mutating webhook does by accident, and returns the findings that remain.
    fn fill_zeros(&mut self, schema: &Schema, findings: Vec<Finding>) -> Vec<Finding> {
        let mut filled = Value::clone(&self.object);
        schema.fill_zeros(&mut filled);
        schema.shape(&mut filled);
        if !schema.validate(&filled).is_empty() {
            return findings;
        }
        self.object = filled.into();
        let excused = findings.into_iter().map(|Finding { path, message, .. }| {
            Finding::new(
                path,
                format!("{message}; upstream's webhook adds it empty, but tidegate's does not"),
            )
        });
        self.remark(Severity::Warning, API_SERVER, excused);
        Vec::new()
    }
}

/// An update may keep what has become invalid. Lists count as a whole, and so does what lacks a field.
fn is_unchanged(path: &Path, mut new: &Value, mut old: &Value) -> bool {
    for segment in &path.0 {
        match segment {
            Segment::Key(key) if new.get(key).is_some() => (new, old) = (&new[key], &old[key]),
            _ => break,
        }
    }
    new == old
}

fn check_metadata(kind: &Kind, metadata: &Value, is_generated: bool) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut check = |keys: &[&str], subject: &str, syntax: Syntax, given: Option<&str>| {
        if let Some(given) = given.filter(|given| !(syntax.accepts)(given)) {
            let (wanted, given) = (syntax.description, describe(&given.into()));
            let message = format!("{subject}must be {wanted}, but is {given}");
            findings.push(finding(&[&["metadata"], keys].concat(), message));
        }
    };
    let filled = |key: &str| metadata[key].as_str().filter(|text| !text.is_empty());
    let map = |key: &str| metadata[key].as_object().into_iter().flatten();

    let (key, subject) = if is_generated { ("generateName", "the name ") } else { ("name", "") };
    check(&[key], subject, name_syntax(kind), filled("name"));
    check(&["namespace"], "", names::DNS_LABEL, filled("namespace"));
    for (key, value) in map("labels") {
        check(&["labels", key], "the key ", names::LABEL_KEY, Some(key));
        check(&["labels", key], "", names::LABEL_VALUE, value.as_str());
    }
    for (key, _) in map("annotations") {
        check(&["annotations", key], "the key ", names::ANNOTATION_KEY, Some(key));
    }
    for finalizer in metadata["finalizers"].as_array().into_iter().flatten() {
        check(&["finalizers"], "each ", names::LABEL_KEY, finalizer.as_str());
    }

    if metadata["name"].is_null() || metadata["name"] == "" {
        findings.push(finding(
            &["metadata", "name"],
            "is required without a generateName, but is missing",
        ));
    }
    let bytes: usize = map("annotations").map(|(key, value)| key.len() + text(value).len()).sum();
    if bytes > MAX_ANNOTATION_BYTES {
        let message =
            format!("may hold at most {MAX_ANNOTATION_BYTES} bytes in all, but holds {bytes}");
        findings.push(finding(&["metadata", "annotations"], message));
    }
    findings
}

fn name_syntax(kind: &Kind) -> Syntax {
    match (&*kind.group, &*kind.name) {
        ("", "Namespace") => names::DNS_LABEL,
        ("", "Service") => names::DNS_1035_LABEL,
        ("", "Event") => PATH_SEGMENT,
        ("" | "apps" | "batch" | "scheduling.k8s.io", _) => names::DNS_SUBDOMAIN,
        _ if kind.is_native() => PATH_SEGMENT,
        _ => names::DNS_SUBDOMAIN,
    }
}
