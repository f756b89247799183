//! Which clusters a policy places its resources in.

use std::collections::BTreeSet;

use karmada_common::{cluster, require};
use tidegate_kit::{Field, Verdict, names::LABEL_KEY};

pub fn check(placement: Field<'_>, verdict: &mut Verdict<'_>) {
    check_affinities(placement, verdict);
    check_spread(placement.at("spreadConstraints"), verdict);
    check_workload_affinity(placement.at("workloadAffinity"), verdict);
    for toleration in placement.at("clusterTolerations").items() {
        // Upstream refuses just the two numeric operators, and lets unknown ones through.
        let operator = toleration.at("operator");
        verdict.require(
            !matches!(operator.str(), "Lt" | "Gt"),
            operator,
            "must be Equal or Exists",
        );
    }
}

fn check_affinities(placement: Field<'_>, verdict: &mut Verdict<'_>) {
    let (single, groups) = (placement.at("clusterAffinity"), placement.at("clusterAffinities"));
    cluster::check_affinity(single, verdict);
    verdict.require(
        groups.has_no_items() || !single.is_set(),
        groups,
        "must be left out when clusterAffinity is set",
    );

    let may_overflow = divides_by_capacity(placement.at("replicaScheduling"));
    let mut names = BTreeSet::new();
    for group in groups.items() {
        check_group(group, &mut names, verdict);
        let overflow = group.at("overflowAffinities");
        if overflow.has_no_items() {
            continue;
        }
        verdict.require(
            may_overflow,
            overflow,
            "must be left out unless replicas are Divided, as Aggregated or by a dynamicWeight",
        );
        verdict.require(
            selects_clusters(group),
            overflow,
            "must be left out unless its group has a labelSelector, fieldSelector, clusterNames or exclude",
        );
        let mut names = BTreeSet::new();
        names.insert(group.at("affinityName").str());
        overflow.items().for_each(|group| check_group(group, &mut names, verdict));
    }
}

fn check_group<'a>(group: Field<'a>, taken: &mut BTreeSet<&'a str>, verdict: &mut Verdict<'_>) {
    let name = group.at("affinityName");
    LABEL_KEY.check(name, verdict);
    verdict.require(taken.insert(name.str()), name, "must differ from the earlier groups' names");
    cluster::check_affinity(group, verdict);
}

/// Whether replicas go where there is room, so that some can be left over for an overflow group.
fn divides_by_capacity(scheduling: Field<'_>) -> bool {
    scheduling.at("replicaSchedulingType").str() == "Divided"
        && match scheduling.at("replicaDivisionPreference").str() {
            "Aggregated" => true,
            "Weighted" => !scheduling.at("weightPreference").at("dynamicWeight").str().is_empty(),
            _ => false,
        }
}

fn selects_clusters(group: Field<'_>) -> bool {
    group.at("labelSelector").is_set()
        || group.at("fieldSelector").is_set()
        || !group.at("clusterNames").has_no_items()
        || !group.at("exclude").has_no_items()
}

fn check_spread(constraints: Field<'_>, verdict: &mut Verdict<'_>) {
    let (mut fields, mut first_field) = (BTreeSet::new(), None);
    for constraint in constraints.items() {
        let (by_field, by_label) = (constraint.at("spreadByField"), constraint.at("spreadByLabel"));
        if !by_field.str().is_empty() {
            first_field.get_or_insert(by_field);
            verdict.require(
                fields.insert(by_field.str()),
                by_field,
                "must differ from the earlier constraints' fields",
            );
            verdict.require(
                by_label.str().is_empty(),
                by_label,
                "must be left out when spreadByField is set",
            );
        }

        for limit in [constraint.at("minGroups"), constraint.at("maxGroups")] {
            verdict.require(limit.int().unwrap_or(0) >= 0, limit, "must not be negative");
        }
        // A maximum of 0 is no limit.
        if constraint.at("maxGroups").int() > Some(0) {
            require::ordered_limits(constraint, "minGroups", "maxGroups", verdict);
        }
    }
    if let Some(field) = first_field.filter(|_| !fields.contains("cluster")) {
        verdict.refuse(
            constraints,
            format_args!("must also spread by cluster, but spreads by {field} without that"),
        );
    }
}

fn check_workload_affinity(workload: Field<'_>, verdict: &mut Verdict<'_>) {
    let [together, apart] = ["affinity", "antiAffinity"]
        .map(|term| workload.at(term).if_set().map(|term| term.at("groupByLabelKey")));
    for key in [together, apart].into_iter().flatten() {
        LABEL_KEY.check(key, verdict);
    }
    if let (Some(together), Some(apart)) = (together, apart) {
        verdict.require(
            together.str() != apart.str(),
            apart,
            "must differ from the affinity's key",
        );
    }
}
