//! The requests that are timed.

use std::{fs, path::PathBuf};

use anyhow::Context;
use serde_json::{Value, json};
use tidegate_test_support::cases::{self, Case};

use crate::Bench;

pub const WORK: &str = "karmada-work-mutate";
pub const PROBES: &str = "kruise-pod-probes-mutate";
pub const POD: &str = "koordinator-pod-validate";
/// The policies that are compared with their peers.
pub const COMPARED: [&str; 5] =
    [WORK, "kruise-nodeimage-mutate", "kruise-imagepulljob-validate", PROBES, POD];
pub const SIZES: [&str; 2] = ["usual", "large"];
/// About how large a large input is made.
pub const LARGE_BYTES: usize = 300_000;

/// A request, and all that its answer depends on.
#[derive(Clone)]
pub struct Input {
    /// A built-in policy's name, or a module's path.
    pub module: String,
    pub settings: Value,
    pub review: Value,
    pub body: String,
    pub file: PathBuf,
    pub cluster: Vec<Value>,
    pub context: PathBuf,
}

impl Bench {
    pub fn input(
        &self,
        module: &str,
        settings: Value,
        body: String,
        cluster: Vec<Value>,
    ) -> anyhow::Result<Input> {
        let context = self.file(
            ".json",
            json!({"apiVersion": "v1", "kind": "List", "items": cluster}).to_string(),
        )?;
        let (review, file) = (serde_json::from_str(&body)?, self.file(".json", &body)?);
        Ok(Input { module: module.into(), settings, review, body, file, cluster, context })
    }

    /// A compared policy's usual or large input, with default settings.
    pub fn workload(&self, policy: &str, size: &str) -> anyhow::Result<Input> {
        let Some(folder) = &self.args.workloads else {
            let input = self.recorded(policy, if size == "large" { LARGE_BYTES } else { 0 })?;
            return Ok(Input { settings: json!({}), ..input });
        };
        let read = |name: &str| {
            fs::read_to_string(folder.join(name))
                .with_context(|| format!("{}/{name}", folder.display()))
        };
        let mut cluster: Value = serde_json::from_str(&read("cluster.json")?)?;
        self.input(
            policy,
            json!({}),
            read(&format!("{policy}.{size}.json"))?,
            serde_json::from_value(cluster["items"].take())?,
        )
    }

    /// One of a policy's larger admitted cases, grown to about `bytes` if it is smaller.
    pub fn recorded(&self, policy: &str, bytes: usize) -> anyhow::Result<Input> {
        let mut admitted: Vec<_> =
            cases::of(policy).into_iter().filter(|case| case.expect.allowed).collect();
        let changes = admitted.iter().any(|case| case.expect.object.is_some());
        admitted.retain(|case| {
            case.expect.object.is_some() == changes
                && case.request["subResource"].as_str().is_none_or(|it| it == "status")
        });
        admitted.sort_by_cached_key(|case| case.request.to_string().len());
        let Case { settings, cluster, mut request, .. } =
            admitted.swap_remove(admitted.len() * 3 / 4);
        grow(&mut request, bytes);
        let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request});
        self.input(policy, settings, review.to_string(), cluster)
    }
}

/// Repeats the outermost lists in the `spec` of a request's objects, or if there is none, a label.
fn grow(request: &mut Value, bytes: usize) {
    let repeated = |times: usize| {
        let mut request = request.clone();
        for key in ["object", "oldObject"] {
            let Some(object) = request.get_mut(key).filter(|object| object.is_object()) else {
                continue;
            };
            if !object.get_mut("spec").is_some_and(|spec| repeat_lists(spec, times)) {
                (1..times).for_each(|copy| {
                    object["metadata"]["labels"][format!("example.com/label-{copy}")] =
                        "value".into();
                });
            }
        }
        request
    };
    let (once, often) = (request.to_string().len(), repeated(101).to_string().len());
    *request = repeated(1 + bytes.saturating_sub(once) * 100 / (often - once));
}

fn repeat_lists(value: &mut Value, times: usize) -> bool {
    match value {
        Value::Array(items) => {
            let copies = (1..times)
                .flat_map(|copy| items.iter().map(move |item| renamed(item, copy)))
                .collect::<Vec<_>>();
            items.extend(copies);
            !items.is_empty()
        }
        Value::Object(members) => {
            members
                .values_mut()
                .map(|member| repeat_lists(member, times))
                .filter(|&found| found)
                .count()
                > 0
        }
        _ => false,
    }
}

/// A copy of a list's item that most rules do not take for a duplicate.
fn renamed(item: &Value, copy: usize) -> Value {
    let mut item = item.clone();
    for pointer in
        ["", "/name", "/tag", "/key", "/clusterName", "/affinityName", "/podConditionType"]
    {
        if let Some(Value::String(name)) = item.pointer_mut(pointer) {
            *name += &copy.to_string();
        }
    }
    item
}
