//! Requests that are broken, too large, too slow or too many.

use std::{iter, net::Shutdown, thread};

use serde_json::json;
use tidegate_admission::{MAX_REQUEST_BYTES, MAX_REQUEST_DEPTH};
use tidegate_test_apiserver::eventually;
use tidegate_test_support::guests;

use crate::{
    client::{creating, head},
    objects::{WORK_MUTATE, large_work, work},
    server::{Server, Setup, entry},
};

const PATH: &str = "/validate/work";

fn setup() -> Setup {
    let looping = json!({"module": "looping.wasm", "timeoutEvalSeconds": 600});
    Setup::with_policies(&json!({"work": entry(WORK_MUTATE), "looping": looping}))
        .file("looping.wasm", guests::looping())
        .flag("--workers", "1")
}

/// A server that may take only 256 MiB more than it has when it is ready.
fn capped() -> Server {
    let server = setup().start();
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Resource, Rlimit, prlimit};
        let cap = Some(memory(&server, "VmData") + (256 << 20));
        prlimit(Some(server.pid()), Resource::Data, Rlimit { current: cap, maximum: cap }).unwrap();
    }
    server
}

/// One of the sizes in a process's `status`, in bytes.
#[cfg(target_os = "linux")]
fn memory(server: &Server, key: &str) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.pid())).unwrap();
    let line = status.lines().find(|line| line.starts_with(key)).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap() << 10
}

fn chunked(body: &[u8]) -> Vec<u8> {
    let mut request =
        head(PATH, 0).replace("Content-Length: 0", "Transfer-Encoding: chunked").into_bytes();
    for chunk in body.chunks(10_000).chain([&[][..]]) {
        request.extend([format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat());
    }
    request
}

#[test]
fn each_bad_body_gets_a_refusal_that_names_its_cause() {
    let (server, sound) = (capped(), creating(&work("a")));
    let nested = |depth| sound.replace(r#""a""#, &"[".repeat(depth));
    for (body, status, cause) in [
        (Vec::new(), 400, "empty"),
        (sound[..sound.len() / 2].into(), 400, "not JSON"),
        (b"{\"request\":{\"uid\":\"\xff\"}}".into(), 400, "not UTF-8"),
        (nested(MAX_REQUEST_DEPTH).into(), 400, "more than 200 levels deep"),
        (nested(6 << 20).into(), 400, "more than 200 levels deep"),
        (work("a").to_string().into(), 422, "neither an AdmissionReview nor its request"),
        (vec![b' '; MAX_REQUEST_BYTES + 1], 413, "larger than 7 MiB"),
    ] {
        server.post(PATH, &body).assert(status, cause);
        server.connect().exchange(chunked(&body)).unwrap().assert(status, cause);
    }
    server.connect().exchange(head(PATH, 1 << 40)).unwrap().assert(413, "larger than 7 MiB");

    let mut client = server.connect();
    client.send(head(PATH, sound.len()) + &sound[..10]).unwrap();
    client.socket.shutdown(Shutdown::Write).unwrap();
    client.receive().unwrap().assert(400, "cut off");

    assert_eq!(server.metric(&["refusals_total"]), 16);
    assert_eq!(server.post(PATH, sound).response()["allowed"], true);
}

#[test]
fn a_body_of_just_the_limit_is_judged() {
    let (server, mut body) = (capped(), creating(&large_work(6 << 20)).into_bytes());
    body.resize(MAX_REQUEST_BYTES, b' ');
    assert_eq!(server.post(PATH, &body).response()["allowed"], true);
    assert_eq!(server.connect().exchange(chunked(&body)).unwrap().response()["allowed"], true);
}

#[test]
fn a_wrong_route_method_or_type_is_named() {
    let server = setup().start();
    server.post("/validate/wrok", "{}").assert(404, "did you mean work?");
    server.post("/validate_raw/work", "{}").assert(404, "raw policies");
    server.post("/mutate", "{}").assert(404, "/validate/POLICY");
    let altered = |from, to| server.connect().exchange(head(PATH, 0).replace(from, to)).unwrap();
    altered("POST", "PUT").assert(405, "POST");
    altered("application/json", "text/plain").assert(415, "application/json");
    altered("application/json", "application/json; charset=utf-8").assert(400, "empty");
}

#[test]
fn large_bodies_are_shed_and_small_ones_go_on() {
    let (server, large) = (capped(), creating(&large_work(2 << 20)));
    let stall = || {
        let mut client = server.connect();
        client.send(head(PATH, MAX_REQUEST_BYTES) + &large).unwrap();
        client
    };
    let stalled: Vec<_> = iter::repeat_with(stall).take(150).collect();
    // Nine fit into the 64 MiB.
    server.await_metric(&["refusals_total", "503"], 141);
    server.post(PATH, &large).assert(503, "too many large requests");
    assert_eq!(server.validate("work", &work("a")).response()["allowed"], true);

    drop(stalled);
    eventually(|| {
        (server.post(PATH, &large).status == 200).then_some(()).ok_or("it is still shed")
    });
}

#[test]
fn a_policy_that_hangs_is_shed_and_holds_up_no_other() {
    let (server, body) = (setup().start(), creating(&work("a")));
    let hang = || {
        let mut client = server.connect();
        client.send(head("/validate/looping", body.len()) + &body).unwrap();
        client
    };
    // The policy has two lanes, each with one worker.
    let _hanging = [hang(), hang(), hang(), hang()];
    eventually(|| {
        (server.metric(&["refusals_total", "503"]) >= 2).then_some(()).ok_or("none is shed")
    });
    for object in [work("a"), large_work(100_000)] {
        assert_eq!(server.validate("work", &object).response()["allowed"], true);
    }
    assert_eq!(server.metric(&["evaluations_total", "looping"]), 0);
}

#[test]
#[ignore = "takes 15 seconds"]
fn slow_clients_are_dropped_and_idle_ones_are_not() {
    let (server, body) = (setup().start(), creating(&work("a")));
    let mut idle = server.connect();
    idle.post(PATH, &body).unwrap().response();
    thread::scope(|scope| {
        for start in ["", "POST /vali", &head(PATH, 1000)] {
            let [fresh, mut reused] = [server.connect(), server.connect()];
            reused.post(PATH, &body).unwrap().response();
            for mut client in [fresh].into_iter().chain((!start.is_empty()).then_some(reused)) {
                client.send(start).unwrap();
                scope.spawn(move || {
                    assert_eq!(
                        client.receive().unwrap_err().kind(),
                        std::io::ErrorKind::UnexpectedEof
                    );
                });
            }
        }
    });
    idle.post(PATH, &body).unwrap().response();
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "takes minutes"]
fn memory_is_flat_over_a_million_requests() {
    const CLIENTS: usize = 4;
    let server = capped();
    let (usual, denied, large) =
        (creating(&work("a")), creating(&work(1)), creating(&large_work(100_000)));
    let serve = |requests: usize| {
        let client = || {
            let mut client = server.connect();
            for number in 0..requests / CLIENTS {
                let (body, status) = match number % 1000 {
                    0 => (&*large, 200),
                    1 => ("{", 400),
                    2..10 => (&*denied, 200),
                    _ => (&*usual, 200),
                };
                let reply = client.post(PATH, body).unwrap();
                assert_eq!(reply.status, status, "{}", reply.body);
                if reply.is_last {
                    client = server.connect();
                }
            }
        };
        thread::scope(|scope| (0..CLIENTS).for_each(|_| drop(scope.spawn(client))));
        memory(&server, "VmRSS")
    };
    let (warm, after) = (serve(100_000), serve(900_000));
    println!(
        "resident after 100,000 requests: {} kB; after 1,000,000: {} kB",
        warm >> 10,
        after >> 10
    );
    assert_eq!(
        server.metric(&["evaluations_total"]) + server.metric(&["refusals_total"]),
        1_000_000
    );
    // The smallest allocation, leaked once in each request, would come to 28 MB.
    assert!(after < warm + (4 << 20));
}
