//! What `tidegate manifests` prints.

use std::fs;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use tempfile::TempDir;
use tidegate_test_apiserver::{ApiServer, Authority};
use tidegate_test_support::run;

use crate::{WORK, all_policies, assert_fails, documents, manifests, of_kind};

const URL: &str = "--url=https://127.0.0.1:8443/hooks/";
const REGISTRY: &str = "--registry=registry.example/team";
const PODS: &str = "koordinator-pod-validate";

fn printed(arguments: &[&str]) -> Vec<Value> {
    documents(&manifests(arguments))
}

fn pod_selector(host_namespace: &str) -> Value {
    json!({"matchExpressions": [
        {"key": "control-plane", "operator": "DoesNotExist"},
        {"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["kube-system", host_namespace]},
    ]})
}

/// Each role's namespace and rules.
fn roles(objects: &[Value]) -> Value {
    let roles = of_kind(objects, "ClusterRole").into_iter().chain(of_kind(objects, "Role"));
    roles.map(|role| json!([role["metadata"]["namespace"], role["rules"]])).collect()
}

fn pod_roles(for_quotas: &[&str], for_config_map: &[&str]) -> Value {
    let quotas = json!({"apiGroups": ["scheduling.sigs.k8s.io"], "resources": ["elasticquotas"], "verbs": for_quotas});
    let config_map = json!({
        "apiGroups": [""],
        "resources": ["configmaps"],
        "resourceNames": ["pod-enhanced-validator-config"],
        "verbs": for_config_map,
    });
    json!([[null, [quotas]], ["koordinator-system", [config_map]]])
}

#[test]
fn a_webhook_has_upstreams_rules_timeout_and_failure_policy() {
    let [configuration] = &printed(&["webhooks", URL, WORK, WORK])[..] else { panic!("not one") };
    assert_eq!(configuration["kind"], "MutatingWebhookConfiguration");
    let webhook = json!({
        "name": "karmada-work-mutate.tidegate.internal",
        "admissionReviewVersions": ["v1"],
        "clientConfig": {"url": "https://127.0.0.1:8443/hooks/validate/karmada-work-mutate"},
        "rules": [{
            "apiGroups": ["work.karmada.io"],
            "apiVersions": ["*"],
            "resources": ["works"],
            "operations": ["CREATE", "UPDATE"],
        }],
        "failurePolicy": "Fail",
        "sideEffects": "None",
        "timeoutSeconds": 3,
    });
    assert_eq!(configuration["webhooks"], json!([webhook]));
}

#[test]
fn a_pod_webhook_spares_its_own_server_and_reads_no_more_than_it_declares() {
    let folder = TempDir::new().unwrap();
    let ca = Authority::default().issue(folder.path()).ca_file;
    let ca_file = format!("--ca-file={}", ca.display());
    let arguments = ["--service=gate", "--namespace=infra", "--service-account=reader", &ca_file];
    let objects = printed(&[&["webhooks", PODS], &arguments[..]].concat());

    let webhook = &of_kind(&objects, "ValidatingWebhookConfiguration")[0]["webhooks"][0];
    assert_eq!(webhook["namespaceSelector"], pod_selector("infra"));
    let client = json!({
        "service": {"namespace": "infra", "name": "gate", "port": 443, "path": format!("/validate/{PODS}")},
        "caBundle": BASE64_STANDARD.encode(fs::read(ca).unwrap()),
    });
    assert_eq!(webhook["clientConfig"], client);
    assert_eq!(roles(&objects), pod_roles(&["list", "watch"], &["list", "watch"]));
    for kind in ["ClusterRoleBinding", "RoleBinding"] {
        let subject = json!({"kind": "ServiceAccount", "namespace": "infra", "name": "reader"});
        assert_eq!(of_kind(&objects, kind)[0]["subjects"], json!([subject]));
    }
}

#[test]
fn deletion_protection_holds_in_every_namespace() {
    let objects = printed(&["webhooks", URL, "karmada-deletion-protection-validate"]);
    let webhook = &objects[0]["webhooks"][0];
    assert_eq!(webhook.get("namespaceSelector"), None);
    let key = &webhook["objectSelector"]["matchExpressions"][0]["key"];
    assert_eq!(key, "resourcetemplate.karmada.io/deletion-protected");
}

#[test]
fn a_cluster_admission_policy_says_all_that_the_declaration_does() {
    let objects = printed(&["kubewarden", REGISTRY, "--tag=v7", PODS]);
    let spec = &of_kind(&objects, "ClusterAdmissionPolicy")[0]["spec"];
    assert_eq!(spec["module"], format!("registry://registry.example/team/{PODS}:v7"));
    assert_eq!((&spec["mode"], &spec["failurePolicy"]), (&json!("protect"), &json!("Fail")));
    assert_eq!((&spec["mutating"], &spec["backgroundAudit"]), (&json!(false), &json!(true)));
    assert_eq!(spec["namespaceSelector"], pod_selector("kubewarden"));
    let kinds = json!([
        {"apiVersion": "scheduling.sigs.k8s.io/v1alpha1", "kind": "ElasticQuota"},
        {"apiVersion": "v1", "kind": "ConfigMap"},
    ]);
    assert_eq!(spec["contextAwareResources"], kinds);
    assert_eq!(spec["settings"]["featureGates"]["EnableQuotaAdmission"], false);
    assert_eq!(roles(&objects), pod_roles(&["get", "list", "watch"], &["get"]));
}

#[test]
fn monitor_mode_never_fails_closed() {
    let objects = printed(&["kubewarden", REGISTRY, "--monitor", "--no-rbac"]);
    assert_eq!(objects.len(), all_policies().len());
    for spec in objects.iter().map(|policy| &policy["spec"]) {
        assert_eq!((&spec["mode"], &spec["failurePolicy"]), (&json!("monitor"), &json!("Ignore")));
    }
    let objects = printed(&["webhooks", URL, "--monitor", WORK]);
    assert_eq!(objects[0]["webhooks"][0]["failurePolicy"], "Ignore");
}

#[test]
fn names_put_the_pod_mutators_in_upstreams_order() {
    let upstream = [
        "kruise-pod-launch-priority-mutate",
        "kruise-pod-liveness-mutate",
        "kruise-pod-probes-mutate",
    ];
    for (host, kind, prefix) in [
        (["webhooks", URL], "MutatingWebhookConfiguration", "tidegate-"),
        (["kubewarden", REGISTRY], "ClusterAdmissionPolicy", ""),
    ] {
        let objects = printed(&[&host[..], &[upstream[2], upstream[0], upstream[1]]].concat());
        let mut names: Vec<_> = of_kind(&objects, kind)
            .iter()
            .map(|it| it["metadata"]["name"].as_str().unwrap())
            .collect();
        names.sort_unstable();
        assert_eq!(names, upstream.map(|name| format!("{prefix}{name}")));
    }
}

#[test]
fn what_the_api_server_could_not_use_is_refused() {
    let folder = TempDir::new().unwrap();
    let key = Authority::default().issue(folder.path()).key_file;
    let key = format!("--ca-file={}", key.display());
    for (arguments, problem) in [
        (&[URL][..], "POLICY"),
        (&[WORK], "--url"),
        (&[URL, "karmada-work-mutat"], WORK),
        (&[WORK, "--url=http://127.0.0.1"], "https://"),
        (&[WORK, "--url=https://ada:sesame@127.0.0.1"], "cannot have a user"),
        (&[WORK, "--service=gate"], "--ca-file"),
        (&[WORK, URL, &key], "private key"),
        (&[WORK, URL, "--ca-file=Cargo.toml"], "no PEM certificate"),
        (&[WORK, URL, "--namespace=Infra"], "lowercase"),
    ] {
        assert_fails(&run([&["manifests", "webhooks"], arguments].concat(), ""), &[problem]);
    }
}

#[test]
#[ignore = "needs etcd, kube-apiserver, kubectl and ../shared/crds"]
fn the_api_server_accepts_every_manifest() {
    let cluster = ApiServer::start();
    cluster.install_crds(&["kubewarden"]);
    cluster.must(&["create", "namespace", "koordinator-system"], "");
    for arguments in [
        vec!["kubewarden", REGISTRY],
        vec!["kubewarden", REGISTRY, "--monitor"],
        [&["webhooks", URL], &all_policies()[..]].concat(),
    ] {
        crate::assert_accepted(&cluster, &manifests(&arguments));
    }
}
