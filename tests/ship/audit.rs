//! Kubewarden's audit scanner sends stored objects as CREATEs, in a shape of its own.

use std::sync::Arc;

use serde_json::{Value, json};
use tidegate_admission::{Policy, Request, cluster::Snapshot};
use tidegate_engine::{Engine, Options, live_environment};
use tidegate_modules::{BUILT_IN, Loader};
use tidegate_test_support::{cache_folder, cases, cases::Case};

/// The request for a stored object: with no user, and with its kind in the place of its resource.
pub fn request_for(stored: &Value) -> Value {
    let api_version = stored["apiVersion"].as_str().unwrap();
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let (metadata, kind) = (&stored["metadata"], &stored["kind"]);
    json!({
        "uid": metadata["uid"],
        "name": metadata["name"],
        "namespace": metadata["namespace"],
        "kind": {"group": group, "version": version, "kind": kind},
        "resource": {"group": group, "version": version, "resource": kind},
        "operation": "CREATE",
        "userInfo": {},
        "object": stored,
        "oldObject": null,
        "options": null,
    })
}

/// The object of a recorded CREATE as the API server would have stored it, if it could have.
fn stored(case: &Case) -> Option<Value> {
    let (request, mut object) = (&case.request, case.request["object"].clone());
    let is_plain_create = request["operation"] == "CREATE"
        && request["subResource"].as_str().is_none_or(str::is_empty)
        && object["kind"] == request["kind"]["kind"]
        && object["apiVersion"].as_str()?.ends_with(request["kind"]["version"].as_str()?);
    let metadata = object.get_mut("metadata").filter(|_| is_plain_create)?.as_object_mut()?;
    metadata.entry("namespace").or_insert(request["namespace"].clone());
    metadata.insert("uid".into(), "5c0e1e0a-8d0b-4f0e-9b56-0d3f6f1c7a21".into());
    metadata.insert("resourceVersion".into(), "7".into());
    metadata.insert("creationTimestamp".into(), "2031-02-03T04:05:06Z".into());
    let identity =
        |it: &Value| json!([it["kind"], it["metadata"]["namespace"], it["metadata"]["name"]]);
    case.cluster.iter().all(|other| identity(other) != identity(&object)).then_some(object)
}

#[test]
fn a_stored_object_gets_the_verdict_that_it_got_when_new() {
    let options = Options { cache: Some(cache_folder().join("compiled")), ..Options::default() };
    let loader = Loader::new(Engine::new(options).unwrap());
    let mut wrong = Vec::new();
    for built_in in BUILT_IN.iter().filter(|policy| policy.metadata().background_audit) {
        let (module, mut verdicts) = (loader.load(built_in.name).unwrap(), Vec::new());
        for case in cases::of(built_in.name) {
            let Some(object) = stored(&case) else { continue };
            // A stored pod is part of its quota's recorded usage, which a case's cluster predates.
            if case.settings["featureGates"]["EnableQuotaAdmission"] == true && !case.expect.allowed
            {
                continue;
            }
            let request = request_for(&object).to_string();
            let cluster: Snapshot = case.cluster.into_iter().chain([object]).collect();
            let environment = live_environment(Some(Arc::new(cluster)));
            let verdict = Policy::new(module.clone(), &case.settings)
                .evaluate(&Request::parse(request.as_bytes()).unwrap(), environment)
                .unwrap();
            if verdict.allowed != case.expect.allowed {
                wrong.push(format!("{} {}: {:?}", built_in.name, case.name, verdict.message));
            }
            verdicts.push(verdict.allowed);
        }
        assert!(verdicts.contains(&true) && verdicts.contains(&false), "{}", built_in.name);
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
