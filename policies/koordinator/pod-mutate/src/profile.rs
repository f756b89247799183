//! What one colocation profile does to a pod.

use koordinator_common::class::{QOS, SUB_PRIORITY};
use serde_json::Value;
use tidegate_kit::{Field, IntOrString, Request, Verdict};

use crate::{
    draft::{ANNOTATIONS, Draft, LABELS},
    reads,
    schema::{Misfit, POD},
    strategic_merge,
};

pub fn apply(
    profile: Field<'_>,
    request: &Request<'_>,
    draft: &mut Draft<'_>,
    verdict: &mut Verdict<'_>,
) {
    let spec = profile.at("spec");
    let title = format!("ClusterColocationProfile {}", profile.at("metadata").at("name"));
    let probability = spec.at("probability");
    let Some(percent) = percent(probability) else {
        let requirement = r#"must be a number or a percentage such as "50%""#;
        return verdict.deny(probability, format_args!("the probability of {title} {requirement}"));
    };
    if !is_drawn(percent, request) {
        return;
    }

    write_metadata(spec, draft);
    let given = |key| spec.at(key).text().filter(|text| !text.is_empty());
    if let Some(scheduler) = given("schedulerName") {
        draft.set(&["spec"], "schedulerName", scheduler);
    }
    if let Some(qos) = given("qosClass") {
        draft.set(LABELS, QOS, qos);
    }
    if let Some(name) = given("priorityClassName") {
        match request.get(reads::PRIORITY_CLASS.named(name)) {
            Some(class) => write_priority(class, draft),
            None => verdict.deny_missing(
                request.object,
                "PriorityClass",
                name,
                format_args!("for {title}"),
            ),
        }
    }
    if let Some(rank) = spec.at("koordinatorPriority").int32() {
        draft.set(LABELS, SUB_PRIORITY, rank.to_string());
    }
    if let Some(patch) = spec.at("patch").if_set()
        && let Err(problem) = write_patch(patch, draft)
    {
        // Half a patch would mislead the steps that follow, which may have more to report.
        draft.discard();
        if POD.misfit(request.object).is_none() {
            verdict.refuse(
                request.object,
                format_args!("the patch of {title} cannot be used: {problem}"),
            );
        }
    }
}

fn percent(probability: Field<'_>) -> Option<i64> {
    match probability.int_or_string() {
        None => Some(100),
        Some(IntOrString::Int(percent)) => Some(percent.into()),
        Some(IntOrString::Text(text)) => text.strip_suffix('%')?.parse().ok(),
    }
}

/// Upstream's draw includes its bound, so N from 1 to 99 lets N + 1 pods in 100 through.
fn is_drawn(percent: i64, request: &Request<'_>) -> bool {
    match usize::try_from(percent.min(100)) {
        Err(_) | Ok(0) => false,
        Ok(100) => true,
        Ok(percent) => request.random_below(100) <= percent,
    }
}

fn write_metadata(spec: Field<'_>, draft: &mut Draft<'_>) {
    for (map, fixed, mappings) in [
        (LABELS, "labels", "labelKeysMapping"),
        (ANNOTATIONS, "annotations", "annotationKeysMapping"),
    ] {
        for (key, value) in spec.at(fixed).entries() {
            draft.set(map, key, value.str());
        }
        for (from, to) in spec.at(mappings).entries() {
            let value = draft.text(map, from).unwrap_or_default();
            draft.set(map, to.str(), value);
        }
    }
    for (key, suffix) in spec.at("labelSuffixes").entries() {
        if let Some(value) = draft.text(LABELS, key) {
            draft.set(LABELS, key, value + suffix.str());
        }
    }
}

fn write_priority(class: Field<'_>, draft: &mut Draft<'_>) {
    draft.set(&["spec"], "priorityClassName", class.name());
    draft.set(&["spec"], "priority", class.at("value").int32().unwrap_or_default());
    match class.at("preemptionPolicy").text() {
        Some(policy) => draft.set(&["spec"], "preemptionPolicy", policy),
        None => drop(draft.object(&["spec"]).remove("preemptionPolicy")),
    }
}

fn write_patch(patch: Field<'_>, draft: &mut Draft<'_>) -> Result<(), String> {
    let Value::Object(members) = patch.to_value() else {
        return Err(format!("it must be an object, but is {patch}"));
    };
    strategic_merge::merge(draft.object(&[]), &members, POD)?;
    match draft.snapshot().as_ref().and_then(|pod| POD.misfit(pod.root())) {
        Some(Misfit { path, field, wanted }) => {
            Err(format!("{path} must be {wanted}, but becomes {field}"))
        }
        None => Ok(()),
    }
}
