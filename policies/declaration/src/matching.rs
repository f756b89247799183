//! Which requests a policy is sent, in the terms of a webhook configuration.

use serde::{Deserialize, Serialize};

/// What a request does to its object.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
#[expect(missing_docs, reason = "these are Kubernetes' own names")]
pub enum Operation {
    Create,
    Update,
    Delete,
    Connect,
    /// In a rule: every operation.
    #[serde(rename = "*")]
    Any,
}

/// A set of requests. `*` stands for any group, version or resource.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Rule {
    /// The groups; the core group is the empty string.
    pub api_groups: Vec<String>,
    /// The versions.
    pub api_versions: Vec<String>,
    /// Plurals, each with `/subresource` if it has one.
    pub resources: Vec<String>,
    /// The operations.
    pub operations: Vec<Operation>,
}

impl Rule {
    /// Whether the rule covers a request. `subresource` is empty for the object itself.
    pub fn covers(
        &self,
        operation: Operation,
        group: &str,
        version: &str,
        resource: &str,
        subresource: &str,
    ) -> bool {
        let fits = |pattern: &str, value: &str| pattern == "*" || pattern == value;
        self.operations.iter().any(|&listed| listed == Operation::Any || listed == operation)
            && self.api_groups.iter().any(|listed| fits(listed, group))
            && self.api_versions.iter().any(|listed| fits(listed, version))
            && self.resources.iter().any(|listed| {
                let (parent, child) = listed.split_once('/').unwrap_or((listed, ""));
                fits(parent, resource) && fits(child, subresource)
            })
    }
}

/// A label selector without `matchLabels`, which Kubewarden drops from namespace selectors.
#[derive(Clone, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct LabelSelector {
    /// All of these must hold.
    pub match_expressions: Vec<MatchExpression>,
}

/// One requirement of a [`LabelSelector`].
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct MatchExpression {
    /// The label's key.
    pub key: String,
    /// `In`, `NotIn`, `Exists` or `DoesNotExist`.
    pub operator: String,
    /// The values for `In` and `NotIn`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covers(listed: &str, resource: &str, subresource: &str) -> bool {
        let any = || vec!["*".to_owned()];
        let rule = Rule {
            api_groups: any(),
            api_versions: any(),
            resources: vec![listed.into()],
            operations: vec![Operation::Any],
        };
        rule.covers(Operation::Update, "", "v1", resource, subresource)
    }

    #[test]
    fn subresources_match_only_where_listed() {
        assert!(covers("pods", "pods", ""));
        assert!(!covers("pods", "pods", "status"));
        assert!(!covers("*", "pods", "status"));
        assert!(covers("nodes/status", "nodes", "status"));
        assert!(!covers("nodes/status", "nodes", ""));
        assert!(covers("*/*", "pods", "") && covers("*/*", "pods", "exec"));
    }
}
