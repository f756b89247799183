//! Files as people have them.

use tidegate_admission::to_yaml;
use tidegate_test_support::run;

use super::*;

const POLICY: &str = "\
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: web
  annotations: {owner: Zoë}
spec:
  resourceSelectors:
  - &web {apiVersion: apps/v1, kind: Deployment, name: web}
  - {<<: *web, name: cache}
  propagateDeps: off
  failover: {application: {decisionConditions: {}}}
";

/// A text with a byte order mark, with CRLF, and in PowerShell's and the other UTF-16.
fn encodings(text: &str) -> [Vec<u8>; 4] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ]
}

#[test]
fn every_encoding_gives_the_same_report() {
    let clean = check("", POLICY);
    assert!(clean.stdout.contains("<stdin>:10:3"), "{}", clean.stdout);
    for bytes in encodings(POLICY) {
        assert_eq!(check("", bytes).stdout, clean.stdout);
    }
    let latin =
        check("", POLICY.chars().map(|letter| u8::try_from(letter).unwrap()).collect::<Vec<_>>());
    assert!(
        latin.stdout.contains("not UTF-8") && latin.stdout.contains("<stdin>:5:26"),
        "{latin:?}"
    );
}

#[test]
fn a_space_that_is_none_is_named() {
    for (typed, cause) in [("name:\u{a0}web\n", "no-break space"), ("\tname: web\n", "tab")] {
        let finished = check("", POLICY.replace("name: web\n", typed).replace("  \t", "\t"));
        assert!(finished.status == 2 && finished.stdout.contains(cause), "{finished:?}");
    }
}

#[test]
fn run_reads_its_request_settings_and_context_in_every_encoding() {
    let member = pod(
        "web",
        json!({"metadata": {"labels": {"quota.scheduling.koordinator.sh/name": "team"}}}),
    );
    let request = json!({
        "uid": "1", "operation": "CREATE", "namespace": "default", "object": member,
        "kind": {"group": "", "version": "v1", "kind": "Pod"},
        "resource": {"group": "", "version": "v1", "resource": "pods"},
    });
    let context = tidegate_admission::to_yaml(&quota("team", &[("is-parent", "true")]));
    for request in [format!("{request:#}"), tidegate_admission::to_yaml(&request)] {
        let settings = encodings("featureGates:\n  SupportParentQuotaSubmitPod: no\n");
        for ((request, settings), context) in
            encodings(&request).iter().zip(settings).zip(encodings(&context))
        {
            let files = folder(&[("settings", &settings), ("context", &context)]);
            let [settings, context] =
                ["settings", "context"].map(|name| files.path().join(name).display().to_string());
            let finished = run(
                ["run", "koordinator-pod-validate", "-r-", "-s", &settings, "--context", &context],
                request,
            );
            assert!(
                finished.json()["status"]["message"].as_str().unwrap().contains("parent"),
                "{finished:?}"
            );
        }
    }
}

#[test]
fn lists_and_streams_of_json_are_their_objects_each_with_its_line() {
    let bare = json!({"metadata": {"name": "b"}});
    let text = format!(
        "---\n# nothing\n---\napiVersion: v1\nkind: List\nitems:\n- {}\n- {}\n---\n{}\n{}",
        pod("a", json!({})),
        json!({"apiVersion": "v1", "kind": "ConfigMapList", "items": [bare]}),
        pod("c", json!({})),
        pod("d", json!({})),
    );
    let results = &check("-o json", text).json()["results"];
    assert_eq!(column(results, "name"), ["a", "b", "c", "d"]);
    assert_eq!(column(results, "line"), [7, 8, 10, 11]);
}

/// Block style is parsed late and in groups of one kind, and JSON at once.
#[test]
fn block_style_gives_the_results_of_json_in_the_same_order() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut given = generated::manifests(&mut random, 300);
    given.iter_mut().step_by(5).for_each(|manifest| generated::damage(manifest, &mut random));
    given.extend(generated::context());
    let judged = |documents: Vec<String>| {
        let report =
            check("-o json --seed 1 --now 2026-01-31T09:30:00Z", stream(&documents)).json();
        let keys = ["kind", "name", "verdict", "patch", "policies"];
        json!([keys.map(|key| column(&report["results"], key)), report["summary"]])
    };
    let of_json = judged(given.iter().map(Value::to_string).collect());
    assert!(of_json[1]["changed"].as_u64() > Some(50), "{}", of_json[1]);
    assert_eq!(judged(given.iter().map(to_yaml).collect()), of_json);
}

#[test]
fn what_kubectl_get_prints_is_checked_as_a_new_object() {
    let metadata = json!({"uid": "1", "resourceVersion": "7", "creationTimestamp": null, "managedFields": [{}]});
    let printed = with(
        pod_of("BE", "koord-batch"),
        json!({"metadata": metadata, "spec": {"priority": 5000}, "status": {"phase": "Running"}}),
    );
    let stored = &objects(&check("-o yaml", printed.to_string()).stdout)[0];
    assert_eq!((&stored["metadata"]["uid"], &stored["status"]), (&Value::Null, &Value::Null));
}

#[test]
fn a_folder_is_its_manifests_without_what_git_ignores() {
    let files = folder(&[
        (".gitignore", &"build/\n"),
        (".deploy/b.YML", &pod("b", json!({})).to_string()),
        ("a.json", &pod("a", json!({})).to_string()),
        ("build/old.yaml", &POLICY),
        ("notes.txt", &POLICY),
        ("chart/Chart.yaml", &"apiVersion: v2\nname: web\n"),
        ("chart/values.yaml", &"kind: Deployment\nreplicas: 2\n"),
        ("chart/templates/policy.yaml", &POLICY),
        ("loose.yaml", &"apiVersion: v1\nkind: Pod\nmetadata:\n  name: {{ .Release.Name }}\n"),
        ("guarded.yaml", &format!("{{{{- if .Values.on }}}}\n{POLICY}{{{{- end }}}}\n")),
        (
            "kustomization.yaml",
            &"apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n",
        ),
        ("tsconfig.json", &"{\"a\": 1, /* ] */}"),
    ]);
    let finished = check_in(&files, ". -o json", "");
    assert_eq!(finished.status, 0, "{}", finished.stdout);
    assert_eq!(column(&finished.json()["results"], "file"), [".deploy/b.YML", "a.json"]);
    assert_eq!(finished.json()["summary"]["skippedFiles"], 7);

    for (arguments, cause) in [
        ("chart", "found no manifest"),
        ("chart/values.yaml", "no Kubernetes manifest"),
        ("loose.yaml", "render it first"),
        ("absent.yaml", "absent.yaml: No such file"),
    ] {
        let finished = check_in(&files, &format!("{arguments} -o json"), "");
        assert!(finished.status == 2 && finished.stderr.contains(cause), "{finished:?}");
    }
}

#[test]
fn braces_in_one_document_hide_no_other() {
    let misindented = "apiVersion: v1\nkind: ConfigMap\ndata:\n  alert: '{{ $value }}'\n e: f";
    let templated = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: '{{ team }}'}";
    let files = folder(&[("a.yaml", &stream(&[misindented, templated, POLICY]))]);
    let report = check_in(files, ". -o json", "").json();
    assert_eq!(column(&report["results"], "name"), ["web"]);
    assert_eq!(column(&report["errors"], "line"), [5]);
    assert!(report["summary"]["notes"][0].as_str().unwrap().starts_with("skipped a.yaml:9"));
}

#[test]
fn a_context_inside_the_folder_is_only_context() {
    let files = folder(&[("a.yaml", &POLICY), ("held/b.yaml", &POLICY), ("empty.yaml", &"")]);
    let report = check_in(&files, ". --context held -o json", "").json();
    assert_eq!(column(&report["results"], "operation"), ["UPDATE"]);
    assert!(
        check_in(&files, "a.yaml --context empty.yaml", "").stdout.contains("holds no objects")
    );
}

#[test]
fn a_broken_manifest_is_an_error_with_its_line_and_the_rest_is_checked() {
    let broken =
        "apiVersion: v1\nkind: ConfigMap\ndata:\n  alert: '{{ $value }}'\n  a: b\n  c: d\n e: f\n";
    let files =
        folder(&[("a.yaml", &stream(&[broken, POLICY])), ("b.yaml", &"kind: Pod\nmetadata: {}\n")]);
    let finished = check_in(files, ". -o json", "");
    let report = finished.json();
    assert_eq!(finished.status, 2);
    assert_eq!(column(&report["errors"], "file"), ["a.yaml", "b.yaml"]);
    assert_eq!(column(&report["errors"], "line"), [7, 1]);
    assert_eq!(column(&report["results"], "verdict"), ["denied"]);
}

#[test]
fn an_object_that_is_too_large_for_the_api_server_is_denied() {
    let large = pod("web", json!({"spec": {"hostname": "a".repeat(3 << 20)}}));
    assert_eq!(
        column(&last_result("", &[large])["findings"], "message"),
        ["the object is larger than 3 MiB"]
    );
}
