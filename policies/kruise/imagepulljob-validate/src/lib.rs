//! Checks an ImagePullJob's image, selectors, parallelism and deadlines.

use kruise_common::{image, job, pull_policy::DEFAULT_TIMEOUT_SECONDS, scope};
use tidegate_kit::{Field, IntOrString, Request, Verdict};

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, Settings { gates }: &Settings, verdict: &mut Verdict<'_>) {
    let gates =
        [("KruiseDaemon", gates.kruise_daemon), ("ImagePullJobGate", gates.image_pull_job_gate)];
    if !scope::applies(request, "ImagePullJob", scope::IMAGE_VERSIONS, &gates, verdict) {
        return;
    }
    let spec = request.object.at("spec");
    image::check(spec.at("image"), verdict);
    job::check_selectors(spec, verdict);
    check_parallelism(spec.at("parallelism"), verdict);
    job::check_completion(spec.at("completionPolicy"), verdict);
    check_deadline(spec, verdict);
    if let Some(old) = request.updated() {
        check_unchanged(spec.at("pullSecrets"), old.at("spec").at("pullSecrets"), verdict);
    }
}

fn check_parallelism(parallelism: Field<'_>, verdict: &mut Verdict<'_>) {
    let nodes = match parallelism.int_or_string() {
        None => return,
        Some(IntOrString::Int(nodes)) => Some(nodes),
        Some(IntOrString::Text(text)) => text.parse().ok(),
    };
    verdict.require(
        nodes.is_some_and(|nodes| nodes >= 0),
        parallelism,
        "must be a number of nodes from 0 to 2147483647",
    );
}

/// A job that ends must have time for one whole pull.
fn check_deadline(spec: Field<'_>, verdict: &mut Verdict<'_>) {
    let completion = spec.at("completionPolicy");
    let deadline = completion.at("activeDeadlineSeconds");
    let timeout = spec.at("pullPolicy").at("timeoutSeconds").int32();
    let (timeout, origin) =
        timeout.map_or((DEFAULT_TIMEOUT_SECONDS, " by default"), |own| (own, ""));
    verdict.require(
        completion.at("type").str() != "Always"
            || deadline.int().is_none_or(|deadline| deadline >= timeout.into()),
        deadline,
        format_args!("must be at least pullPolicy.timeoutSeconds ({timeout}{origin})"),
    );
}

fn check_unchanged(secrets: Field<'_>, old_secrets: Field<'_>, verdict: &mut Verdict<'_>) {
    if !secrets.items().map(Field::str).eq(old_secrets.items().map(Field::str)) {
        let show =
            |list: Field<'_>| list.if_set().map_or("[]".into(), |it| it.to_value().to_string());
        verdict.refuse(
            secrets,
            format_args!(
                "must stay {} once the job exists, but is {}",
                show(old_secrets),
                show(secrets)
            ),
        );
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use tidegate_kit::trial::Trial;

    use super::POLICY;

    fn job(spec: &Value) -> Value {
        json!({"apiVersion": "apps.kruise.io/v1beta1", "kind": "ImagePullJob", "spec": spec})
    }

    fn valid_job() -> Value {
        job(&json!({"image": "nginx", "completionPolicy": {"type": "Always"}}))
    }

    #[test]
    fn the_gates_are_on_by_default() {
        assert_eq!(Trial::create(&POLICY, valid_job()).run().denial(), None);
    }

    #[test]
    fn every_gate_that_is_off_is_named() {
        let off = json!({"featureGates": {"KruiseDaemon": false, "ImagePullJobGate": false}});
        let expected = [
            "the feature gate KruiseDaemon must be on for any ImagePullJob, but is off",
            "the feature gate ImagePullJobGate must be on for any ImagePullJob, but is off",
        ];
        let outcome = Trial::create(&POLICY, valid_job()).settings(off).run();
        assert_eq!(outcome.denial(), Some(&*expected.join("; ")));
    }

    #[test]
    fn a_denial_lists_every_violation() {
        let new = job(&json!({
            "image": "nginx",
            "selector": {"names": ["a", "a"], "matchLabels": {}},
            "podSelector": {},
            "parallelism": "50%",
            "completionPolicy": {"type": "Always", "activeDeadlineSeconds": 599},
            "pullSecrets": ["registry"],
        }));
        let expected = [
            "spec.selector.names: must be left out when the selector has matchLabels, but is a list of 2",
            r#"spec.selector.names[1]: must be unique among the node names, but repeats "a""#,
            "spec.podSelector: must be left out when the job has a selector, but is an empty object",
            r#"spec.parallelism: must be a number of nodes from 0 to 2147483647, but is "50%""#,
            "spec.completionPolicy.activeDeadlineSeconds: must be at least pullPolicy.timeoutSeconds (600 by default), but is 599",
            r#"spec.pullSecrets: must stay [] once the job exists, but is ["registry"]"#,
        ];
        let outcome = Trial::update(&POLICY, valid_job(), new).run();
        assert_eq!(outcome.denial(), Some(&*expected.join("; ")));
    }

    #[test]
    fn the_audit_scanner_gets_a_verdict_although_it_misspells_the_resource() {
        let resource =
            json!({"group": "apps.kruise.io", "version": "v1beta1", "resource": "ImagePullJob"});
        let outcome = Trial::create(&POLICY, job(&json!({"image": "nginx"})))
            .with("resource", resource)
            .run();
        assert_eq!(
            outcome.denial(),
            Some("spec.completionPolicy.type: must be Always or Never, but is not set")
        );
    }
}
