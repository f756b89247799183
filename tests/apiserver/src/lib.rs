//! A real etcd and kube-apiserver on loopback, for tests.
//!
//! `etcd`, `kube-apiserver` and `kubectl` come from `PATH`. There is no kubelet and there are no
//! controllers, so no pod ever starts and no namespace ever finishes terminating.

mod certificate;
mod process;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

pub use certificate::{Authority, Certificate};
pub use process::{Daemon, eventually, free_port};
use serde_json::{Value, json};
use tempfile::TempDir;
use tidegate_test_support::{Finished, finish, in_repository};

/// An API server with RBAC, which ends when this is dropped.
pub struct ApiServer {
    server: Daemon,
    _etcd: Daemon,
    command: Command,
    url: String,
    certificate: Certificate,
    folder: TempDir,
}

impl ApiServer {
    /// Starts an empty cluster, and waits until it is ready.
    pub fn start() -> Self {
        let folder = TempDir::new().expect("there is a temporary folder");
        let (authority, path) = (Authority::default(), folder.path());
        let (certificate, admin) =
            (authority.issue(&path.join("serving")), authority.issue(&path.join("accounts")));
        // Any secret will do for a token, and a new key is one.
        let token = fs::read_to_string(&admin.key_file).expect("it was written");
        let token: String = token.chars().filter(char::is_ascii_alphanumeric).collect();
        fs::write(path.join("tokens.csv"), format!("{token},admin,admin,system:masters\n"))
            .expect("the folder is writable");

        let [storage, peers] = [(); 2].map(|()| format!("http://127.0.0.1:{}", free_port()));
        let mut etcd = Command::new("etcd");
        etcd.current_dir(path).args(["--data-dir=etcd", "--unsafe-no-fsync"]).args([
            format!("--listen-client-urls={storage}"),
            format!("--advertise-client-urls={storage}"),
            format!("--listen-peer-urls={peers}"),
        ]);
        let port = free_port();
        let mut command = Command::new("kube-apiserver");
        command.current_dir(path).args([
            &format!("--etcd-servers={storage}"),
            &format!("--secure-port={port}"),
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--tls-cert-file=serving/tls.crt",
            "--tls-private-key-file=serving/tls.key",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            "--service-cluster-ip-range=10.0.0.0/24",
            "--service-account-key-file=accounts/tls.crt",
            "--service-account-signing-key-file=accounts/tls.key",
            "--service-account-issuer=https://localhost",
            "--disable-admission-plugins=ServiceAccount",
        ]);
        let mut cluster = Self {
            _etcd: Daemon::start(&mut etcd, path.join("etcd.log")),
            server: Daemon::start(&mut command, path.join("kube-apiserver.log")),
            command,
            url: format!("https://127.0.0.1:{port}"),
            certificate,
            folder,
        };
        cluster.write_kubeconfig(&cluster.kubeconfig(), &token);
        cluster.await_ready();
        cluster
    }

    /// Kills the API server and starts it again, with its data and on its port.
    pub fn restart(&mut self) {
        self.server.kill();
        self.server =
            Daemon::start(&mut self.command, self.folder.path().join("kube-apiserver.log"));
        self.await_ready();
    }

    /// A folder for a test's own files, which is removed with the cluster.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// The kubeconfig of a user who may do anything.
    pub fn kubeconfig(&self) -> PathBuf {
        self.folder().join("admin.kubeconfig")
    }

    /// The kubeconfig of a service account, which is created if need be. Its namespace must exist.
    pub fn kubeconfig_of(&self, namespace: &str, account: &str) -> PathBuf {
        let metadata = json!({"namespace": namespace, "name": account});
        self.apply(json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata}));
        let path = self.folder().join(format!("{namespace}.{account}.kubeconfig"));
        let token = self.must(&["create", "token", "--namespace", namespace, account], "");
        self.write_kubeconfig(&path, token.trim());
        path
    }

    /// Runs kubectl as the user who may do anything, with some standard input.
    #[track_caller]
    pub fn kubectl(&self, arguments: &[&str], stdin: &str) -> Finished {
        let mut kubectl = Command::new("kubectl");
        kubectl
            .env("KUBECONFIG", self.kubeconfig())
            .env("KUBECACHEDIR", self.folder().join("cache"));
        finish(kubectl.args(arguments), stdin)
    }

    /// What [`kubectl`](Self::kubectl) prints, where it has to succeed.
    #[track_caller]
    pub fn must(&self, arguments: &[&str], stdin: &str) -> String {
        let finished = self.kubectl(arguments, stdin);
        assert_eq!(finished.status, 0, "kubectl {}: {}", arguments.join(" "), finished.stderr);
        finished.stdout
    }

    /// Applies YAML or JSON, which has to be admitted.
    #[track_caller]
    pub fn apply(&self, manifests: impl std::fmt::Display) {
        self.must(
            &["apply", "--server-side", "--force-conflicts", "--filename=-"],
            &manifests.to_string(),
        );
    }

    /// An object as it would be stored, or what kubectl says of its refusal.
    pub fn dry_run(&self, manifest: impl std::fmt::Display) -> Result<Value, String> {
        let arguments = ["create", "--dry-run=server", "--output=json", "--filename=-"];
        let finished = self.kubectl(&arguments, &manifest.to_string());
        if finished.status == 0 { Ok(finished.json()) } else { Err(finished.stderr) }
    }

    /// Installs upstream's CRDs, by their folders or files under `../shared/crds`, such as `kruise`.
    #[track_caller]
    pub fn install_crds(&self, paths: &[&str]) {
        let crds = in_repository("../shared/crds");
        let files: Vec<_> =
            paths.iter().map(|path| format!("--filename={}", crds.join(path).display())).collect();
        let files: Vec<_> = files.iter().map(String::as_str).collect();
        self.must(&[&["apply", "--server-side"], &files[..]].concat(), "");
        // A CRD that has no conditions yet makes kubectl give up.
        eventually(|| self.succeeds(&["wait", "--for=condition=Established", "crd", "--all"]));
    }

    fn succeeds(&self, arguments: &[&str]) -> Result<(), String> {
        let finished = self.kubectl(arguments, "");
        if finished.status == 0 { Ok(()) } else { Err(finished.stderr) }
    }

    fn await_ready(&mut self) {
        for path in ["/readyz", "/api/v1/namespaces/default"] {
            eventually(|| {
                self.server.assert_running();
                self.succeeds(&["get", "--raw", path])
            });
        }
    }

    fn write_kubeconfig(&self, path: &Path, token: &str) {
        let cluster =
            json!({"server": self.url, "certificate-authority": self.certificate.ca_file});
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        });
        fs::write(path, config.to_string()).expect("the folder is writable");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs etcd, kube-apiserver, kubectl and ../shared/crds"]
    fn objects_outlive_a_restart() {
        let mut cluster = ApiServer::start();
        cluster.install_crds(&["koordinator"]);
        assert!(cluster.kubeconfig_of("default", "reader").is_file());
        cluster.restart();
        assert!(cluster.must(&["get", "crds,serviceaccounts"], "").contains("elasticquotas"));
    }
}
