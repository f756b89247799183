//! Leaves out of cluster objects what policies do not read.

use serde_json::Value;

/// The annotation in which kubectl keeps the manifest that an object was last applied from.
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// The annotation of an object that a snapshot has cut down. Policies see it, but nothing updates it.
pub const PARTIAL: &str = "tidegate-partial";

/// Removes the managed fields, and the last applied configuration, which repeats the whole object.
pub fn drop_bookkeeping(object: &mut Value) {
    let Some(Value::Object(metadata)) = object.get_mut("metadata") else { return };
    metadata.remove("managedFields");
    if let Some(Value::Object(annotations)) = metadata.get_mut("annotations") {
        annotations.remove(LAST_APPLIED);
    }
}

/// Prunes an object to its type, its metadata and the dotted `paths`, which pass through lists.
///
/// Without paths it stays whole.
pub fn keep_fields(object: &mut Value, paths: &[String]) {
    if !paths.is_empty() {
        let paths: Vec<_> = ["apiVersion", "kind", "metadata"]
            .into_iter()
            .chain(paths.iter().map(String::as_str))
            .collect();
        keep(object, &paths);
    }
}

fn keep(value: &mut Value, paths: &[&str]) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| keep(item, paths)),
        Value::Object(members) => members.retain(|key, member| {
            if paths.contains(&key.as_str()) {
                return true;
            }
            let below: Vec<_> =
                paths.iter().filter_map(|path| path.strip_prefix(key)?.strip_prefix('.')).collect();
            if !below.is_empty() {
                keep(member, &below);
            }
            !below.is_empty()
        }),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn paths_pass_through_lists_and_metadata_stays() {
        let mut pod = json!({"metadata": {"name": "a"}, "spec": {"containers": [{"image": "b", "env": []}], "node": "c"}, "status": {}});
        super::keep_fields(&mut pod, &["spec.containers.image".into()]);
        assert_eq!(
            pod,
            json!({"metadata": {"name": "a"}, "spec": {"containers": [{"image": "b"}]}})
        );
    }
}
