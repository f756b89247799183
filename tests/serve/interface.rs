//! policy-server's routes, flags and `policies.yml`.

use serde_json::{Value, json};
use tempfile::TempDir;
use tidegate_declaration::Metadata;
use tidegate_modules::BUILT_IN;
use tidegate_test_apiserver::Authority;
use tidegate_test_support::guests;

use crate::{
    client::{Client, creating, trusting},
    objects::{POD_PROBES, WORK_MUTATE, marker, markers_of, pod, work},
    server::{Setup, entries, entry},
};

fn with_metadata(mut module: Vec<u8>, metadata: &Value) -> Vec<u8> {
    let (name, text) = (Metadata::SECTION, metadata.to_string());
    let short = |length: usize| u8::try_from(length).ok().filter(|&byte| byte < 128).unwrap();
    module.extend([0, short(1 + name.len() + text.len()), short(name.len())]);
    module.extend(name.bytes().chain(text.bytes()));
    module
}

#[test]
fn every_built_in_policy_is_served_by_default() {
    let server = Setup::new().start();
    assert!(server.address.ip().is_loopback());
    assert_eq!(server.metric(&["tidegate_policy_loaded"]), BUILT_IN.len() as u64);

    let reply = server.post(&format!("/validate/{WORK_MUTATE}?timeout=10s"), creating(&work("1")));
    assert_eq!(reply.response()["uid"], "the-uid");
    assert!(
        reply.patched(work("1"))["metadata"]["labels"]["work.karmada.io/permanent-id"].is_string()
    );
    assert_eq!(server.validate(WORK_MUTATE, &work(1)).response()["allowed"], false);
    server.validate(POD_PROBES, &pod("default", json!({}))).assert(500, "there is no cluster view");
}

#[test]
fn an_entry_decides_what_becomes_of_a_verdict_but_not_for_the_audit() {
    let server = Setup::with_policies(&json!({
        "monitored": {"module": WORK_MUTATE, "allowedToMutate": true, "policyMode": "monitor"},
        "validating": {"module": WORK_MUTATE},
        "worded": {"module": WORK_MUTATE, "allowedToMutate": true, "message": "Ask the platform team"},
    }))
    .start();
    for object in [work("changed"), work(1)] {
        assert_eq!(
            server.validate("monitored", &object).response(),
            json!({"uid": "the-uid", "allowed": true})
        );
    }
    for outcome in ["mutated", "denied"] {
        assert_eq!(server.metric(&["evaluations_total", r#"mode="monitor""#, outcome]), 1);
    }
    assert_eq!(server.metric(&["evaluation_seconds_count", "monitored"]), 2);

    let refused = server.validate("validating", &work("changed")).response();
    assert_eq!((&refused["allowed"], &refused["patch"]), (&json!(false), &Value::Null));
    assert!(refused["status"]["message"].as_str().unwrap().contains("allowedToMutate"));
    assert!(server.daemon.log().contains("set allowedToMutate: true"));

    let status = server.validate("worded", &work(1)).response()["status"].take();
    assert_eq!(status["message"], "Ask the platform team");
    assert!(status["details"]["causes"][0]["message"].as_str().unwrap().contains("release"));

    let audit =
        |policy, object| server.post(&format!("/audit/{policy}"), creating(&object)).response();
    assert_eq!(audit("monitored", work(1))["allowed"], false);
    assert_eq!(audit("validating", work("changed"))["allowed"], true);
    assert!(audit("worded", work(1))["status"]["message"].as_str().unwrap().contains("release"));
}

#[test]
fn look_ups_need_both_allow_lists() {
    let without = |key| {
        let mut entry = entry(POD_PROBES);
        entry[key] = json!([]);
        entry
    };
    let policies = json!({"granted": entry(POD_PROBES), "no-kind": without("contextAwareResources"), "no-call": without("hostCapabilities")});
    let server = (Setup::with_policies(&policies).file("cluster.json", marker("game").to_string()))
        .flag("--context", "cluster.json")
        .start();
    let pod = pod("default", json!({"app": "game"}));
    assert_eq!(markers_of(&server.validate("granted", &pod).patched(pod.clone())), Some("game"));
    server.validate("no-kind", &pod).assert(500, "not been granted access to Kubernetes");
    server.validate("no-call", &pod).assert(500, "host capability");
    let log = server.daemon.log();
    assert!(log.contains("kind: PodProbeMarker} to contextAwareResources"), "{log}");
    assert!(log.contains("add kubernetes/list_resources_all to hostCapabilities"), "{log}");
}

#[test]
fn a_fault_is_a_failed_call_unless_the_policy_is_monitored() {
    let pods = r#"{"api_version":"v1","kind":"Pod"}"#;
    for (module, cause) in [
        (guests::trapping(), "trapped"),
        (guests::looping(), "timed out after 1s"),
        (guests::answering("[]"), "answer is invalid"),
        (guests::calling("kubernetes", "list_resources_all", pods), "there is no cluster view"),
        (guests::calling("oci", "v2/verify", "{}"), "oci/v2/verify"),
        (b"not a module".into(), "did not load"),
    ] {
        let mut entry = json!({
            "module": "faulty.wasm",
            "timeoutEvalSeconds": 1,
            "hostCapabilities": ["*"],
            "contextAwareResources": [{"apiVersion": "v1", "kind": "Pod"}],
        });
        let mut policies = json!({"protecting": entry, "sound": self::entry(WORK_MUTATE)});
        entry["policyMode"] = "monitor".into();
        policies["monitored"] = entry;
        let server = Setup::with_policies(&policies).file("faulty.wasm", module).start();

        server.validate("protecting", &work(1)).assert(500, cause);
        assert_eq!(server.validate("monitored", &work(1)).response()["allowed"], true);
        assert_eq!(server.validate("sound", &work(1)).response()["allowed"], false);
        assert_eq!(server.metric(&["evaluations_total", "fault"]), 2);
    }
}

#[test]
fn what_is_not_supported_stops_the_start() {
    let group = json!({"a": {"policies": {}, "expression": "b()", "message": "c"}});
    Setup::with_policies(&group).assert_refused("policy groups");
    Setup::with_policies(&json!({"a": {"module": WORK_MUTATE, "policymode": "monitor"}}))
        .assert_refused("did you mean policyMode?");
    for (metadata, cause) in [
        (json!({"executionMode": "opa"}), "Rego modules"),
        (json!({"executionMode": "wasi"}), "WASI modules"),
        (json!({"policyType": "raw"}), "raw policies"),
        (json!({"hostCapabilities": ["net/v1/dns_lookup_host"]}), "net/v1/dns_lookup_host"),
    ] {
        let setup = Setup::with_policies(&json!({"a": {"module": "a.wasm"}}));
        setup.file("a.wasm", with_metadata(guests::trapping(), &metadata)).assert_refused(cause);
    }
    let mut verifying = Setup::new();
    verifying.command.env("KUBEWARDEN_VERIFICATION_CONFIG_PATH", "verification.yml");
    verifying.assert_refused("Sigstore verification");
    Setup::new().flag("--policies", "absent.yml").assert_refused("absent.yml");
    Setup::new()
        .flag("--addr", "192.0.2.1")
        .assert_refused("plain HTTP is served only on loopback");
}

#[test]
fn one_namespace_can_be_exempt() {
    let server = (Setup::with_policies(&entries(&[WORK_MUTATE])))
        .flag("--always-accept-admission-reviews-on-namespace", "default")
        .start();
    let mut denied = work(1);
    assert_eq!(server.validate(WORK_MUTATE, &denied).response()["allowed"], true);
    denied["metadata"]["namespace"] = "other".into();
    assert_eq!(server.validate(WORK_MUTATE, &denied).response()["allowed"], false);
}

#[test]
fn clients_can_be_made_to_show_a_certificate() {
    let folder = TempDir::new().unwrap();
    let [own, known, stranger] = ["own", "known", "stranger"]
        .map(|name| Authority::default().issue(&folder.path().join(name)));
    let setup = || Setup::with_policies(&entries(&[WORK_MUTATE]));
    let server = setup().tls(&own).flag("--client-ca-file", &known.ca_file).start();
    let is_served = |certificate| {
        let mut client =
            Client::connect(server.address, Some(&trusting(&own, certificate))).unwrap();
        client.post(&format!("/validate/{WORK_MUTATE}"), creating(&work(1))).is_ok()
    };
    assert_eq!([Some(&known), Some(&stranger), None].map(is_served), [true, false, false]);

    setup()
        .flag("--cert-file", &own.cert_file)
        .flag("--key-file", &known.key_file)
        .assert_refused("not a certificate and its key");
    setup()
        .tls(&own)
        .flag("--client-ca-file", &known.key_file)
        .assert_refused("holds no PEM certificate");
}

#[test]
fn logs_name_a_request_and_quote_nothing_of_its_object() {
    let secret = 8_675_309_123_u64;
    let quoting = guests::module(
        "",
        "(call $request (i32.const 512) (i32.const 1024)) (call $error (i32.const 1024) (local.get $payload)) (i32.const 0)",
    );
    let policies = json!({"work": entry(WORK_MUTATE), "quoting": {"module": "quoting.wasm"}, "garbling": {"module": "garbling.wasm"}});
    let server = Setup::with_policies(&policies)
        .file("quoting.wasm", quoting)
        .file("garbling.wasm", guests::answering(&json!({"accepted": secret}).to_string()))
        .flag("--log-level", "debug")
        .start();

    assert!(server.validate("work", &work(secret)).body.contains(&secret.to_string()));
    server.validate("work", &work(secret.to_string())).response();
    server.post("/validate/work", format!("[{secret}")).assert(400, "not JSON");
    // Under policy-server too, an error that a module returns is a denial in its own words.
    let response = server.validate("quoting", &work(secret)).response();
    assert_eq!((&response["allowed"], &response["status"]["code"]), (&json!(false), &json!(500)));
    assert!(response["status"]["message"].as_str().unwrap().contains(&secret.to_string()));
    let garbling = server.validate("garbling", &work(secret));
    assert_eq!(garbling.body, "garbling: the policy's answer is invalid\n");

    assert!(!server.daemon.log().contains(&secret.to_string()));
    let lines = server.log_lines().into_iter().filter(|line| line["uid"] == "the-uid");
    let lines: Vec<_> = lines
        .map(|line| json!([line["level"], line["message"], line["kind"], line["name"]]))
        .collect();
    let expected =
        [("INFO", "denied"), ("DEBUG", "mutated"), ("INFO", "denied"), ("ERROR", "fault")];
    assert_eq!(lines, expected.map(|(level, outcome)| json!([level, outcome, "Work", "web"])));
}
