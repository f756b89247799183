//! Denies repeated taints in a ClusterTaintPolicy and, unless they are allowed, NoExecute taints.

use std::collections::BTreeSet;

use tidegate_kit::{Request, Verdict};

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, settings: &Settings, verdict: &mut Verdict<'_>) {
    if !request.writes("ClusterTaintPolicy") {
        return;
    }
    let mut seen = BTreeSet::new();
    for taint in request.object.at("spec").at("taints").items() {
        let (key, effect) = (taint.at("key"), taint.at("effect"));
        verdict.require(
            effect.str() != "NoExecute" || settings.allow_no_execute_taint_policy,
            effect,
            "must be another effect, such as NoSchedule, while the setting allowNoExecuteTaintPolicy is off",
        );
        if !seen.insert((key.str(), effect.str())) {
            verdict.refuse(
                taint,
                format_args!("must differ from the earlier taints in key or effect, but repeats {key} with {effect}"),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tidegate_kit::trial::Trial;

    use super::POLICY;

    fn tainting_with(effects: &[&str]) -> Trial {
        let taints: Vec<_> =
            effects.iter().map(|effect| json!({"key": "down", "effect": effect})).collect();
        let policy = json!({"apiVersion": "policy.karmada.io/v1alpha1", "kind": "ClusterTaintPolicy", "spec": {"taints": taints}});
        Trial::create(&POLICY, policy)
    }

    #[test]
    fn no_execute_is_denied_by_default() {
        let allowed = json!({"allowNoExecuteTaintPolicy": true});
        assert!(tainting_with(&["NoExecute"]).run().denial().is_some());
        assert_eq!(tainting_with(&["NoExecute"]).settings(allowed).run().denial(), None);
    }

    #[test]
    fn a_denial_lists_every_violation() {
        let outcome = tainting_with(&["NoSchedule", "NoExecute", "NoSchedule"]).run();
        let expected = [
            r#"spec.taints[1].effect: must be another effect, such as NoSchedule, while the setting allowNoExecuteTaintPolicy is off, but is "NoExecute""#,
            r#"spec.taints[2]: must differ from the earlier taints in key or effect, but repeats "down" with "NoSchedule""#,
        ];
        assert_eq!(outcome.denial(), Some(&*expected.join("; ")));
    }
}
