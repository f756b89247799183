//! Moves the liveness probes of a new pod that asks for it into an annotation.

use kruise_common::go_json::{self, Presence::Always, Type};
use tidegate_kit::{Field, Request, Verdict};

const OPT_IN: &str = "apps.kruise.io/using-enhanced-liveness";
const PROBES: &str = "apps.kruise.io/container-probe-context";

/// A container as the annotation holds it.
const ENTRY: Type =
    Type::Struct(&[("name", Always, Type::String), ("livenessProbe", Always, go_json::PROBE)]);

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, settings: &Settings, verdict: &mut Verdict<'_>) {
    let pod = request.object;
    if !(settings.gates.enhanced_liveness_probe
        && request.creates("Pod")
        && pod.annotations().get(OPT_IN) == Some("true")
        && is_controlled_by_kruise(pod))
    {
        return;
    }
    let containers = pod.at("spec").at("containers").items();
    let probed: Vec<_> = containers.filter(|it| it.at("livenessProbe").is_set()).collect();
    if probed.is_empty() {
        return;
    }
    verdict.set(pod.annotations().at(PROBES), go_json::encode_list(&ENTRY, &probed));
    for container in probed {
        verdict.remove(container.at("livenessProbe"));
    }
}

fn is_controlled_by_kruise(pod: Field<'_>) -> bool {
    (pod.at("metadata").at("ownerReferences").items())
        .find(|owner| owner.at("controller").flag() == Some(true))
        .and_then(|owner| owner.at("apiVersion").str().strip_prefix("apps.kruise.io/"))
        .is_some_and(|version| !version.contains('/'))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use tidegate_kit::trial::Trial;

    use super::{OPT_IN, POLICY, PROBES};

    fn pod(probe: &Value) -> Trial {
        let owner = json!({"apiVersion": "apps.kruise.io/v1alpha1", "controller": true});
        let pod = json!({
            "apiVersion": "v1", "kind": "Pod",
            "metadata": {"annotations": {OPT_IN: "true"}, "ownerReferences": [owner]},
            "spec": {"containers": [{"name": "main", "livenessProbe": probe}]},
        });
        Trial::create(&POLICY, pod)
    }

    #[test]
    fn the_gate_is_on_by_default() {
        let outcome = pod(&json!({"grpc": {"port": 9000}})).run();
        let pod = outcome.changed().unwrap();
        assert_eq!(pod["spec"]["containers"], json!([{"name": "main"}]));
        assert_eq!(
            pod["metadata"]["annotations"][PROBES],
            r#"[{"name":"main","livenessProbe":{"grpc":{"port":9000,"service":null}}}]"#
        );
    }

    #[test]
    fn a_probe_that_cannot_be_encoded_is_denied_and_not_lost() {
        assert_eq!(
            pod(&json!({"exec": {"command": "true"}})).run().denial(),
            Some("spec.containers[0].livenessProbe.exec.command: must be a list, but is a string")
        );
    }
}
