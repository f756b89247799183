//! `push`, `pull` and `registry://` against the real registry.

use std::{
    fs,
    io::{self, Read},
    net::{Shutdown, TcpListener, TcpStream},
    thread,
};

use serde_json::{Value, json};
use tidegate_modules::BUILT_IN;
use tidegate_test_apiserver::Authority;

use crate::{
    WORK, assert_fails, desk::Desk, digest_of, docker_registry::Registry, succeeded, wasm_of,
    work_request,
};

const OTHER: &str = "karmada-binding-mutate";

fn push(desk: &Desk, policy: &str, reference: &str) -> String {
    succeeded(desk.tidegate(&["push", policy, reference])).trim().into()
}

#[track_caller]
fn pull(desk: &Desk, reference: &str) -> Vec<u8> {
    succeeded(desk.tidegate(&["pull", reference, "--output-path=pulled.wasm"]));
    desk.read("pulled.wasm")
}

#[track_caller]
fn assert_mutates_works(desk: &Desk, reference: &str) {
    desk.write("request.json", work_request().to_string());
    let response = desk.tidegate(&["run", reference, "--request-path=request.json"]).json();
    assert_eq!((&response["allowed"], &response["patchType"]), (&json!(true), &json!("JSONPatch")));
}

#[test]
#[ignore = "needs docker-registry"]
fn one_command_publishes_every_policy_in_kubewardens_layout() {
    let registry = Registry::open();
    let desk = Desk::trusting(&registry.address);
    let publish =
        || succeeded(desk.tidegate(&["push", "--registry", &registry.reference("team/")]));
    let printed = publish();
    assert_eq!(printed.lines().count(), BUILT_IN.len());

    for (policy, line) in BUILT_IN.iter().zip(printed.lines()) {
        let (repository, digest) = line.split_once('@').unwrap();
        assert_eq!(repository, registry.reference(&format!("team/{}", policy.name)));
        let manifest = fs::read(registry.file_of(digest)).unwrap();
        let manifest: Value = serde_json::from_slice(&manifest).unwrap();
        assert_eq!(manifest["config"]["mediaType"], "application/vnd.wasm.config.v1+json");
        let layer = json!({
            "mediaType": "application/vnd.wasm.content.layer.v1+wasm",
            "digest": digest_of(policy.wasm),
            "size": policy.wasm.len(),
        });
        assert_eq!(manifest["layers"], json!([layer]));
        assert_eq!(manifest["annotations"]["io.kubewarden.policy.title"], policy.name);
        assert_eq!(manifest["annotations"].get("io.kubewarden.policy.usage"), None);
    }
    assert_eq!(publish(), printed, "the same modules get the same digests");
    let tagged = format!("team/{WORK}:v{}", env!("CARGO_PKG_VERSION"));
    assert_mutates_works(&desk, &registry.reference(&tagged));
}

#[test]
#[ignore = "needs docker-registry and htpasswd"]
fn a_password_comes_from_dockers_configuration() {
    let registry = Registry::with_password("ada", "open:sesame");
    let (desk, reference) = (Desk::trusting(&registry.address), registry.reference("work:v1"));
    assert_fails(&desk.tidegate(&["push", WORK, &reference]), &["401", "docker login"]);

    desk.log_in("127.0.0.1:1", "ada:open:sesame");
    assert_fails(&desk.tidegate(&["pull", &reference]), &["no credentials were sent"]);

    desk.log_in(&registry.address, "ada:barley");
    let refused = desk.tidegate(&["push", WORK, &reference]);
    assert_fails(&refused, &["401", r#"the password and rights of "ada""#]);
    assert!(!refused.stderr.contains("barley"));

    desk.log_in(&registry.address, "ada:open:sesame");
    push(&desk, WORK, &reference);
    assert_mutates_works(&desk, &reference);
}

#[test]
#[ignore = "needs docker-registry and curl"]
fn check_and_serve_pull_what_policies_yml_names() {
    let registry = Registry::open();
    let (desk, reference) = (Desk::trusting(&registry.address), registry.reference("work:v1"));
    push(&desk, WORK, &reference);
    let policies = json!({"pulled": {"module": reference, "allowedToMutate": true}});
    desk.write("policies.yml", policies.to_string());

    desk.write("work.json", work_request()["object"].to_string());
    let report = desk.tidegate(&["check", "--policies=policies.yml", "--output=json", "work.json"]);
    assert_eq!(report.json()["results"][0]["changes"][0]["policy"], "pulled");

    let (_server, port) = desk.serve(&["--policies=policies.yml", "--sources-path=sources.yaml"]);
    let response = desk.ask(&format!("http://127.0.0.1:{port}/validate/pulled"), &work_request());
    assert_eq!(response["patchType"], "JSONPatch");
}

#[test]
#[ignore = "needs docker-registry"]
fn a_moved_tag_is_followed_and_a_digest_needs_no_network() {
    let mut registry = Registry::open();
    let (desk, tag) = (Desk::trusting(&registry.address), registry.reference("policy:v1"));
    let first = push(&desk, WORK, &tag);
    assert_eq!(succeeded(desk.tidegate(&["pull", &tag])).trim(), first);
    push(&desk, OTHER, &tag);
    assert!(pull(&desk, &tag) == wasm_of(OTHER));
    assert_fails(&desk.tidegate(&["pull", &registry.reference("policy:v2")]), &["404", "unknown"]);

    registry.daemon.kill();
    assert!(pull(&desk, &first) == wasm_of(WORK));
    assert_fails(&desk.tidegate(&["pull", &tag]), &[&tag, "cannot be reached"]);
}

#[test]
#[ignore = "needs docker-registry"]
fn damage_in_the_store_is_mended() {
    let registry = Registry::open();
    let desk = Desk::trusting(&registry.address);
    let immutable = push(&desk, WORK, &registry.reference("policy:v1"));
    pull(&desk, &immutable);
    assert_eq!(desk.stored().len(), 2);
    for path in desk.stored() {
        let whole = fs::read(&path).unwrap();
        fs::write(&path, wasm_of(OTHER)).unwrap();
        assert!(pull(&desk, &immutable) == wasm_of(WORK));
        assert!(fs::read(&path).unwrap() == whole);
    }
}

#[test]
#[ignore = "needs docker-registry"]
fn a_damaged_blob_is_refused_and_not_kept() {
    let registry = Registry::open();
    let (desk, reference) = (Desk::trusting(&registry.address), registry.reference("policy:v1"));
    push(&desk, WORK, &reference);
    let (mut wasm, digest) = (wasm_of(WORK).to_vec(), digest_of(wasm_of(WORK)));
    wasm[1000] ^= 1;
    fs::write(registry.file_of(&digest), wasm).unwrap();

    let pulled = desk.tidegate(&["pull", &reference, "--output-path=pulled.wasm"]);
    assert_fails(&pulled, &[&reference, "the module is damaged", &digest]);
    assert!(desk.stored().is_empty() && !desk.path("pulled.wasm").exists());
}

#[test]
#[ignore = "needs docker-registry"]
fn a_registry_that_dies_midway_leaves_nothing_behind() {
    let registry = Registry::open();
    let (direct, reference) = (Desk::trusting(&registry.address), registry.reference("policy:v1"));
    let dying = relay(registry.address.clone(), wasm_of(WORK).len() as u64 / 2);
    let (desk, relayed) = (Desk::trusting(&dying), format!("{dying}/policy:v1"));

    assert_fails(&desk.tidegate(&["push", WORK, &relayed]), &["broke off"]);
    assert_fails(&direct.tidegate(&["pull", &reference]), &["404"]);

    push(&direct, WORK, &reference);
    assert_fails(&desk.tidegate(&["pull", &relayed]), &["broke off"]);
    assert!(desk.stored().is_empty());
}

/// An address that passes for a server until a connection has carried some bytes either way.
fn relay(server: String, bytes: u64) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let carry = move |from: &TcpStream, mut to: &TcpStream| {
        let _ = io::copy(&mut from.take(bytes), &mut to);
        let _ = (from.shutdown(Shutdown::Both), to.shutdown(Shutdown::Both));
    };
    thread::spawn(move || {
        for client in listener.incoming() {
            let (client, server) = (client.unwrap(), TcpStream::connect(&server).unwrap());
            thread::scope(|scope| {
                scope.spawn(|| carry(&client, &server));
                carry(&server, &client);
            });
        }
    });
    address
}

#[test]
#[ignore = "needs docker-registry"]
fn only_sources_yaml_makes_a_registry_trusted() {
    let desk = Desk::new();
    let certificate = Authority::default().issue(&desk.path("tls"));
    let (plain, private) = (Registry::open(), Registry::with_tls(&certificate));
    let attempt = |registry: &Registry, sources: Value| {
        desk.write("sources.yaml", sources.to_string());
        desk.tidegate(&["push", WORK, &registry.reference("policy:v1")])
    };
    let by_path = json!([{"type": "Path", "path": certificate.ca_file}]);
    let pem = fs::read_to_string(&certificate.ca_file).unwrap();

    for registry in [&plain, &private] {
        let elsewhere = json!({"source_authorities": {"127.0.0.1:1": by_path}});
        assert_fails(
            &attempt(registry, elsewhere),
            &["no TLS that can be trusted", "--sources-path"],
        );
        succeeded(attempt(registry, json!({"insecure_sources": [registry.address]})));
    }
    for authorities in [by_path, json!([{"type": "Data", "data": pem}])] {
        succeeded(attempt(
            &private,
            json!({"source_authorities": {&private.address: authorities}}),
        ));
    }
}

#[test]
fn slips_are_caught_before_anything_is_sent() {
    let desk = Desk::new();
    desk.write("bare.wasm", b"\0asm\x01\0\0\0");
    let pinned = format!("127.0.0.1:1/policy@{}", digest_of(b""));
    for (arguments, problem) in [
        (&["push", "--registry=127.0.0.1:1", WORK, "karmada-wrok-mutate"][..], WORK),
        (&["push", "--registry=team"], "does not start with a registry's host"),
        (&["push", WORK], "give --registry"),
        (&["push", WORK, &pinned], "to a tag, not to a digest"),
        (&["push", "bare.wasm", "127.0.0.1:1/policy"], "it has no metadata"),
        (&["push", "sources.yaml", "127.0.0.1:1/policy"], "not a WebAssembly module"),
    ] {
        assert_fails(&desk.tidegate(arguments), &[problem]);
    }
    for (sources, problem) in [
        ("insecure_source: []", "insecure_source"),
        ("source_authorities: {a: [{type: Path, path: ca.pem}]}", "ca.pem"),
        ("source_authorities: {a: [{type: Data, data: text}]}", "no certificate"),
    ] {
        desk.write("sources.yaml", sources);
        assert_fails(&desk.tidegate(&["pull", "127.0.0.1:1/policy"]), &["sources.yaml", problem]);
    }
}
