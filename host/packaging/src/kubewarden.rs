//! What hands a policy to Kubewarden's controller.

use serde_json::{Value, json};

use crate::{Mode, Policy, ServiceAccount, object_metadata, rbac::Permissions};

/// One of Kubewarden's PolicyServers.
#[derive(Clone, Debug)]
pub struct PolicyServer {
    /// The PolicyServer's name.
    pub name: String,
    /// Who its pods are.
    pub account: ServiceAccount,
}

impl PolicyServer {
    /// The roles and bindings that let the server make a policy's look-ups.
    pub fn roles(&self, policy: &Policy) -> Vec<Value> {
        Permissions::of_policy_server(&policy.declaration.reads)
            .grant(&format!("kubewarden-{}", policy.name), &self.account)
    }

    /// A policy's ClusterAdmissionPolicy.
    ///
    /// Mutators run in the order of their ClusterAdmissionPolicies' names, which is upstream's.
    pub fn admission_policy(&self, policy: &Policy, module: &str, mode: Mode) -> Value {
        let mut spec = policy.registration(mode);
        policy.exempt_pods(&mut spec, &self.account.namespace);
        spec["policyServer"] = json!(self.name);
        spec["module"] = json!(module);
        spec["mode"] = json!(mode);
        spec["mutating"] = json!(policy.declaration.mutating);
        spec["backgroundAudit"] = json!(policy.declaration.background_audit);
        spec["settings"] = policy.default_settings();
        if !policy.declaration.reads.is_empty() {
            spec["contextAwareResources"] = json!(policy.metadata.context_aware_resources);
        }
        json!({
            "apiVersion": "policies.kubewarden.io/v1",
            "kind": "ClusterAdmissionPolicy",
            "metadata": object_metadata(&policy.name, None),
            "spec": spec,
        })
    }
}

impl Policy {
    /// Every setting, spelt out so that it is there to be edited.
    pub(crate) fn default_settings(&self) -> Value {
        let (settings, gates) = (&self.declaration.settings, &self.declaration.feature_gates);
        let mut defaults: Value = settings.iter().map(|(key, it)| (key, it.default)).collect();
        if !gates.is_empty() {
            defaults["featureGates"] = gates.iter().map(|(key, it)| (key, it.default)).collect();
        }
        defaults
    }
}
