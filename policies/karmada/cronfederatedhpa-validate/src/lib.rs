//! Checks a CronFederatedHPA's target, and each rule's schedule, time zone and replica counts.

mod schedule;

use std::collections::BTreeSet;

use karmada_common::{reference, require};
use tidegate_kit::{Field, Request, Verdict, names::Syntax};

/// The IANA names and their aliases, sorted by byte.
static TIME_ZONES: &[&str] = include!(concat!(env!("OUT_DIR"), "/time_zones.rs"));

const TIME_ZONE: Syntax = Syntax {
    accepts: |name| matches!(name, "" | "Local") || TIME_ZONES.binary_search(&name).is_ok(),
    description: "an IANA time zone with its exact capitals, such as Asia/Shanghai or UTC",
};

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, verdict: &mut Verdict<'_>) {
    if !request.writes("CronFederatedHPA") {
        return;
    }
    let spec = request.object.at("spec");
    let target = spec.at("scaleTargetRef");
    let scales_autoscaler = target.at("apiVersion").str() == "autoscaling.karmada.io/v1alpha1";
    reference::check(target, verdict);
    if scales_autoscaler {
        require::one_of(target.at("kind"), &["FederatedHPA"], verdict);
    }

    let mut names = BTreeSet::new();
    for rule in spec.at("rules").items() {
        let (name, schedule) = (rule.at("name"), rule.at("schedule"));
        verdict.require(
            names.insert(name.str()),
            name,
            "must differ from the earlier rules' names",
        );
        schedule::check(schedule.str(), |requirement| verdict.deny(schedule, requirement));
        TIME_ZONE.check(rule.at("timeZone"), verdict);
        if scales_autoscaler {
            check_limits(rule, verdict);
        } else {
            let replicas = rule.at("targetReplicas");
            verdict.require(
                replicas.int32().is_some_and(|replicas| replicas >= 0),
                replicas,
                "must be 0 or more to scale a workload",
            );
        }
    }
}

fn check_limits(rule: Field<'_>, verdict: &mut Verdict<'_>) {
    let (least, most) = (rule.at("targetMinReplicas"), rule.at("targetMaxReplicas"));
    if !least.is_set() && !most.is_set() {
        verdict.refuse(
            rule,
            "must have targetMinReplicas or targetMaxReplicas to scale a FederatedHPA, but has neither",
        );
    }
    require::positive_if_set(least, verdict);
    require::positive_if_set(most, verdict);
    require::ordered_limits(rule, "targetMinReplicas", "targetMaxReplicas", verdict);
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tidegate_kit::trial::Trial;

    use super::POLICY;

    #[test]
    fn a_denial_lists_every_violation() {
        let autoscaler = json!({
            "apiVersion": "autoscaling.karmada.io/v1alpha1",
            "kind": "CronFederatedHPA",
            "spec": {
                "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"},
                "rules": [
                    {"name": "up", "schedule": "60 24 * * *", "targetReplicas": 5},
                    {"name": "up", "schedule": "@daily", "timeZone": "utc"},
                ],
            },
        });
        let expected = [
            r#"spec.rules[0].schedule: must give the minute as *, or as values, rising ranges or positive steps within 0-59, but is "60 24 * * *""#,
            r#"spec.rules[0].schedule: must give the hour as *, or as values, rising ranges or positive steps within 0-23, but is "60 24 * * *""#,
            r#"spec.rules[1].name: must differ from the earlier rules' names, but is "up""#,
            r#"spec.rules[1].timeZone: must be an IANA time zone with its exact capitals, such as Asia/Shanghai or UTC, but is "utc""#,
            "spec.rules[1].targetReplicas: must be 0 or more to scale a workload, but is not set",
        ];
        assert_eq!(Trial::create(&POLICY, autoscaler).run().denial(), Some(&*expected.join("; ")));
    }
}
