//! What a rule says about a request.

use std::fmt::Display;

use serde_json::Value;

use crate::{Field, Finding, Path, Segment, Shape, json::Edits, sorted_by_key};

/// A rule's findings and edits. Any finding denies the request, and the edits are then dropped.
///
/// Edits are to the request's object as it came: reading a field afterwards gives its old value.
/// An edit that changes nothing is no edit, and one inside a removed or replaced field is lost.
pub struct Verdict<'a> {
    object: Field<'a>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) warnings: Vec<String>,
    pub(crate) edits: Edits,
}

impl<'a> Verdict<'a> {
    pub(crate) fn new(object: Field<'a>) -> Self {
        Self { object, findings: Vec::new(), warnings: Vec::new(), edits: Edits::default() }
    }

    /// Denies a field, given what would be accepted: "must be positive" becomes
    /// `spec.replicas: must be positive, but is -1`.
    pub fn deny(&mut self, field: Field<'_>, requirement: impl Display) {
        self.refuse(field, format_args!("{requirement}, but is {field}"));
    }

    /// [Denies](Self::deny) a field unless `holds`.
    pub fn require(&mut self, holds: bool, field: Field<'_>, requirement: impl Display) {
        if !holds {
            self.deny(field, requirement);
        }
    }

    /// Denies a field with a message that itself says what was found and what would be accepted.
    ///
    /// Given the request's object, the finding is about the request as a whole.
    pub fn refuse(&mut self, field: Field<'_>, message: impl Display) {
        self.findings.push(Finding::new(self.path(field), message.to_string()));
    }

    /// Denies a field because the cluster has no `kind` of that `name`.
    pub fn deny_missing(
        &mut self,
        field: Field<'_>,
        kind: &str,
        name: &str,
        needed_for: impl Display,
    ) {
        let missing = format!("{kind} {}", Value::from(name));
        let message = format!("{missing} must exist {needed_for}, but does not");
        self.findings.push(Finding { path: self.path(field), message, missing: Some(missing) });
    }

    /// Shows the client a one-line warning, whatever the verdict.
    pub fn warn(&mut self, warning: impl Display) {
        self.warnings.push(warning.to_string());
    }

    /// Writes a field, making its parents as needed.
    pub fn set(&mut self, field: Field<'_>, value: impl Into<Value>) {
        self.edits_to(field).set(field, value.into());
    }

    /// Writes a field unless it [is set](Field::is_set).
    pub fn set_default(&mut self, field: Field<'_>, value: impl Into<Value>) {
        if !field.is_set() {
            self.set(field, value);
        }
    }

    /// Removes a member or an item, if the request has it.
    pub fn remove(&mut self, field: Field<'_>) {
        self.edits_to(field).remove(field);
    }

    /// Appends to a list, making it as needed.
    pub fn push(&mut self, list: Field<'_>, item: impl Into<Value>) {
        self.edits_to(list).push(list, item.into());
    }

    /// Sorts a list. Items move whole, with their edits, and equal ones keep their order.
    pub fn sort_by_key<'f, K: Ord>(&mut self, list: Field<'f>, key: impl Fn(Field<'f>) -> K) {
        let items = sorted_by_key(list.items(), |&item| key(item));
        self.edits_to(list).reorder(list, &items);
    }

    /// Turns a field into `value` by the fewest edits, for a rule whose steps build on one another.
    pub fn update(&mut self, field: Field<'_>, value: &Value) {
        self.edits_to(field).update(field, value);
    }

    /// Puts the request's mistyped fields first, in place of what the rule made of their absence.
    pub(crate) fn add_mistyped(&mut self, mistyped: Vec<(Field<'_>, &'static str)>) {
        if mistyped.is_empty() {
            return;
        }
        let mut findings: Vec<_> = mistyped
            .into_iter()
            .map(|(field, wanted)| Finding::new(self.path(field), describe_mistyped(field, wanted)))
            .collect();
        let paths = sorted_by_key(findings.iter().map(|finding| &finding.path.0[..]), |&path| path);
        self.findings.retain(|Finding { path, .. }| {
            !(0..=path.0.len()).any(|depth| paths.binary_search(&&path.0[..depth]).is_ok())
        });
        findings.append(&mut self.findings);
        self.findings = findings;
    }

    fn edits_to(&mut self, field: Field<'_>) -> &mut Edits {
        assert!(
            field.shares_document_with(self.object),
            "a rule may edit only the request's object"
        );
        &mut self.edits
    }

    /// A field's path in the object, or from `oldObject` on. Fields of cluster objects have none.
    fn path(&self, field: Field<'_>) -> Path {
        if !field.shares_document_with(self.object) {
            return Path::default();
        }
        let mut segments = field.segments();
        for outer in ["request", "object"] {
            if matches!(segments.first(), Some(Segment::Key(key)) if key == outer) {
                segments.remove(0);
            }
        }
        Path(segments)
    }
}

pub(crate) fn describe_mistyped(field: Field<'_>, wanted: &str) -> String {
    // A string in place of an object or list may be that object in JSON, Secret and all.
    if field.shape() == Some(Shape::Text) && matches!(wanted, "an object" | "a list") {
        format!("must be {wanted}, but is a string")
    } else {
        format!("must be {wanted}, but is {field}")
    }
}
