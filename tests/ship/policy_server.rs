//! The real policy-server pulls our modules and serves them to the real API server.
//!
//! Kubewarden's controller needs a kubelet, so the test does its part: it turns the generated
//! ClusterAdmissionPolicies into a `policies.yml` and webhook configurations.

use std::{fs, net::TcpStream, process::Command};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use tidegate_test_apiserver::{ApiServer, Authority, Certificate, Daemon, eventually, free_port};

use crate::{
    audit,
    desk::{Desk, no_sigstore},
    docker_registry::Registry,
    documents, manifests, of_kind, succeeded,
};

const POLICIES: [&str; 9] = [
    "karmada-work-mutate",
    "koordinator-elasticquota-mutate",
    "koordinator-elasticquota-validate",
    "koordinator-pod-mutate",
    "koordinator-pod-validate",
    "kruise-deletion-protection-validate",
    "kruise-imagepulljob-validate",
    "kruise-nodeimage-mutate",
    "kruise-pod-probes-mutate",
];

struct Kubewarden {
    cluster: ApiServer,
    url: String,
    _server: Daemon,
    desk: Desk,
}

impl Kubewarden {
    fn start() -> Self {
        let (cluster, registry) = (ApiServer::start(), Registry::with_password("ada", "sesame"));
        cluster.install_crds(&[
            "kubewarden",
            "kruise",
            "koordinator",
            "karmada/work.karmada.io_works.yaml",
        ]);
        for namespace in ["kubewarden", "koordinator-system", "shop"] {
            cluster.must(&["create", "namespace", namespace], "");
        }
        let desk = Desk::trusting(&registry.address);
        desk.log_in(&registry.address, "ada:sesame");
        let at = format!("--registry={}/team", registry.address);
        succeeded(desk.tidegate(&[&["push", &at], &POLICIES[..]].concat()));
        cluster.apply(manifests(&[&["kubewarden", &at], &POLICIES[..]].concat()));
        let gate = r#"{"spec":{"settings":{"featureGates":{"EnablePodEnhancedValidator":true}}}}"#;
        let policy = "clusteradmissionpolicy/koordinator-pod-validate";
        cluster.must(&["patch", policy, "--type=merge", "--patch", gate], "");

        let list =
            &documents(&cluster.must(&["get", "clusteradmissionpolicies", "-o=json"], ""))[0];
        let policies = of_kind(list["items"].as_array().unwrap(), "ClusterAdmissionPolicy");
        let entries: Value = policies.iter().map(|&it| (name_of(it), entry(&it["spec"]))).collect();
        desk.write("policies.yml", entries.to_string());

        let (certificate, port) = (Authority::default().issue(&desk.path("tls")), free_port());
        let mut command = Command::new("policy-server");
        (desk.seat(&mut command))
            .env("KUBECONFIG", cluster.kubeconfig_of("kubewarden", "policy-server"))
            .args(["--policies=policies.yml", "--sources-path=sources.yaml", &no_sigstore()])
            .args(["--cert-file=tls/tls.crt", "--key-file=tls/tls.key", "--addr=127.0.0.1"])
            .args([format!("--port={port}"), format!("--readiness-probe-port={}", free_port())]);
        let mut server = Daemon::start(&mut command, desk.path("policy-server.log"));
        eventually(|| {
            server.assert_running();
            TcpStream::connect(("127.0.0.1", port))
        });

        let url = format!("https://127.0.0.1:{port}");
        for policy in policies {
            cluster.apply(webhook_configuration(policy, &url, &certificate));
        }
        Self { cluster, url, _server: server, desk }
    }

    /// Waits until a dry run of an object holds some text, which it does not hold itself.
    #[track_caller]
    fn changes(&self, object: &Value, text: &str) {
        assert!(!object.to_string().contains(text));
        eventually(|| {
            let stored = self.cluster.dry_run(object)?.to_string();
            if stored.contains(text) { Ok(()) } else { Err(stored) }
        });
    }

    /// Waits until kubectl is refused with some text.
    #[track_caller]
    fn denies(&self, arguments: &[&str], object: &Value, text: &str) {
        eventually(|| {
            let arguments = [arguments, &["--dry-run=server"]].concat();
            let said = self.cluster.kubectl(&arguments, &object.to_string()).stderr;
            if said.contains("denied the request") && said.contains(text) {
                Ok(())
            } else {
                Err(said)
            }
        });
    }

    /// Creates an object as soon as the policies' watches allow.
    #[track_caller]
    fn create(&self, object: &Value) -> Value {
        eventually(|| self.cluster.dry_run(object));
        documents(&self.cluster.must(&["create", "-f=-", "-o=json"], &object.to_string())).remove(0)
    }

    fn audit(&self, policy: &str, stored: &Value) -> Value {
        self.desk.ask(&format!("{}/audit/{policy}", self.url), &audit::request_for(stored))
    }
}

fn name_of(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap()
}

fn entry(spec: &Value) -> Value {
    json!({
        "module": spec["module"],
        "settings": spec["settings"],
        "policyMode": spec["mode"],
        "allowedToMutate": spec["mutating"],
        "contextAwareResources": spec.get("contextAwareResources").unwrap_or(&json!([])),
        "hostCapabilities": ["*"],
    })
}

fn webhook_configuration(policy: &Value, url: &str, certificate: &Certificate) -> Value {
    let (name, spec) = (name_of(policy), &policy["spec"]);
    let mut webhook = json!({
        "name": format!("{name}.kubewarden.admission"),
        "admissionReviewVersions": ["v1"],
        "clientConfig": {
            "url": format!("{url}/validate/{name}"),
            "caBundle": BASE64_STANDARD.encode(fs::read(&certificate.ca_file).unwrap()),
        },
    });
    for key in [
        "rules",
        "namespaceSelector",
        "objectSelector",
        "failurePolicy",
        "sideEffects",
        "timeoutSeconds",
    ] {
        if let Some(value) = spec.get(key) {
            webhook[key] = value.clone();
        }
    }
    let sort = if spec["mutating"] == true { "Mutating" } else { "Validating" };
    json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": format!("{sort}WebhookConfiguration"),
        "metadata": {"name": name},
        "webhooks": [webhook],
    })
}

fn object(api_version: &str, kind: &str, labels: &Value, spec: &Value) -> Value {
    let metadata = json!({"namespace": "shop", "name": "web", "labels": labels});
    json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec})
}

fn pod(labels: &Value) -> Value {
    object("v1", "Pod", labels, &json!({"containers": [{"name": "app", "image": "web"}]}))
}

const CREATE: &[&str] = &["create", "--filename=-"];
const KRUISE: &str = "apps.kruise.io/v1alpha1";

#[test]
#[ignore = "needs policy-server, docker-registry, htpasswd, curl, etcd, kube-apiserver, kubectl and ../shared"]
fn the_generated_objects_are_enough_under_kubewarden() {
    let kubewarden = Kubewarden::start();
    rules_without_context_hold(&kubewarden);
    pods_are_changed_by_what_the_cluster_holds(&kubewarden);
    pods_are_denied_by_what_the_cluster_holds(&kubewarden);
}

fn rules_without_context_hold(kubewarden: &Kubewarden) {
    let none = json!({});
    let work = object("work.karmada.io/v1alpha1", "Work", &none, &none);
    kubewarden.changes(&work, "work.karmada.io/permanent-id");

    let version = "apps.kruise.io/v1beta1";
    let images = json!({"images": {"web": {"tags": [{"tag": "1"}]}}});
    kubewarden.changes(&object(version, "NodeImage", &none, &images), r#""timeoutSeconds":600"#);

    let job = json!({"image": "Web", "completionPolicy": {"type": "Always"}});
    kubewarden.denies(CREATE, &object(version, "ImagePullJob", &none, &job), "spec.image");
}

fn pods_are_changed_by_what_the_cluster_holds(kubewarden: &Kubewarden) {
    let (none, labels) = (json!({}), json!({"app": "web"}));
    let probe = json!({
        "name": "idle",
        "containerName": "app",
        "podConditionType": "example.com/idle",
        "probe": {"exec": {"command": ["is-idle"]}},
    });
    let marker = json!({"selector": {"matchLabels": labels}, "probes": [probe]});
    kubewarden.create(&object(KRUISE, "PodProbeMarker", &none, &marker));
    kubewarden.changes(&pod(&labels), "is-idle");

    kubewarden.cluster.must(&["label", "namespace/shop", "tier=front"], "");
    let profile = json!({
        "namespaceSelector": {"matchLabels": {"tier": "front"}},
        "selector": {"matchLabels": {"profiled": "yes"}},
        "priorityClassName": "system-cluster-critical",
    });
    kubewarden.create(&object(
        "config.koordinator.sh/v1alpha1",
        "ClusterColocationProfile",
        &none,
        &profile,
    ));
    kubewarden.changes(&pod(&json!({"profiled": "yes"})), r#""priority":2000000000"#);
}

fn pods_are_denied_by_what_the_cluster_holds(kubewarden: &Kubewarden) {
    let parent = json!({"quota.scheduling.koordinator.sh/is-parent": "true"});
    let quota = object(
        "scheduling.sigs.k8s.io/v1alpha1",
        "ElasticQuota",
        &parent,
        &json!({"max": {"cpu": "4"}}),
    );
    kubewarden.changes(&quota, "koordinator-root-quota");
    let quota = kubewarden.create(&quota);
    kubewarden.denies(
        CREATE,
        &pod(&json!({"quota.scheduling.koordinator.sh/name": "web"})),
        "parent",
    );

    let stored = kubewarden.create(&pod(&json!({})));
    assert_eq!(kubewarden.audit("koordinator-pod-validate", &stored)["allowed"], true);
    assert_eq!(kubewarden.audit("koordinator-elasticquota-validate", &quota)["allowed"], true);

    kubewarden.cluster.apply(json!({
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"namespace": "koordinator-system", "name": "pod-enhanced-validator-config"},
        "data": {"enable": "true", "rules": r#"[{"name": "owned", "requiredLabels": ["cost-centre"]}]"#},
    }));
    kubewarden.denies(CREATE, &pod(&json!({})), "cost-centre");
    let finding = kubewarden.audit("koordinator-pod-validate", &stored);
    assert_eq!((&finding["allowed"], &finding["status"]["code"]), (&json!(false), &json!(400)));

    kubewarden
        .cluster
        .must(&["label", "namespace/shop", "policy.kruise.io/delete-protection=Cascading"], "");
    kubewarden.denies(&["delete", "namespace/shop"], &Value::Null, "Cascading");
}
