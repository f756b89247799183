//! The real `docker-registry` on loopback.

use std::{fs, net::TcpStream, path::PathBuf, process::Command};

use serde_json::{Value, json};
use tempfile::TempDir;
use tidegate_test_apiserver::{Certificate, Daemon, eventually, free_port};
use tidegate_test_support::finish;

pub struct Registry {
    /// `127.0.0.1:PORT`
    pub address: String,
    pub daemon: Daemon,
    folder: TempDir,
}

impl Registry {
    pub fn open() -> Self {
        Self::start(|_, _| {})
    }

    pub fn with_password(user: &str, password: &str) -> Self {
        Self::start(|config, folder| {
            let line = finish(Command::new("htpasswd").args(["-Bbn", user, password]), "").stdout;
            let path = folder.path().join("htpasswd");
            fs::write(&path, line).unwrap();
            config["auth"] = json!({"htpasswd": {"realm": "test", "path": path}});
        })
    }

    pub fn with_tls(certificate: &Certificate) -> Self {
        let tls = json!({"certificate": certificate.cert_file, "key": certificate.key_file});
        Self::start(|config, _| config["http"]["tls"] = tls)
    }

    fn start(adjust: impl FnOnce(&mut Value, &TempDir)) -> Self {
        let (folder, address) = (TempDir::new().unwrap(), format!("127.0.0.1:{}", free_port()));
        let mut config = json!({
            "version": "0.1",
            "storage": {"filesystem": {"rootdirectory": folder.path()}},
            "http": {"addr": address},
        });
        adjust(&mut config, &folder);
        let path = folder.path().join("config.yml");
        fs::write(&path, config.to_string()).unwrap();
        let mut command = Command::new("docker-registry");
        let mut daemon = Daemon::start(command.arg("serve").arg(path), folder.path().join("log"));
        eventually(|| {
            daemon.assert_running();
            TcpStream::connect(&address)
        });
        Self { address, daemon, folder }
    }

    /// `registry://ADDRESS/NAME`
    pub fn reference(&self, name: &str) -> String {
        format!("registry://{}/{name}", self.address)
    }

    /// Where it keeps a blob or a manifest.
    pub fn file_of(&self, digest: &str) -> PathBuf {
        let hex = digest.trim_start_matches("sha256:");
        self.folder.path().join(format!("docker/registry/v2/blobs/sha256/{}/{hex}/data", &hex[..2]))
    }
}
