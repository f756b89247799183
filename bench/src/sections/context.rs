//! Pods beside few and many cluster objects.

use serde_json::{Value, json};

use crate::{
    Bench,
    figures::{row, table},
    inputs::{POD, PROBES},
    servers::{ONE_CORE, View},
};

pub fn run(bench: &Bench) -> anyhow::Result<()> {
    table(
        "A pod beside few and many cluster objects",
        &["Objects", "Few, req/s", "Many, req/s", "Slowdown"],
    );
    let scenarios = [
        (
            "10 and 5,000 ElasticQuotas, one of which it names",
            POD,
            5000,
            quota as fn(usize) -> Value,
        ),
        ("PodProbeMarkers in 10 and 1,000 other namespaces", PROBES, 1000, marker),
    ];
    for (label, policy, many, object) in scenarios {
        let mut usual = bench.workload(policy, "usual")?;
        usual.review["request"]["object"]["metadata"]["labels"]["quota.scheduling.koordinator.sh/name"] =
            "team-7".into();
        let start = |count: usize| {
            let cluster = usual.cluster.iter().cloned().chain((0..count).map(object)).collect();
            let input = bench.input(policy, json!({}), usual.review.to_string(), cluster)?;
            anyhow::Ok((
                bench.serve(std::slice::from_ref(&input), View::File(&input.context), ONE_CORE)?,
                input,
            ))
        };
        let rates = bench.interleave(&[start(10)?, start(many)?], |(server, input)| {
            bench.throughput(server, input)
        })?;
        row(&[&label, &rates[0], &rates[1], &rates[0].over(&rates[1]).with_spread()]);
    }
    Ok(())
}

/// The quota of a team that has a namespace of the same name.
pub fn quota(team: usize) -> Value {
    json!({
        "apiVersion": "scheduling.sigs.k8s.io/v1alpha1",
        "kind": "ElasticQuota",
        "metadata": {"name": format!("team-{team}"), "namespace": format!("team-{team}")},
        "spec": {"max": {"cpu": "64", "memory": "256Gi"}, "min": {"cpu": "8", "memory": "32Gi"}},
    })
}

/// A marker for the pods of a team's namespace.
pub fn marker(team: usize) -> Value {
    let probe = json!({"name": "idle", "containerName": "app", "podConditionType": "example.com/idle", "probe": {"exec": {"command": ["/idle"]}}});
    json!({
        "apiVersion": "apps.kruise.io/v1alpha1",
        "kind": "PodProbeMarker",
        "metadata": {"name": "idle", "namespace": format!("team-{team}")},
        "spec": {"selector": {"matchLabels": {"app": "web"}}, "probes": [probe]},
    })
}
