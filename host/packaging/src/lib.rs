//! Derives manifests, catalogue entries and docs from the policies' declarations.

pub mod generated;
pub mod kubewarden;
mod rbac;
pub mod webhooks;

use std::collections::BTreeSet;

pub use rbac::ServiceAccount;
use serde::Serialize;
use serde_json::{Value, json};
use tidegate_declaration::{Declaration, FailurePolicy, MatchExpression, Metadata, Operation};

/// A policy, as its module describes it.
#[derive(Clone, Debug)]
pub struct Policy {
    name: String,
    metadata: Metadata,
    declaration: Declaration,
}

/// Whether verdicts count.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Denials and changes take effect.
    Protect,
    /// They are only logged.
    Monitor,
}

impl Policy {
    /// The policy that a module's metadata describes, if the module was made with the kit.
    pub fn new(mut metadata: Metadata) -> Option<Self> {
        let name = metadata.annotations.get(Metadata::TITLE)?.clone();
        Some(Self { name, declaration: metadata.tidegate.take()?, metadata })
    }

    /// The policy's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What a webhook and a ClusterAdmissionPolicy both say of when to call the policy.
    fn registration(&self, mode: Mode) -> Value {
        let declaration = &self.declaration;
        let failure_policy = match mode {
            Mode::Protect => declaration.failure_policy,
            // A policy on trial must not stop anything, even by being down.
            Mode::Monitor => FailurePolicy::Ignore,
        };
        without_nulls(json!({
            "rules": declaration.rules,
            "namespaceSelector": declaration.namespace_selector,
            "objectSelector": declaration.object_selector,
            "failurePolicy": failure_policy,
            "timeoutSeconds": declaration.timeout_seconds,
            "sideEffects": "None",
        }))
    }

    /// Whether a new pod has to wait for the policy.
    fn guards_pods(&self) -> bool {
        let rules = &self.declaration.rules;
        rules.iter().any(|rule| rule.covers(Operation::Create, "", "v1", "pods", ""))
    }

    /// While a host is down, its own pods and those that it depends on must be able to start.
    fn exempt_pods(&self, registration: &mut Value, host_namespace: &str) {
        if !self.guards_pods() {
            return;
        }
        let mut values = vec!["kube-system".to_owned(), host_namespace.into()];
        values.dedup();
        let (key, operator) = ("kubernetes.io/metadata.name".into(), "NotIn".into());
        let mut selector = self.declaration.namespace_selector.clone().unwrap_or_default();
        selector.match_expressions.push(MatchExpression { key, operator, values });
        registration["namespaceSelector"] = json!(selector);
    }

    /// The resources in its rules, once each.
    fn resources(&self) -> impl Iterator<Item = &str> {
        let listed = self.declaration.rules.iter().flat_map(|rule| &rule.resources);
        listed.map(String::as_str).collect::<BTreeSet<_>>().into_iter()
    }

    fn annotation(&self, key: &str) -> &str {
        self.metadata.annotations.get(key).map_or("", String::as_str)
    }
}

/// Kubernetes objects as one YAML stream.
pub fn to_yaml_stream(objects: &[Value]) -> String {
    objects.iter().flat_map(|object| ["---\n".into(), to_yaml(object)]).collect()
}

fn to_yaml(value: &impl Serialize) -> String {
    serde_saphyr::to_string(value).expect("whatever JSON can hold, YAML can")
}

fn without_nulls(mut object: Value) -> Value {
    if let Some(members) = object.as_object_mut() {
        members.retain(|_, member| !member.is_null());
    }
    object
}

/// The `metadata` of an object that exists for a policy's sake.
fn object_metadata(name: &str, namespace: Option<&str>) -> Value {
    let labels = json!({"app.kubernetes.io/part-of": "tidegate"});
    without_nulls(json!({"name": name, "namespace": namespace, "labels": labels}))
}
