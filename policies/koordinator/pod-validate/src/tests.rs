use serde_json::{Value, json};
use tidegate_kit::trial::Trial;

use crate::POLICY;

const QUOTA: &str = "quota.scheduling.koordinator.sh/name";

fn pod(labels: &Value, requests: &Value) -> Value {
    json!({
        "apiVersion": "v1", "kind": "Pod",
        "metadata": {"name": "web", "namespace": "shop", "labels": labels},
        "spec": {"containers": [{"name": "app", "resources": {"requests": requests}}]},
    })
}

/// The quota of the namespace `shop`, with 4 CPUs.
fn quota(used: &str) -> Value {
    let used = json!({"cpu": used}).to_string();
    json!({
        "kind": "ElasticQuota",
        "metadata": {"name": "shop", "namespace": "shop", "annotations": {"quota.scheduling.koordinator.sh/child-request": used}},
        "spec": {"max": {"cpu": "4"}},
    })
}

fn with_gate(gate: &str, pod: Value) -> Trial {
    Trial::create(&POLICY, pod).settings(json!({"featureGates": {gate: true}}))
}

#[test]
fn a_denial_lists_every_violation() {
    let old = pod(&json!({"koordinator.sh/priority": "1"}), &json!({}));
    let new = pod(
        &json!({"koordinator.sh/qosClass": "LSR"}),
        &json!({"cpu": "1.5", "kubernetes.io/batch-cpu": "1"}),
    );
    let expected = [
        r#"metadata.labels["koordinator.sh/qosClass"]: must keep the pod's QoS class (none), but is "LSR""#,
        r#"metadata.labels["koordinator.sh/priority"]: must stay as it was ("1"), but is not set"#,
        "spec.priority: must give the priority class koord-prod (9000-9999) when koordinator.sh/qosClass is LSR, but is not set",
        r#"metadata.labels["koordinator.sh/qosClass"]: must be BE in a pod that requests kubernetes.io/batch-cpu, but is "LSR""#,
        "spec.containers[0].resources.requests.cpu: the pod's cpu request must be a whole number above 0 when koordinator.sh/qosClass is LSR, but comes to 1500m",
    ];
    assert_eq!(Trial::update(&POLICY, old, new).run().denial(), Some(&*expected.join("; ")));
}

#[test]
fn the_gated_checks_are_off_by_default() {
    let pod = pod(&json!({}), &json!({"cpu": "5", "koordinator.sh/gpu": "150"}));
    let config = json!({
        "kind": "ConfigMap",
        "metadata": {"name": "pod-enhanced-validator-config", "namespace": "koordinator-system"},
        "data": {"enable": "true", "rules": r#"[{"requiredLabels": ["owner"]}]"#},
    });
    let denies =
        |trial: Trial| trial.cluster([quota("0"), config.clone()]).run().denial().is_some();

    assert!(!denies(Trial::create(&POLICY, pod.clone())));
    for gate in ["EnableQuotaAdmission", "ValidatePodDeviceResource", "EnablePodEnhancedValidator"]
    {
        assert!(denies(with_gate(gate, pod.clone())), "{gate}");
    }
}

#[test]
fn by_default_a_namespace_may_not_put_a_pod_in_a_parent_quota() {
    let mut parent = quota("0");
    parent["metadata"]["labels"] = json!({"quota.scheduling.koordinator.sh/is-parent": "true"});
    let outcome = Trial::create(&POLICY, pod(&json!({}), &json!({}))).cluster([parent]).run();
    assert!(outcome.denial().unwrap().contains(r#"its namespace puts it in ElasticQuota "shop""#));
}

#[test]
fn resources_are_replaced_only_with_both_gates() {
    let mut pod = pod(&json!({}), &json!({"cpu": "5"}));
    pod["metadata"]["annotations"] = json!({"pod.koordinator.sh/replace-resources": "cpu:"});
    let both = ["ElasticQuotaEvaluationTransformPod", "ReplaceResourcesTransformer"];
    for on in [&both[..1], &both[1..], &both] {
        let gates: Value =
            on.iter().chain(&["EnableQuotaAdmission"]).map(|&gate| (gate, true)).collect();
        let trial = Trial::create(&POLICY, pod.clone()).settings(json!({"featureGates": gates}));
        assert_eq!(trial.cluster([quota("0")]).run().denial().is_none(), on == both, "{on:?}");
    }
}

#[test]
fn a_failed_look_up_is_a_fault() {
    let outcome =
        Trial::create(&POLICY, pod(&json!({}), &json!({}))).failing_cluster("timed out").run();
    assert!(outcome.is_fault());
    assert_eq!(outcome.denial(), Some("the look-up of ElasticQuota objects failed: timed out"));
}

#[test]
fn nothing_is_looked_up_that_cannot_matter() {
    let plain = || pod(&json!({}), &json!({}));
    for trial in [
        with_gate("SupportParentQuotaSubmitPod", plain()),
        with_gate("DisableDefaultQuota", plain()),
        Trial::create(&POLICY, pod(&json!({QUOTA: "koordinator-default-quota"}), &json!({}))),
    ] {
        assert_eq!(trial.failing_cluster("timed out").run().denial(), None);
    }
}

#[test]
fn without_the_crd_there_are_no_quotas() {
    let no_crd = "Cannot find resource scheduling.sigs.k8s.io/v1alpha1/ElasticQuota";
    let pod = pod(&json!({QUOTA: "team"}), &json!({}));
    assert_eq!(Trial::create(&POLICY, pod.clone()).failing_cluster(no_crd).run().denial(), None);

    let outcome = with_gate("EnableQuotaAdmission", pod).failing_cluster(no_crd).run();
    assert!(outcome.denial().unwrap().contains(r#"ElasticQuota "team" must exist"#));
}

#[test]
fn an_audited_pod_is_not_counted_against_itself() {
    let admits = |user: &str, version: &str, used: &str| {
        let mut pod = pod(&json!({}), &json!({"cpu": "3"}));
        pod["metadata"]["resourceVersion"] = version.into();
        let trial =
            with_gate("EnableQuotaAdmission", pod).with("userInfo", json!({"username": user}));
        trial.cluster([quota(used)]).run().denial().is_none()
    };
    assert!(admits("", "4711", "4"));
    assert!(!admits("", "4711", "5"));
    assert!(!admits("", "", "4"));
    // Server-side apply lets a new pod carry a version.
    assert!(!admits("deployer", "4711", "4"));
}

#[test]
fn a_finished_pod_takes_no_room() {
    let mut pod = pod(&json!({}), &json!({"cpu": "5"}));
    pod["status"] = json!({"phase": "Succeeded"});
    assert_eq!(with_gate("EnableQuotaAdmission", pod).cluster([quota("0")]).run().denial(), None);
}
