//! `tidegate check`, end to end.

mod cluster;
mod generated;
mod output;
mod pipeline;
mod policies;
mod reading;
mod samples;

use std::{fmt::Display, fs, path::Path};

use serde_json::{Value, json};
use tempfile::TempDir;
use tidegate_admission::{
    OneThread,
    manifest::{Reading, Source},
};
use tidegate_test_support::{Finished, finish, tidegate};

const QOS: &str = "koordinator.sh/qosClass";
const PERMANENT_ID: &str = "propagationpolicy.karmada.io/permanent-id";

/// A folder with some files.
fn folder(files: &[(&str, &dyn AsRef<[u8]>)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    folder
}

/// Runs `check` in a folder, with arguments that have no spaces.
fn check_in(folder: impl AsRef<Path>, arguments: &str, stdin: impl AsRef<[u8]>) -> Finished {
    finish(tidegate().current_dir(&folder).arg("check").args(arguments.split_whitespace()), stdin)
}

/// Checks standard input.
fn check(arguments: &str, stdin: impl AsRef<[u8]>) -> Finished {
    check_in(".", &format!("- {arguments}"), stdin)
}

/// Checks objects in a cluster that holds others.
fn check_against(context: &[Value], arguments: &str, objects: &[Value]) -> Finished {
    let folder = folder(&[("context.yaml", &stream(context))]);
    check_in(folder, &format!("- --context context.yaml {arguments}"), stream(objects))
}

/// The JSON result for the last of some objects.
#[track_caller]
fn last_result(arguments: &str, objects: &[Value]) -> Value {
    let report = check(&format!("-o json {arguments}"), stream(objects)).json();
    report["results"][objects.len() - 1].clone()
}

/// A YAML stream.
fn stream(documents: &[impl Display]) -> String {
    documents.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n---\n")
}

/// The objects in a stream of YAML or JSON.
fn objects(text: &str) -> Vec<Value> {
    let reading = Reading::of(vec![Source::new("", text.into()).unwrap()], &OneThread);
    assert!(reading.problems.is_empty(), "{:?}", reading.problems);
    reading.manifests.into_iter().map(|manifest| manifest.object).collect()
}

/// One member of each item of a list.
fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().map(|item| &item[key]).collect()
}

/// An object with a JSON merge patch applied.
fn with(mut object: Value, patch: impl Into<Value>) -> Value {
    json_patch::merge(&mut object, &patch.into());
    object
}

fn object(api_version: &str, kind: &str, name: &str, rest: Value) -> Value {
    with(json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}}), rest)
}

/// A pod with one container, which has one CPU as its limit.
fn pod(name: &str, rest: Value) -> Value {
    let container = json!({"name": "app", "image": "app:1", "resources": {"limits": {"cpu": 1}}});
    with(object("v1", "Pod", name, json!({"spec": {"containers": [container]}})), rest)
}

fn pod_of(qos: &str, class: &str) -> Value {
    pod("web", json!({"metadata": {"labels": {QOS: qos}}, "spec": {"priorityClassName": class}}))
}

fn propagation_policy(rest: Value) -> Value {
    let spec = json!({"resourceSelectors": [{"apiVersion": "apps/v1", "kind": "Deployment"}]});
    with(
        object("policy.karmada.io/v1alpha1", "PropagationPolicy", "web", json!({"spec": spec})),
        rest,
    )
}

/// A quota with labels that are given without their prefix.
fn quota(name: &str, labels: &[(&str, &str)]) -> Value {
    let labels = labels
        .iter()
        .map(|&(key, value)| (format!("quota.scheduling.koordinator.sh/{key}"), value));
    let rest =
        json!({"metadata": {"labels": labels.collect::<Value>()}, "spec": {"max": {"cpu": 8}}});
    object("scheduling.sigs.k8s.io/v1alpha1", "ElasticQuota", name, rest)
}

/// A profile that makes best-effort batch pods of those with the label `tier: nightly`.
fn nightly_profile() -> Value {
    let selector = json!({"matchLabels": {"tier": "nightly"}});
    let spec = json!({"selector": selector, "qosClass": "BE", "priorityClassName": "koord-batch"});
    object(
        "config.koordinator.sh/v1alpha1",
        "ClusterColocationProfile",
        "nightly",
        json!({"spec": spec}),
    )
}
