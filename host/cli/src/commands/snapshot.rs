//! `tidegate snapshot`

use std::{
    io::{self, BufWriter, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::Context;
use serde_json::json;
use tidegate_admission::DEFAULT_TIMEOUT;
use tidegate_engine::Options;
use tidegate_modules::config::{self, Entries};
use tidegate_server::{Connection, Credentials, snapshot};

use crate::policy_source::{self, PolicySource};

/// Print what policies need of a live cluster, as a file for --context
///
/// That is the CRDs of the kinds that they judge or read, the objects that they read, and the
/// cluster's LimitRanges, Namespaces and PriorityClasses. Secrets are left out.
#[derive(clap::Args)]
pub struct Args {
    /// A built-in policy; may be repeated [default: all]
    #[arg(long, value_name = "NAME")]
    policy: Vec<String>,
    /// Take the policies from a policies.yml
    #[arg(long, value_name = "FILE", conflicts_with = "policy")]
    policies: Option<PathBuf>,
    /// The cluster [default: $KUBECONFIG or ~/.kube/config]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// One of the kubeconfig's contexts, in place of its current one
    #[arg(long, value_name = "NAME")]
    kube_context: Option<String>,
    #[command(flatten)]
    source: PolicySource,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let loader = self.source.loader(Options { instances: 1, ..Options::default() })?;
        let mut policies = Vec::new();
        for (name, entry) in self.entries()? {
            let policy =
                entry.load(&loader, DEFAULT_TIMEOUT).context(format!("policy {name}"))?.policy;
            if policy.grants.allows_kind("v1", "Secret") {
                eprintln!("tidegate: {name} reads Secrets, which a snapshot never holds");
            }
            policies.push(policy);
        }
        let credentials =
            Credentials::Kubeconfig { path: self.kubeconfig, context: self.kube_context };
        let mut list = json!({"apiVersion": "v1", "kind": "List"});
        list["items"] = snapshot(&Connection::new(credentials)?, &policies)?.into();

        let mut out = BufWriter::new(io::stdout().lock());
        serde_json::to_writer_pretty(&mut out, &list).map_err(io::Error::from)?;
        writeln!(out).and_then(|()| out.flush())?;
        Ok(ExitCode::SUCCESS)
    }

    fn entries(&self) -> anyhow::Result<Entries> {
        if let Some(path) = &self.policies {
            return config::read(path).context(path.display().to_string());
        }
        let named = policy_source::built_in(&self.policy)?;
        Ok(named.into_iter().map(|policy| (policy.name.into(), policy.into())).collect())
    }
}
