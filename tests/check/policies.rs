//! Choosing and configuring policies.

use tidegate_test_support::guests;

use super::*;

/// A module with a metadata section whose rules cover every pod.
fn for_pods(mut module: Vec<u8>) -> Vec<u8> {
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["*"]});
    let metadata = json!({"rules": [rule]}).to_string().replace('"', "\\\"");
    let section =
        wat::parse_str(format!(r#"(module (@custom "io.kubewarden.metadata" "{metadata}"))"#));
    module.extend(&section.unwrap()[8..]);
    module
}

fn check_with_module(module: Vec<u8>, entry: &str) -> Finished {
    let entry = format!("theirs: {{module: theirs.wasm, {entry}}}");
    let files = folder(&[("theirs.wasm", &for_pods(module)), ("policies.yml", &entry)]);
    check_in(files, "- --policies policies.yml -o json", pod("web", json!({})).to_string())
}

#[test]
fn policies_are_selected_by_name_or_prefix() {
    let asked = |arguments| last_result(arguments, &[pod("web", json!({}))])["policies"].take();
    assert_eq!(
        asked("--policy koordinator-*"),
        json!(["koordinator-pod-mutate", "koordinator-pod-validate"])
    );
    assert_eq!(
        asked("--policy karmada-work-mutate,koordinator-pod-validate"),
        json!(["koordinator-pod-validate"])
    );
}

#[test]
fn a_gate_reaches_the_policies_that_have_it() {
    let job =
        [object("apps.kruise.io/v1beta1", "ImagePullJob", "a", json!({"spec": {"image": "app"}}))];
    assert_eq!(
        last_result("--feature-gates KruiseDaemon=true,ImagePullJobGate=false", &job)["verdict"],
        "denied"
    );
}

#[test]
fn policies_in_a_row_each_get_their_own_settings() {
    let owner = json!({"apiVersion": "apps.kruise.io/v1alpha1", "kind": "CloneSet", "name": "a", "uid": "1", "controller": true});
    let annotations = json!({"apps.kruise.io/using-enhanced-liveness": "true"});
    let container = json!({"name": "app", "livenessProbe": {"exec": {"command": ["true"]}}});
    let given = [pod(
        "web",
        json!({
            "metadata": {"annotations": annotations, "ownerReferences": [owner]},
            "spec": {"containers": [container]},
        }),
    )];
    let changes = |arguments| last_result(arguments, &given)["changes"].take();
    assert_eq!(changes(""), json!([{"policy": "kruise-pod-liveness-mutate"}]));
    assert_eq!(changes("--feature-gates EnhancedLivenessProbe=false"), json!([]));
}

#[test]
fn what_a_patch_adds_is_pruned_and_defaulted() {
    let judged = |path: &str, value: Value| {
        let answer =
            json!({"accepted": true, "patch": [{"op": "add", "path": path, "value": value}]});
        let finished =
            check_with_module(guests::answering(&answer.to_string()), "allowedToMutate: true");
        finished.json()["results"][0].take()
    };
    assert_eq!(
        column(&judged("/metadata/lables", json!({}))["findings"], "path"),
        ["metadata.lables"]
    );
    let patch = judged("/spec/containers/0/resources/limits/memory", json!("1Gi"))["patch"].take();
    assert_eq!(
        column(&patch, "path"),
        ["/spec/containers/0/resources/limits/memory", "/spec/containers/0/resources/requests"]
    );
}

#[test]
fn a_misspelt_name_is_refused_with_the_right_one() {
    for (arguments, right) in [
        ("--policy karmada-work-mutat", "did you mean karmada-work-mutate?"),
        ("--feature-gates ImagePullJob=true", "did you mean ImagePullJobGate?"),
        ("--feature-gates ImagePullJobGate", "GATE=true"),
    ] {
        let finished = check(arguments, "");
        assert!(finished.status == 2 && finished.stderr.contains(right), "{finished:?}");
    }
}

#[test]
fn another_authors_module_denies_or_in_monitor_mode_warns() {
    for (mode, status, severity) in [("protect", 1, "error"), ("monitor", 0, "warning")] {
        let module = guests::answering(r#"{"accepted": false, "message": "not today"}"#);
        let finished = check_with_module(module, &format!("policyMode: {mode}"));
        let finding = &finished.json()["results"][0]["findings"][0];
        assert_eq!(finished.status, status);
        assert_eq!(
            [&finding["policy"], &finding["message"], &finding["severity"]],
            ["theirs", "not today", severity]
        );
    }
}

#[test]
fn a_fault_is_no_verdict() {
    let finished = check_with_module(guests::trapping(), "");
    assert_eq!(
        (finished.status, &finished.json()["results"][0]["verdict"]),
        (2, &json!("undecided"))
    );
}

#[test]
fn only_the_modules_that_are_needed_are_compiled() {
    let cache = folder(&[]);
    let taints = object("policy.karmada.io/v1alpha1", "ClusterTaintPolicy", "a", json!({}));
    finish(
        tidegate().env("TIDEGATE_CACHE_DIR", cache.path()).args(["check", "-"]),
        taints.to_string(),
    );
    assert_eq!(fs::read_dir(cache.path().join("compiled")).unwrap().count(), 1);
}
