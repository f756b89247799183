//! What happens when an application or a cluster fails.

use karmada_common::{failover::is_graceful, require};
use tidegate_kit::{Field, Verdict, names::LABEL_KEY};

pub fn check(spec: Field<'_>, verdict: &mut Verdict<'_>) {
    let failover = spec.at("failover");
    if let Some(application) = failover.at("application").if_set() {
        let dependencies = spec.at("propagateDeps");
        verdict.require(
            dependencies.flag() == Some(true),
            dependencies,
            "must be true for application failover",
        );
        check_timing(application, verdict);
    }
    for behavior in [failover.at("application"), failover.at("cluster")] {
        for rule in behavior.at("statePreservation").at("rules").items() {
            LABEL_KEY.check(rule.at("aliasLabelName"), verdict);
        }
    }
}

fn check_timing(application: Field<'_>, verdict: &mut Verdict<'_>) {
    require::at_least(application.at("decisionConditions").at("tolerationSeconds"), 0, verdict);

    let grace_period = application.at("gracePeriodSeconds");
    if is_graceful(application) {
        require::at_least(grace_period, 1, verdict);
    } else if grace_period.is_set() {
        verdict.deny(grace_period, "must be left out unless purgeMode is Gracefully");
    }
}
