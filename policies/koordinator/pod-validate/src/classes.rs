//! What a pod's QoS class demands of its priority and its requests.

use koordinator_common::{
    class::{Priority, QOS, Qos},
    resource::{BATCH_CPU, BATCH_MEMORY, CPU},
};
use tidegate_kit::{Field, Verdict};

use crate::{replacements::Replacements, requests};

pub fn check(pod: Field<'_>, verdict: &mut Verdict<'_>) {
    let qos = Qos::of(pod);
    let needed = match (qos, Priority::of(pod)) {
        (Qos::Be, Priority::Prod | Priority::None) => {
            Some("koord-mid (7000-7999), koord-batch (5000-5999) or koord-free (3000-3999)")
        }
        (Qos::Lsr, priority) if priority != Priority::Prod => Some("koord-prod (9000-9999)"),
        _ => None,
    };
    if let Some(needed) = needed {
        verdict.deny(
            Priority::source(pod),
            format_args!("must give the priority class {needed} when {QOS} is {qos}"),
        );
    }

    let requests = requests::total(pod, &Replacements::default());
    let batch = [BATCH_CPU, BATCH_MEMORY].into_iter().find(|name| !requests.amount(name).is_zero());
    if let Some(batch) = batch
        && qos != Qos::Be
    {
        verdict
            .deny(pod.labels().at(QOS), format_args!("must be BE in a pod that requests {batch}"));
    }

    let cpu = requests.amount(CPU);
    if matches!(qos, Qos::Lsr | Qos::Lse) && (cpu.is_zero() || cpu.milli() % 1000 != 0) {
        verdict.refuse(
            requests::source(pod, CPU),
            format_args!(
                "the pod's cpu request must be a whole number above 0 when {QOS} is {qos}, but \
                 comes to {cpu}"
            ),
        );
    }
}
