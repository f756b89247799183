//! Whether a quota has room for a new pod.

use koordinator_common::{ResourceList, quota::Quota, resource};
use tidegate_kit::{Field, Request, Verdict};

use crate::{replacements::Replacements, requests};

const CHILD_REQUEST: &str = "quota.scheduling.koordinator.sh/child-request";
const ADMISSION: &str = "quota.scheduling.koordinator.sh/admission";

/// A quota whose `spec.max` has none of these is not enforced, whatever else it limits.
const ENFORCING: [&str; 14] = [
    resource::CPU,
    resource::MEMORY,
    "ephemeral-storage",
    "requests.cpu",
    "requests.memory",
    "requests.ephemeral-storage",
    resource::BATCH_CPU,
    resource::BATCH_MEMORY,
    resource::MID_CPU,
    resource::MID_MEMORY,
    resource::GPU,
    resource::GPU_SHARED,
    resource::GPU_MEMORY_RATIO,
    "nvidia.com/gpu",
];

pub fn check<'a>(
    request: &Request<'a>,
    quota: Quota<'_>,
    replacements: &Replacements<'a>,
    verdict: &mut Verdict<'_>,
) {
    let (pod, is_stored, max) = (request.object, request.is_audit(), quota.max());
    if is_ending(pod, is_stored) || !ENFORCING.iter().any(|name| max.has(name)) {
        return;
    }
    let mut requested = requests::total(pod, replacements);
    requested.retain(|name, amount| max.has(name) && !amount.is_zero());
    if requested.is_empty() {
        return;
    }

    let mut read = |key| {
        let annotation = quota.0.annotations().at(key);
        let list = ResourceList::annotated(annotation);
        if list.is_none() {
            let wanted = ResourceList::DESCRIPTION;
            verdict.deny(annotation, format_args!("{key} of {quota} must be {wanted}"));
        }
        list
    };
    let (Some(used), Some(admission)) = (read(CHILD_REQUEST), read(ADMISSION)) else { return };
    let limits = if admission.is_empty() { max } else { admission };

    for (name, own) in requested.iter() {
        // The quota's total already includes a stored pod.
        let total = used.amount(name);
        let others = if is_stored { total.max(own) - own } else { total };
        if let Some(limit) = limits.get(name).filter(|&limit| others + own > limit) {
            verdict.refuse(
                requests::source(pod, name),
                format_args!(
                    "the pod's {name} request must fit {quota}, where others take {others} of \
                     {limit}, but comes to {own}"
                ),
            );
        }
    }
}

fn is_ending(pod: Field<'_>, is_stored: bool) -> bool {
    matches!(pod.at("status").at("phase").str(), "Succeeded" | "Failed")
        || is_stored && pod.at("metadata").at("deletionTimestamp").is_set()
}
