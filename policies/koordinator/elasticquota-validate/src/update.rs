//! Which updates are checked, and what they may not change.

use koordinator_common::quota::{self, Quota};
use tidegate_kit::{Field, Verdict, sorted_by_key};

/// Whether an update changes anything that the tree is built from.
pub fn matters(quota: Quota<'_>, old: Quota<'_>) -> bool {
    let (new, old) = (quota.0, old.0);
    let differs =
        |new: Field<'_>, old: Field<'_>, key: &str| new.at(key).str() != old.at(key).str();
    [quota::PARENT, quota::IS_PARENT, quota::TREE_ID]
        .iter()
        .any(|key| differs(new.labels(), old.labels(), key))
        || differs(new.annotations(), old.annotations(), quota::NAMESPACES)
        || ["min", "max"]
            .iter()
            .any(|key| !is_spelt_alike(new.at("spec").at(key), old.at("spec").at(key)))
}

/// Upstream compares amounts as they are written, so `1000m` is a change from `1`.
fn is_spelt_alike(new: Field<'_>, old: Field<'_>) -> bool {
    fn spellings(list: Field<'_>) -> Vec<(&str, &str)> {
        let written = list.entries().map(|(name, amount)| (name, amount.raw().unwrap_or_default()));
        sorted_by_key(written.map(|(name, raw)| (name, raw.trim_matches('"'))), |&(name, _)| name)
    }
    new.is_set() == old.is_set() && spellings(new) == spellings(old)
}

pub fn check_not_frozen(quota: Quota<'_>, verdict: &mut Verdict<'_>) {
    if matches!(quota.name(), quota::ROOT | quota::SYSTEM) {
        verdict.refuse(
            quota.0,
            format_args!(
                "the built-in {quota} must keep its spec, its place in the tree and its namespaces"
            ),
        );
    }
}

pub fn check_tree_stays(quota: Quota<'_>, stored: Quota<'_>, verdict: &mut Verdict<'_>) {
    verdict.require(
        quota.tree() == stored.tree(),
        quota.0.labels().at(quota::TREE_ID),
        format_args!("must stay as it was ({})", stored.0.labels().at(quota::TREE_ID)),
    );
}
