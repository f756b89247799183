//! A user's own folder, with a store, a Docker configuration and a `sources.yaml` in it.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;
use tempfile::TempDir;
use tidegate_test_support::{Finished, finish, in_repository, tidegate};

pub struct Desk(TempDir);

impl Desk {
    /// A user who allows plain HTTP to one registry, and has logged in nowhere.
    pub fn trusting(registry: &str) -> Self {
        let desk = Self(TempDir::new().unwrap());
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
        command.current_dir(folder).env("NO_PROXY", "127.0.0.1").env_remove("KUBECONFIG")
    }
}

/// The argument that keeps kwctl and policy-server from calling Sigstore.
pub fn no_sigstore() -> String {
    let config = in_repository("../shared/tools/no-sigstore.json");
    assert!(config.is_file(), "{} is missing", config.display());
    format!("--sigstore-trust-config={}", config.display())
}
