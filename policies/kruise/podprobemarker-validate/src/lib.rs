//! Checks a PodProbeMarker's selector, probes and marker policies.

mod probe;
mod selector;
mod url;

use kruise_common::{distinct, scope};
use tidegate_kit::{Field, Request, Verdict, names};

/// Conditions that Kubernetes and Kruise keep. Upstream bars them as probe names, not as conditions.
const RESERVED_NAMES: [&str; 6] = [
    "PodScheduled",
    "Initialized",
    "Ready",
    "ContainersReady",
    "KruisePodReady",
    "InPlaceUpdateReady",
];

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, Settings { gates }: &Settings, verdict: &mut Verdict<'_>) {
    let gates = [
        ("PodProbeMarkerGate", gates.pod_probe_marker_gate),
        ("KruiseDaemon", gates.kruise_daemon),
    ];
    if !scope::applies(request, "PodProbeMarker", &["v1alpha1"], &gates, verdict) {
        return;
    }
    let spec = request.object.at("spec");
    selector::check(spec.at("selector"), verdict);
    if let Some(old) = request.updated() {
        selector::check_unchanged(spec.at("selector"), old.at("spec").at("selector"), verdict);
    }

    let probes = spec.at("probes");
    verdict.require(!probes.has_no_items(), probes, "must hold at least one probe");
    for (key, among) in
        [("name", "the probes' names"), ("podConditionType", "the probes' conditions")]
    {
        let given = probes.items().map(|entry| entry.at(key)).filter(|it| !it.str().is_empty());
        distinct::check(given, among, verdict);
    }
    for entry in probes.items() {
        check_names(entry, verdict);
        probe::check(entry.at("probe"), verdict);
        check_effects(entry, verdict);
    }
}

fn check_names(entry: Field<'_>, verdict: &mut Verdict<'_>) {
    let (name, container) = (entry.at("name"), entry.at("containerName"));
    verdict.require(
        !name.str().is_empty() && !name.str().contains('#'),
        name,
        "must be a name without #",
    );
    if RESERVED_NAMES.contains(&name.str()) {
        verdict.deny(name, format_args!("must be none of {}", RESERVED_NAMES.join(", ")));
    }
    verdict.require(!container.str().is_empty(), container, "must name a container");
}

/// A probe's result must show on the pod: as a condition, as labels and annotations, or as both.
fn check_effects(entry: Field<'_>, verdict: &mut Verdict<'_>) {
    let (condition, policies) = (entry.at("podConditionType"), entry.at("markerPolicy"));
    if condition.str().is_empty() {
        verdict.require(
            !policies.has_no_items(),
            condition,
            "must be given when there is no markerPolicy",
        );
    } else {
        names::LABEL_KEY.check(condition, verdict);
    }

    let states = policies.items().map(|policy| policy.at("state"));
    distinct::check(states, "the probe's marker policies", verdict);
    for policy in policies.items() {
        let [state, labels, annotations] =
            ["state", "labels", "annotations"].map(|key| policy.at(key));
        verdict.require(
            matches!(state.str(), "Succeeded" | "Failed"),
            state,
            "must be Succeeded or Failed",
        );
        if labels.has_no_entries() && annotations.has_no_entries() {
            verdict.refuse(policy, "must have labels or annotations, but has neither");
        }
        names::check_labels(labels, verdict);
        names::check_annotations(annotations, verdict);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use tidegate_kit::trial::Trial;

    use super::POLICY;

    fn marker(labels: &Value, probes: &Value) -> Value {
        let spec = json!({"selector": {"matchLabels": labels}, "probes": probes});
        json!({"apiVersion": "apps.kruise.io/v1alpha1", "kind": "PodProbeMarker", "spec": spec})
    }

    fn valid_marker(labels: &Value) -> Value {
        let probe = json!({"name": "idle", "containerName": "main", "podConditionType": "Idle", "probe": {"tcpSocket": {"port": 80}}});
        marker(labels, &json!([probe]))
    }

    #[test]
    fn the_gates_are_on_by_default() {
        assert_eq!(
            Trial::create(&POLICY, valid_marker(&json!({"app": "web"}))).run().denial(),
            None
        );
    }

    #[test]
    fn a_changed_selector_is_shown_beside_the_stored_one() {
        let [old, new] = ["web", "db"].map(|app| valid_marker(&json!({"app": app})));
        let expected = r#"spec.selector: must stay {"matchLabels":{"app":"web"}} once the marker exists, but is {"matchLabels":{"app":"db"}}"#;
        assert_eq!(Trial::update(&POLICY, old, new).run().denial(), Some(expected));
    }

    #[test]
    fn a_null_label_equals_an_empty_one() {
        let [old, new] = [json!(""), Value::Null].map(|app| valid_marker(&json!({"app": app})));
        assert_eq!(Trial::update(&POLICY, old, new).run().denial(), None);
    }

    #[test]
    fn a_denial_lists_every_violation() {
        let probes = json!([{
            "name": "a#b",
            "probe": {"exec": {}, "tcpSocket": {"port": 0}, "periodSeconds": -1},
            "markerPolicy": [{"state": "True"}],
        }]);
        let expected = [
            "spec.selector: must have matchLabels or matchExpressions, but has no entry in either",
            r#"spec.probes[0].name: must be a name without #, but is "a#b""#,
            "spec.probes[0].containerName: must name a container, but is not set",
            "spec.probes[0].probe: must have exactly one of exec, httpGet and tcpSocket, but has 2",
            "spec.probes[0].probe.exec.command: must hold a command, but is not set",
            "spec.probes[0].probe.tcpSocket.port: must be a port name or a number from 1 to 65535, but is 0",
            "spec.probes[0].probe.periodSeconds: must be 0 or more, but is -1",
            r#"spec.probes[0].markerPolicy[0].state: must be Succeeded or Failed, but is "True""#,
            "spec.probes[0].markerPolicy[0]: must have labels or annotations, but has neither",
        ];
        let outcome = Trial::create(&POLICY, marker(&json!({}), &probes)).run();
        assert_eq!(outcome.denial(), Some(&*expected.join("; ")));
    }
}
