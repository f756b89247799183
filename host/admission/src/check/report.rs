//! The results of a check. As JSON they are what `tidegate check -o json` prints.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    sync::Arc,
};

use json_patch::Patch;
use serde::Serialize;
use serde_json::Value;
use tidegate_declaration::Operation;

use super::Stage;
use crate::manifest::{Location, Problem};

/// What stands in for a policy's name in the findings of the API server's own steps.
pub const API_SERVER: &str = "api-server";

/// All that a check found.
#[derive(Debug, Serialize)]
pub struct Report {
    /// One for each object, in the order of the input.
    pub results: Vec<Box<Outcome>>,
    /// The files and documents that could not be read.
    pub errors: Vec<Problem>,
    /// The counts, and what the results rest on.
    pub summary: Summary,
}

/// What becomes of one object.
#[derive(Debug, Serialize)]
pub struct Outcome {
    /// The name of its source.
    pub file: Arc<str>,
    /// The line on which it starts.
    pub line: usize,
    /// Its kind.
    pub kind: String,
    /// Its namespace, if it has one.
    pub namespace: Option<String>,
    /// Its name, or else its `generateName`.
    pub name: String,
    /// The request that it was judged as.
    pub operation: Operation,
    /// The cluster's answer.
    pub verdict: Decision,
    /// The reasons and the warnings, in the order of the text.
    pub findings: Vec<Diagnostic>,
    /// What policies changed, as a patch for the manifest as it was written. Empty unless it is admitted.
    pub patch: Patch,
    /// The policies that were asked, in their order.
    pub policies: Vec<String>,
    /// Those of them that changed it, or its pod.
    pub changes: Vec<Change>,
    /// Whether it is a workload, whose pod was judged too.
    #[serde(skip)]
    pub has_template: bool,
    /// The object as the cluster would store it, if it is admitted.
    #[serde(skip)]
    pub stored: Option<Value>,
}

/// One policy's change to an object.
#[derive(Debug, Serialize)]
pub struct Change {
    /// The policy.
    pub policy: String,
    /// The hunks of a unified diff of the object as YAML, with Secrets' data masked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
}

/// A finding at its place in a file.
#[derive(Debug, Serialize)]
pub struct Diagnostic {
    /// What it means for the verdict.
    pub severity: Severity,
    /// The policy, or [`API_SERVER`].
    pub policy: String,
    /// The field, which is empty for the object as a whole.
    pub path: String,
    /// What is wrong.
    pub message: String,
    /// The object that would have to be given for a verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing: Option<String>,
    /// The field's text, or that of the nearest field around it.
    #[serde(flatten)]
    pub location: Location,
}

/// What a finding means for the verdict.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Nothing.
    Warning,
    /// There is none, unless something else denies the object.
    Undecided,
    /// The object is denied.
    Error,
}

/// A verdict.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    /// The cluster would take the object.
    Admitted,
    /// It would refuse it.
    Denied,
    /// That hangs on something that was not given, or a policy failed.
    Undecided,
}

impl Decision {
    pub(super) fn of(findings: impl Iterator<Item = Severity>) -> Self {
        match findings.max() {
            None | Some(Severity::Warning) => Self::Admitted,
            Some(Severity::Undecided) => Self::Undecided,
            Some(Severity::Error) => Self::Denied,
        }
    }
}

/// The counts of a check, and what its results rest on.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    /// How many objects are admitted.
    pub admitted: usize,
    /// How many are denied.
    pub denied: usize,
    /// How many are undecided.
    pub undecided: usize,
    /// How many of the admitted ones a policy changed.
    pub changed: usize,
    /// To how many of the admitted ones no policy applied, by kind.
    pub without_policy: BTreeMap<String, usize>,
    /// How many files in folders were no manifests.
    pub skipped_files: usize,
    /// The gates that were taken to be on, although upstream ships them off.
    pub assumed_gates: BTreeSet<String>,
    /// What else was left unchecked.
    pub notes: Vec<String>,
}

impl Report {
    #[expect(
        clippy::vec_box,
        reason = "they are made apart, and one thread would have to move them all"
    )]
    pub(super) fn new(
        results: Vec<Box<Outcome>>,
        errors: Vec<Problem>,
        skipped_files: usize,
        notes: Vec<String>,
        stages: &[&Stage],
    ) -> Self {
        let mut summary = Summary { skipped_files, notes, ..Summary::default() };
        for outcome in &results {
            match outcome.verdict {
                Decision::Denied => summary.denied += 1,
                Decision::Undecided => summary.undecided += 1,
                Decision::Admitted => {
                    summary.admitted += 1;
                    summary.changed += usize::from(!outcome.changes.is_empty());
                    if outcome.policies.is_empty() {
                        *summary.without_policy.entry(outcome.kind.clone()).or_default() += 1;
                    }
                }
            }
        }
        for stage in stages.iter().filter(|stage| !stage.assumed_gates.is_empty()) {
            if results.iter().any(|outcome| outcome.policies.contains(&stage.name)) {
                summary.assumed_gates.extend(stage.assumed_gates.iter().cloned());
            }
        }
        Self { results, errors, summary }
    }
}

/// Like `Pod shop/cart`.
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.namespace, &*self.name) {
            (_, "") => f.write_str(&self.kind),
            (Some(namespace), name) => write!(f, "{} {namespace}/{name}", self.kind),
            (None, name) => write!(f, "{} {name}", self.kind),
        }
    }
}

/// The field and the message.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.path.is_empty() { "" } else { ": " };
        write!(f, "{}{separator}{}", self.path, self.message)
    }
}
