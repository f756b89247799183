//! Our modules and manifests under the real kwctl.

use serde_json::{Value, json};
use tidegate_modules::BUILT_IN;

use crate::{
    WORK,
    desk::{Desk, no_sigstore},
    docker_registry::Registry,
    documents, manifests, succeeded, wasm_of, work_request,
};

const SOURCES: &str = "--sources-path=sources.yaml";

#[test]
#[ignore = "needs kwctl and ../shared/tools"]
fn every_module_is_inspected_and_scaffolded_under_kubewarden() {
    let desk = Desk::new();
    let ours = documents(&manifests(&["kubewarden", "--registry=registry.example", "--no-rbac"]));
    for (policy, ours) in BUILT_IN.iter().zip(&ours) {
        desk.write("policy.wasm", policy.wasm);
        let inspected = &documents(&desk.kwctl(&["inspect", "--output=yaml", "policy.wasm"]))[0];
        assert_eq!(inspected["annotations"]["io.kubewarden.policy.title"], policy.name);

        let scaffold = ["scaffold", "manifest", "--type=ClusterAdmissionPolicy", "policy.wasm"];
        let scaffold =
            desk.kwctl(&[&scaffold[..], &["--allow-context-aware", &no_sigstore()]].concat());
        let (theirs, ours) = (&documents(&scaffold)[0], &ours["spec"]);
        assert_eq!(theirs["metadata"]["name"], policy.name);
        assert_eq!(
            (&theirs["spec"]["rules"], &theirs["spec"]["mutating"]),
            (&ours["rules"], &ours["mutating"])
        );
        let kinds = |spec: &Value| spec["contextAwareResources"].as_array().map_or(0, Vec::len);
        assert_eq!(kinds(&theirs["spec"]), kinds(ours), "{}", policy.name);
    }
}

#[test]
#[ignore = "needs kwctl, docker-registry and htpasswd"]
fn each_tool_pulls_what_the_other_pushed_under_kubewarden() {
    let registry = Registry::with_password("ada", "sesame");
    let desk = Desk::trusting(&registry.address);
    desk.log_in(&registry.address, "ada:sesame");

    let ours = succeeded(desk.tidegate(&["push", WORK, &registry.reference("ours:v1")]));
    desk.kwctl(&["pull", SOURCES, &no_sigstore(), "--output-path=first.wasm", ours.trim()]);
    assert!(desk.read("first.wasm") == wasm_of(WORK));

    let theirs = registry.reference("theirs:v1");
    let pushed = desk.kwctl(&["push", SOURCES, "--output=json", "first.wasm", &theirs]);
    let pulled = succeeded(desk.tidegate(&["pull", &theirs, "--output-path=second.wasm"]));
    assert!(desk.read("second.wasm") == wasm_of(WORK));
    let pushed: Value = serde_json::from_str(&pushed).unwrap();
    assert_eq!(pulled.trim(), format!("registry://{}", pushed["immutable_ref"].as_str().unwrap()));
}

#[test]
#[ignore = "needs kwctl, docker-registry and ../shared/tools"]
fn a_cluster_admission_policy_is_run_under_kubewarden() {
    let registry = Registry::open();
    let (desk, at) =
        (Desk::trusting(&registry.address), format!("--registry={}", registry.address));
    succeeded(desk.tidegate(&["push", &at, WORK]));
    desk.write("request.json", work_request().to_string());

    for (flags, patch_type) in [(&[][..], json!("JSONPatch")), (&["--monitor"], Value::Null)] {
        desk.write("policy.yaml", manifests(&[&["kubewarden", &at, WORK], flags].concat()));
        let answer =
            desk.kwctl(&["run", SOURCES, &no_sigstore(), "-r", "request.json", "policy.yaml"]);
        let answer: Value = serde_json::from_str(&answer).unwrap();
        assert_eq!((&answer["allowed"], &answer["patchType"]), (&json!(true), &patch_type));
    }
}
