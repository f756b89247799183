//! A name, and each listed namespace, belongs to one quota.

use koordinator_common::quota::{self, Quota, Quotas};
use tidegate_kit::Verdict;

pub fn check_name_is_free(quota: Quota<'_>, quotas: Quotas<'_>, verdict: &mut Verdict<'_>) {
    if let Some(holder) =
        quotas.named(quota.name()).into_iter().find(|&found| !is_itself(quota, found))
    {
        let namespace = holder.0.at("metadata").at("namespace");
        verdict.deny(
            quota.0.at("metadata").at("name"),
            format_args!("must differ from that of the quota in the namespace {namespace}"),
        );
    }
}

/// Whether a look-up has found the very object of a CREATE.
///
/// In an audit, that is stored and has the same UID. In a check of files it has no UID yet.
fn is_itself(quota: Quota<'_>, found: Quota<'_>) -> bool {
    let [uid, found_uid] = [quota.0, found.0].map(|object| object.at("metadata").at("uid").str());
    let is_new_namesake = found.0.is_stored() && !quota.0.is_stored();
    quota.0.namespace() == found.0.namespace() && uid == found_uid && !is_new_namesake
}

pub fn check_namespaces_are_free(quota: Quota<'_>, quotas: Quotas<'_>, verdict: &mut Verdict<'_>) {
    for namespace in quota.namespaces() {
        if let Some(holder) =
            quotas.listing(&namespace).iter().find(|other| other.name() != quota.name())
        {
            verdict.refuse(
                quota.0.annotations().at(quota::NAMESPACES),
                format_args!("must not overlap that of {holder}, but both list {namespace}"),
            );
        }
    }
}

/// The cluster's copy of a quota, which must exist.
pub fn stored<'a>(
    quota: Quota<'_>,
    quotas: Quotas<'a>,
    needed_for: &str,
    verdict: &mut Verdict<'_>,
) -> Option<Quota<'a>> {
    let namesakes = quotas.named(quota.name());
    if namesakes.is_empty() {
        verdict.deny_missing(
            quota.0.at("metadata").at("name"),
            quota::KIND,
            quota.name(),
            needed_for,
        );
    }
    let own = namesakes.iter().find(|found| found.0.namespace() == quota.0.namespace());
    own.or(namesakes.first()).copied()
}
