//! Whether a quota's tree can guarantee its min.

use koordinator_common::{
    ResourceList,
    quota::{self, Quota},
};
use tidegate_kit::Verdict;

use crate::family::Family;

const GUARANTEED: &str = "quota.scheduling.koordinator.sh/guaranteed";

/// What a quota needs beyond its guarantee climbs the tree, until an ancestor's guarantee holds it.
pub fn check(family: &Family<'_>, verdict: &mut Verdict<'_>) {
    let (mut top, mut needed) = (family.quota, family.quota.min());
    if is_covered(&needed, top) {
        return;
    }
    needed.raise_to(&guaranteed(top));

    for (height, ancestor) in family.ancestors().enumerate() {
        let siblings =
            if height == 0 { family.siblings() } else { &family.quotas.siblings_of(top) };
        for &sibling in siblings {
            needed.add(&guaranteed(sibling));
        }
        needed.raise_to(&ancestor.min());
        if is_covered(&needed, ancestor) {
            return;
        }
        top = ancestor;
    }

    let (min, held) = (family.quota.0.at("spec").at("min"), guaranteed(top));
    if top.parent() == quota::ROOT || family.quotas.find(top.parent()).is_some() {
        for (name, needed) in needed.beyond(&held) {
            let held = held.amount(name);
            verdict.refuse(
                min.at(name),
                format_args!(
                    "must be an amount that the tree can guarantee, but {top} at its top would \
                     need {needed} and is guaranteed {held}"
                ),
            );
        }
    } else if family.parent.is_some() {
        verdict.deny_missing(
            min,
            quota::KIND,
            top.parent(),
            format_args!("as the parent of {top} to guarantee this"),
        );
    }
}

fn is_covered(needed: &ResourceList<'_>, quota: Quota<'_>) -> bool {
    needed.beyond(&guaranteed(quota)).next().is_none()
}

/// What the scheduler has recorded. A broken record guarantees nothing.
fn guaranteed(quota: Quota<'_>) -> ResourceList<'static> {
    ResourceList::annotated(quota.0.annotations().at(GUARANTEED)).unwrap_or_default()
}
