//! What an ImagePullJob and an ImageListPullJob have in common.

use tidegate_kit::{Field, Verdict, selector};

use crate::{distinct, pull_policy};

/// Fills in the defaults of both kinds. `already_changed` says whether the caller filled in others.
pub fn fill(spec: Field<'_>, already_changed: bool, verdict: &mut Verdict<'_>) {
    let changed = already_changed
        | fill_text(spec.at("completionPolicy").at("type"), "Always", verdict)
        | pull_policy::fill(spec.at("pullPolicy"), verdict);
    // Upstream loses empty values whenever it patches, and to the validator an empty one is set.
    if changed {
        drop_empty_parts(spec, verdict);
    }
}

/// Fills in a string that is absent or empty, and says whether it was.
pub fn fill_text(field: Field<'_>, default: &str, verdict: &mut Verdict<'_>) -> bool {
    let missing = field.str().is_empty();
    if missing {
        verdict.set(field, default);
    }
    missing
}

fn drop_empty_parts(spec: Field<'_>, verdict: &mut Verdict<'_>) {
    let mut drop_if = |empty: bool, part: Field<'_>| {
        if empty && part.is_set() {
            verdict.remove(part);
        }
    };
    let (nodes, pods) = (spec.at("selector"), spec.at("podSelector"));
    let names = nodes.at("names");
    drop_if(names.has_no_items(), names);
    for selector in [nodes, pods] {
        let (labels, expressions) = (selector.at("matchLabels"), selector.at("matchExpressions"));
        drop_if(labels.has_no_entries(), labels);
        drop_if(expressions.has_no_items(), expressions);
        // An unfilled `{placeholder}` is an object in YAML, and upstream's mutator refuses it.
        for value in expressions.items().flat_map(|expression| expression.at("values").items()) {
            value.text();
        }
    }
}

/// Checks that a job picks its nodes in one way only: by name, by label or by the pods on them.
pub fn check_selectors(spec: Field<'_>, verdict: &mut Verdict<'_>) {
    let (nodes, pods) = (spec.at("selector"), spec.at("podSelector"));
    let names = nodes.at("names");
    for labels in ["matchLabels", "matchExpressions"] {
        verdict.require(
            !(names.is_set() && nodes.at(labels).is_set()),
            names,
            format_args!("must be left out when the selector has {labels}"),
        );
    }
    distinct::check(names.items(), "the node names", verdict);
    selector::check(nodes, verdict);

    verdict.require(
        !(nodes.is_set() && pods.is_set()),
        pods,
        "must be left out when the job has a selector",
    );
    selector::check(pods, verdict);
}

/// Checks the type of a `completionPolicy`, and that a job that never ends has no time limits.
pub fn check_completion(policy: Field<'_>, verdict: &mut Verdict<'_>) {
    let completion = policy.at("type");
    match completion.str() {
        "Always" => {}
        "Never" => {
            for limit in
                ["activeDeadlineSeconds", "ttlSecondsAfterFinished"].map(|key| policy.at(key))
            {
                verdict.require(!limit.is_set(), limit, "must be left out when the type is Never");
            }
        }
        _ => verdict.deny(completion, "must be Always or Never"),
    }
}
