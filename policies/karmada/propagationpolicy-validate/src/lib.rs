//! Checks a propagation policy's selectors, placement, failover and immutable fields.

mod failover;
mod placement;

use karmada_common::{permanent_id, resource_selectors};
use tidegate_kit::{Field, Request, Verdict};

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, verdict: &mut Verdict<'_>) {
    if !request.writes("PropagationPolicy") && !request.writes("ClusterPropagationPolicy") {
        return;
    }
    let spec = request.object.at("spec");
    check_identity(request, verdict);
    check_selectors(request, verdict);
    placement::check(spec.at("placement"), verdict);
    failover::check(spec, verdict);
    check_suspension(spec.at("suspension"), verdict);
}

fn check_identity(request: &Request<'_>, verdict: &mut Verdict<'_>) {
    let (policy, key) = (request.object, permanent_id::key(request));
    let id = policy.labels().at(&key);
    verdict.require(id.exists(), id, "must hold the ID that mutating admission gives a new policy");

    let Some(old) = request.updated() else { return };
    let scheduler = |policy| Field::at(policy, "spec").at("schedulerName");
    for (now, before) in [(id, old.labels().at(&key)), (scheduler(policy), scheduler(old))] {
        verdict.require(
            now.str() == before.str(),
            now,
            format_args!("must stay as it was ({before})"),
        );
    }
}

fn check_selectors(request: &Request<'_>, verdict: &mut Verdict<'_>) {
    resource_selectors::check_namespaces(request, verdict);
    if request.object.at("spec").at("preemption").str() == "Always" {
        for name in resource_selectors::all(request).map(|selector| selector.at("name")) {
            verdict.require(
                !name.str().is_empty(),
                name,
                "must name one resource when preemption is Always",
            );
        }
    }
}

fn check_suspension(suspension: Field<'_>, verdict: &mut Verdict<'_>) {
    if suspension.at("dispatching").flag() == Some(true) {
        let clusters = suspension.at("dispatchingOnClusters").at("clusterNames");
        verdict.require(
            clusters.has_no_items(),
            clusters,
            "must be empty when dispatching is suspended for all clusters",
        );
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use tidegate_kit::trial::Trial;

    use super::POLICY;

    fn policy(spec: &Value) -> Value {
        json!({
            "apiVersion": "policy.karmada.io/v1alpha1",
            "kind": "PropagationPolicy",
            "metadata": {"namespace": "shop", "labels": {"propagationpolicy.karmada.io/permanent-id": "1"}},
            "spec": spec,
        })
    }

    #[test]
    fn a_denial_lists_every_violation() {
        let old = policy(&json!({"schedulerName": "default-scheduler"}));
        let new = policy(&json!({
            "schedulerName": "mine",
            "resourceSelectors": [{"namespace": "bank"}],
            "placement": {
                "clusterAffinity": {"fieldSelector": {"matchExpressions": [{"key": "rack", "operator": "In"}]}},
                "spreadConstraints": [{"spreadByField": "zone", "minGroups": 3, "maxGroups": 2}],
            },
            "failover": {"application": {"purgeMode": "Never", "gracePeriodSeconds": 60}},
        }));
        let expected = [
            r#"spec.schedulerName: must stay as it was ("default-scheduler"), but is "mine""#,
            r#"spec.resourceSelectors[0].namespace: must be the policy's own namespace, shop, but is "bank""#,
            r#"spec.placement.clusterAffinity.fieldSelector.matchExpressions[0].key: must be provider, region or zone, but is "rack""#,
            "spec.placement.spreadConstraints[0].maxGroups: must be at least minGroups (3), but is 2",
            r#"spec.placement.spreadConstraints: must also spread by cluster, but spreads by "zone" without that"#,
            "spec.propagateDeps: must be true for application failover, but is not set",
            "spec.failover.application.gracePeriodSeconds: must be left out unless purgeMode is Gracefully, but is 60",
        ];
        assert_eq!(Trial::update(&POLICY, old, new).run().denial(), Some(&*expected.join("; ")));
    }
}
