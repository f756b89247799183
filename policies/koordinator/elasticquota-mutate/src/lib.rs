//! Fills in a new ElasticQuota's parent, tree and shared weight.

use koordinator_common::{
    ResourceList,
    quota::{self, Quota, Quotas},
};
use tidegate_kit::{Request, Verdict};

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, verdict: &mut Verdict<'_>) {
    let quota = Quota(request.object);
    if !request.creates(quota::KIND) || quota.name() == quota::ROOT {
        return;
    }
    verdict.set(quota.0.labels().at(quota::PARENT), quota.parent());
    inherit_tree(quota, Quotas::new(request, reads::ELASTIC_QUOTA), verdict);
    fill_shared_weight(quota, verdict);
}

fn inherit_tree(quota: Quota<'_>, quotas: Quotas<'_>, verdict: &mut Verdict<'_>) {
    if quota.parent() == quota::ROOT || !quota.tree().is_empty() {
        return;
    }
    match quotas.parent_of(quota, verdict).map(Quota::tree) {
        None | Some("") => {}
        Some(tree) => verdict.set(quota.0.labels().at(quota::TREE_ID), tree),
    }
}

/// Gives the weight exactly the resources of `spec.max`, whose amounts are the defaults.
fn fill_shared_weight(quota: Quota<'_>, verdict: &mut Verdict<'_>) {
    let (annotation, max) = (quota.0.annotations().at(quota::SHARED_WEIGHT), quota.max());
    if annotation.str().is_empty() {
        let has_max = quota.0.at("spec").at("max").is_set();
        return verdict.set(annotation, if has_max { max.to_string() } else { "null".into() });
    }
    let Some(given) = quota.shared_weight(verdict) else { return };
    if !given.names().eq(max.names()) {
        let mut weight = ResourceList::default();
        for (name, default) in max.iter() {
            weight.insert(name, given.get(name).unwrap_or(default));
        }
        verdict.set(annotation, weight.to_string());
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use tidegate_kit::trial::Trial;

    use super::{POLICY, quota};

    fn create(labels: &Value, annotations: &Value) -> Trial {
        let metadata = json!({"name": "team", "labels": labels, "annotations": annotations});
        let api_version = "scheduling.sigs.k8s.io/v1alpha1";
        Trial::create(
            &POLICY,
            json!({"apiVersion": api_version, "kind": quota::KIND, "metadata": metadata}),
        )
    }

    #[test]
    fn a_denial_lists_every_violation() {
        let outcome =
            create(&json!({quota::PARENT: "org"}), &json!({quota::SHARED_WEIGHT: "2"})).run();
        let expected = [
            r#"metadata.labels["quota.scheduling.koordinator.sh/parent"]: ElasticQuota "org" must exist to be the parent, but does not"#,
            r#"metadata.annotations["quota.scheduling.koordinator.sh/shared-weight"]: must be a JSON object of quantities, such as {"cpu":"2"}, but is "2""#,
        ];
        assert_eq!(outcome.denial(), Some(&*expected.join("; ")));
    }

    #[test]
    fn the_parent_is_looked_up_only_for_its_tree() {
        let is_fault =
            |labels| create(&labels, &json!({})).failing_cluster("timed out").run().is_fault();
        assert!(is_fault(json!({quota::PARENT: "org"})));
        assert!(!is_fault(json!({quota::PARENT: "org", quota::TREE_ID: "north"})));
        assert!(!is_fault(json!({})));
    }
}
