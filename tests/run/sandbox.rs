//! Modules that misbehave get a clear error, and the host lives.

use std::{fs, sync::Arc, time::Duration};

use serde_json::{Value, json};
use tidegate_admission::{Module, Policy, Request, guest::DIRECT_ENTRY};
use tidegate_engine::{Engine, Options, live_environment};
use tidegate_test_support::{Finished, guests, run};

use crate::pod;

fn run_module(wasm: &[u8]) -> Finished {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, wasm).unwrap();
    run(["run", file.path().to_str().unwrap(), "-r", "-"], pod())
}

/// Each faulty module, with words of its error.
fn faulty() -> Vec<(Vec<u8>, &'static str)> {
    let returning = |call: &str| guests::module("broken", &format!("{call} (i32.const 1)"));
    let eight_bad_pointers = "(i32.const -8) ".repeat(8);
    vec![
        (guests::looping(), "timed out"),
        (guests::hoarding(), "out of memory: its limit is 256 MiB"),
        (guests::trapping(), "trapped: wasm `unreachable`"),
        (guests::module("", "(call $entry (i32.const 8) (i32.const 0))"), "call stack exhausted"),
        (guests::module("", "(i32.load (i32.const -4))"), "out of bounds memory access"),
        (
            returning("(call $request (i32.const 0) (i32.const 65500))"),
            "pointer that is out of bounds",
        ),
        (
            returning("(call $response (i32.const -1) (i32.const 2))"),
            "pointer that is out of bounds",
        ),
        (
            returning("(call $response (i32.const 0) (i32.const -1))"),
            "pointer that is out of bounds",
        ),
        (
            returning(&format!("(drop (call $host_call {eight_bad_pointers}))")),
            "pointer that is out of bounds",
        ),
        (returning(""), "answer is invalid: it gave none"),
        (
            guests::module("broken", "(call $error (i32.const 1024) (i32.const 6)) (i32.const 0)"),
            "failed: broken",
        ),
        (guests::answering("rubbish"), "answer is invalid"),
        (guests::answering("[true]"), "answer is invalid"),
        (guests::answering("{}"), "missing field `accepted`"),
        (guests::answering(r#"{"accepted": "yes"}"#), "answer is invalid"),
        (wat::parse_str("(module)").unwrap(), "does not export __guest_call"),
    ]
}

#[test]
fn each_fault_is_a_denial_with_code_500_and_a_failing_exit() {
    for (wasm, expected) in faulty() {
        let done = run_module(&wasm);
        let response = done.json();
        assert_eq!(
            (done.status, &response["allowed"], &response["status"]["code"]),
            (2, &json!(false), &json!(500)),
            "{done:?}"
        );
        assert!(
            response["status"]["message"].as_str().unwrap().contains(expected),
            "{expected}: {done:?}"
        );
    }
}

#[test]
fn one_instance_slot_outlives_every_fault_and_remembers_nothing() {
    let engine = Engine::new(Options { instances: 1, cache: None, ..Options::default() }).unwrap();
    let policy = |wasm: Vec<u8>| {
        Policy::new(
            Module { metadata: Arc::default(), sandbox: engine.sandbox(wasm.into()) },
            &Value::Null,
        )
    };
    // It traps if it finds the marks that it leaves, in its first page and in one that it grows.
    let forgetful = policy(guests::module(
        r#"{"accepted":true}"#,
        "(drop (memory.grow (i32.const 100)))
         (if (i32.or (i32.load (i32.const 4096)) (i32.load (i32.const 6000000))) (then unreachable))
         (memory.fill (i32.const 4096) (i32.const 1) (i32.const 6100000))
         (call $response (i32.const 1024) (i32.const 17)) (i32.const 1)",
    ));
    let text = pod();
    let request = Request::parse(text.as_bytes()).unwrap();
    for (wasm, expected) in faulty() {
        let timeout = Duration::from_millis(if expected == "timed out" { 20 } else { 10_000 });
        let fault =
            policy(wasm).evaluate_within(timeout, &request, live_environment(None)).unwrap_err();
        assert!(fault.to_string().contains(expected), "{expected}: {fault}");
        for _ in 0..2 {
            assert!(forgetful.evaluate(&request, live_environment(None)).unwrap().allowed);
        }
    }
}

#[test]
fn a_module_has_no_streams_files_or_environment() {
    let done = run_module(
        &wat::parse_str(
            r#"(module
            (import "wapc" "__guest_response" (func $response (param i32 i32)))
            (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
            (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
            (import "wasi_snapshot_preview1" "fd_prestat_get" (func $folder (param i32 i32) (result i32)))
            (import "wasi_snapshot_preview1" "environ_sizes_get" (func $environment (param i32 i32) (result i32)))
            (memory (export "memory") 1)
            (data (i32.const 0) "\10\00\00\00\04\00\00\00\ff\ff\ff\ff\00\00\00\00leak{\"valid\":true,\"accepted\":true}")
            (func (export "__guest_call") (param i32 i32) (result i32)
                (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 12)))
                (drop (call $write (i32.const 2) (i32.const 0) (i32.const 1) (i32.const 12)))
                (drop (call $environment (i32.const 8) (i32.const 12)))
                (if (i32.load (i32.const 8)) (then unreachable))
                (if (i32.eqz (call $read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 12))) (then unreachable))
                (if (i32.eqz (call $folder (i32.const 3) (i32.const 8))) (then unreachable))
                (call $response (i32.const 20) (i32.const 30)) (i32.const 1)))"#,
        )
        .unwrap(),
    );
    assert_eq!((&*done.stdout, &*done.stderr), ("{\"uid\":\"7\",\"allowed\":true}\n", ""));
}

#[test]
fn an_admission_after_a_call_that_could_not_be_served_is_no_verdict() {
    for (wasm, expected) in [
        (guests::calling("oci", "v1/manifest_digest", "{}"), "oci/v1/manifest_digest"),
        (
            guests::calling(
                "kubernetes",
                "list_resources_all",
                r#"{"api_version": "v1", "kind": "Pod"}"#,
            ),
            "no cluster view",
        ),
    ] {
        let response = run_module(&wasm).json();
        assert!(
            response["allowed"] == false
                && response["status"]["message"].as_str().unwrap().contains(expected),
            "{response}"
        );
    }
}

#[test]
fn a_direct_entry_is_called_without_wapcs_set_up() {
    let answer = r#"{\"accepted\":true,\"warnings\":[\"direct\"]}"#;
    let text = format!(
        r#"(module
            (import "wapc" "__host_call" (func $call (param i32 i32 i32 i32 i32 i32 i32 i32) (result i32)))
            (import "wapc" "__guest_response" (func $response (param i32 i32)))
            (memory (export "memory") 1)
            (data (i32.const 0) "tidegateanswer{{\"valid\":true}}{answer}")
            (global $is_set_up (mut i32) (i32.const 0))
            (func (export "wapc_init") (global.set $is_set_up (i32.const 1)))
            (func (export "__guest_call") (param i32 i32) (result i32)
                (call $response (i32.const 14) (i32.const 14)) (global.get $is_set_up))
            (func (export "{DIRECT_ENTRY}") (param i32 i32) (result i32)
                (if (global.get $is_set_up) (then unreachable))
                (call $call (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 8)
                    (i32.const 8) (i32.const 6) (i32.const 28) (i32.const 39))))"#
    );
    let finished = run_module(&wat::parse_str(text).unwrap());
    assert_eq!(finished.json()["warnings"], json!(["direct"]), "{finished:?}");
}

#[test]
fn a_module_indexes_a_payload_itself_that_is_too_large_for_the_host() {
    let verdict = |padding: usize| {
        let mut request: Value = pod().parse().unwrap();
        request["object"]["metadata"]["annotations"] = json!({"padding": "a".repeat(padding)});
        request["object"]["spec"]["containers"] = json!(5);
        run(["run", "kruise-pod-launch-priority-mutate", "-r", "-"], request.to_string()).json()
    };
    let small = verdict(1);
    assert!(small["status"]["message"].as_str().unwrap().starts_with("spec.containers"), "{small}");
    assert_eq!(verdict(2 << 20), small);
}

#[test]
fn a_file_that_is_no_module_is_refused() {
    let done = run_module(b"apiVersion: v1");
    assert!(done.status == 2 && done.stderr.contains("not a WebAssembly module"), "{done:?}");
}
