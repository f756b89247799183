//! Checks a FederatedResourceQuota's names and amounts, and that it assigns no more than it has.

mod resources;

use std::collections::BTreeMap;

use karmada_common::cluster;
use tidegate_kit::{Field, Request, Verdict, quantity::Quantity};

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, verdict: &mut Verdict<'_>) {
    if !request.writes("FederatedResourceQuota") {
        return;
    }
    let quota = request.object;
    let (name, spec, status) =
        (quota.at("metadata").at("name"), quota.at("spec"), quota.at("status"));
    verdict.require(name.str().len() <= 63, name, "must be at most 63 characters long");

    resources::check(spec.at("overall"), verdict);
    check_clusters(spec.at("staticAssignments"), &["hard"], verdict);
    check_totals(spec.at("overall"), spec.at("staticAssignments"), verdict);

    resources::check(status.at("overall"), verdict);
    resources::check(status.at("overallUsed"), verdict);
    check_clusters(status.at("aggregatedStatus"), &["hard", "used"], verdict);
}

fn check_clusters(clusters: Field<'_>, resource_lists: &[&str], verdict: &mut Verdict<'_>) {
    for entry in clusters.items() {
        cluster::NAME.check(entry.at("clusterName"), verdict);
        for list in resource_lists {
            resources::check(entry.at(list), verdict);
        }
    }
}

fn check_totals(overall: Field<'_>, assignments: Field<'_>, verdict: &mut Verdict<'_>) {
    if assignments.has_no_items() {
        return;
    }
    let mut totals = BTreeMap::new();
    totals.extend(overall.entries().map(|(resource, _)| (resource, Quantity::ZERO)));
    for (resource, amount) in assignments.items().flat_map(|entry| entry.at("hard").entries()) {
        match totals.get_mut(resource) {
            Some(total) => *total += amount.quantity().unwrap_or_default(),
            None => verdict.deny(amount, "must be left out unless spec.overall has this resource"),
        }
    }
    for (resource, limit) in overall.entries() {
        let total = totals[resource];
        verdict.require(
            limit.quantity().unwrap_or_default() >= total,
            limit,
            format_args!("must cover the {total} that staticAssignments add up to"),
        );
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use tidegate_kit::trial::{Outcome, Trial};

    use super::POLICY;

    fn create(spec: &Value) -> Outcome {
        let quota = json!({"apiVersion": "policy.karmada.io/v1alpha1", "kind": "FederatedResourceQuota", "spec": spec});
        Trial::create(&POLICY, quota).run()
    }

    #[test]
    fn a_denial_lists_every_violation() {
        let outcome = create(&json!({
            "overall": {"memory": "1Gi", "pods": "2.5"},
            "staticAssignments": [
                {"clusterName": "member1", "hard": {"memory": "1Gi", "cpu": 2}},
                {"clusterName": "member2", "hard": {"memory": "512Mi"}},
            ],
        }));
        let expected = [
            r#"spec.overall.pods: must be a whole number, but is "2.5""#,
            "spec.staticAssignments[0].hard.cpu: must be left out unless spec.overall has this resource, but is 2",
            r#"spec.overall.memory: must cover the 1536Mi that staticAssignments add up to, but is "1Gi""#,
        ];
        assert_eq!(outcome.denial(), Some(&*expected.join("; ")));
    }

    #[test]
    fn a_count_whose_thousandths_pass_64_bits_is_still_whole() {
        assert_eq!(create(&json!({"overall": {"pods": i64::MAX}})).denial(), None);
    }

    #[test]
    fn a_total_too_large_to_hold_is_still_too_large() {
        let assignment = json!({"clusterName": "member1", "hard": {"cpu": "9e28"}});
        let outcome = create(
            &json!({"overall": {"cpu": "9e28"}, "staticAssignments": [assignment, assignment]}),
        );
        assert!(outcome.denial().unwrap().starts_with("spec.overall.cpu: must cover"));
    }
}
