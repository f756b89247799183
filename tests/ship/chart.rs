//! The Helm chart, and the other files that only a linter can try.

use std::{fs, path::PathBuf, process::Command};

use serde_json::{Value, json};
use tempfile::TempDir;
use tidegate_modules::config::{self, Mode};
use tidegate_test_apiserver::{ApiServer, Authority, Daemon};
use tidegate_test_support::{Finished, finish, in_repository};

use crate::{
    WORK, all_policies, assert_accepted, assert_fails, desk::Desk, documents, manifests, of_kind,
    succeeded, work_request,
};

const PODS: &str = "koordinator-pod-validate";

fn helm(arguments: &[&str], mut values: Value) -> Finished {
    values["image"]["repository"] = "registry.example/tidegate".into();
    let mut helm = Command::new("helm");
    helm.args(arguments)
        .arg(in_repository("deploy/tidegate"))
        .args(["--namespace=infra", "--values=-"]);
    finish(&mut helm, values.to_string())
}

fn render(values: Value) -> Finished {
    helm(&["template", "tidegate"], values)
}

/// A CA file, and the values that name it and a Secret.
fn own_certificate(folder: &TempDir) -> (PathBuf, Value) {
    let ca_file = Authority::default().issue(folder.path()).ca_file;
    let tls = json!({"secretName": "own", "caBundle": fs::read_to_string(&ca_file).unwrap()});
    (ca_file, tls)
}

/// The roles, bindings and webhook configurations, in one order and without labels.
fn registrations(yaml: &str) -> Vec<Value> {
    let mut objects = documents(yaml);
    objects.retain(|it| {
        let version = it["apiVersion"].as_str().unwrap();
        version.starts_with("rbac.") || version.starts_with("admissionregistration.")
    });
    for object in &mut objects {
        object["metadata"]["labels"].take();
    }
    objects.sort_by_key(|it| format!("{} {}", it["kind"], it["metadata"]));
    objects
}

#[test]
#[ignore = "needs helm"]
fn it_registers_what_manifests_webhooks_does() {
    let folder = TempDir::new().unwrap();
    let (ca_file, tls) = own_certificate(&folder);
    let ca_file = format!("--ca-file={}", ca_file.display());
    let command = ["webhooks", "--service=tidegate", "--namespace=infra", &ca_file];
    for (policies, monitor) in [(all_policies(), false), (vec![WORK, PODS], true)] {
        let monitored = if monitor { policies.clone() } else { Vec::new() };
        let chart =
            succeeded(render(json!({"policies": policies, "monitor": monitored, "tls": tls})));
        let flags = Vec::from_iter(monitor.then_some("--monitor"));
        let printed = registrations(&manifests(&[&command[..], &flags, &policies].concat()));
        assert!(printed.len() > policies.len());
        assert_eq!(registrations(&chart), printed);
    }
}

#[test]
#[ignore = "needs helm"]
fn it_registers_nothing_unasked() {
    assert_eq!(registrations(&succeeded(render(json!({})))), [Value::Null; 0]);
    let elsewhere = json!({"policies": [WORK], "register": false});
    assert_eq!(registrations(&succeeded(render(elsewhere))), [Value::Null; 0]);
}

#[test]
#[ignore = "needs helm"]
fn its_policies_yml_allows_each_policy_what_it_declares() {
    let settings = json!({"stampOwnership": false});
    let values =
        json!({"policies": all_policies(), "monitor": [PODS], "settings": {WORK: settings}});
    let objects = documents(&succeeded(render(values)));
    let file = of_kind(&objects, "ConfigMap")[0]["data"]["policies.yml"].as_str().unwrap();

    let mut expected = config::built_in();
    expected.get_mut(PODS).unwrap().mode = Mode::Monitor;
    expected.get_mut(WORK).unwrap().settings = serde_json::from_value(settings).unwrap();
    assert_eq!(config::parse(file.as_bytes(), "/".as_ref()).unwrap(), expected);
}

/// Runs the Deployment's command, with its volumes in a folder and its ports on loopback.
fn run_container(desk: &Desk, values: Value) -> (Daemon, u16) {
    let objects = documents(&succeeded(render(values)));
    let file = &of_kind(&objects, "ConfigMap")[0]["data"]["policies.yml"];
    fs::create_dir_all(desk.path("policies")).unwrap();
    desk.write("policies/policies.yml", file.as_str().unwrap());
    Authority::default().issue(&desk.path("tls"));

    let container =
        &of_kind(&objects, "Deployment")[0]["spec"]["template"]["spec"]["containers"][0];
    let arguments: Vec<String> = serde_json::from_value(container["args"].clone()).unwrap();
    assert_eq!(arguments[0], "serve");
    let local = (arguments[1..].iter().filter(|argument| !argument.contains("-port=")))
        .map(|argument| argument.replace("/etc/tidegate/", "").replace("0.0.0.0", "127.0.0.1"));
    desk.serve(&local.collect::<Vec<_>>())
}

#[test]
#[ignore = "needs helm and curl"]
fn its_container_gets_ready_and_answers_where_it_is_registered() {
    let desk = Desk::new();
    // With no policies, too, or a first `helm install --wait` would hang.
    run_container(&desk, json!({}));
    let (_server, port) = run_container(&desk, json!({"policies": [WORK]}));
    let response = desk.ask(&format!("https://127.0.0.1:{port}/validate/{WORK}"), &work_request());
    assert_eq!(response["patchType"], "JSONPatch");
}

#[test]
#[ignore = "needs helm"]
fn cert_manager_makes_the_secret_that_is_mounted_for_the_service_that_is_called() {
    let objects = documents(&succeeded(helm(&["template", "gate"], json!({"policies": [WORK]}))));
    let configuration = of_kind(&objects, "MutatingWebhookConfiguration")[0];
    assert_eq!(configuration["webhooks"][0]["clientConfig"]["service"]["name"], "tidegate-gate");
    assert_eq!(of_kind(&objects, "Service")[0]["metadata"]["name"], "tidegate-gate");
    let annotations = &configuration["metadata"]["annotations"];
    assert_eq!(annotations["cert-manager.io/inject-ca-from"], "infra/tidegate-gate");

    let certificates = of_kind(&objects, "Certificate");
    let serving = certificates.iter().find(|it| it["metadata"]["name"] == "tidegate-gate").unwrap();
    assert_eq!(serving["spec"]["dnsNames"], json!(["tidegate-gate.infra.svc"]));
    let volumes = &of_kind(&objects, "Deployment")[0]["spec"]["template"]["spec"]["volumes"];
    assert_eq!(volumes[1]["secret"]["secretName"], serving["spec"]["secretName"]);
}

#[test]
#[ignore = "needs helm"]
fn slips_in_the_values_are_refused() {
    for (values, problem) in [
        (json!({"policies": ["karmada-work"]}), r#"there is no policy "karmada-work""#),
        (json!({"monitor": [WORK]}), "not under policies"),
        (json!({"settings": {WORK: {}}}), "not under policies"),
        (json!({"policies": [WORK], "settings": {WORK: {"stamp": true}}}), "stamp is unknown"),
        (
            json!({"policies": [WORK], "settings": {WORK: {"stampOwnership": "no"}}}),
            "must be a bool",
        ),
        (json!({"polices": [WORK]}), "polices"),
        (json!({"tls": {"secretName": "own"}}), "go together"),
        (json!({"tls": {"secretName": "own", "caBundle": "ca.crt"}}), "no PEM certificate"),
    ] {
        assert_fails(&render(values), &[problem]);
    }
}

#[test]
#[ignore = "needs helm, etcd, kube-apiserver and kubectl"]
fn the_api_server_accepts_it_under_the_restricted_pod_standard() {
    let (cluster, folder) = (ApiServer::start(), TempDir::new().unwrap());
    for namespace in ["infra", "koordinator-system"] {
        cluster.must(&["create", "namespace", namespace], "");
    }
    cluster.must(&["label", "namespace/infra", "pod-security.kubernetes.io/warn=restricted"], "");
    let values = json!({
        "policies": all_policies(),
        "tls": own_certificate(&folder).1,
        "image": {"pullSecrets": ["login"]},
        "podAnnotations": {"prometheus.io/port": "8081"},
        "priorityClassName": "system-cluster-critical",
        "nodeSelector": {"kubernetes.io/os": "linux"},
        "tolerations": [{"operator": "Exists"}],
    });
    assert_accepted(&cluster, &succeeded(render(values)));
}

#[test]
#[ignore = "needs helm, actionlint and shellcheck"]
fn the_linters_pass() {
    succeeded(helm(&["lint", "--strict"], json!({"policies": all_policies()})));
    for (linter, files) in [
        ("actionlint", [".github/workflows/ci.yml", ".github/workflows/release.yml"]),
        ("shellcheck", ["deploy/archive.sh", "deploy/catalogue.sh"]),
    ] {
        succeeded(finish(Command::new(linter).current_dir(in_repository("")).args(files), ""));
    }
}
