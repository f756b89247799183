//! What the Helm chart knows of the release and of each policy.

use serde_json::{Value, json};

use super::{Files, yaml_file};
use crate::{Mode, Policy, rbac::Permissions};

pub fn files(policies: &[Policy]) -> Files {
    let chart = json!({
        "apiVersion": "v2",
        "name": "tidegate",
        "description": "The admission rules of OpenKruise, Karmada and Koordinator as one webhook",
        "version": env!("CARGO_PKG_VERSION"),
        "appVersion": concat!("v", env!("CARGO_PKG_VERSION")),
    });
    let catalogue: Value = policies.iter().map(|policy| (&policy.name, describe(policy))).collect();
    Files::from([
        ("deploy/tidegate/Chart.yaml".into(), yaml_file(&chart)),
        ("deploy/tidegate/catalogue.yaml".into(), yaml_file(&catalogue)),
    ])
}

fn describe(policy: &Policy) -> Value {
    json!({
        "entry": {
            "module": policy.name,
            "allowedToMutate": policy.metadata.mutating,
            "contextAwareResources": policy.metadata.context_aware_resources,
            "hostCapabilities": policy.metadata.host_capabilities,
        },
        "defaults": policy.default_settings(),
        "kind": policy.configuration_kind(),
        "webhook": policy.webhook(Mode::Protect),
        "guardsPods": policy.guards_pods(),
        "roles": Permissions::of_serve(&policy.declaration.reads).roles(),
    })
}
