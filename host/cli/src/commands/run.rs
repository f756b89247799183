//! `tidegate run`

use std::{
    cell::OnceCell,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
    sync::Arc,
};

use anyhow::Context;
use serde_json::Value;
use tidegate_admission::{
    Fault, Policy, Request, RequestError, SettingsError, Verdict,
    cluster::{Cluster, Snapshot},
    manifest::Source,
};
use tidegate_engine::{Options, live_environment};

use crate::{TROUBLE, input, policy_source::PolicySource};

/// Evaluate one admission request with one policy, and print the AdmissionResponse
///
/// Exits 0 for an admission and for a denial, and 2 if the policy traps or times out.
#[derive(clap::Args)]
pub struct Args {
    /// A built-in policy's name, or the path or registry:// reference of a Kubewarden module
    policy: String,
    /// An AdmissionReview or its bare request, in JSON or YAML; - reads standard input
    #[arg(short, long, value_name = "FILE")]
    request_path: PathBuf,
    /// The policy's settings, as JSON
    #[arg(long, value_name = "JSON", conflicts_with = "settings_path")]
    settings_json: Option<String>,
    /// A YAML or JSON file with the policy's settings
    #[arg(short, long, value_name = "FILE")]
    settings_path: Option<PathBuf>,
    /// A file or folder with the objects that exist in the cluster; may be repeated
    #[arg(long, value_name = "PATH")]
    context: Vec<PathBuf>,
    #[command(flatten)]
    source: PolicySource,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        input::ensure_one_stdin(
            self.context.iter().chain(&self.settings_path).chain([&self.request_path]),
        )?;
        let module = self
            .source
            .loader(Options { instances: 1, optimise: false, ..Options::default() })?
            .load(&self.policy)
            .context(self.policy.clone())?;
        let policy = Policy::new(module, &self.settings()?);
        let bytes = input::read(&self.request_path)?;
        let (name, converted) = (input::name(&self.request_path), OnceCell::new());
        let request = match Request::parse(&bytes) {
            Err(RequestError::NotText(_) | RequestError::NotJson(_)) => {
                let json = Source::decode(&name, &bytes)?.into_request()?;
                Request::parse(converted.get_or_init(|| json).as_bytes())
            }
            as_it_is => as_it_is,
        };
        let request = request.context(name)?;
        let cluster = self.cluster()?;

        let outcome = match policy.validate_settings(live_environment(cluster.clone())) {
            Ok(()) => policy.evaluate(&request, live_environment(cluster)),
            Err(SettingsError::Fault(fault)) => Err(fault),
            Err(invalid) => return Err(invalid).context(self.policy),
        };
        let (verdict, status) = match outcome {
            Ok(verdict) => (verdict, ExitCode::SUCCESS),
            // A failed look-up is a denial that says so, as it is under kwctl.
            Err(fault @ Fault::Unavailable(_)) => (Verdict::of_fault(&fault), ExitCode::SUCCESS),
            Err(fault) => {
                eprintln!("tidegate: {}: {fault}", self.policy);
                (Verdict::of_fault(&fault), TROUBLE.into())
            }
        };
        writeln!(io::stdout(), "{}", verdict.to_response(request.uid()))?;
        Ok(status)
    }

    fn settings(&self) -> anyhow::Result<Value> {
        match (&self.settings_json, &self.settings_path) {
            (Some(json), _) => serde_json::from_str(json).context("--settings-json is not JSON"),
            (None, Some(path)) => input::read_value(path),
            (None, None) => Ok(Value::Null),
        }
    }

    fn cluster(&self) -> anyhow::Result<Option<Arc<dyn Cluster>>> {
        if self.context.is_empty() {
            return Ok(None);
        }
        Ok(Some(Arc::new(Snapshot::from_iter(input::read_objects(&self.context)?))))
    }
}
