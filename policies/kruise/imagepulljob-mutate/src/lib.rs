//! Fills in an ImagePullJob's completion and pull policies.

use kruise_common::{job, scope};
use tidegate_kit::{Operation, Request, Verdict};

const FINALIZER: &str = "apps.kruise.io/deletion-protection";

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, verdict: &mut Verdict<'_>) {
    if !scope::applies(request, "ImagePullJob", scope::IMAGE_VERSIONS, &[], verdict) {
        return;
    }
    let spec = request.object.at("spec");
    let changed = job::fill_text(spec.at("imagePullPolicy"), "IfNotPresent", verdict)
        | add_finalizer(request, verdict);
    job::fill(spec, changed, verdict);
}

/// Says whether it added the finalizer. A `v1beta1` job gets it later, from the controller.
fn add_finalizer(request: &Request<'_>, verdict: &mut Verdict<'_>) -> bool {
    let finalizers = request.object.at("metadata").at("finalizers");
    let needed = request.operation == Operation::Create
        && request.version() == "v1alpha1"
        && finalizers.items().all(|finalizer| finalizer.str() != FINALIZER);
    if needed {
        verdict.push(finalizers, FINALIZER);
    }
    needed
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use tidegate_kit::trial::Trial;

    use super::POLICY;

    fn job(version: &str, spec: &Value) -> Trial {
        let api_version = format!("apps.kruise.io/{version}");
        Trial::create(
            &POLICY,
            json!({"apiVersion": api_version, "kind": "ImagePullJob", "spec": spec}),
        )
    }

    #[test]
    fn empty_selector_parts_go_only_with_another_change_such_as_the_finalizer() {
        let complete = json!({
            "selector": {"names": [], "matchLabels": {"zone": "a"}},
            "completionPolicy": {"type": "Never"},
            "pullPolicy": {"timeoutSeconds": 0, "backoffLimit": 0},
            "imagePullPolicy": "Always",
        });
        assert_eq!(job("v1beta1", &complete).run().changed(), None);
        let outcome = job("v1alpha1", &complete).run();
        assert_eq!(
            outcome.changed().unwrap()["spec"]["selector"],
            json!({"matchLabels": {"zone": "a"}})
        );
    }

    #[test]
    fn a_placeholder_left_in_a_selector_is_denied() {
        let expression =
            json!({"key": "revision", "operator": "NotIn", "values": [{"the revision": null}]});
        assert_eq!(
            job("v1beta1", &json!({"podSelector": {"matchExpressions": [expression]}}))
                .run()
                .denial(),
            Some(
                "spec.podSelector.matchExpressions[0].values[0]: must be a string, but is an object"
            )
        );
    }

    #[test]
    fn another_version_is_denied_with_those_that_are_known() {
        assert_eq!(
            job("v2", &json!({})).run().denial(),
            Some(r#"the API version must be v1alpha1 or v1beta1, but is "v2""#)
        );
    }
}
