//! The children and pods that keep a quota from being deleted or changing its role.

use std::{fmt::Display, iter};

use koordinator_common::quota::{self, Quota, Quotas};
use tidegate_kit::{Field, Request, Verdict};

use crate::{family::Family, identity, reads};

pub fn check_deletion(
    quota: Quota<'_>,
    request: &Request<'_>,
    quotas: Quotas<'_>,
    verdict: &mut Verdict<'_>,
) {
    if quota::BUILT_IN.contains(&quota.name()) {
        return verdict
            .refuse(request.object, format_args!("the built-in {quota} must not be deleted"));
    }
    identity::stored(quota, quotas, "to be deleted", verdict);
    let children = describe_children(&quotas.children_of(quota.name()));
    let pods = describe_pods(&request.list(reads::POD.labelled(quota::NAME, quota.name())));
    for occupant in [children, pods].into_iter().flatten() {
        verdict.refuse(
            request.object,
            format_args!("{quota} must be empty to be deleted, but has {occupant}"),
        );
    }
}

pub fn check_role_change(
    family: &Family<'_>,
    stored: Quota<'_>,
    request: &Request<'_>,
    verdict: &mut Verdict<'_>,
) {
    let (requirement, occupant) = match (stored.is_parent(), family.quota.is_parent()) {
        (true, false) => ("must stay true", describe_children(&family.children)),
        (false, true) => ("must not become true", bound_pods(Quota(request.old_object), request)),
        _ => return,
    };
    if let Some(occupant) = occupant {
        let label = family.quota.0.labels().at(quota::IS_PARENT);
        verdict.deny(label, format_args!("{requirement} while the quota has {occupant}"));
    }
}

/// The first pods found that have the quota's label, or are in a namespace that it may stand for.
fn bound_pods(quota: Quota<'_>, request: &Request<'_>) -> Option<String> {
    let listed = quota.namespaces();
    let namespaces = iter::once(quota.name()).chain(listed.iter().map(String::as_str));
    iter::once(reads::POD.labelled(quota::NAME, quota.name()))
        .chain(namespaces.map(|namespace| reads::POD.in_namespace(namespace)))
        .find_map(|lookup| describe_pods(&request.list(lookup)))
}

fn describe_children(children: &[Quota<'_>]) -> Option<String> {
    children.first().map(|child| and_more(format_args!("the child {child}"), children.len()))
}

fn describe_pods(pods: &[Field<'_>]) -> Option<String> {
    pods.first()
        .map(|pod| and_more(format_args!("the pod {}/{}", pod.namespace(), pod.name()), pods.len()))
}

fn and_more(first: impl Display, count: usize) -> String {
    if count > 1 { format!("{first} and {} more", count - 1) } else { first.to_string() }
}
