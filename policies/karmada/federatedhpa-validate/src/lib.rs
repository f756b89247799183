//! Checks a FederatedHPA's replica limits, target, metrics and scaling behaviour.

mod metric;

use karmada_common::{reference, require};
use tidegate_kit::{Field, Request, Verdict};

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, verdict: &mut Verdict<'_>) {
    if !request.writes("FederatedHPA") {
        return;
    }
    let (spec, status) = (request.object.at("spec"), request.object.at("status"));
    require::positive_if_set(spec.at("minReplicas"), verdict);
    require::at_least(spec.at("maxReplicas"), 1, verdict);
    require::ordered_limits(spec, "minReplicas", "maxReplicas", verdict);
    reference::check(spec.at("scaleTargetRef"), verdict);
    spec.at("metrics").items().for_each(|metric| metric::check(metric, verdict));
    for direction in ["scaleUp", "scaleDown"] {
        if let Some(rules) = spec.at("behavior").at(direction).if_set() {
            check_scaling_rules(rules, verdict);
        }
    }
    require::at_least(status.at("currentReplicas"), 0, verdict);
    require::at_least(status.at("desiredReplicas"), 0, verdict);
}

fn check_scaling_rules(rules: Field<'_>, verdict: &mut Verdict<'_>) {
    require::within(rules.at("stabilizationWindowSeconds"), 0..=3600, verdict);
    if let Some(select) = rules.at("selectPolicy").if_set() {
        require::one_of(select, &["Max", "Min", "Disabled"], verdict);
    }
    let policies = rules.at("policies");
    verdict.require(!policies.has_no_items(), policies, "must hold a policy");
    for policy in policies.items() {
        require::one_of(policy.at("type"), &["Pods", "Percent"], verdict);
        require::at_least(policy.at("value"), 1, verdict);
        require::within(policy.at("periodSeconds"), 1..=1800, verdict);
    }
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
            "kind": "FederatedHPA",
            "spec": {
                "scaleTargetRef": {"kind": "Deployment", "name": "shop/web"},
                "minReplicas": 3,
                "maxReplicas": 2,
                "metrics": [{"type": "External"}, {"type": "Pods", "resource": {}}],
                "behavior": {"scaleUp": {"policies": [{"type": "Pods", "value": 1, "periodSeconds": 1801}]}},
            },
        });
        let expected = [
            "spec.maxReplicas: must be at least minReplicas (3), but is 2",
            r#"spec.scaleTargetRef.name: must be a name without "/" or "%", other than "." and "..", but is "shop/web""#,
            r#"spec.metrics[0].type: must be Object, Pods, Resource or ContainerResource, but is "External""#,
            r#"spec.metrics[1].pods: must be given for the type "Pods", but is not set"#,
            r#"spec.metrics[1].resource: must be left out for the type "Pods", but is an empty object"#,
            "spec.behavior.scaleUp.policies[0].periodSeconds: must be from 1 to 1800, but is 1801",
        ];
        assert_eq!(Trial::create(&POLICY, autoscaler).run().denial(), Some(&*expected.join("; ")));
    }
}
