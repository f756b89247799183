//! Registries, manifests and generated files, end to end.

mod audit;
mod chart;
mod desk;
mod docker_registry;
mod examples;
mod generated;
mod kwctl;
mod manifests;
mod odd_registries;
mod policy_server;
mod registry;

use serde_json::Value;
use sha2::{Digest, Sha256};
use tidegate_modules::{BUILT_IN, BuiltIn};
use tidegate_test_apiserver::ApiServer;
use tidegate_test_support::{Finished, cases, run};

/// The policy for tests that need just any.
const WORK: &str = "karmada-work-mutate";

fn all_policies() -> Vec<&'static str> {
    BUILT_IN.iter().map(|policy| policy.name).collect()
}

fn wasm_of(policy: &str) -> &'static [u8] {
    BuiltIn::named(policy).unwrap().wasm
}

fn digest_of(content: &[u8]) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(content)))
}

/// A request that [`WORK`] answers with a patch.
fn work_request() -> Value {
    let changed = cases::of(WORK)
        .into_iter()
        .find(|case| case.name.starts_with("ownership/") && case.expect.object.is_some());
    changed.unwrap().request
}

#[track_caller]
fn manifests(arguments: &[&str]) -> String {
    succeeded(run([&["manifests"], arguments].concat(), ""))
}

fn documents(yaml: &str) -> Vec<Value> {
    serde_saphyr::from_multiple(yaml).unwrap()
}

fn of_kind<'a>(objects: &'a [Value], kind: &str) -> Vec<&'a Value> {
    objects.iter().filter(|object| object["kind"] == kind).collect()
}

/// The output of a program that has to succeed.
#[track_caller]
fn succeeded(finished: Finished) -> String {
    assert_eq!(finished.status, 0, "{finished:#?}");
    finished.stdout
}

#[track_caller]
fn assert_fails(finished: &Finished, mentions: &[&str]) {
    assert!(finished.status != 0 && finished.stdout.is_empty(), "{finished:#?}");
    for text in mentions {
        assert!(finished.stderr.contains(text), "{text:?} is not in: {}", finished.stderr);
    }
}

/// Only ever a dry run, since the API server would dial the Services that webhooks name.
#[track_caller]
fn assert_accepted(cluster: &ApiServer, yaml: &str) {
    let arguments =
        ["--dry-run=server", "--validate=strict", "--warnings-as-errors", "--filename=-"];
    let report = cluster.must(&[&["create"], &arguments[..]].concat(), yaml);
    assert_eq!(report.lines().count(), documents(yaml).len(), "{report}");
}
