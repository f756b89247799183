//! The pods that a workload's controller would create.

use serde_json::{Value, json};

use crate::{
    Path,
    kinds::{Kind, text},
};

const KRUISE: &str = "apps.kruise.io";
const TEMPLATE: &str = "/spec/template";

/// A workload's group and kind, where its template is, and the type of the owner of its pods.
const TEMPLATES: [(&str, &str, &str, &str, &str); 17] = [
    ("", "ReplicationController", TEMPLATE, "v1", "ReplicationController"),
    ("apps", "DaemonSet", TEMPLATE, "apps/v1", "DaemonSet"),
    ("apps", "Deployment", TEMPLATE, "apps/v1", "ReplicaSet"),
    ("apps", "ReplicaSet", TEMPLATE, "apps/v1", "ReplicaSet"),
    ("apps", "StatefulSet", TEMPLATE, "apps/v1", "StatefulSet"),
    ("batch", "CronJob", "/spec/jobTemplate/spec/template", "batch/v1", "Job"),
    ("batch", "Job", TEMPLATE, "batch/v1", "Job"),
    (
        KRUISE,
        "AdvancedCronJob",
        "/spec/template/broadcastJobTemplate/spec/template",
        "apps.kruise.io/v1alpha1",
        "BroadcastJob",
    ),
    (KRUISE, "AdvancedCronJob", "/spec/template/jobTemplate/spec/template", "batch/v1", "Job"),
    (KRUISE, "BroadcastJob", TEMPLATE, "apps.kruise.io/v1alpha1", "BroadcastJob"),
    (KRUISE, "CloneSet", TEMPLATE, "apps.kruise.io/v1alpha1", "CloneSet"),
    (KRUISE, "DaemonSet", TEMPLATE, "apps.kruise.io/v1alpha1", "DaemonSet"),
    (KRUISE, "StatefulSet", TEMPLATE, "apps.kruise.io/v1beta1", "StatefulSet"),
    (
        KRUISE,
        "UnitedDeployment",
        "/spec/template/advancedStatefulSetTemplate/spec/template",
        "apps.kruise.io/v1beta1",
        "StatefulSet",
    ),
    (
        KRUISE,
        "UnitedDeployment",
        "/spec/template/cloneSetTemplate/spec/template",
        "apps.kruise.io/v1alpha1",
        "CloneSet",
    ),
    (
        KRUISE,
        "UnitedDeployment",
        "/spec/template/deploymentTemplate/spec/template",
        "apps/v1",
        "ReplicaSet",
    ),
    (
        KRUISE,
        "UnitedDeployment",
        "/spec/template/statefulSetTemplate/spec/template",
        "apps/v1",
        "StatefulSet",
    ),
];

/// The group and kind of pods, and of each workload.
pub fn kinds() -> impl Iterator<Item = (&'static str, &'static str)> {
    TEMPLATES.into_iter().map(|(group, name, ..)| (group, name)).chain([("", "Pod")])
}

/// Where a workload has its pod template.
#[derive(Clone, Copy)]
pub struct Template {
    pub pointer: &'static str,
    owner_version: &'static str,
    owner_kind: &'static str,
}

impl Template {
    pub fn of(kind: &Kind, workload: &Value) -> Option<Self> {
        (TEMPLATES.into_iter())
            .filter(|(group, name, ..)| kind.is(group, name))
            .find(|(_, _, pointer, ..)| workload.pointer(pointer).is_some_and(Value::is_object))
            .map(|(.., pointer, owner_version, owner_kind)| Self {
                pointer,
                owner_version,
                owner_kind,
            })
    }

    pub fn path(self) -> Path {
        Path(self.pointer.split('/').skip(1).map(Into::into).collect())
    }

    /// The first pod of the workload that is stored under `name`.
    pub fn pod(self, workload: &Value, namespace: &str, name: &str) -> Value {
        let template = workload.pointer(self.pointer).unwrap_or(&Value::Null);
        let uid =
            workload["metadata"]["uid"].as_str().unwrap_or("00000000-0000-0000-0000-000000000000");
        let mut pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {
            "generateName": format!("{name}-"),
            "namespace": namespace,
            "ownerReferences": [{
                "apiVersion": self.owner_version, "kind": self.owner_kind, "name": name, "uid": uid, "controller": true,
            }],
        }});
        if self.owner_kind == "StatefulSet" {
            pod["metadata"]["name"] = format!("{}0", text(&pod["metadata"]["generateName"])).into();
        }
        for key in ["annotations", "finalizers", "labels"] {
            if let Some(value) = template["metadata"].get(key) {
                pod["metadata"][key] = value.clone();
            }
        }
        pod["spec"] = template["spec"].clone();
        pod
    }
}
