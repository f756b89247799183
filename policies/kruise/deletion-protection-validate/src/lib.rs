//! Denies the deletion of labelled objects, always or while they are in use.

use std::fmt::Display;

use tidegate_kit::{Field, Lookup, Operation, Request, Verdict};

const LABEL: &str = "policy.kruise.io/delete-protection";

tidegate_kit::policy!(review);

/// What the value `Cascading` protects of a kind.
enum Dependants {
    None,
    Replicas,
    NamespaceContents,
    CustomResources,
}

fn review(request: &Request<'_>, Settings { gates }: &Settings, verdict: &mut Verdict<'_>) {
    let dependants = match request.kind() {
        "Service" | "Ingress" => Dependants::None,
        "Deployment" | "ReplicaSet" | "StatefulSet" => Dependants::Replicas,
        "Namespace" => Dependants::NamespaceContents,
        "CustomResourceDefinition" => Dependants::CustomResources,
        _ => return,
    };
    let subject = request.old_object;
    if !gates.resources_deletion_protection
        || request.operation != Operation::Delete
        || !request.subresource().is_empty()
        || is_being_deleted(subject)
    {
        return;
    }
    let label = subject.labels().at(LABEL);
    match (label.str(), dependants) {
        ("Always", _) => verdict.deny(label, "must be removed before the object is deleted"),
        ("Cascading", Dependants::Replicas) => {
            let replicas = subject.at("spec").at("replicas");
            if let Some(count @ 1..) = replicas.int32() {
                forbid(request, format_args!("spec.replicas must be 0, but is {count}"), verdict);
            }
        }
        ("Cascading", Dependants::NamespaceContents) => check_namespace(request, verdict),
        ("Cascading", Dependants::CustomResources) => {
            if gates.deletion_protection_for_crd_cascading_gate {
                check_definition(request, verdict);
            } else {
                let reason =
                    "the feature gate DeletionProtectionForCRDCascadingGate must be on, but is off";
                forbid(request, reason, verdict);
            }
        }
        _ => {}
    }
}

fn check_namespace(request: &Request<'_>, verdict: &mut Verdict<'_>) {
    let namespace = request.old_object.name();
    let pods = reads::POD.in_namespace(namespace);
    let claims = reads::PERSISTENT_VOLUME_CLAIM.in_namespace(namespace);
    let is_active = |pod: Field<'_>| !matches!(phase(pod), "Succeeded" | "Failed");
    require_none(request, pods, is_active, "active Pod", verdict);
    require_none(
        request,
        claims,
        |claim| phase(claim) == "Bound",
        "bound PersistentVolumeClaim",
        verdict,
    );
}

fn check_definition(request: &Request<'_>, verdict: &mut Verdict<'_>) {
    let spec = request.old_object.at("spec");
    let kind = spec.at("names").at("kind").str();
    let stored = spec.at("versions").items().find(|it| it.at("storage").flag() == Some(true));
    // A version that is not served would list as a kind that is not installed, and so as empty.
    let Some(version) = stored.filter(|it| it.at("served").flag() != Some(false)) else {
        let reason =
            "its storage version must be served so that its objects can be counted, but is not";
        return forbid(request, reason, verdict);
    };
    let api_version = [spec.at("group").str(), version.at("name").str()].join("/");
    let objects = Lookup::of(&api_version, kind, &["metadata.name"]);
    require_none(request, objects, |_| true, kind, verdict);
}

/// Forbids the deletion if any object that `counts` is neither gone nor going.
fn require_none(
    request: &Request<'_>,
    lookup: Lookup<'_>,
    counts: fn(Field<'_>) -> bool,
    what: &str,
    verdict: &mut Verdict<'_>,
) {
    let mut left = request.list(lookup);
    left.retain(|&object| !is_being_deleted(object) && counts(object));
    if let Some(first) = left.first() {
        let (count, name) = (left.len(), first.at("metadata").at("name"));
        let reason = format_args!("it must have no {what}, but has {count}, starting with {name}");
        forbid(request, reason, verdict);
    }
}

fn forbid(request: &Request<'_>, reason: impl Display, verdict: &mut Verdict<'_>) {
    verdict.refuse(
        request.old_object.labels().at(LABEL),
        format_args!("is \"Cascading\", so for the {} to be deleted {reason}", request.kind()),
    );
}

fn is_being_deleted(object: Field<'_>) -> bool {
    object.at("metadata").at("deletionTimestamp").text().is_some()
}

fn phase(object: Field<'_>) -> &str {
    object.at("status").at("phase").str()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use tidegate_kit::trial::Trial;

    use super::{LABEL, POLICY};

    fn cascading(kind: &str, spec: &Value) -> Trial {
        let metadata = json!({"name": "shop", "labels": {LABEL: "Cascading"}});
        Trial::delete(
            &POLICY,
            json!({"apiVersion": "v1", "kind": kind, "metadata": metadata, "spec": spec}),
        )
    }

    fn definition(versions: &Value) -> Trial {
        let spec =
            json!({"group": "example.com", "names": {"kind": "Widget"}, "versions": versions});
        cascading("CustomResourceDefinition", &spec)
            .settings(json!({"featureGates": {"DeletionProtectionForCRDCascadingGate": true}}))
    }

    fn served() -> Trial {
        definition(&json!([
            {"name": "v1", "served": true, "storage": false},
            {"name": "v2", "served": true, "storage": true},
        ]))
    }

    #[test]
    fn by_default_protection_is_on_and_crds_are_not_searched() {
        let outcome = served().settings(json!({})).run();
        assert!(outcome.denial().unwrap().ends_with("CRDCascadingGate must be on, but is off"));
    }

    #[test]
    fn a_denial_names_both_pods_and_claims() {
        let object = |kind, name, phase| json!({"kind": kind, "metadata": {"name": name, "namespace": "shop"}, "status": {"phase": phase}});
        let cluster = [
            object("Pod", "web-1", "Pending"),
            object("Pod", "web-0", "Running"),
            object("Pod", "backup", "Succeeded"),
            object("PersistentVolumeClaim", "data", "Bound"),
        ];
        let expected = [
            r#"active Pod, but has 2, starting with "web-0""#,
            r#"bound PersistentVolumeClaim, but has 1, starting with "data""#,
        ]
        .map(|rest| format!(r#"oldObject.metadata.labels["{LABEL}"]: is "Cascading", so for the Namespace to be deleted it must have no {rest}"#));
        let outcome = cascading("Namespace", &json!({})).cluster(cluster).run();
        assert_eq!(outcome.denial(), Some(&*expected.join("; ")));
    }

    #[test]
    fn a_failed_look_up_denies() {
        let refusal = "Policy has not been granted access";
        for (trial, kind) in [(cascading("Namespace", &json!({})), "Pod"), (served(), "Widget")] {
            let outcome = trial.failing_cluster(refusal).run();
            assert_eq!(
                outcome.denial(),
                Some(&*format!("the look-up of {kind} objects failed: {refusal}"))
            );
        }
    }

    #[test]
    fn a_kind_that_was_never_installed_at_its_storage_version_has_no_objects() {
        let outcome = served().failing_cluster("Cannot find resource example.com/v2/Widget").run();
        assert_eq!(outcome.denial(), None);
    }

    #[test]
    fn a_crd_whose_objects_cannot_be_listed_stays() {
        for versions in [json!([]), json!([{"name": "v1", "served": false, "storage": true}])] {
            let outcome = definition(&versions).run();
            assert!(outcome.denial().unwrap().contains("storage version must be served"));
        }
    }
}
