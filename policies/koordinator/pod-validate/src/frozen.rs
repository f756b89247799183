//! What an update may not change.

use koordinator_common::class::{Priority, QOS, Qos, SUB_PRIORITY};
use tidegate_kit::{Field, Verdict};

use crate::Gates;

const PREEMPTIBLE: &str = "quota.scheduling.koordinator.sh/preemptible";

pub fn check(pod: Field<'_>, old: Field<'_>, gates: &Gates, verdict: &mut Verdict<'_>) {
    let (qos, priority) = (Qos::of(old), Priority::of(old));
    verdict.require(
        Qos::of(pod) == qos,
        pod.labels().at(QOS),
        format_args!("must keep the pod's QoS class ({qos})"),
    );
    verdict.require(
        Priority::of(pod) == priority,
        Priority::source(pod),
        format_args!("must keep the pod's priority class ({priority})"),
    );

    let mut freeze = |key| {
        let (label, old) = (pod.labels().at(key), old.labels().at(key));
        verdict.require(
            label.str() == old.str(),
            label,
            format_args!("must stay as it was ({old})"),
        );
    };
    if !gates.colocation_profile_skip_validating_priority {
        freeze(SUB_PRIORITY);
    }
    freeze(PREEMPTIBLE);
}
