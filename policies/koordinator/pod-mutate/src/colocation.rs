//! Moves the cpu and memory of batch and mid pods to the resources that nodes offer for them.

use koordinator_common::{
    class::{Priority, Qos},
    resource::{BATCH_CPU, BATCH_MEMORY, CPU, MEMORY, MID_CPU, MID_MEMORY},
};
use tidegate_kit::{Field, quantity::Quantity};

use crate::resources::{Container, Resources};

const SKIP: &str = "config.koordinator.sh/skip-update-resources";

/// Whether the matched profiles ask for the move. Those that lost their draw count too.
pub fn is_wanted(profiles: &[Field<'_>]) -> bool {
    !profiles.is_empty() && profiles.iter().all(|profile| profile.annotations().get(SKIP).is_none())
}

pub fn convert(pod: Field<'_>, resources: &mut Resources<'_>) {
    let targets = match Priority::of(pod) {
        Priority::Mid => [MID_CPU, MID_MEMORY],
        Priority::Batch => [BATCH_CPU, BATCH_MEMORY],
        Priority::None if is_best_effort(pod, resources) => [BATCH_CPU, BATCH_MEMORY],
        Priority::Prod | Priority::Free | Priority::None => return,
    };
    for (from, to) in [CPU, MEMORY].into_iter().zip(targets) {
        for container in resources.containers.iter_mut().chain(&mut resources.init_containers) {
            container.requests.rename(from, to);
            container.limits.rename(from, to);
            if let (None, Some(limit)) = (container.requests.get(to), container.limits.get(to)) {
                container.requests.insert(to, limit);
            }
        }
        resources.overhead.rename(from, to);
    }
}

/// Whether the pod is BE, or has no QoS class and is BestEffort to Kubernetes.
fn is_best_effort(pod: Field<'_>, resources: &Resources<'_>) -> bool {
    let takes_nothing = |container: &Container<'_>| {
        (container.sides().iter())
            .all(|(_, list)| [CPU, MEMORY].iter().all(|name| list.amount(name) <= Quantity::ZERO))
    };
    let spec = pod.at("spec");
    match (Qos::of(pod), pod.at("status").at("qosClass").str()) {
        (Qos::None, "") if spec.at("resources").is_set() => takes_nothing(&Container::read(spec)),
        (Qos::None, "") => {
            resources.containers.iter().chain(&resources.init_containers).all(takes_nothing)
        }
        (Qos::None, class) => class == "BestEffort",
        (qos, _) => qos == Qos::Be,
    }
}
