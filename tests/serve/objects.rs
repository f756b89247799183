//! The objects that the tests submit.

use serde_json::{Value, json};

pub const WORK_MUTATE: &str = "karmada-work-mutate";
pub const POD_PROBES: &str = "kruise-pod-probes-mutate";
pub const POD_VALIDATE: &str = "koordinator-pod-validate";

pub fn object(api_version: &str, kind: &str, namespace: &str, name: &str, spec: Value) -> Value {
    let metadata = json!({"namespace": namespace, "name": name});
    let mut object = json!({"apiVersion": api_version, "kind": kind, "metadata": metadata});
    object["spec"] = spec;
    object
}

/// A Work around a ConfigMap with one label. It is changed if that is a string, and denied otherwise.
pub fn work(label: impl Into<Value>) -> Value {
    let metadata = json!({"name": "web", "labels": {"release": label.into()}});
    let manifest = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata});
    object(
        "work.karmada.io/v1alpha1",
        "Work",
        "default",
        "web",
        json!({"workload": {"manifests": [manifest]}}),
    )
}

/// A Work of at least that many bytes.
pub fn large_work(bytes: usize) -> Value {
    work("x".repeat(bytes))
}

pub fn pod(namespace: &str, labels: Value) -> Value {
    let containers = json!([{"name": "server", "image": "registry.example.com/game:1"}]);
    let mut pod = object("v1", "Pod", namespace, "game-0", json!({"containers": containers}));
    pod["metadata"]["labels"] = labels;
    pod
}

/// A PodProbeMarker for the pods whose `app` label is its name.
pub fn marker(name: &str) -> Value {
    let probe = json!({"name": "idle", "containerName": "server", "podConditionType": "example.com/idle", "probe": {"exec": {"command": ["/bin/is-idle"]}}});
    let spec = json!({"selector": {"matchLabels": {"app": name}}, "probes": [probe]});
    object("apps.kruise.io/v1alpha1", "PodProbeMarker", "default", name, spec)
}

/// The markers whose probes a pod was given.
pub fn markers_of(pod: &Value) -> Option<&str> {
    pod["metadata"]["annotations"]["kruise.io/podprobemarker-list"].as_str()
}

/// An ElasticQuota that has children, and so takes no pods.
pub fn parent_quota(name: &str) -> Value {
    let spec = json!({"min": {"cpu": "1"}, "max": {"cpu": "4"}});
    let mut quota =
        object("scheduling.sigs.k8s.io/v1alpha1", "ElasticQuota", "default", name, spec);
    quota["metadata"]["labels"] = json!({"quota.scheduling.koordinator.sh/is-parent": "true"});
    quota
}

pub fn pod_in_quota(name: &str) -> Value {
    pod("default", json!({"quota.scheduling.koordinator.sh/name": name}))
}

pub fn config_map(namespace: &str, name: &str, data: &Value) -> Value {
    let metadata = json!({"namespace": namespace, "name": name});
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data})
}

pub fn namespace(name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
}
