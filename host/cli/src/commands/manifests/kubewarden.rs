//! `tidegate manifests kubewarden`

use serde_json::Value;
use tidegate_packaging::{ServiceAccount, kubewarden::PolicyServer};

use super::{Monitor, dns_label, dns_subdomain, packaged};
use crate::policy_source::published_at;

/// Print ClusterAdmissionPolicies and the RBAC that Kubewarden's policy-server needs for them
#[derive(clap::Args)]
pub struct Args {
    /// The built-in policies to print [default: all]
    #[arg(value_name = "POLICY")]
    policies: Vec<String>,
    /// Where `tidegate push --registry` published the modules
    #[arg(long, value_name = "HOST/PATH")]
    registry: String,
    /// The modules' tag [default: v and tidegate's version]
    #[arg(long)]
    tag: Option<String>,
    /// The PolicyServer that is to run them
    #[arg(long, value_name = "NAME", default_value = "default", value_parser = dns_label)]
    policy_server: String,
    /// Kubewarden's namespace
    #[arg(short, long, default_value = "kubewarden", value_parser = dns_label)]
    namespace: String,
    /// The PolicyServer's service account, which the roles are bound to
    #[arg(long, value_name = "NAME", default_value = "policy-server", value_parser = dns_subdomain)]
    service_account: String,
    /// Print only the ClusterAdmissionPolicies, as `kwctl run` takes them
    #[arg(long)]
    no_rbac: bool,
    #[command(flatten)]
    monitor: Monitor,
}

impl Args {
    pub fn objects(self) -> anyhow::Result<Vec<Value>> {
        let account = ServiceAccount { namespace: self.namespace, name: self.service_account };
        let server = PolicyServer { name: self.policy_server, account };
        let mut objects = Vec::new();
        for policy in packaged(&self.policies)? {
            let module = published_at(&self.registry, policy.name(), self.tag.as_deref())?;
            if !self.no_rbac {
                objects.extend(server.roles(&policy));
            }
            objects.push(server.admission_policy(
                &policy,
                &module.to_string(),
                self.monitor.mode(),
            ));
        }
        Ok(objects)
    }
}
