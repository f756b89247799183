//! Tiny waPC modules, most of which misbehave.

/// A module without metadata whose `validate` is the given WebAssembly text. Any settings are valid.
///
/// `data` lies at address 1024. The text may call `$request`, `$response`, `$error` and `$host_call`,
/// and must leave an `i32`.
pub fn module(data: &str, validate: &str) -> Vec<u8> {
    let data = data.replace('\\', "\\\\").replace('"', "\\\"");
    wat::parse_str(format!(
        r#"(module
            (import "wapc" "__guest_request" (func $request (param i32 i32)))
            (import "wapc" "__guest_response" (func $response (param i32 i32)))
            (import "wapc" "__guest_error" (func $error (param i32 i32)))
            (import "wapc" "__host_call" (func $host_call (param i32 i32 i32 i32 i32 i32 i32 i32) (result i32)))
            (memory (export "memory") 1)
            (data (i32.const 0) "{{\"valid\":true}}")
            (data (i32.const 1024) "{data}")
            (func $entry (export "__guest_call") (param $operation i32) (param $payload i32) (result i32)
                (if (i32.ne (local.get $operation) (i32.const 8))
                    (then (call $response (i32.const 0) (i32.const 14)) (return (i32.const 1))))
                {validate}))"#
    ))
    .expect("the text is a module")
}

/// A module that gives every request the same answer.
pub fn answering(answer: &str) -> Vec<u8> {
    module(
        answer,
        &format!("(call $response (i32.const 1024) (i32.const {})) (i32.const 1)", answer.len()),
    )
}

/// A module that makes one host call, and admits the request whatever comes of it.
pub fn calling(namespace: &str, operation: &str, payload: &str) -> Vec<u8> {
    let parts = ["kubewarden", namespace, operation, payload, r#"{"accepted":true}"#];
    let mut address = 1024;
    let [binding, namespace, operation, payload, answer] = parts.map(|part| {
        address += part.len();
        format!("(i32.const {}) (i32.const {})", address - part.len(), part.len())
    });
    module(
        &parts.concat(),
        &format!(
            "(drop (call $host_call {binding} {namespace} {operation} {payload})) (call $response {answer}) (i32.const 1)"
        ),
    )
}

/// A module that never answers.
pub fn looping() -> Vec<u8> {
    module("", "(loop $again (br $again)) (i32.const 1)")
}

/// A module that traps.
pub fn trapping() -> Vec<u8> {
    module("", "unreachable")
}

/// A module that takes memory until it gets no more.
pub fn hoarding() -> Vec<u8> {
    module("", "(loop $again (drop (memory.grow (i32.const 256))) (br $again)) (i32.const 1)")
}
