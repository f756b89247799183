//! What the commands print, and how they exit.

use std::fs;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use tidegate_modules::BUILT_IN;
use tidegate_test_support::run;

use crate::{pod, request, work};

fn patch(response: &Value) -> String {
    assert_eq!(response["patchType"], "JSONPatch", "{response}");
    String::from_utf8(BASE64_STANDARD.decode(response["patch"].as_str().unwrap()).unwrap()).unwrap()
}

#[test]
fn a_review_and_a_bare_request_both_get_a_bare_response() {
    let review = format!(
        r#"{{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {}}}"#,
        work()
    );
    for input in [work(), review] {
        let done = run(["run", "karmada-work-mutate", "-r", "-"], input);
        assert_eq!(
            (done.status, &done.json()["uid"], &done.json()["allowed"]),
            (0, &json!("7"), &json!(true))
        );
        assert!(patch(&done.json()).contains("permanent-id"));
    }
}

#[test]
fn every_run_makes_another_id() {
    let id = || patch(&run(["run", "karmada-work-mutate", "-r", "-"], work()).json());
    assert_ne!(id(), id());
}

#[test]
fn a_malformed_object_is_a_denial_that_names_the_field() {
    let job = json!({"apiVersion": "apps.kruise.io/v1beta1", "kind": "ImagePullJob", "spec": {"image": 7, "completionPolicy": {"type": "Never"}}});
    let done = run(["run", "kruise-imagepulljob-validate", "-r", "-"], request(&job));
    let status = json!({"message": "spec.image: must be a string, but is 7", "code": 400});
    assert_eq!(
        (done.status, done.json()),
        (0, json!({"uid": "7", "allowed": false, "status": status}))
    );
}

#[test]
fn context_is_a_folder_of_ordinary_manifests() {
    let folder = tempfile::tempdir().unwrap();
    let marker = "\
apiVersion: apps.kruise.io/v1alpha1
kind: PodProbeMarker
metadata: {name: idle, namespace: shop}
spec:
  selector: {matchLabels: {app: web}}
  probes: [{name: idle, containerName: app, podConditionType: Idle, probe: {exec: {command: [idle]}}}]
";
    fs::write(folder.path().join("marker.yaml"), marker).unwrap();
    let done = run(
        [
            "run",
            "kruise-pod-probes-mutate",
            "-r",
            "-",
            "--context",
            folder.path().to_str().unwrap(),
        ],
        pod(),
    );
    assert!(patch(&done.json()).contains(r#""kruise.io/podprobemarker-list":"idle""#), "{done:?}");
}

#[test]
fn without_context_a_look_up_fails_and_says_so() {
    let response = run(["run", "kruise-pod-probes-mutate", "-r", "-"], pod()).json();
    let message = response["status"]["message"].as_str().unwrap();
    assert!(
        response["allowed"] == false
            && message.contains("PodProbeMarker")
            && message.contains("--context"),
        "{response}"
    );
}

#[test]
fn mistakes_are_named_with_the_nearest_right_name() {
    for (arguments, stdin, expected) in [
        (&["karmada-works-mutate"][..], work(), "did you mean karmada-work-mutate?"),
        (
            &["karmada-work-mutate", "--settings-json", r#"{"stampOwner": true}"#],
            work(),
            "did you mean stampOwnership?",
        ),
        (
            &["karmada-work-mutate", "--settings-json", r#"{"stampOwnership": "no"}"#],
            work(),
            r#"true or false, but is "no""#,
        ),
        (&["karmada-work-mutate", "--settings-json", "[]"], work(), "must be an object"),
        (
            &["koordinator-pod-validate", "--settings-json", r#"{"featureGate": {}}"#],
            pod(),
            "did you mean featureGates?",
        ),
        (
            &[
                "koordinator-pod-validate",
                "--settings-json",
                r#"{"featureGates": {"EnableQuotaAdmision": true}}"#,
            ],
            pod(),
            "did you mean EnableQuotaAdmission?",
        ),
        (
            &["karmada-work-mutate"],
            r#"{"apiVersion": "v1", "kind": "Pod"}"#.into(),
            "neither an AdmissionReview nor its request",
        ),
        (&["./absent.wasm"], work(), "./absent.wasm"),
    ] {
        let done = run(["run", "-r", "-"].iter().chain(arguments), stdin);
        assert!(
            done.status == 2 && done.stdout.is_empty() && done.stderr.contains(expected),
            "{arguments:?}: {done:?}"
        );
    }
}

#[test]
fn policies_lists_each_with_its_upstream_release() {
    let done = run(["policies"], "");
    assert_eq!(done.stdout.lines().count(), BUILT_IN.len() + 1);
    assert!(
        done.stdout.lines().any(
            |line| line.starts_with("karmada-work-mutate ") && line.contains("Karmada v1.18.2")
        )
    );
}

#[test]
fn an_exported_module_runs_by_its_path() {
    let folder = tempfile::tempdir().unwrap();
    let modules = folder.path().join("new");
    assert_eq!(run(["export", modules.to_str().unwrap()], "").status, 0);
    assert_eq!(fs::read_dir(&modules).unwrap().count(), BUILT_IN.len());
    let done =
        run(["run", modules.join("karmada-work-mutate.wasm").to_str().unwrap(), "-r", "-"], work());
    assert!(patch(&done.json()).contains("permanent-id"));
}
