//! The format of `metadata.yml`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{LabelSelector, Rule};

/// Everything about a policy except its rule. The name is that of its crate.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Declaration {
    /// A title for catalogues.
    pub display_name: String,
    /// One sentence on what the policy does.
    pub description: String,
    /// What the policy stands in for.
    pub upstream: Upstream,
    /// Whether it may change objects.
    pub mutating: bool,
    /// The requests that it is sent.
    pub rules: Vec<Rule>,
    /// Narrows the rules by the labels of the object's namespace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace_selector: Option<LabelSelector>,
    /// Narrows the rules by the labels of the new or the old object.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub object_selector: Option<LabelSelector>,
    /// What the API server does when the policy gives no verdict.
    #[serde(default)]
    pub failure_policy: FailurePolicy,
    /// How long the API server waits, where upstream does not keep Kubernetes' default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout_seconds: Option<u8>,
    /// Whether judging a stored object as if it were being created says anything useful.
    pub background_audit: bool,
    /// The cluster objects that it looks up.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reads: Vec<Read>,
    /// Its settings, by key.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub settings: BTreeMap<String, Setting>,
    /// The keys of its `featureGates` setting.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub feature_gates: BTreeMap<String, Gate>,
}

/// The upstream webhooks whose verdicts a policy gives.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Upstream {
    /// `OpenKruise`, `Karmada` or `Koordinator`.
    pub project: String,
    /// The release's tag.
    pub release: String,
    /// The entries of upstream's webhook configurations.
    pub webhooks: Vec<String>,
}

/// A webhook's `failurePolicy`.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
pub enum FailurePolicy {
    /// Refuse the request.
    #[default]
    Fail,
    /// Go on without this policy.
    Ignore,
}

/// Objects of one kind that a policy looks up.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Read {
    /// The kind's group and version.
    pub api_version: String,
    /// The kind.
    pub kind: String,
    /// The kind's plural, as RBAC names it.
    pub resource: String,
    /// The only namespace that is read, if there is just one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    /// The only name that is read, if there is just one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The dotted paths that are read. `metadata` always comes along, and none means all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<String>,
}

/// A setting. All are on or off.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Setting {
    /// The value when none is given.
    pub default: bool,
    /// What turning it on does.
    pub description: String,
}

/// One of upstream's feature gates.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Gate {
    /// The value when none is given.
    pub default: bool,
    /// Upstream's default, where it differs from ours.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upstream_default: Option<bool>,
    /// What turning it on does.
    pub description: String,
}
