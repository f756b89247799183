//! What `kubectl apply` makes of an object that the cluster already holds.

use serde_json::{Map, Value};

use super::api_server::member;
use crate::{cluster::LAST_APPLIED, kinds::text};

/// The manifest that an object was last applied from, or null. One without a UID is itself a manifest.
pub fn last_applied(held: &Value) -> Value {
    let recorded = text(&held["metadata"]["annotations"][LAST_APPLIED]).parse().ok();
    recorded.or_else(|| held["metadata"]["uid"].is_null().then(|| held.clone())).unwrap_or_default()
}

/// The stored object with the manifest's fields, and without those that the manifest no longer has.
///
/// What neither this manifest nor the last one mentions, such as a permanent ID, stays.
pub fn apply(stored: &Value, last: &Value, manifest: &Value, is_native: bool) -> Value {
    let (mut merged, mut recorded) = (stored.clone(), manifest.clone());
    if !stored["metadata"]["annotations"][LAST_APPLIED].is_null()
        && let Some(record) = member(&mut recorded, &["metadata", "annotations", LAST_APPLIED])
    {
        *record = manifest.to_string().into();
    }
    merge(&mut merged, last, &recorded, is_native);
    // The last manifest may have come from `kubectl get`.
    for key in ["creationTimestamp", "generation", "resourceVersion", "uid"] {
        if let Some((value, Value::Object(metadata))) =
            stored["metadata"].get(key).zip(merged.get_mut("metadata"))
        {
            metadata.insert(key.into(), value.clone());
        }
    }
    merged
}

/// Adds to an object the fields that only `complete` has.
pub fn add_missing(object: &mut Value, complete: &Value) {
    match (object, complete) {
        (Value::Object(members), Value::Object(complete)) => {
            for (key, value) in complete {
                add_missing(members.entry(key).or_insert_with(|| value.clone()), value);
            }
        }
        (Value::Array(items), Value::Array(complete)) if items.len() == complete.len() => {
            items.iter_mut().zip(complete).for_each(|(item, value)| add_missing(item, value));
        }
        _ => {}
    }
}

fn merge(stored: &mut Value, last: &Value, manifest: &Value, is_native: bool) {
    let (Value::Object(members), Value::Object(written)) = (&mut *stored, manifest) else {
        return stored.clone_from(manifest);
    };
    members.retain(|key, _| written.contains_key(key) || last.get(key).is_none());
    for (key, value) in written {
        match (members.get_mut(key), value, merge_key(key).filter(|_| is_native)) {
            (_, Value::Null, _) => _ = members.remove(key),
            (Some(Value::Array(items)), Value::Array(written), Some(identity)) => {
                merge_items(items, &last[key], written, identity);
            }
            (Some(member), ..) => merge(member, &last[key], value, is_native),
            (None, ..) => _ = members.insert(key.clone(), value.clone()),
        }
    }
}

/// The field by which the items of a list in a pod are matched. Other lists are replaced whole.
fn merge_key(list: &str) -> Option<&'static str> {
    match list {
        "containers" | "env" | "imagePullSecrets" | "initContainers" | "volumes" => Some("name"),
        "volumeMounts" => Some("mountPath"),
        _ => None,
    }
}

fn merge_items(items: &mut Vec<Value>, last: &Value, written: &[Value], identity: &str) {
    let by_identity = |items: &[Value]| -> Map<String, Value> {
        items.iter().map(|item| (text(&item[identity]).into(), item.clone())).collect()
    };
    let (mut stored, last) =
        (by_identity(items), by_identity(last.as_array().map_or(&[], |last| last)));
    let mut merged: Vec<_> = (written.iter())
        .map(|item| {
            let name = text(&item[identity]);
            let mut merged = stored.remove(name).unwrap_or_default();
            merge(&mut merged, last.get(name).unwrap_or(&Value::Null), item, true);
            merged
        })
        .collect();
    let was_added = |name: &str| stored.contains_key(name) && !last.contains_key(name);
    merged.extend(items.drain(..).filter(|item| was_added(text(&item[identity]))));
    *items = merged;
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_the_server_added_stays_and_what_the_author_removed_goes() {
        let last =
            json!({"spec": {"removed": 1, "containers": [{"name": "old"}, {"name": "app"}]}});
        let stored = json!({
            "metadata": {"annotations": {LAST_APPLIED: last.to_string()}},
            "spec": {"removed": 1, "added": 2, "containers": [{"name": "old"}, {"name": "app", "tty": true}, {"name": "injected"}]},
        });
        let manifest = json!({"spec": {"containers": [{"name": "app", "image": "b"}]}});
        assert_eq!(
            apply(&stored, &last_applied(&stored), &manifest, true)["spec"],
            json!({"added": 2, "containers": [{"name": "app", "image": "b", "tty": true}, {"name": "injected"}]})
        );
        assert_eq!(
            apply(&stored, &last, &manifest, false)["spec"]["containers"],
            manifest["spec"]["containers"]
        );
    }
}
