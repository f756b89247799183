//! Starts servers, and asks them things.

use std::{
    ffi::OsStr,
    fs,
    net::SocketAddr,
    path::{Path, PathBuf},
    process::Command,
};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tempfile::TempDir;
use tidegate_test_apiserver::{Certificate, Daemon, eventually};
use tidegate_test_support::{Finished, finish, tidegate};

use crate::client::{Client, Reply, creating};

/// A server that is yet to be started, with a folder for its files.
pub struct Setup {
    pub command: Command,
    folder: TempDir,
}

impl Setup {
    /// Free ports, and no cluster even where the tests run inside one.
    pub fn new() -> Self {
        let (mut command, folder) = (tidegate(), TempDir::new().unwrap());
        command.current_dir(&folder).env_remove("KUBERNETES_SERVICE_HOST");
        command.args(["serve", "--port=0", "--readiness-probe-port=0", "--log-fmt=json"]);
        Self { command, folder }
    }

    pub fn with_policies(policies: &Value) -> Self {
        Self::new().file("policies.yml", policies.to_string()).flag("--policies", "policies.yml")
    }

    pub fn file(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        fs::write(self.folder.path().join(name), contents).unwrap();
        self
    }

    pub fn flag(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.arg(name).arg(value);
        self
    }

    pub fn tls(self, certificate: &Certificate) -> Self {
        self.flag("--cert-file", &certificate.cert_file).flag("--key-file", &certificate.key_file)
    }

    /// Starts it and waits until it is ready.
    pub fn start(self) -> Server {
        let server = self.start_unready();
        server.await_readiness(200, "ready");
        server
    }

    /// Starts it and waits until it listens.
    pub fn start_unready(mut self) -> Server {
        let mut daemon = Daemon::start(&mut self.command, self.folder.path().join("log"));
        let line = eventually(|| {
            daemon.assert_running();
            log_lines(&daemon)
                .into_iter()
                .find(|line| line["message"] == "listening")
                .ok_or("it does not listen")
        });
        let address =
            |key: &str| line[key].as_str().unwrap().split_once("://").unwrap().1.parse().unwrap();
        Server { address: address("url"), probes: address("probes"), daemon, folder: self.folder }
    }

    /// Checks that it does not start, and says why.
    #[track_caller]
    pub fn assert_refused(mut self, cause: &str) {
        let Finished { status, stderr, .. } = finish(&mut self.command, "");
        assert!(status == 2 && stderr.contains(cause), "{status}: {stderr}");
    }
}

/// A running server, which ends when this is dropped.
pub struct Server {
    pub address: SocketAddr,
    probes: SocketAddr,
    pub daemon: Daemon,
    folder: TempDir,
}

impl Server {
    pub fn connect(&self) -> Client {
        Client::connect(self.address, None).unwrap()
    }

    pub fn post(&self, path: &str, body: impl AsRef<[u8]>) -> Reply {
        self.connect().post(path, body).unwrap()
    }

    /// Has a policy judge an object's creation.
    pub fn validate(&self, policy: &str, object: &Value) -> Reply {
        self.post(&format!("/validate/{policy}"), creating(object))
    }

    pub fn probe(&self, path: &str) -> Reply {
        let request = format!("GET {path} HTTP/1.1\r\nHost: test\r\n\r\n");
        Client::connect(self.probes, None).unwrap().exchange(request).unwrap()
    }

    #[track_caller]
    pub fn await_readiness(&self, status: u16, words: &str) {
        eventually(|| match self.probe("/readiness") {
            reply if reply.status == status && reply.body.contains(words) => Ok(()),
            reply => Err(format!("{reply:?}")),
        });
    }

    /// The sum of the series whose lines hold all the given words.
    pub fn metric(&self, words: &[&str]) -> u64 {
        let metrics = self.probe("/metrics").body;
        let series = metrics
            .lines()
            .filter(|line| !line.starts_with('#') && words.iter().all(|word| line.contains(word)));
        series.map(|line| line.rsplit_once(' ').unwrap().1.parse::<u64>().unwrap()).sum()
    }

    #[track_caller]
    pub fn await_metric(&self, words: &[&str], expected: u64) {
        eventually(|| match self.metric(words) {
            value if value == expected => Ok(()),
            value => Err(format!("{words:?} is {value}\n{}", self.daemon.log())),
        });
    }

    pub fn log_lines(&self) -> Vec<Value> {
        log_lines(&self.daemon)
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.daemon.child)
    }

    pub fn terminate(&self) {
        kill_process(self.pid(), Signal::TERM).unwrap();
    }
}

fn log_lines(daemon: &Daemon) -> Vec<Value> {
    daemon.log().lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

/// The entry of a built-in policy, with all that it declares.
pub fn entry(policy: &str) -> Value {
    let metadata = tidegate_modules::BuiltIn::named(policy).unwrap().metadata();
    json!({
        "module": policy,
        "allowedToMutate": metadata.mutating,
        "contextAwareResources": metadata.context_aware_resources,
        "hostCapabilities": metadata.host_capabilities,
    })
}

/// A `policies.yml` with built-in policies under their names.
pub fn entries(policies: &[&str]) -> Value {
    policies.iter().map(|&policy| (policy, entry(policy))).collect()
}
