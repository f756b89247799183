//! Seeded manifests, good and bad, that do not bear on one another.

use std::sync::LazyLock;

use fastrand::Rng;
use tidegate_modules::BUILT_IN;
use tidegate_test_support::cases;

use super::*;

/// The custom resources of the recorded cases, for each policy that has some.
static RECORDED: LazyLock<Vec<Vec<Value>>> = LazyLock::new(|| {
    let of_policy = |name| -> Vec<Value> {
        let objects = cases::of(name).into_iter().map(|mut case| case.request["object"].take());
        let is_custom =
            |version: &str| version.contains("karmada.io/") || version.contains("kruise.io/");
        // A marker would be context for the pods.
        (objects.filter(|it| {
            it["apiVersion"].as_str().is_some_and(is_custom) && it["kind"] != "PodProbeMarker"
        }))
        .filter(|object| object.to_string().len() < 4000)
        .collect()
    };
    let names = BUILT_IN.iter().map(|policy| policy.name);
    let names = names.filter(|name| {
        !name.contains("pod") && !name.contains("deletion") && !name.starts_with("koordinator")
    });
    names.map(of_policy).collect()
});

/// The objects that the generated ones refer to.
pub fn context() -> Vec<Value> {
    let class = |name, value| {
        object("scheduling.k8s.io/v1", "PriorityClass", name, json!({"value": value}))
    };
    let probe = json!({"name": "up", "containerName": "c0", "podConditionType": "Up", "probe": {"exec": {"command": ["true"]}}});
    let marker = json!({"spec": {"selector": {"matchLabels": {"tier": "web"}}, "probes": [probe]}});
    let limits = json!({"metadata": {"namespace": "limited"}, "spec": {"limits": [{"type": "Container", "default": {"cpu": 4}}]}});
    vec![
        object("v1", "Namespace", "limited", json!({})),
        object(
            "v1",
            "Namespace",
            "exempt",
            json!({"metadata": {"labels": {"control-plane": "true"}}}),
        ),
        object("v1", "LimitRange", "cpu", limits),
        class("koord-batch", 5000),
        class("koord-prod", 9000),
        class("own", 7100),
        nightly_profile(),
        object("apps.kruise.io/v1alpha1", "PodProbeMarker", "web", marker),
        quota("division", &[("is-parent", "true"), ("tree-id", "gpu")]),
    ]
}

/// Manifests with names of their own.
pub fn manifests(random: &mut Rng, count: usize) -> Vec<Value> {
    let generate = |number| {
        let (mut manifest, namespaces) = match random.u8(..10) {
            0 => (any_quota(random), &["default"][..]),
            1..4 => (any_pod(random), &["default", "default", "limited", "exempt"][..]),
            _ => (any_recorded(random), &["default"][..]),
        };
        manifest["metadata"]["namespace"] = pick(random, namespaces).into();
        with(
            manifest,
            json!({"metadata": {"name": format!("object-{number}"), "resourceVersion": null}}),
        )
    };
    (0..count).map(generate).collect()
}

/// Replaces or removes one value, other than the object's type.
pub fn damage(value: &mut Value, random: &mut Rng) {
    let inner: Vec<_> = match value {
        Value::Object(members) => members
            .iter_mut()
            .filter(|(key, _)| !matches!(key.as_str(), "apiVersion" | "kind"))
            .map(|(_, it)| it)
            .collect(),
        Value::Array(items) => items.iter_mut().collect(),
        _ => Vec::new(),
    };
    let Some(chosen) = random.choice(inner) else { return };
    if (chosen.is_object() || chosen.is_array()) && random.u8(..4) > 0 {
        return damage(chosen, random);
    }
    let others = json!([null, null, "", "text", -1, 0, 1.5, 1_i64 << 40, true, [], [null], {}, {"unknown": 1}]);
    *chosen = pick(random, others.as_array().unwrap());
}

fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    random.choice(choices).unwrap().clone()
}

fn any_recorded(random: &mut Rng) -> Value {
    let of_policy = random.choice(&*RECORDED).unwrap();
    let mut manifest = pick(random, of_policy);
    if let Some(spec) = manifest.get_mut("spec").filter(|_| random.u8(..3) == 0) {
        damage(spec, random);
    }
    manifest
}

fn any_quota(random: &mut Rng) -> Value {
    let labels = [
        ("parent", pick(random, &["", "division"])),
        ("tree-id", pick(random, &["", "", "gpu", "other"])),
    ];
    let max = pick(
        random,
        &[
            json!({"cpu": 4}),
            json!({"cpu": "500m"}),
            json!({"cpu": "much"}),
            json!({"memory": "1Gi"}),
        ],
    );
    with(quota("", &labels), json!({"spec": {"max": max}}))
}

fn any_pod(random: &mut Rng) -> Value {
    let container = |number, random: &mut Rng| {
        let resources = json!([
            {}, {"limits": {"cpu": 2, "memory": "1024Mi"}}, {"limits": {"cpu": 0.25}, "requests": {"cpu": "0.1"}},
            {"requests": {"cpu": "1000m"}}, {"limits": {"kubernetes.io/batch-cpu": 1000}},
            {"limits": {"koordinator.sh/gpu": 100}}, {"limits": {"cpu": 1}, "requests": {"cpu": 2}},
        ]);
        let probes =
            json!([null, {"httpGet": {"port": 80}}, {"grpc": {"port": 81}, "periodSeconds": 0}]);
        let priority = json!({"name": "KRUISE_CONTAINER_PRIORITY", "value": pick(random, &["0", "0", "1", "1", "1", "first"])});
        json!({
            "name": format!("c{number}"), "image": "app:1", "env": [priority],
            "resources": pick(random, resources.as_array().unwrap()),
            "livenessProbe": pick(random, probes.as_array().unwrap()),
        })
    };
    let containers: Vec<_> = (0..random.u8(1..3)).map(|number| container(number, random)).collect();
    let labels = json!({
        QOS: pick(random, &[None, None, Some("BE"), Some("LS"), Some("LSR")]),
        "tier": pick(random, &["web", "nightly", "other"]),
        "quota.scheduling.koordinator.sh/name": (random.u8(..10) == 0).then_some("division"),
    });
    let owner = json!({"apiVersion": "apps.kruise.io/v1alpha1", "kind": "CloneSet", "name": "web", "uid": "1", "controller": true});
    let annotations = json!({"apps.kruise.io/using-enhanced-liveness": random.bool().to_string()});
    let class = pick(
        random,
        &[None, Some("koord-batch"), Some("koord-prod"), Some("own"), Some("system-node-critical")],
    );
    let spec = json!({"containers": containers, "priorityClassName": class, "priority": (random.u8(..10) == 0).then_some(5000)});
    pod(
        "",
        json!({"metadata": {"labels": labels, "annotations": annotations, "ownerReferences": [owner]}, "spec": spec}),
    )
}
