//! The forms of the report.

use std::{env, process::Command};

use tidegate_test_support::{in_repository, run};

use super::*;

const HOSTILE: &str = "<a>&\"%\n::error::[x](y)\u{1b}[31m";

fn hostile_report(format: &str) -> String {
    let policy = propagation_policy(json!({"metadata": {"name": HOSTILE}}));
    let files = folder(&[(
        "a,b: c.yaml",
        &stream(&[policy.to_string(), "kind: [\napiVersion: v1".into()]),
    )]);
    check_in(files, &format!(". -o {format}"), "").stdout
}

#[test]
fn a_finding_shows_its_place_policy_and_field() {
    let finished = check_in(in_repository("tests/check/pitfalls"), "schema-refuses-enum.yaml", "");
    let expected = r#"denied[api-server]: spec.preemption: must be one of "Always", "Never", but is "Sometimes"
 --> schema-refuses-enum.yaml:7:3
  |
7 |   preemption: Sometimes
  |   ^^^^^^^^^^^^^^^^^^^^^ in PropagationPolicy default/typo

1 object: 0 admitted, 1 denied
"#;
    assert_eq!((finished.status, &*finished.stdout, &*finished.stderr), (1, expected, ""));
}

#[test]
fn the_summary_counts_what_no_policy_saw_and_names_assumed_gates() {
    let job =
        object("apps.kruise.io/v1beta1", "ImagePullJob", "a", json!({"spec": {"image": "app"}}));
    let given = stream(&[job, object("v1", "ConfigMap", "a", json!({}))]);
    let counts = "2 objects: 2 admitted (1 changed), 0 denied; no policy applied to 1 (ConfigMap)";
    let summary = |arguments| check(arguments, &given).stdout.lines().last().unwrap().to_owned();
    assert_eq!(summary(""), format!("{counts}; assumed on, though off upstream: ImagePullJobGate"));
    assert_eq!(summary("--feature-gates ImagePullJobGate=true"), counts);
}

#[test]
fn now_and_seed_pin_the_output_on_any_number_of_threads() {
    let mut given = generated::manifests(&mut fastrand::Rng::with_seed(2), 200);
    let images = json!({"spec": {"images": {"app": {"tags": [{"tag": "1"}]}}}});
    given.push(object("apps.kruise.io/v1beta1", "NodeImage", "node", images));
    let report = |seed: &str, threads: &str| {
        let arguments =
            ["check", "-", "-ojson", "--diff", "--now=2026-01-31T10:30:00+01:00", "--seed", seed];
        finish(tidegate().args(arguments).env("RAYON_NUM_THREADS", threads), stream(&given)).stdout
    };
    let first = report("7", "1");
    assert!(first.contains("2026-01-31T09:30:00Z"));
    assert!(first == report("7", "5") && first != report("8", "1"));
}

#[test]
fn no_report_shows_a_secrets_data() {
    let secret = object(
        "v1",
        "Secret",
        "token",
        json!({"type": "kubernetes.io/service-account-token", "data": {"key": "aHVudGVyMg"}}),
    );
    let record = json!({"annotations": {"kapp.k14s.io/original": secret.to_string()}});
    let work = object(
        "work.karmada.io/v1alpha1",
        "Work",
        "a",
        json!({"metadata": record, "spec": {"workload": {"manifests": [secret]}}}),
    );
    let misnamed = json!({"metadata": {"name": "A"}});
    let list =
        json!({"apiVersion": "v1", "kind": "List", "items": [secret, pod("A", json!({})), secret]});
    let broken = "apiVersion: v1\nkind: Secret\ndata: {key: aHVudGVyMg]";
    let given = stream(&[
        &stream(&[work.clone(), with(work, misnamed.clone()), with(secret, misnamed), list]),
        broken,
        "password: aHVudGVyMg",
    ]);
    for format in ["text", "json", "sarif", "github", "junit"] {
        let finished = check(&format!("--diff -o {format}"), &given);
        assert!(!format!("{finished:?}").contains("aHVud"), "{finished:?}");
    }
    assert!(check("--diff", &given).stdout.contains(r#"key: "(hidden)""#));
}

#[test]
fn users_text_stays_text_in_a_terminal_and_for_github() {
    assert!(!hostile_report("text").contains(['\u{1b}']));
    let report = hostile_report("github");
    let lines: Vec<_> = report.lines().collect();
    assert_eq!(lines.len(), 3, "{report}");
    assert!(lines[0].starts_with("::error file=a%2Cb%3A c.yaml,line=1,"), "{report}");
    assert!(lines[0].contains("%25%0A::error::"), "{report}");
}

#[test]
fn users_text_stays_text_in_junit_and_sarif() {
    let report = hostile_report("junit");
    assert!(report.contains(r#"tests="2" failures="1" errors="1""#), "{report}");
    assert!(
        report.contains(r"default/&lt;a&gt;&amp;&quot;%\n::error::[x](y)\u{1b}[31m"),
        "{report}"
    );

    let log: Value = hostile_report("sarif").parse().unwrap();
    let result = &log["runs"][0]["results"][0];
    assert!(result["message"]["text"].as_str().unwrap().contains(r"\[x\](y)"), "{result}");
    assert_eq!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "a%2Cb%3A%20c.yaml"
    );
}

#[test]
#[ignore = "needs check-jsonschema, and SARIF_SCHEMA to name SARIF 2.1.0's schema"]
fn sarif_is_valid() {
    let schema = env::var("SARIF_SCHEMA").expect("SARIF_SCHEMA is set");
    let usual = check_in(in_repository(""), "tests/check/pitfalls absent.yaml -o sarif", "").stdout;
    for log in [usual, hostile_report("sarif")] {
        let finished = finish(
            Command::new("check-jsonschema").args([
                "--regex-variant=python",
                "--schemafile",
                &schema,
                "-",
            ]),
            log,
        );
        assert_eq!(finished.status, 0, "{finished:?}");
    }
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "fish", "zsh"] {
        assert!(run(["completions", shell], "").stdout.contains("feature-gates"), "{shell}");
    }
}
