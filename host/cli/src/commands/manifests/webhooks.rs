//! `tidegate manifests webhooks`

use std::{fs, path::PathBuf};

use anyhow::Context;
use serde_json::Value;
use tidegate_packaging::{
    ServiceAccount,
    webhooks::{Address, BaseUrl, Server},
};

use super::{Monitor, dns_label, dns_subdomain, packaged};

/// Print the webhook configurations and the least RBAC for `tidegate serve`
///
/// Each policy gets objects of its own, called NAME-POLICY, so that policies can be added and
/// removed one by one. Pods in kube-system and in the server's namespace are exempt.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("address").required(true))]
pub struct Args {
    /// The built-in policies to register
    #[arg(required = true, value_name = "POLICY")]
    policies: Vec<String>,
    /// Where the API server reaches the server, as https://HOST:PORT
    #[arg(long, group = "address")]
    url: Option<BaseUrl>,
    /// The Service through which the API server reaches the server
    #[arg(long, value_name = "NAME", group = "address", requires = "ca_file", value_parser = dns_label)]
    service: Option<String>,
    /// The Service's port
    #[arg(long, default_value_t = 443, conflicts_with = "url", value_parser = clap::value_parser!(u16).range(1..))]
    port: u16,
    /// The PEM certificates of the authority that signed the server's
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    /// The namespace of the server's pods, Service and service account
    #[arg(short, long, default_value = "tidegate", value_parser = dns_label)]
    namespace: String,
    /// The service account that the roles are bound to
    #[arg(long, value_name = "NAME", default_value = "tidegate", value_parser = dns_subdomain)]
    service_account: String,
    /// What the objects' names start with, which also orders them among other mutating webhooks
    #[arg(long, default_value = "tidegate", value_parser = dns_label)]
    name: String,
    #[command(flatten)]
    monitor: Monitor,
}

impl Args {
    pub fn objects(self) -> anyhow::Result<Vec<Value>> {
        let authorities = self.ca_file.map(|path| {
            let read = || anyhow::Ok(fs::read_to_string(&path)?.parse()?);
            read().with_context(|| path.display().to_string())
        });
        let service = self.service.map(|name| Address::Service { name, port: self.port });
        let server = Server {
            name: self.name,
            account: ServiceAccount { namespace: self.namespace, name: self.service_account },
            address: self.url.map(Address::Url).or(service).expect("clap demands one of them"),
            authorities: authorities.transpose()?,
        };
        let policies = packaged(&self.policies)?;
        Ok(policies
            .iter()
            .flat_map(|policy| server.manifests(policy, self.monitor.mode()))
            .collect())
    }
}
