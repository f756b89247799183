//! Checks an override policy's selectors, target clusters and overriders.

use karmada_common::{cluster, require, resource_selectors};
use tidegate_kit::{
    Field, Request, Verdict,
    names::{self, Syntax},
};

/// The deprecated top-level overriders that exclude `overrideRules`. Upstream omits `fieldOverrider`.
const EXCLUSIVE_OVERRIDERS: [&str; 6] = [
    "plaintext",
    "imageOverrider",
    "commandOverrider",
    "argsOverrider",
    "labelsOverrider",
    "annotationsOverrider",
];

/// Upstream does not look at a pointer's `~` escapes.
const POINTER: Syntax = Syntax {
    accepts: |text| text.is_empty() || text.starts_with('/'),
    description: r#"a JSON pointer, which is empty or starts with "/""#,
};

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, verdict: &mut Verdict<'_>) {
    if !request.writes("OverridePolicy") && !request.writes("ClusterOverridePolicy") {
        return;
    }
    let spec = request.object.at("spec");
    resource_selectors::check_namespaces(request, verdict);
    cluster::check_affinity(spec.at("targetCluster"), verdict);

    let rules = spec.at("overrideRules");
    if !rules.has_no_items() {
        forbid_deprecated_form(spec, verdict);
    }
    for rule in rules.items() {
        cluster::check_affinity(rule.at("targetCluster"), verdict);
        check_overriders(rule.at("overriders"), verdict);
    }
}

fn forbid_deprecated_form(spec: Field<'_>, verdict: &mut Verdict<'_>) {
    let overriders = (spec.at("overriders").entries())
        .filter(|(kind, list)| EXCLUSIVE_OVERRIDERS.contains(kind) && !list.has_no_items())
        .map(|(_, list)| list);
    for field in spec.at("targetCluster").if_set().into_iter().chain(overriders) {
        verdict.deny(field, "must be left out when there are overrideRules");
    }
}

fn check_overriders(overriders: Field<'_>, verdict: &mut Verdict<'_>) {
    for overrider in overriders.at("annotationsOverrider").items() {
        names::check_annotations(overrider.at("value"), verdict);
    }
    for overrider in overriders.at("labelsOverrider").items() {
        names::check_labels(overrider.at("value"), verdict);
    }
    for overrider in overriders.at("imageOverrider").items() {
        POINTER.check(overrider.at("predicate").at("path"), verdict);
    }
    for overrider in overriders.at("fieldOverrider").items() {
        check_field_overrider(overrider, verdict);
    }
}

fn check_field_overrider(overrider: Field<'_>, verdict: &mut Verdict<'_>) {
    POINTER.check(overrider.at("fieldPath"), verdict);
    require::either(overrider, ["json", "yaml"], |list| !list.has_no_items(), verdict);
    for operation in overrider.at("json").items().chain(overrider.at("yaml").items()) {
        POINTER.check(operation.at("subPath"), verdict);
        let value = operation.at("value");
        match (operation.at("operator").str(), value.is_set()) {
            (operator @ ("add" | "replace"), false) => {
                verdict.deny(value, format_args!("must be given for the operator {operator}"));
            }
            // The value is not quoted, as it may be bound for a Secret.
            ("remove", true) => {
                verdict.refuse(value, "must be left out for the operator remove, but is set");
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tidegate_kit::trial::Trial;

    use super::POLICY;

    #[test]
    fn a_denial_lists_every_violation_but_quotes_no_overriding_value() {
        let policy = json!({
            "apiVersion": "policy.karmada.io/v1alpha1",
            "kind": "ClusterOverridePolicy",
            "spec": {
                "targetCluster": {},
                "overrideRules": [{"overriders": {"fieldOverrider": [
                    {"fieldPath": "data"},
                    {"fieldPath": "/data/db", "json": [{"subPath": "/password", "operator": "remove", "value": "hunter2"}]},
                ]}}],
            },
        });
        let expected = [
            "spec.targetCluster: must be left out when there are overrideRules, but is an empty object",
            r#"spec.overrideRules[0].overriders.fieldOverrider[0].fieldPath: must be a JSON pointer, which is empty or starts with "/", but is "data""#,
            "spec.overrideRules[0].overriders.fieldOverrider[0]: must have either json or yaml, but has neither",
            "spec.overrideRules[0].overriders.fieldOverrider[1].json[0].value: must be left out for the operator remove, but is set",
        ];
        assert_eq!(Trial::create(&POLICY, policy).run().denial(), Some(&*expected.join("; ")));
    }
}
