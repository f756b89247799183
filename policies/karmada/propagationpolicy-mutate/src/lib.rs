//! Fills in a propagation policy's defaults, and gives a new one its permanent ID and finalizer.

use karmada_common::{failover, permanent_id, resource_selectors};
use serde_json::Map;
use tidegate_kit::{Field, Operation, Request, Verdict};

const GRACE_PERIOD_SECONDS: i32 = 600;
/// The fields of the spec that the CRD defaults or restricts, and in which "" means absent.
const CHOICES: [&[&str]; 9] = [
    &["activationPreference"],
    &["conflictResolution"],
    &["failover", "application", "purgeMode"],
    &["failover", "cluster", "purgeMode"],
    &["placement", "replicaScheduling", "replicaDivisionPreference"],
    &["placement", "replicaScheduling", "replicaSchedulingType"],
    &["placement", "replicaScheduling", "weightPreference", "dynamicWeight"],
    &["preemption"],
    &["schedulerName"],
];

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, verdict: &mut Verdict<'_>) {
    let finalizer = if request.writes("PropagationPolicy") {
        resource_selectors::default_namespaces(request, verdict);
        "karmada.io/propagation-policy-controller"
    } else if request.writes("ClusterPropagationPolicy") {
        "karmada.io/cluster-propagation-policy-controller"
    } else {
        return;
    };
    let (policy, spec) = (request.object, request.object.at("spec"));

    for path in CHOICES {
        remove_blank(path.iter().copied().fold(spec.lenient(), Field::at), verdict);
    }
    default_placement(spec.at("placement"), verdict);
    if resource_selectors::all(request).any(selects_service_import) {
        verdict.set(spec.at("propagateDeps"), true);
    }
    let application = spec.at("failover").at("application");
    if application.is_set() {
        // The schema requires them, but clusters admit a policy without: upstream's encoder adds them.
        verdict.set_default(application.at("decisionConditions"), Map::new());
    }
    if failover::is_graceful(application) {
        verdict.set_default(application.at("gracePeriodSeconds"), GRACE_PERIOD_SECONDS);
    }

    if request.operation == Operation::Create {
        // Always a new ID: a copy of another policy must not pass for that one.
        verdict.set(policy.labels().at(&permanent_id::key(request)), request.new_uuid());
        let finalizers = policy.at("metadata").at("finalizers");
        if !finalizers.items().any(|present| present.str() == finalizer) {
            verdict.push(finalizers, finalizer);
        }
    }
}

fn default_placement(placement: Field<'_>, verdict: &mut Verdict<'_>) {
    for constraint in placement.at("spreadConstraints").items() {
        let (by_field, min_groups) = (constraint.at("spreadByField"), constraint.at("minGroups"));
        if by_field.str().is_empty() && constraint.at("spreadByLabel").str().is_empty() {
            verdict.set(by_field, "cluster");
        } else {
            remove_blank(by_field, verdict);
        }
        if min_groups.int().unwrap_or(0) == 0 {
            verdict.set(min_groups, 1);
        }
    }

    let scheduling = placement.at("replicaScheduling");
    let preference = scheduling.at("replicaDivisionPreference");
    if scheduling.at("replicaSchedulingType").str() == "Divided" && preference.str().is_empty() {
        verdict.set(preference, "Weighted");
    }
}

/// Karmada's controllers omit a blank when they write, which would then pass for a change.
fn remove_blank(field: Field<'_>, verdict: &mut Verdict<'_>) {
    if field.text() == Some("") {
        verdict.remove(field);
    }
}

fn selects_service_import(selector: Field<'_>) -> bool {
    selector.at("kind").str() == "ServiceImport"
        && selector.at("apiVersion").str() == "multicluster.x-k8s.io/v1alpha1"
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tidegate_kit::trial::Trial;

    use super::POLICY;

    #[test]
    fn application_failover_gets_empty_decision_conditions() {
        let spec = json!({"failover": {"application": {"purgeMode": "Never"}}});
        let policy = json!({"apiVersion": "policy.karmada.io/v1alpha1", "kind": "ClusterPropagationPolicy", "spec": spec});
        let outcome = Trial::create(&POLICY, policy).run();
        assert_eq!(
            outcome.changed().unwrap()["spec"]["failover"]["application"]["decisionConditions"],
            json!({})
        );
    }

    #[test]
    fn a_blank_choice_is_left_to_the_crds_default() {
        let spec = json!({
            "schedulerName": "",
            "preemption": "",
            "failover": {"cluster": {"purgeMode": ""}},
            "placement": {
                "replicaScheduling": {"replicaSchedulingType": "Divided", "replicaDivisionPreference": ""},
                "spreadConstraints": [{"spreadByField": "", "spreadByLabel": "rack", "minGroups": 1}],
            },
        });
        let policy = json!({"apiVersion": "policy.karmada.io/v1alpha1", "kind": "ClusterPropagationPolicy", "spec": spec});
        let expected = json!({
            "failover": {"cluster": {}},
            "placement": {
                "replicaScheduling": {"replicaSchedulingType": "Divided", "replicaDivisionPreference": "Weighted"},
                "spreadConstraints": [{"spreadByLabel": "rack", "minGroups": 1}],
            },
        });
        assert_eq!(Trial::create(&POLICY, policy).run().changed().unwrap()["spec"], expected);
    }

    #[test]
    fn a_second_pass_over_a_new_policy_changes_only_its_id() {
        let policy = json!({
            "apiVersion": "policy.karmada.io/v1alpha1",
            "kind": "PropagationPolicy",
            "metadata": {"namespace": "shop"},
            "spec": {"resourceSelectors": [{}], "placement": {"spreadConstraints": [{}]}},
        });
        let first = Trial::create(&POLICY, policy).run().changed().unwrap().clone();
        let mut second =
            Trial::create(&POLICY, first.clone()).seed(2).run().changed().unwrap().clone();

        assert_ne!(second["metadata"]["labels"], first["metadata"]["labels"]);
        second["metadata"]["labels"] = first["metadata"]["labels"].clone();
        assert_eq!(second, first);
    }
}
