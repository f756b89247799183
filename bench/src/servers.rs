//! The servers under test, each on loopback with HTTPS.

use std::{ffi::OsStr, fs, path::Path, process::Command};

use anyhow::Context;
use serde_json::{Value, json};
use tidegate_modules::BuiltIn;
use tidegate_test_apiserver::{ApiServer, Daemon, eventually, free_port};

use crate::{Bench, inputs::Input};

/// The load has core 1.
pub const ONE_CORE: &str = "0";
pub const BOTH_CORES: &str = "0,1";

pub struct Server {
    daemon: Daemon,
    port: u16,
    /// The one path that it serves, if it has no policy names.
    path: Option<&'static str>,
}

/// Where a server's policies look objects up.
#[derive(Clone, Copy)]
pub enum View<'a> {
    File(&'a Path),
    Live(&'a ApiServer),
}

impl Server {
    pub fn url(&self, input: &Input) -> String {
        let path =
            self.path.map_or_else(|| format!("validate/{}", served_name(input)), String::from);
        format!("https://127.0.0.1:{}/{path}", self.port)
    }

    /// The most memory that it has held, in MB.
    pub fn peak_memory(&self) -> anyhow::Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.daemon.child.id()))?;
        let peak = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"))
            .context("no VmHWM")?;
        Ok(peak.trim().parse::<f64>()? * 1.024 / 1e3)
    }
}

impl Bench {
    /// `tidegate serve` with its defaults, for the modules of some inputs.
    pub fn serve(&self, inputs: &[Input], view: View<'_>, cores: &str) -> anyhow::Result<Server> {
        let mut command = self.pinned(&self.tidegate, cores);
        command.arg("serve").arg("--policies").arg(self.policies_yml(inputs)?);
        command.args(["--readiness-probe-port", &free_port().to_string()]);
        match view {
            View::File(path) => command.arg("--context").arg(path),
            View::Live(cluster) => command.arg("--kubeconfig").arg(cluster.kubeconfig()),
        };
        self.start(command, None, inputs)
    }

    /// policy-server, without its default of a log line for every request.
    pub fn policy_server(
        &self,
        program: &Path,
        inputs: &[Input],
        cluster: &ApiServer,
    ) -> anyhow::Result<Server> {
        let mut command = self.pinned(program, ONE_CORE);
        command
            .env("KUBECONFIG", cluster.kubeconfig())
            .current_dir(&self.scratch)
            .arg("--policies")
            .arg(self.policies_yml(inputs)?);
        command.args([
            "--addr",
            "127.0.0.1",
            "--log-level",
            "warn",
            "--readiness-probe-port",
            &free_port().to_string(),
        ]);
        command.args(self.offline()?);
        self.start(command, None, inputs)
    }

    /// Karmada's handler, checked against the settings that make our rule the released one.
    pub fn karmada(&self, program: &Path, inputs: &[Input]) -> anyhow::Result<Server> {
        let settings = json!({"stampOwnership": false, "honorSuppressedInstruction": false});
        let released: Vec<_> = inputs
            .iter()
            .map(|input| Input { settings: settings.clone(), ..input.clone() })
            .collect();
        self.start(self.pinned(program, ONE_CORE), Some("mutate-work"), &released)
    }

    /// The flag that keeps Kubewarden's programs from calling out.
    pub fn offline(&self) -> anyhow::Result<[std::ffi::OsString; 2]> {
        let trust_root =
            self.args.sigstore_trust_config.as_ref().context("no --sigstore-trust-config")?;
        Ok(["--sigstore-trust-config".into(), trust_root.canonicalize()?.into()])
    }

    /// The file of an input's module.
    pub fn module_file(&self, input: &Input) -> anyhow::Result<std::path::PathBuf> {
        BuiltIn::named(&input.module).map_or_else(
            |_| Ok(fs::canonicalize(&input.module)?),
            |built_in| self.file(".wasm", built_in.wasm),
        )
    }

    fn pinned(&self, program: impl AsRef<OsStr>, cores: &str) -> Command {
        let mut command = Command::new("taskset");
        command
            .args(["--cpu-list", cores])
            .arg(program)
            .env("TIDEGATE_CACHE_DIR", self.scratch.path().join("cache"));
        command
    }

    fn policies_yml(&self, inputs: &[Input]) -> anyhow::Result<std::path::PathBuf> {
        let mut entries = json!({});
        for input in inputs {
            let file = self.module_file(input)?;
            let metadata = tidegate_modules::read_metadata(&fs::read(&file)?)?.unwrap_or_default();
            entries[served_name(input)] = json!({
                "module": format!("file://{}", file.display()),
                "settings": input.settings,
                "allowedToMutate": metadata.mutating,
                "contextAwareResources": metadata.context_aware_resources,
                "hostCapabilities": ["kubernetes/*"],
            });
        }
        self.file(".yml", entries.to_string())
    }

    /// Starts a server, and returns once it has given the right answer to every input.
    fn start(
        &self,
        mut command: Command,
        path: Option<&'static str>,
        inputs: &[Input],
    ) -> anyhow::Result<Server> {
        let port = free_port();
        command.args(["--port", &port.to_string()]);
        command
            .arg("--cert-file")
            .arg(&self.certificate.cert_file)
            .arg("--key-file")
            .arg(&self.certificate.key_file);
        let (mut server, client) = (
            Server { daemon: Daemon::start(&mut command, self.file(".log", "")?), port, path },
            self.client()?,
        );
        for input in inputs {
            let answer = eventually(|| {
                server.daemon.assert_running();
                client.post(&server.url(input), &input.body)
            });
            self.check_answer(input, &serde_json::from_slice::<Value>(&answer)?["response"])
                .with_context(|| format!("{command:?}"))?;
        }
        Ok(server)
    }
}

/// A real API server that holds the inputs' cluster objects, under CRDs without a schema.
pub fn cluster_of(inputs: &[Input]) -> ApiServer {
    let cluster = ApiServer::start();
    let reads = inputs
        .iter()
        .filter_map(|input| BuiltIn::named(&input.module).ok())
        .flat_map(|policy| policy.declaration().reads);
    for read in reads {
        let Some((group, version)) = read.api_version.split_once('/') else { continue };
        let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
        cluster.apply(json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": format!("{}.{group}", read.resource), "annotations": {"api-approved.kubernetes.io": "unapproved"}},
            "spec": {
                "group": group,
                "scope": "Namespaced",
                "names": {"kind": read.kind, "plural": read.resource},
                "versions": [{"name": version, "served": true, "storage": true, "schema": schema}],
            },
        }));
    }
    let mut objects: Vec<_> = inputs.iter().flat_map(|input| &input.cluster).collect();
    objects.sort_by_cached_key(ToString::to_string);
    objects.dedup();
    for object in objects {
        let metadata = &object["metadata"];
        cluster.apply(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": metadata["namespace"]}}));
        let mut object = object.clone();
        object["metadata"] = ["name", "namespace", "labels", "annotations"]
            .map(|key| (key, metadata[key].clone()))
            .into_iter()
            .collect();
        eventually(|| cluster.dry_run(&object));
        cluster.apply(&object);
    }
    cluster
}

fn served_name(input: &Input) -> String {
    Path::new(&input.module).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
