use serde_json::{Value, json};
use tidegate_kit::trial::Trial;

use crate::POLICY;

fn pod() -> Value {
    json!({
        "apiVersion": "v1", "kind": "Pod",
        "metadata": {"name": "web", "namespace": "shop"},
        "spec": {"containers": [{"name": "app", "resources": {"requests": {"cpu": "1"}}}]},
    })
}

fn profile(name: &str, spec: &Value) -> Value {
    json!({"kind": "ClusterColocationProfile", "metadata": {"name": name}, "spec": spec})
}

fn with_profile(spec: &Value) -> Trial {
    Trial::create(&POLICY, pod()).cluster([profile("colocate", spec)])
}

/// The namespace's quota, and the profile of its tree.
fn in_tree(node_selector: &Value) -> Trial {
    let metadata =
        json!({"name": "shop", "labels": {"quota.scheduling.koordinator.sh/tree-id": "north"}});
    Trial::create(&POLICY, pod()).cluster([
        json!({"kind": "ElasticQuota", "metadata": metadata}),
        json!({"kind": "ElasticQuotaProfile", "metadata": metadata, "spec": {"nodeSelector": node_selector}}),
    ])
}

#[test]
fn a_probability_lets_one_more_in_a_hundred_through() {
    for (probability, expected) in [
        (json!(-5), 0..=0),
        (json!(1), 25..=55),
        (json!("30%"), 560..=680),
        (json!("99%"), 2000..=2000),
        (json!("250%"), 2000..=2000),
    ] {
        let spec = json!({"probability": probability, "schedulerName": "koord-scheduler"});
        let drawn = (0..2000)
            .filter(|&seed| with_profile(&spec).seed(seed).run().changed().is_some())
            .count();
        assert!(expected.contains(&drawn), "{probability}: {drawn} of 2000");
    }
}

#[test]
fn a_denial_lists_every_violation() {
    let mut pod = pod();
    pod["metadata"]["annotations"] =
        json!({"node.koordinator.sh/extended-resource-spec": r#"{"containers":[]}"#});
    let profiles = [
        profile("a", &json!({"probability": "half"})),
        profile("b", &json!({"priorityClassName": "batch"})),
        profile("c", &json!({"patch": {"spec": {"priority": "high"}}})),
    ];
    let expected = [
        r#"the probability of ClusterColocationProfile "a" must be a number or a percentage such as "50%", but is "half""#,
        r#"PriorityClass "batch" must exist for ClusterColocationProfile "b", but does not"#,
        r#"the patch of ClusterColocationProfile "c" cannot be used: spec.priority must be a whole number of at most 32 bits, but becomes "high""#,
        r#"metadata.annotations["node.koordinator.sh/extended-resource-spec"]: must be absent, or a JSON object with the limits and requests of containers, but is "{\"containers\":[]}""#,
    ];
    assert_eq!(
        Trial::create(&POLICY, pod).cluster(profiles).run().denial(),
        Some(&*expected.join("; "))
    );
}

#[test]
fn a_malformed_pod_is_not_blamed_on_the_profile() {
    let mut pod = pod();
    pod["metadata"]["labels"] = json!(["app"]);
    let spec = json!({"patch": {"spec": {"priority": 1}}});
    let outcome = Trial::create(&POLICY, pod).cluster([profile("colocate", &spec)]).run();
    assert_eq!(outcome.denial(), Some("metadata.labels: must be an object, but is a list of 1"));
}

#[test]
fn by_default_resources_move_and_quota_trees_do_not_count() {
    let outcome = with_profile(&json!({"qosClass": "BE"})).run();
    let resources = &outcome.changed().unwrap()["spec"]["containers"][0]["resources"];
    assert_eq!(resources, &json!({"requests": {"kubernetes.io/batch-cpu": "1k"}}));

    assert_eq!(in_tree(&json!({"matchLabels": {"pool": "north"}})).run().changed(), None);
}

#[test]
fn an_empty_node_selector_adds_no_affinity() {
    let changes = |selector: Value| {
        let gates = json!({"featureGates": {"MultiQuotaTree": true}});
        in_tree(&selector).settings(gates).run().changed().is_some()
    };
    assert!(changes(json!({"matchLabels": {"pool": "north"}})));
    assert!(!changes(json!({})));
}

#[test]
fn a_failed_look_up_is_a_fault_but_a_missing_crd_is_not() {
    assert!(Trial::create(&POLICY, pod()).failing_cluster("timed out").run().is_fault());

    let no_crd = "Cannot find resource config.koordinator.sh/v1alpha1/ClusterColocationProfile";
    assert_eq!(Trial::create(&POLICY, pod()).failing_cluster(no_crd).run().changed(), None);
}
