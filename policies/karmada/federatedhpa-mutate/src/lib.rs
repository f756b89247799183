//! Fills in a FederatedHPA's minimum, metric and scaling behaviour.

use serde_json::{Value, json};
use tidegate_kit::{Field, Request, Verdict};

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, verdict: &mut Verdict<'_>) {
    if !request.writes("FederatedHPA") {
        return;
    }
    let spec = request.object.at("spec");
    verdict.set_default(spec.at("minReplicas"), 1);

    let metrics = spec.at("metrics");
    if metrics.has_no_items() {
        let target = json!({"type": "Utilization", "averageUtilization": 80});
        let cpu = json!({"type": "Resource", "resource": {"name": "cpu", "target": target}});
        verdict.push(metrics, cpu);
    }

    if let Some(behavior) = spec.at("behavior").if_set() {
        // Scaling down gets no window here, which leaves that to the controller's own setting.
        verdict.set_default(behavior.at("scaleUp").at("stabilizationWindowSeconds"), 0);
        default_rules(behavior.at("scaleUp"), &[("Pods", 4), ("Percent", 100)], verdict);
        default_rules(behavior.at("scaleDown"), &[("Percent", 100)], verdict);
    }
}

fn default_rules(rules: Field<'_>, steps: &[(&str, i32)], verdict: &mut Verdict<'_>) {
    verdict.set_default(rules.at("selectPolicy"), "Max");
    let policies = rules.at("policies");
    if !policies.is_set() {
        let policy = |&(unit, value)| json!({"type": unit, "value": value, "periodSeconds": 15});
        verdict.set(policies, steps.iter().map(policy).collect::<Value>());
    }
}
