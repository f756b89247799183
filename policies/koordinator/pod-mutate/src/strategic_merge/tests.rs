use serde_json::{Value, json};

use crate::schema::POD;

fn merged(mut pod: Value, patch: &Value) -> Result<Value, String> {
    super::merge(pod.as_object_mut().unwrap(), patch.as_object().unwrap(), POD).map(|()| pod)
}

fn spec(spec: &Value, patch: &Value) -> Result<Value, String> {
    merged(json!({"spec": spec}), &json!({"spec": patch})).map(|mut pod| pod["spec"].take())
}

/// A volume for each letter.
fn volumes(names: &str) -> Value {
    names.chars().map(|name| json!({"name": name})).collect()
}

#[test]
fn new_items_go_first_and_patched_ones_take_the_patchs_order() {
    for (patch, expected) in
        [("x", "xabc"), ("b", "abc"), ("bx", "abxc"), ("xb", "xabc"), ("ca", "bca")]
    {
        let merged = spec(&json!({"volumes": volumes("abc")}), &json!({"volumes": volumes(patch)}));
        assert_eq!(merged, Ok(json!({"volumes": volumes(expected)})), "{patch}");
    }
}

#[test]
fn a_key_that_only_looks_like_a_directive_is_data() {
    let patch = json!({"volumes": [{"name": "a", "csi": {"volumeAttributes": {"$token": "b"}}}]});
    assert_eq!(spec(&json!({}), &patch), Ok(patch));
}

#[test]
fn an_order_can_be_set() {
    let patch = json!({"$setElementOrder/volumes": volumes("abx"), "volumes": volumes("x")});
    let original = json!({"volumes": volumes("ab")});
    assert_eq!(spec(&original, &patch), Ok(json!({"volumes": volumes("abx")})));

    let patch = json!({"$setElementOrder/volumes": volumes("ba")});
    assert_eq!(spec(&original, &patch), Ok(json!({"volumes": volumes("ba")})));
}

#[test]
fn lists_and_maps_can_be_replaced_or_deleted() {
    let original = json!({"volumes": volumes("ab"), "nodeSelector": {"disk": "ssd"}});
    let replace = json!({
        "volumes": [{"$patch": "replace"}, {"name": "x"}],
        "nodeSelector": {"$patch": "replace", "pool": "batch"},
    });
    let replaced = json!({"volumes": volumes("x"), "nodeSelector": {"pool": "batch"}});
    assert_eq!(spec(&original, &replace), Ok(replaced));

    let delete = json!({
        "volumes": [{"$patch": "delete", "name": "a"}, {"$patch": "delete", "name": "b"}],
        "nodeSelector": {"$patch": "delete"},
    });
    assert_eq!(spec(&original, &delete), Ok(json!({})));
    assert_eq!(spec(&json!({}), &delete), Ok(json!({})));
}

#[test]
fn retained_keys_switch_a_volumes_source() {
    let original = json!({"volumes": [{"name": "a", "hostPath": {"path": "/a"}}]});
    let patch =
        json!({"volumes": [{"$retainKeys": ["name", "emptyDir"], "name": "a", "emptyDir": {}}]});
    assert_eq!(spec(&original, &patch), Ok(json!({"volumes": [{"name": "a", "emptyDir": {}}]})));
}

#[test]
fn finalizers_are_a_set() {
    let patch = json!({"metadata": {"finalizers": ["x", "b"], "$deleteFromPrimitiveList/finalizers": ["a"]}});
    let merged = merged(json!({"metadata": {"finalizers": ["a", "b"]}}), &patch);
    assert_eq!(merged, Ok(json!({"metadata": {"finalizers": ["x", "b"]}})));
}

#[test]
fn only_the_patchs_quantities_are_respelt() {
    let merged =
        spec(&json!({"overhead": {"memory": "1024Mi"}}), &json!({"overhead": {"cpu": 0.5}}));
    assert_eq!(merged, Ok(json!({"overhead": {"cpu": "500m", "memory": "1024Mi"}})));
}

#[test]
fn a_bad_directive_is_named() {
    for (patch, problem) in [
        (json!({"$patch": "merge"}), r#"$patch must be replace or delete, but is "merge""#),
        (
            json!({"volumes": [{"$patch": "delete"}]}),
            "each item of volumes must have its name, but one has none",
        ),
        (
            json!({"$retainKeys": [], "priority": 1}),
            "$retainKeys must list every key beside it, but lacks priority",
        ),
        (
            json!({"$setElementOrder/volumes": 1}),
            "$setElementOrder/volumes must be a list, but is 1",
        ),
        (
            json!({"$setElementOrder/volumes": volumes("ab"), "volumes": volumes("ba")}),
            r#"$setElementOrder/volumes must have the patch's items in the same order, but "a" is out of place"#,
        ),
    ] {
        assert_eq!(spec(&json!({"volumes": volumes("ab")}), &patch), Err(problem.into()));
    }
}
