//! One reason for a denial.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Path;

/// A violation: where it is, and what is wrong there.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct Finding {
    /// The offending field.
    pub path: Path,
    /// What would be accepted, and what was found.
    pub message: String,
    /// The cluster object whose absence is the reason, such as `PriorityClass "batch"`. A host
    /// that sees only part of a cluster cannot take such a finding for a verdict.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missing: Option<String>,
}

impl Finding {
    /// A finding that holds whatever else the cluster contains.
    pub fn new(path: Path, message: impl Into<String>) -> Self {
        Self { path, message: message.into(), missing: None }
    }

    /// The message of a denial for these reasons.
    pub fn join(findings: &[Self]) -> String {
        let joined = fmt::from_fn(|f| {
            findings.iter().enumerate().try_for_each(|(position, finding)| {
                write!(f, "{}{finding}", if position == 0 { "" } else { "; " })
            })
        });
        joined.to_string()
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.0.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.message)
    }
}
