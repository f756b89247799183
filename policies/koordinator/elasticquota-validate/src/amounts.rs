//! What a quota's amounts must satisfy by themselves.

use koordinator_common::{
    ResourceList, embedded,
    quota::{self, Quota},
};
use tidegate_kit::{Document, Verdict};

const STRICT_KEYS: &str = "quota.scheduling.koordinator.sh/max-strict-check-resource-keys";

pub fn check(quota: Quota<'_>, verdict: &mut Verdict<'_>) {
    let (spec, min, max) = (quota.0.at("spec"), quota.min(), quota.max());
    for (key, amounts) in [("max", &max), ("min", &min)] {
        for (name, _) in amounts.iter().filter(|(_, amount)| amount.is_negative()) {
            verdict.deny(spec.at(key).at(name), "must not be negative");
        }
    }
    let weight = quota.shared_weight(verdict).unwrap_or_default();
    for (name, amount) in weight.iter().filter(|(_, amount)| amount.is_negative()) {
        verdict.refuse(
            quota.0.annotations().at(quota::SHARED_WEIGHT),
            format_args!("must not be negative, but is {amount} for {name}"),
        );
    }
    for (name, least) in min.iter() {
        match max.get(name) {
            None => {
                verdict.deny(spec.at("max").at(name), "must be set, as spec.min has this resource");
            }
            Some(most) if least > most => {
                verdict.deny(
                    spec.at("min").at(name),
                    format_args!("must be at most its max ({most})"),
                );
            }
            Some(_) => {}
        }
    }
    check_max_covers_usage(quota, &max, verdict);
}

fn check_max_covers_usage(quota: Quota<'_>, max: &ResourceList<'_>, verdict: &mut Verdict<'_>) {
    let annotation = quota.0.annotations().at(STRICT_KEYS);
    if annotation.str().is_empty() {
        return;
    }
    let document = Document::parse(annotation.str()).ok();
    let Some(strict) = document.as_ref().and_then(|list| embedded::strings(list.root())) else {
        return verdict.deny(annotation, r#"must be a JSON list of resources, such as ["cpu"]"#);
    };
    let usage = ResourceList::read(quota.0.at("status").at("used"));
    for (name, used) in usage.iter().filter(|(name, _)| strict.contains(name)) {
        if max.get(name).is_none_or(|most| most < used) {
            verdict.deny(
                quota.0.at("spec").at("max").at(name),
                format_args!(
                    "must be at least the {used} in status.used, as {STRICT_KEYS} lists it"
                ),
            );
        }
    }
}
