//! What must cost no request: new certificates, new policies, and a replica that leaves.

use std::{
    fs,
    net::SocketAddr,
    os::unix::fs::symlink,
    path::Path,
    sync::{
        Arc, RwLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    thread,
};

use rustls::ClientConfig;
use serde_json::{Value, json};
use tempfile::TempDir;
use tidegate_test_apiserver::{Authority, Certificate, eventually};
use tidegate_test_support::guests;

use crate::{
    client::{Client, creating, head, trusting},
    objects::{WORK_MUTATE, work},
    server::{Setup, entry},
};

/// Replaces the files of a volume as the kubelet does: by swapping the link that they all go through.
fn update_volume(volume: &Path, authority: &Authority, version: &str) -> Certificate {
    let issued = authority.issue(&volume.join(version));
    symlink(version, volume.join("..new")).unwrap();
    fs::rename(volume.join("..new"), volume.join("..data")).unwrap();
    issued
}

/// Clients that keep their connections, as API servers do, and make new ones to the ready replicas.
struct Load {
    ready: RwLock<Vec<SocketAddr>>,
    tls: Arc<ClientConfig>,
    answered: AtomicU64,
}

impl Load {
    /// Asks until no replica is ready, and reconnects when told to or every `requests_per_connection`.
    fn run(&self, number: usize, requests_per_connection: usize) {
        let bodies = [(creating(&work("a")), true), (creating(&work(1)), false)];
        let pick = || self.ready.read().unwrap().iter().copied().cycle().nth(number);
        while let Some(address) = pick() {
            let mut client = Client::connect(address, Some(&self.tls)).unwrap();
            for (body, allowed) in bodies.iter().cycle().take(requests_per_connection) {
                let reply = client.post("/validate/work", body).unwrap();
                let response = reply.response();
                assert_eq!(
                    (&response["allowed"], response["patch"].is_string()),
                    (&json!(allowed), *allowed)
                );
                self.answered.fetch_add(1, Relaxed);
                if reply.is_last || pick().is_none() {
                    break;
                }
            }
        }
    }

    fn await_more(&self) {
        let target = self.answered.load(Relaxed) + 50;
        eventually(|| {
            (self.answered.load(Relaxed) > target).then_some(()).ok_or("the load has stopped")
        });
    }
}

/// Ends the load even if the test fails, which would otherwise wait for it for ever.
struct Stop<'a>(&'a Load);

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.ready.write().unwrap().clear();
    }
}

#[test]
fn rotations_reloads_and_a_leaving_replica_lose_no_request() {
    let (folder, authority) = (TempDir::new().unwrap(), Authority::default());
    let (volume, policies) = (folder.path(), folder.path().join("policies.yml"));
    let first = update_volume(volume, &authority, "..1");
    for name in ["tls.crt", "tls.key"] {
        symlink(format!("..data/{name}"), volume.join(name)).unwrap();
    }
    let mounted = Certificate {
        cert_file: volume.join("tls.crt"),
        key_file: volume.join("tls.key"),
        ..first
    };
    fs::write(&policies, json!({"work": entry(WORK_MUTATE)}).to_string()).unwrap();
    let mut replicas = [(); 2].map(|()| {
        Setup::new()
            .flag("--policies", &policies)
            .tls(&mounted)
            .flag("--shutdown-delay", "2")
            .start()
    });
    let load = Load {
        ready: RwLock::new(replicas.iter().map(|replica| replica.address).collect()),
        tls: trusting(&mounted, None),
        answered: 0.into(),
    };

    thread::scope(|scope| {
        let (load, _stop) = (&load, Stop(&load));
        for (number, requests_per_connection) in
            [usize::MAX, usize::MAX, 5, 5].into_iter().enumerate()
        {
            scope.spawn(move || load.run(number, requests_per_connection));
        }
        let await_reloads = |files, outcome, count| {
            for replica in &replicas {
                replica.await_metric(&["reloads_total", files, outcome], count);
            }
            load.await_more();
        };
        load.await_more();
        for rotation in 1..=2 {
            update_volume(volume, &authority, &format!("..{}", rotation + 1));
            await_reloads("certificates", "applied", rotation);
        }
        fs::write(
            &policies,
            json!({"work": entry(WORK_MUTATE), "more": entry(WORK_MUTATE)}).to_string(),
        )
        .unwrap();
        await_reloads("policies", "applied", 1);
        fs::write(&policies, "work: {module: [").unwrap();
        await_reloads("policies", "refused", 1);

        let [staying, leaving] = &mut replicas;
        leaving.terminate();
        leaving.await_readiness(503, "shutting down");
        load.await_more();
        *load.ready.write().unwrap() = vec![staying.address];
        assert!(leaving.daemon.child.wait().unwrap().success());
        load.await_more();
    });
}

#[test]
fn new_connections_get_the_new_certificate_and_a_bad_one_is_not_taken() {
    let folder = TempDir::new().unwrap();
    let certificate = Authority::default().issue(folder.path());
    let server = Setup::with_policies(&json!({})).tls(&certificate).start();
    let is_trusted =
        |tls: &_| Client::connect(server.address, Some(tls)).unwrap().post("/", "").is_ok();

    let mut trusted = trusting(&certificate, None);
    for rotation in 1..=2 {
        let previous = std::mem::replace(
            &mut trusted,
            trusting(&Authority::default().issue(folder.path()), None),
        );
        server.await_metric(&["reloads_total", "applied"], rotation);
        assert!(is_trusted(&trusted) && !is_trusted(&previous));
    }
    fs::write(&certificate.key_file, "").unwrap();
    server.await_metric(&["reloads_total", "refused"], 1);
    assert!(is_trusted(&trusted));
}

#[test]
fn an_edit_takes_effect_except_where_it_is_bad() {
    let server =
        Setup::with_policies(&json!({"kept": entry(WORK_MUTATE), "removed": entry(WORK_MUTATE)}))
            .start();
    let edit = |text: &str, outcome, count| {
        fs::write(server.path("policies.yml"), text).unwrap();
        server.await_metric(&["reloads_total", outcome], count);
    };
    let allowed = |policy| server.validate(policy, &work(1)).response()["allowed"].take();

    let misspelt = json!({"module": WORK_MUTATE, "policyMode": "monitor", "settings": {"stampOwnershp": false}});
    let added = json!({"module": WORK_MUTATE, "policyMode": "monitor"});
    edit(&json!({"kept": misspelt, "added": added}).to_string(), "applied", 1);
    edit("", "refused", 1);

    assert_eq!([allowed("kept"), allowed("added")], [Value::from(false), true.into()]);
    assert_eq!(["kept", "added"].map(|name| server.metric(&["policy_loaded", name])), [0, 1]);
    assert!(server.daemon.log().contains("did you mean stampOwnership?"));
    server.validate("removed", &work(1)).assert(404, "there is no policy");
}

#[test]
fn a_request_in_flight_outlasts_the_shutdown_delay() {
    let mut server = (Setup::with_policies(&json!({"slow": {"module": "slow.wasm"}})))
        .file("slow.wasm", guests::looping())
        .flag("--shutdown-delay", "0")
        .start();
    let (mut client, body) = (server.connect(), creating(&work("a")));
    // The server asks for the body, which shows that it has taken the request.
    client
        .send(head("/validate/slow", body.len()).replace("Host:", "Expect: 100-continue\r\nHost:"))
        .unwrap();
    assert_eq!(client.receive().unwrap().status, 100);
    server.terminate();
    client.exchange(body).unwrap().assert(500, "timed out after 2s");
    drop(client);
    assert!(server.daemon.child.wait().unwrap().success());
}
