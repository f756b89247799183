//! What a pod requests as a whole, as Kubernetes' scheduler counts it.

use koordinator_common::{
    ResourceList,
    resource::{CPU, MEMORY},
};
use tidegate_kit::Field;

use crate::replacements::Replacements;

/// The most that the pod needs at any one time.
pub fn total<'a>(pod: Field<'a>, replacements: &Replacements<'a>) -> ResourceList<'a> {
    let spec = pod.at("spec");
    let read = |list| replacements.apply(ResourceList::read(list));

    let (mut running, mut peak) = (ResourceList::default(), ResourceList::default());
    for container in spec.at("initContainers").items() {
        let mut own = read(requests_of(container));
        if container.at("restartPolicy").str() == "Always" {
            running.add(&own);
        } else {
            // The sidecars' other resources count below, where they are no smaller.
            own.add_to_own(&running);
            peak.raise_to(&own);
        }
    }
    for container in spec.at("containers").items() {
        running.add(&read(requests_of(container)));
    }
    peak.raise_to(&running);

    for (name, amount) in requests_of(spec).entries().filter(|(name, _)| is_pod_level(name)) {
        peak.insert(name, amount.quantity().unwrap_or_default());
    }
    peak.add(&read(spec.at("overhead")));
    peak
}

/// Where to point at the pod's request for a resource: at the one field that asks for it, if
/// there is just one.
pub fn source<'a>(pod: Field<'a>, name: &str) -> Field<'a> {
    let spec = pod.at("spec");
    let pod_level = requests_of(spec).at(name);
    if is_pod_level(name) && pod_level.exists() {
        return pod_level;
    }
    let containers = spec.at("containers").items().chain(spec.at("initContainers").items());
    let mut asking =
        containers.map(|container| requests_of(container).at(name)).filter(|field| field.exists());
    match (asking.next(), asking.next()) {
        (Some(only), None) => only,
        _ => spec.at("containers"),
    }
}

/// `resources.requests` of a container or of the pod's spec.
pub fn requests_of(owner: Field<'_>) -> Field<'_> {
    owner.at("resources").at("requests")
}

fn is_pod_level(name: &str) -> bool {
    matches!(name, CPU | MEMORY) || name.starts_with("hugepages-")
}
