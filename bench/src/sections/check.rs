//! `tidegate check` on many manifests, beside only parsing them.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::ensure;
use rayon::prelude::*;
use serde_json::{Value, json};
use tidegate_admission::{
    Workers,
    manifest::{Reading, Source},
};

use super::context::{marker, quota};
use crate::{
    Bench,
    figures::{median_ms, row, table, verdict_of},
};

/// Each team's file holds this many manifests, of which three are context for others.
const PER_TEAM: usize = 10;

pub fn run(bench: &Bench) -> anyhow::Result<()> {
    table(
        "check on all cores",
        &["Manifests", "check, ms", "Only parsing, ms", "Ratio", "Over a tenth of them"],
    );
    let mut smaller = None;
    for count in [5_000, 50_000] {
        let folder = write_teams(bench, count / PER_TEAM)?;
        let check = |format: &str| -> Command {
            let mut command = bench.tidegate();
            command.args(["check", "--output", format]).arg(&folder);
            command
        };
        let report: Value = serde_json::from_slice(&verdict_of(&mut check("json"))?)?;
        let with_verdict = |verdict: &str| {
            report["results"]
                .as_array()
                .into_iter()
                .flatten()
                .filter(|it| it["verdict"] == verdict)
                .count()
        };
        let denied = count / PER_TEAM / 10;
        ensure!(
            (with_verdict("admitted"), with_verdict("denied")) == (count - denied, denied),
            "wrong verdicts: {}",
            report["summary"]
        );

        let parse = || {
            let read = verdict_of(Command::new(env::current_exe()?).arg("--parse").arg(&folder))?;
            ensure!(read == count.to_string().as_bytes(), "some manifests were not read");
            Ok(())
        };
        let times = bench.interleave(&[true, false], |&whole| {
            median_ms(3, || if whole { verdict_of(&mut check("text")).map(drop) } else { parse() })
        })?;
        let growth = smaller
            .replace(times[0].clone())
            .map(|smaller| times[0].over(&smaller).with_spread())
            .unwrap_or_default();
        row(&[&count, &times[0], &times[1], &times[0].over(&times[1]).with_spread(), &growth]);
    }
    Ok(())
}

struct AllCores;

impl Workers for AllCores {
    fn batches<T: Send, U: Send>(
        &self,
        items: Vec<T>,
        work: impl Fn(Vec<T>) -> Vec<U> + Send + Sync,
    ) -> Vec<U> {
        items.into_par_iter().chunks(256).flat_map_iter(work).collect()
    }
}

/// The first step of `check`, and no more. It runs as a process, since `check` is timed as one.
pub fn parse(folder: &Path) -> anyhow::Result<()> {
    let paths =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<anyhow::Result<Vec<_>>>()?;
    let read = |path: &PathBuf| {
        anyhow::Ok(Source::new(&path.display().to_string(), fs::read_to_string(path)?)?)
    };
    let reading = Reading::of(paths.par_iter().map(read).collect::<Result<_, _>>()?, &AllCores);
    print!("{}", reading.manifests.len());
    // Freeing them is no part of parsing.
    std::mem::forget(reading);
    Ok(())
}

fn write_teams(bench: &Bench, teams: usize) -> anyhow::Result<PathBuf> {
    let folder = tempfile::tempdir_in(&bench.scratch)?.keep();
    for team in 0..teams {
        let documents =
            manifests(team).iter().map(serde_saphyr::to_string).collect::<Result<Vec<_>, _>>()?;
        fs::write(folder.join(format!("team-{team}.yaml")), documents.join("---\n"))?;
    }
    Ok(folder)
}

/// What a team keeps in Git. Every tenth has a mistake in its ImagePullJob.
fn manifests(team: usize) -> [Value; PER_TEAM] {
    let namespace = format!("team-{team}");
    let object = |api_version: &str, kind: &str, spec: Value| json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "web", "namespace": namespace, "labels": {"app": "web"}}, "spec": spec});
    let image = format!("registry.example.com/{namespace}/web:1.4");
    let container = json!({
        "name": "app",
        "image": image,
        "ports": [{"name": "http", "containerPort": 8080}],
        "env": (0..6).map(|n| json!({"name": format!("SETTING_{n}"), "value": format!("value-{n}")})).collect::<Vec<_>>(),
        "resources": {"limits": {"cpu": 2, "memory": "4Gi"}},
        "readinessProbe": {"httpGet": {"path": "/ready", "port": "http"}},
    });
    let template =
        json!({"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [container]}});
    let selectors = json!([{"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}]);
    let overriders =
        json!({"imageOverrider": [{"component": "Tag", "operator": "replace", "value": "1.5"}]});
    let mut settings = object("v1", "ConfigMap", Value::Null);
    settings["data"] = json!({"app.properties": "colour=blue\nretries=3\n"});
    settings.as_object_mut().map(|settings| settings.remove("spec"));
    [
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}}),
        quota(team),
        marker(team),
        settings,
        object(
            "apps/v1",
            "Deployment",
            json!({"replicas": 3, "selector": {"matchLabels": {"app": "web"}}, "template": template}),
        ),
        object("v1", "Pod", template["spec"].clone()),
        object(
            "v1",
            "Service",
            json!({"selector": {"app": "web"}, "ports": [{"port": 80, "targetPort": "http"}]}),
        ),
        object(
            "apps.kruise.io/v1beta1",
            "ImagePullJob",
            json!({"image": image, "parallelism": if team.is_multiple_of(10) { -1 } else { 5 }}),
        ),
        object(
            "policy.karmada.io/v1alpha1",
            "PropagationPolicy",
            json!({"resourceSelectors": selectors, "placement": {"clusterAffinity": {"clusterNames": ["east", "west"]}}}),
        ),
        object(
            "policy.karmada.io/v1alpha1",
            "OverridePolicy",
            json!({"resourceSelectors": selectors, "overrideRules": [{"targetCluster": {"clusterNames": ["east"]}, "overriders": overriders}]}),
        ),
    ]
}
