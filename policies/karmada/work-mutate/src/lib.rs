//! Gives a Work its permanent ID, prunes its manifests and marks them as the Work's own.
//!
//! Karmada's controllers take the same steps and skip their write when the stored Work is equal,
//! so any change that is missing or extra here costs a write on every reconcile.

mod prune;
mod stamp;

use karmada_common::permanent_id;
use tidegate_kit::{Field, Request, Shape, Verdict};

use crate::stamp::Stamp;

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, settings: &Settings, verdict: &mut Verdict<'_>) {
    if !request.writes("Work") {
        return;
    }
    let work = request.object;
    let (id_key, id) = (permanent_id::key(request), permanent_id::ensure(request, verdict));
    let suppressed = work.labels().get("propagation.karmada.io/instruction") == Some("suppressed");
    let stamp = (!(suppressed && settings.honor_suppressed_instruction))
        .then(|| Stamp::new(work, (&id_key, &id), settings.stamp_ownership));

    for manifest in work.at("spec").at("workload").at("manifests").items() {
        check_type(manifest, verdict);
        let pruned_annotations = prune::prune(manifest, verdict);
        // Upstream cannot write below anything else, even null, and carries on without the stamp.
        if let Some(stamp) = &stamp
            && matches!(manifest.at("metadata").shape(), None | Some(Shape::Object))
        {
            stamp.apply(manifest, pruned_annotations, verdict);
        }
    }
}

fn check_type(manifest: Field<'_>, verdict: &mut Verdict<'_>) {
    let (kind, api_version) = (manifest.at("kind"), manifest.lenient().at("apiVersion"));
    verdict.require(!kind.str().is_empty(), kind, "must name the manifest's kind");
    verdict.require(
        api_version.str().matches('/').count() <= 1,
        api_version,
        "must be a version or group/version",
    );
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use tidegate_kit::trial::Trial;

    use super::POLICY;

    fn work(manifests: &Value) -> Trial {
        let work = json!({"apiVersion": "work.karmada.io/v1alpha1", "kind": "Work", "spec": {"workload": {"manifests": manifests}}});
        Trial::create(&POLICY, work)
    }

    #[test]
    fn a_denial_lists_every_violation() {
        let outcome = work(&json!([{"apiVersion": "a/b/c"}, {"kind": "Pod", "metadata": {"labels": {"a.b/c": 1}}}])).run();
        let expected = [
            r#"spec.workload.manifests[1].metadata.labels["a.b/c"]: must be a string, but is 1"#,
            "spec.workload.manifests[0].kind: must name the manifest's kind, but is not set",
            r#"spec.workload.manifests[0].apiVersion: must be a version or group/version, but is "a/b/c""#,
        ];
        assert_eq!(outcome.denial(), Some(&*expected.join("; ")));
    }

    #[test]
    fn what_upstream_reads_loosely_is_admitted() {
        let job = json!({"kind": "Job", "spec": {"ttlSecondsAfterFinished": 3_000_000_000_u32}});
        let manifests =
            json!([{"kind": "A", "apiVersion": 1}, {"kind": "B", "metadata": "b"}, job]);
        let outcome = work(&manifests).run();
        let changed = &outcome.changed().unwrap()["spec"]["workload"]["manifests"];
        assert_eq!((&changed[1], &changed[2]["spec"]), (&manifests[1], &json!({})));
    }

    #[test]
    fn a_denial_never_quotes_a_secret() {
        let secret = json!({"kind": "Secret", "data": {"password": "aHVudGVyMg=="}});
        for manifest in [
            json!(secret.to_string()),
            json!([secret]),
            json!({"kind": secret}),
            json!({"data": secret["data"]}),
        ] {
            let outcome = work(&json!([manifest])).run();
            assert!(!outcome.denial().unwrap().contains("aHVudGVyMg"), "{outcome:?}");
        }
    }

    #[test]
    fn a_misspelt_setting_is_refused_with_the_right_name() {
        let outcome = work(&json!([])).settings(json!({"stampOwnerShip": false})).run();
        assert!(
            outcome
                .denial()
                .unwrap()
                .ends_with(r#"no setting "stampOwnerShip"; did you mean stampOwnership?"#)
        );
    }
}
