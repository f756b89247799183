//! `tidegate manifests`

mod kubewarden;
mod webhooks;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use tidegate_kit::names::{DNS_LABEL, DNS_SUBDOMAIN, Syntax};
use tidegate_packaging::{Mode, Policy, to_yaml_stream};

use crate::policy_source;

/// Print the Kubernetes objects that put policies to work in a cluster
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    host: Host,
}

#[derive(clap::Subcommand)]
enum Host {
    Kubewarden(kubewarden::Args),
    Webhooks(webhooks::Args),
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let objects = match self.host {
            Host::Kubewarden(args) => args.objects()?,
            Host::Webhooks(args) => args.objects()?,
        };
        io::stdout().write_all(to_yaml_stream(&objects).as_bytes())?;
        Ok(ExitCode::SUCCESS)
    }
}

#[derive(clap::Args)]
struct Monitor {
    /// Register for monitor mode, with failurePolicy Ignore, so that an outage stops nothing
    #[arg(long)]
    monitor: bool,
}

impl Monitor {
    fn mode(&self) -> Mode {
        if self.monitor { Mode::Monitor } else { Mode::Protect }
    }
}

fn packaged(names: &[String]) -> anyhow::Result<Vec<Policy>> {
    let policies = policy_source::built_in(names)?.into_iter().map(|it| Policy::new(it.metadata()));
    Ok(policies.collect::<Option<_>>().expect("built-in policies are made with the kit"))
}

fn dns_label(text: &str) -> Result<String, String> {
    name_of(DNS_LABEL, text)
}

fn dns_subdomain(text: &str) -> Result<String, String> {
    name_of(DNS_SUBDOMAIN, text)
}

fn name_of(syntax: Syntax, text: &str) -> Result<String, String> {
    if (syntax.accepts)(text) {
        Ok(text.into())
    } else {
        Err(format!("it must be {}", syntax.description))
    }
}
