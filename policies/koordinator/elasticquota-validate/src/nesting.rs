//! How a quota's amounts must fit its parent's, and hold its children's.

use koordinator_common::{ResourceList, quota::Quota};
use tidegate_kit::Verdict;

use crate::family::Family;

/// A child names only resources that its parent does, and in its max all of them unless
/// `may_have_fewer`.
pub fn check_resources(family: &Family<'_>, may_have_fewer: bool, verdict: &mut Verdict<'_>) {
    let spec = family.quota.0.at("spec");
    for (key, must_equal) in [("max", !may_have_fewer), ("min", false)] {
        let own = ResourceList::read(spec.at(key));
        for other in family.relatives() {
            let theirs = ResourceList::read(other.quota.0.at("spec").at(key));
            for name in
                own.names().filter(|name| (must_equal || other.is_above) && !theirs.has(name))
            {
                let requirement = format_args!("must be absent, as in {other}");
                verdict.deny(spec.at(key).at(name), requirement);
            }
            for name in
                theirs.names().filter(|name| (must_equal || !other.is_above) && !own.has(name))
            {
                let requirement = format_args!("must be set, as in {other}");
                verdict.deny(spec.at(key).at(name), requirement);
            }
        }
    }
}

/// The mins of a quota's children add up to no more than its own.
pub fn check_sums(family: &Family<'_>, verdict: &mut Verdict<'_>) {
    let (written, min) = (family.quota.0.at("spec").at("min"), family.quota.min());
    if let Some(parent) = family.parent {
        let (mut total, limit) = (sum_of_mins(family.siblings()), parent.min());
        total.add(&min);
        for (name, total) in total.beyond(&limit) {
            let (taken, limit) = (total - min.amount(name), limit.amount(name));
            verdict.deny(
                written.at(name),
                format_args!(
                    "must fit the min of the parent {parent}, where others take {taken} of {limit}"
                ),
            );
        }
    }
    for (name, total) in sum_of_mins(&family.children).beyond(&min) {
        verdict.deny(
            written.at(name),
            format_args!("must be at least the sum of the children's ({total})"),
        );
    }
}

fn sum_of_mins<'a>(quotas: &[Quota<'a>]) -> ResourceList<'a> {
    let mut sum = ResourceList::default();
    for quota in quotas {
        sum.add(&quota.min());
    }
    sum
}
