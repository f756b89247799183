//! Copies the probes of the PodProbeMarkers that select a new pod into its annotations.

use foldhash::{HashMap, HashSet, HashSetExt};
use kruise_common::go_json::{self, Presence::Always, Type};
use tidegate_kit::{Field, Request, Verdict, selector::Selector};

const PROBES: &str = "kruise.io/podprobe";
const MARKER_NAMES: &str = "kruise.io/podprobemarker-list";

/// A marker's probe as the annotation holds it, which is without its `markerPolicy`.
const ENTRY: Type = Type::Struct(&[
    ("name", Always, Type::String),
    ("containerName", Always, Type::String),
    ("probe", Always, go_json::PROBE),
    ("podConditionType", Always, Type::String),
]);

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, settings: &Settings, verdict: &mut Verdict<'_>) {
    if !(settings.gates.enable_pod_probe_marker_on_serverless && request.creates("Pod")) {
        return;
    }
    let markers = request.list(reads::POD_PROBE_MARKER.in_namespace(request.object_namespace()));
    if markers.is_empty() {
        return;
    }
    let (pod, annotations) = (request.object, request.object.annotations());
    let chosen = match annotations.at(MARKER_NAMES).str() {
        "" => selecting(&markers, pod),
        names => named(&markers, names),
    };
    let (probes, contributors) = take_probes(&chosen, pod);
    if probes.is_empty() {
        return;
    }
    // The look-up has sorted the markers by name.
    let names = markers.iter().map(|marker| marker.name());
    let names: Vec<_> = names.filter(|name| contributors.contains(name)).collect();
    verdict.set(annotations.at(PROBES), go_json::encode_list(&ENTRY, &probes));
    verdict.set(annotations.at(MARKER_NAMES), names.join(","));
}

/// The markers whose selector matches the pod. An empty or unreadable one matches nothing.
fn selecting<'a>(markers: &[Field<'a>], pod: Field<'_>) -> Vec<Field<'a>> {
    let labels: HashMap<_, _> =
        pod.labels().entries().map(|(key, value)| (key, value.str())).collect();
    let selects = |marker: &Field<'_>| {
        Selector::read(marker.at("spec").at("selector")).is_some_and(|selector| {
            !selector.0.is_empty() && selector.matches(|key| labels.get(key).copied())
        })
    };
    markers.iter().copied().filter(selects).collect()
}

/// Of markers sorted by name, those in a comma-separated list, in its order.
fn named<'a>(markers: &[Field<'a>], names: &str) -> Vec<Field<'a>> {
    let mut seen = HashSet::new();
    (names.split(','))
        .filter(|&name| seen.insert(name))
        .filter_map(|name| markers.binary_search_by_key(&name, |marker| marker.name()).ok())
        .map(|index| markers[index])
        .collect()
}

/// The probes that the pod gets, and the names of the markers that they come from.
fn take_probes<'a>(markers: &[Field<'a>], pod: Field<'_>) -> (Vec<Field<'a>>, HashSet<&'a str>) {
    let (mut taken, mut contributors) = (Vec::new(), HashSet::new());
    if markers.is_empty() {
        return (taken, contributors);
    }
    let containers = running_containers(pod.at("spec"));
    let (mut conditions, mut keys) = (HashSet::new(), HashSet::new());
    for marker in markers {
        for probe in marker.at("spec").at("probes").items() {
            let [name, container, condition] =
                ["name", "containerName", "podConditionType"].map(|key| probe.at(key).str());
            if !condition.is_empty()
                && containers.contains(container)
                && !conditions.contains(condition)
                && keys.insert([container, name].join("/"))
            {
                conditions.insert(condition);
                contributors.insert(marker.name());
                taken.push(probe);
            }
        }
    }
    (taken, contributors)
}

/// The names of the regular containers and the sidecars.
fn running_containers(spec: Field<'_>) -> HashSet<&str> {
    let init_containers = spec.at("initContainers").items();
    let sidecars = init_containers.filter(|init| init.at("restartPolicy").str() == "Always");
    spec.at("containers").items().chain(sidecars).map(|it| it.at("name").str()).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use tidegate_kit::trial::Trial;

    use super::{MARKER_NAMES, POLICY, PROBES};

    fn pod(annotations: &Value) -> Trial {
        let pod = json!({
            "apiVersion": "v1", "kind": "Pod",
            "metadata": {"namespace": "shop", "labels": {"app": "web"}, "annotations": annotations},
            "spec": {"containers": [{"name": "main"}]},
        });
        Trial::create(&POLICY, pod)
    }

    fn marker(name: &str) -> Value {
        json!({
            "kind": "PodProbeMarker",
            "metadata": {"name": name, "namespace": "shop"},
            "spec": {
                "selector": {"matchLabels": {"app": "web"}},
                "probes": [{"name": name, "containerName": "main", "podConditionType": "Idle"}],
            },
        })
    }

    #[test]
    fn by_default_the_first_marker_by_name_wins_whatever_the_hosts_order() {
        let outcome = pod(&Value::Null).cluster(["b", "a"].map(marker)).run();
        let probes =
            r#"[{"name":"a","containerName":"main","probe":{},"podConditionType":"Idle"}]"#;
        assert_eq!(
            outcome.changed().unwrap()["metadata"]["annotations"],
            json!({PROBES: probes, MARKER_NAMES: "a"})
        );
    }

    #[test]
    fn a_failed_look_up_denies_the_pod_even_if_it_names_its_markers() {
        for annotations in [Value::Null, json!({MARKER_NAMES: "a"})] {
            let outcome = pod(&annotations).failing_cluster("connection refused").run();
            assert!(outcome.is_fault());
            assert_eq!(
                outcome.denial(),
                Some("the look-up of PodProbeMarker objects failed: connection refused")
            );
        }
    }

    #[test]
    fn without_the_crd_pods_pass_unchanged() {
        let absent = "Cannot find resource apps.kruise.io/v1alpha1/PodProbeMarker";
        assert_eq!(pod(&Value::Null).failing_cluster(absent).run().changed(), None);
    }

    #[test]
    fn with_the_gate_off_nothing_is_looked_up() {
        let off = json!({"featureGates": {"EnablePodProbeMarkerOnServerless": false}});
        let trial = pod(&Value::Null).settings(off).failing_cluster("connection refused");
        assert_eq!(trial.run().changed(), None);
    }
}
