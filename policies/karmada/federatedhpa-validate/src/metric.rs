//! What an autoscaler measures, and the value that it aims for.

use karmada_common::{
    reference::{self, PATH_SEGMENT},
    require, resource_name,
};
use tidegate_kit::{
    Field, Verdict,
    names::{DNS_LABEL, LABEL_KEY, Syntax},
    quantity::Quantity,
};

/// A metric's `type`, the member that describes such a metric, and the check of that member.
type Source = (&'static str, &'static str, fn(Field<'_>, &mut Verdict<'_>));

/// Karmada has no External metrics, and so ignores an `external` member.
const SOURCES: [Source; 4] = [
    ("Object", "object", check_object),
    ("Pods", "pods", check_pods),
    ("Resource", "resource", check_resource),
    ("ContainerResource", "containerResource", check_container_resource),
];

const CONTAINER_RESOURCE: Syntax = Syntax {
    accepts: |name| {
        (LABEL_KEY.accepts)(name)
            && if name.contains('/') {
                resource_name::has_kubernetes_domain(name) || resource_name::is_extended(name)
            } else {
                resource_name::is_compute(name) || resource_name::is_huge_pages(name)
            }
    },
    description: "cpu, memory, ephemeral-storage, hugepages-SIZE or an extended resource such as example.com/gpu",
};

pub fn check(metric: Field<'_>, verdict: &mut Verdict<'_>) {
    let (chosen, types) = (metric.at("type"), SOURCES.map(|(name, ..)| name));
    require::one_of(chosen, &types, verdict);

    for (name, member, check_source) in SOURCES {
        let source = metric.at(member);
        match (source.is_set(), name == chosen.str()) {
            (false, false) => {}
            (false, true) => {
                verdict.deny(source, format_args!("must be given for the type {chosen}"));
            }
            (true, false) if types.contains(&chosen.str()) => {
                verdict.deny(source, format_args!("must be left out for the type {chosen}"));
            }
            (true, _) => {
                check_source(source, verdict);
                check_target(source.at("target"), verdict);
            }
        }
    }
}

fn check_object(source: Field<'_>, verdict: &mut Verdict<'_>) {
    reference::check(source.at("describedObject"), verdict);
    PATH_SEGMENT.check(source.at("metric").at("name"), verdict);
    let target = source.at("target");
    if !target.at("value").is_set() && !target.at("averageValue").is_set() {
        verdict.refuse(target, "must have a value or an averageValue, but has neither");
    }
}

fn check_pods(source: Field<'_>, verdict: &mut Verdict<'_>) {
    PATH_SEGMENT.check(source.at("metric").at("name"), verdict);
    let average = source.at("target").at("averageValue");
    verdict.require(average.is_set(), average, "must be given for a Pods metric");
}

fn check_resource(source: Field<'_>, verdict: &mut Verdict<'_>) {
    let name = source.at("name");
    verdict.require(!name.str().is_empty(), name, "must name a resource");
    require_one_average(source.at("target"), verdict);
}

fn check_container_resource(source: Field<'_>, verdict: &mut Verdict<'_>) {
    CONTAINER_RESOURCE.check(source.at("name"), verdict);
    DNS_LABEL.check(source.at("container"), verdict);
    require_one_average(source.at("target"), verdict);
}

fn require_one_average(target: Field<'_>, verdict: &mut Verdict<'_>) {
    require::either(target, ["averageUtilization", "averageValue"], Field::is_set, verdict);
}

/// As upstream, this does not ask that the type agrees with the value that is given.
fn check_target(target: Field<'_>, verdict: &mut Verdict<'_>) {
    require::one_of(target.at("type"), &["Utilization", "Value", "AverageValue"], verdict);
    for amount in [target.at("value"), target.at("averageValue")] {
        let is_positive = amount.quantity().is_none_or(|amount| amount > Quantity::ZERO);
        verdict.require(is_positive, amount, "must be above 0");
    }
    require::positive_if_set(target.at("averageUtilization"), verdict);
}
