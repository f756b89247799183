//! Gives an OverridePolicy's resource selectors the policy's own namespace where they name none.

use karmada_common::resource_selectors;
use serde_json::Map;
use tidegate_kit::{Request, Verdict};

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, verdict: &mut Verdict<'_>) {
    if !request.writes("OverridePolicy") {
        return;
    }
    resource_selectors::default_namespaces(request, verdict);
    // The schema requires it, but clusters admit a rule without one: upstream's encoder adds it.
    for rule in request.object.at("spec").at("overrideRules").items() {
        verdict.set_default(rule.at("overriders"), Map::new());
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tidegate_kit::trial::Trial;

    #[test]
    fn a_rule_without_overriders_gets_empty_ones() {
        let spec = json!({"overrideRules": [{"overriders": null}, {}]});
        let policy = json!({"apiVersion": "policy.karmada.io/v1alpha1", "kind": "OverridePolicy", "spec": spec});
        let outcome = Trial::create(&super::POLICY, policy).run();
        assert_eq!(
            outcome.changed().unwrap()["spec"]["overrideRules"],
            json!([{"overriders": {}}, {"overriders": {}}])
        );
    }
}
