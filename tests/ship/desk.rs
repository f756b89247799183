//! A user's own folder, with a store, a Docker configuration and a `sources.yaml` in it.

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use tempfile::TempDir;
use tidegate_test_apiserver::{Daemon, eventually, free_port};
use tidegate_test_support::{Finished, finish, in_repository, tidegate};

pub struct Desk(TempDir);

impl Desk {
    /// A user who has set nothing up.
    pub fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        desk.write("sources.yaml", "");
        desk
    }

    /// A user who allows plain HTTP to one registry, and has logged in nowhere.
    pub fn trusting(registry: &str) -> Self {
        let desk = Self::new();
        desk.write("sources.yaml", json!({"insecure_sources": [registry]}).to_string());
        desk
    }

    pub fn log_in(&self, registry: &str, user_and_password: &str) {
        let auth = BASE64_STANDARD.encode(user_and_password);
        self.write("config.json", json!({"auths": {registry: {"auth": auth}}}).to_string());
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The files in tidegate's store.
    pub fn stored(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.path("cache/pulled")).into_iter().flatten();
        entries.map(|entry| entry.unwrap().path()).collect()
    }

    /// Runs a command of tidegate's that may reach a registry.
    #[track_caller]
    pub fn tidegate(&self, arguments: &[&str]) -> Finished {
        let mut command = tidegate();
        self.seat(&mut command).env("TIDEGATE_CACHE_DIR", self.path("cache"));
        finish(command.args(arguments).arg("--sources-path=sources.yaml"), "")
    }

    /// Starts `tidegate serve` on loopback, and returns it and its port once it is ready.
    pub fn serve(&self, arguments: &[impl AsRef<OsStr>]) -> (Daemon, u16) {
        let (mut command, port, probes) = (tidegate(), free_port(), free_port());
        (self.seat(&mut command).arg("serve").args(arguments))
            .args([format!("--port={port}"), format!("--readiness-probe-port={probes}")]);
        let mut server = Daemon::start(&mut command, self.path("serve.log"));
        eventually(|| {
            server.assert_running();
            let probe = self.curl(&[&format!("http://127.0.0.1:{probes}/readiness")], "");
            if probe.status == 0 { Ok(()) } else { Err(server.log()) }
        });
        (server, port)
    }

    /// A webhook's response to a request. For HTTPS, its authority is the one in `tls/`.
    pub fn ask(&self, url: &str, request: &Value) -> Value {
        let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request});
        let answer = self.curl(&["--json", "@-", url], &review.to_string());
        answer.json()["response"].take()
    }

    fn curl(&self, arguments: &[&str], stdin: &str) -> Finished {
        let mut curl = Command::new("curl");
        self.seat(&mut curl).env("CURL_CA_BUNDLE", self.path("tls/ca.crt"));
        finish(curl.args(["--silent", "--show-error", "--fail"]).args(arguments), stdin)
    }

    /// What kwctl prints, where it has to succeed.
    #[track_caller]
    pub fn kwctl(&self, arguments: &[&str]) -> String {
        crate::succeeded(finish(self.seat(&mut Command::new("kwctl")).args(arguments), ""))
    }

    /// Makes a program see this folder and no other user's settings.
    pub fn seat<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        let folder: &Path = self.0.path();
        for name in ["HOME", "DOCKER_CONFIG", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"] {
            command.env(name, folder);
        }
        command.current_dir(folder).env("NO_PROXY", "127.0.0.1");
        command.env_remove("KUBECONFIG").env_remove("KUBERNETES_SERVICE_HOST")
    }
}

/// The argument that keeps kwctl and policy-server from calling Sigstore.
pub fn no_sigstore() -> String {
    let config = in_repository("../shared/tools/no-sigstore.json");
    assert!(config.is_file(), "{} is missing", config.display());
    format!("--sigstore-trust-config={}", config.display())
}
