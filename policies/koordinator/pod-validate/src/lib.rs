//! Checks a pod's QoS and priority classes, its CPU request and its elastic quota.

mod admission;
mod classes;
mod devices;
mod frozen;
mod membership;
mod replacements;
mod requests;
mod required_labels;
#[cfg(test)]
mod tests;

use koordinator_common::quota::Quotas;
use tidegate_kit::{Operation, Request, Verdict};

use crate::{membership::Membership, replacements::Replacements};

const RESERVE_POD: &str = "scheduling.koordinator.sh/reserve-pod";

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, Settings { gates }: &Settings, verdict: &mut Verdict<'_>) {
    if !request.writes("Pod") {
        return;
    }
    let pod = request.object;

    if pod.annotations().get(RESERVE_POD).is_some() {
        let requirement = "must be absent, as it marks the scheduler's stand-ins for Reservations";
        verdict.deny(pod.annotations().at(RESERVE_POD), requirement);
    }
    if let Some(old) = request.updated() {
        frozen::check(pod, old, gates, verdict);
    }
    classes::check(pod, verdict);
    check_quota(request, gates, verdict);
    if gates.validate_pod_device_resource {
        devices::check(pod, verdict);
    }
    if gates.enable_pod_enhanced_validator {
        required_labels::check(request, verdict);
    }
}

fn check_quota(request: &Request<'_>, gates: &Gates, verdict: &mut Verdict<'_>) {
    let needs_leaf = !gates.support_parent_quota_submit_pod;
    let needs_room = gates.enable_quota_admission && request.operation == Operation::Create;
    if !needs_leaf && !needs_room {
        return;
    }
    let (pod, quotas) = (request.object, Quotas::new(request, reads::ELASTIC_QUOTA));
    let namespace = (!gates.disable_default_quota).then(|| request.object_namespace());
    let Some(membership) = Membership::find(pod, namespace, quotas) else { return };

    if needs_leaf {
        membership.check_leaf(verdict);
    }
    if needs_room && let Some(quota) = membership.quota_to_charge(quotas, verdict) {
        let replaces =
            gates.elastic_quota_evaluation_transform_pod && gates.replace_resources_transformer;
        let replacements = if replaces { Replacements::of(pod) } else { Replacements::default() };
        admission::check(request, quota, &replacements, verdict);
    }
}
