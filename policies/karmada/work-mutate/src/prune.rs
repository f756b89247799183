//! Removes from a manifest what belongs to the cluster that it was read from.

use serde_json::Value;
use tidegate_kit::{Field, Verdict};

const SERVER_METADATA: [&str; 10] = [
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "finalizers",
    "generation",
    "managedFields",
    "ownerReferences",
    "resourceVersion",
    "selfLink",
    "uid",
];
const JOB_SELECTOR_LABELS: [&str; 2] = ["controller-uid", "batch.kubernetes.io/controller-uid"];
const JOB_NAME_LABELS: [&str; 2] = ["job-name", "batch.kubernetes.io/job-name"];
const SELECTED_NODE: &str = "volume.kubernetes.io/selected-node";

/// Prunes a manifest, and returns the annotations that it no longer has.
pub fn prune(manifest: Field<'_>, verdict: &mut Verdict<'_>) -> &'static [&'static str] {
    // Upstream goes by the kind alone, so these fields may belong to anyone's custom resource.
    let any = manifest.lenient();
    remove_keys(any, &["status"], verdict);
    remove_keys(any.at("metadata"), &SERVER_METADATA, verdict);

    let mut annotations: &[&str] = &[];
    match any.at("kind").str() {
        "Deployment" => {
            annotations =
                &["deployment.kubernetes.io/revision", "deployment.kubernetes.io/revision-history"];
        }
        "Job" => prune_job(manifest.at("spec"), verdict),
        "Service"
            if any.at("spec").at("clusterIP").text().is_some_and(|address| address != "None") =>
        {
            remove_keys(any.at("spec"), &["clusterIP", "clusterIPs"], verdict);
        }
        "Secret" if any.at("type").str() == "kubernetes.io/service-account-token" => {
            verdict.set(any.at("data"), Value::Null);
            annotations = &["kubernetes.io/service-account.uid"];
        }
        "ServiceAccount" => {
            let prefix = format!("{}-token-", any.name());
            for token in any
                .at("secrets")
                .items()
                .filter(|secret| secret.at("name").str().starts_with(&prefix))
            {
                verdict.remove(token);
            }
        }
        "PersistentVolumeClaim" if !any.annotations().at(SELECTED_NODE).str().is_empty() => {
            annotations = &[SELECTED_NODE];
        }
        _ => {}
    }
    remove_keys(any.annotations(), annotations, verdict);
    annotations
}

fn prune_job(spec: Field<'_>, verdict: &mut Verdict<'_>) {
    let ttl = spec.at("ttlSecondsAfterFinished");
    verdict.require(!ttl.is_set() || ttl.int().is_some(), ttl, "must be a whole number");
    verdict.remove(ttl);

    let generated = spec.at("manualSelector").flag() != Some(true);
    let (selector, template) =
        (spec.at("selector").at("matchLabels"), spec.at("template").labels());
    for (_, value) in selector.entries().chain(template.entries()) {
        // A null passes for "" only where upstream does not go on to edit the map.
        if value.text().is_none() && generated {
            verdict.refuse(value, "must be a string, but is null");
        }
    }
    if generated {
        remove_keys(selector, &JOB_SELECTOR_LABELS, verdict);
        remove_keys(template, &JOB_SELECTOR_LABELS, verdict);
        remove_keys(template, &JOB_NAME_LABELS, verdict);
    }
}

fn remove_keys(object: Field<'_>, keys: &[&str], verdict: &mut Verdict<'_>) {
    for (_, member) in object.entries().filter(|(key, _)| keys.contains(key)) {
        verdict.remove(member);
    }
}
