//! `tidegate run`, `policies` and `export`, end to end.

mod cache;
mod commands;
mod sandbox;

use serde_json::{Value, json};

/// A bare request to create an object.
fn request(object: &Value) -> String {
    let api_version = object["apiVersion"].as_str().unwrap();
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let kind = object["kind"].as_str().unwrap();
    json!({
        "uid": "7",
        "operation": "CREATE",
        "kind": {"group": group, "version": version, "kind": kind},
        "resource": {"group": group, "version": version, "resource": kind.to_lowercase() + "s"},
        "namespace": "shop",
        "userInfo": {},
        "object": object,
    })
    .to_string()
}

fn pod() -> String {
    request(
        &json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web", "labels": {"app": "web"}}, "spec": {"containers": [{"name": "app"}]}}),
    )
}

fn work() -> String {
    request(
        &json!({"apiVersion": "work.karmada.io/v1alpha1", "kind": "Work", "metadata": {"name": "web"}}),
    )
}
