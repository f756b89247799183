//! The custom section that makes a module a Kubewarden policy.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Declaration, Rule};

/// A module's metadata, ours or anyone's.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    /// The waPC protocol's version, `v1`.
    pub protocol_version: Option<String>,
    /// The requests that the policy is meant for.
    pub rules: Vec<Rule>,
    /// Title, version, manual and the like.
    #[serde(deserialize_with = "null_as_default")]
    pub annotations: BTreeMap<String, String>,
    /// Whether the policy may change objects.
    pub mutating: bool,
    /// Whether Kubewarden's audit scanner sends it stored objects.
    pub background_audit: bool,
    /// The kinds that it asks to read.
    pub context_aware_resources: Vec<KindRef>,
    /// The host calls that it asks to make.
    #[serde(deserialize_with = "null_as_default", skip_serializing_if = "Vec::is_empty")]
    pub host_capabilities: Vec<String>,
    /// `kubewarden-wapc`, or one of the Rego and WASI modes.
    pub execution_mode: String,
    /// `kubernetes`, or `raw`.
    pub policy_type: String,
    /// What Kubewarden's format has no place for. Only modules made with the kit have it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tidegate: Option<Declaration>,
}

/// A kind, as Kubewarden's allow-lists name it.
#[derive(Clone, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct KindRef {
    /// The kind's group and version.
    pub api_version: String,
    /// The kind.
    pub kind: String,
}

impl Metadata {
    /// The name of the custom section.
    pub const SECTION: &str = "io.kubewarden.metadata";
    /// The export through which tidegate has a module of the kit validate a request.
    pub const DIRECT_ENTRY: &str = "tidegate_validate_v1";
    /// The only execution mode that tidegate runs.
    pub const WAPC: &str = "kubewarden-wapc";
    /// The only policy type that tidegate runs.
    pub const KUBERNETES: &str = "kubernetes";
    /// The annotation that holds the policy's name.
    pub const TITLE: &str = "io.kubewarden.policy.title";
    /// The annotation that holds the policy's version.
    pub const VERSION: &str = "io.kubewarden.policy.version";
    /// The annotation that holds the policy's README.
    pub const USAGE: &str = "io.kubewarden.policy.usage";

    /// The metadata of one of our policies.
    pub fn new(
        name: &str,
        version: &str,
        license: &str,
        readme: &str,
        declaration: Declaration,
    ) -> Self {
        let annotations = [
            (Self::TITLE, name),
            (Self::VERSION, version),
            (Self::USAGE, readme),
            ("io.kubewarden.policy.description", &declaration.description),
            ("io.kubewarden.policy.license", license),
            ("io.artifacthub.displayName", &declaration.display_name),
        ];
        let calls = ["kubernetes/get_resource", "kubernetes/list_resources_all"];
        Self {
            protocol_version: Some("v1".into()),
            rules: declaration.rules.clone(),
            annotations: annotations
                .into_iter()
                .map(|(key, value)| (key.into(), value.into()))
                .collect(),
            mutating: declaration.mutating,
            background_audit: declaration.background_audit,
            context_aware_resources: (declaration.reads.iter())
                .map(|read| KindRef {
                    api_version: read.api_version.clone(),
                    kind: read.kind.clone(),
                })
                .collect(),
            host_capabilities: if declaration.reads.is_empty() {
                Vec::new()
            } else {
                calls.map(Into::into).into()
            },
            tidegate: Some(declaration),
            ..Self::default()
        }
    }
}

impl Default for Metadata {
    fn default() -> Self {
        Self {
            protocol_version: None,
            rules: Vec::new(),
            annotations: BTreeMap::new(),
            mutating: false,
            background_audit: true,
            context_aware_resources: Vec::new(),
            host_capabilities: Vec::new(),
            execution_mode: Self::WAPC.into(),
            policy_type: Self::KUBERNETES.into(),
            tidegate: None,
        }
    }
}

fn null_as_default<'de, D: serde::Deserializer<'de>, T: Default + Deserialize<'de>>(
    from: D,
) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}
