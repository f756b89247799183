//! `tidegate serve`

mod compatibility;
mod logs;

use std::{
    env,
    net::{IpAddr, Ipv4Addr},
    num::{NonZeroU16, NonZeroU32},
    path::PathBuf,
    process::ExitCode,
    time::Duration,
};

use tidegate_admission::cluster::Snapshot;
use tidegate_server::{Connection, Credentials, Options, Source, TlsFiles, cores, serve};

use self::{compatibility::Compatibility, logs::Logs};
use crate::{input, policy_source::PolicySource};

/// Room for two evaluations of the largest size, so that a burst of them cannot end the server.
const SHARED_MEMORY: usize = 2 * tidegate_engine::MEMORY_LIMIT;

/// Serve policies to an API server, as an admission webhook
///
/// The routes, flags and policies.yml are those of Kubewarden's policy-server. The certificates and
/// policies.yml are reloaded when they change.
#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Args {
    /// The policies to serve [default: every built-in policy, under its name]
    #[arg(long, value_name = "FILE", env = "KUBEWARDEN_POLICIES")]
    policies: Option<PathBuf>,
    /// The address of both ports; any but loopback needs a certificate
    #[arg(long, value_name = "IP", env = "KUBEWARDEN_BIND_ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    addr: IpAddr,
    /// The port of /validate/POLICY and /audit/POLICY
    #[arg(long, env = "KUBEWARDEN_PORT", default_value_t = 3000)]
    port: u16,
    /// The port of /readiness and /metrics, which is plain HTTP
    #[arg(
        long,
        value_name = "PORT",
        env = "KUBEWARDEN_READINESS_PROBE_PORT",
        default_value_t = 8081
    )]
    readiness_probe_port: u16,
    /// The server's PEM certificate, followed by its chain
    #[arg(long, value_name = "FILE", env = "KUBEWARDEN_CERT_FILE", requires = "key_file")]
    cert_file: Option<PathBuf>,
    /// The certificate's PEM private key
    #[arg(long, value_name = "FILE", env = "KUBEWARDEN_KEY_FILE", requires = "cert_file")]
    key_file: Option<PathBuf>,
    /// Demand a client certificate from one of these authorities; may be repeated
    #[arg(
        long,
        value_name = "FILE",
        env = "KUBEWARDEN_CLIENT_CA_FILE",
        value_delimiter = ',',
        requires = "cert_file"
    )]
    client_ca_file: Vec<PathBuf>,
    /// The cluster to watch [default: $KUBECONFIG, or the pod's own cluster, or none]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// A file or folder of objects to read in place of a cluster; may be repeated
    #[arg(long, value_name = "PATH", conflicts_with = "kubeconfig")]
    context: Vec<PathBuf>,
    /// How many large or slow requests a policy judges at once [default: the number of cores]
    #[arg(long, value_name = "NUMBER", env = "KUBEWARDEN_WORKERS")]
    workers: Option<NonZeroU16>,
    /// How long an evaluation may take, look-ups included
    #[arg(long, value_name = "SECONDS", env = "KUBEWARDEN_POLICY_TIMEOUT", default_value = "2")]
    policy_timeout: NonZeroU32,
    /// Admit every request in this namespace unseen
    #[arg(
        long,
        value_name = "NAMESPACE",
        env = "KUBEWARDEN_ALWAYS_ACCEPT_ADMISSION_REVIEWS_ON_NAMESPACE"
    )]
    always_accept_admission_reviews_on_namespace: Option<String>,
    /// How long to go on taking requests after SIGTERM, while clients learn of it
    #[arg(long, value_name = "SECONDS", env = "TIDEGATE_SHUTDOWN_DELAY", default_value_t = 5)]
    shutdown_delay: u32,
    #[command(flatten)]
    logs: Logs,
    #[command(flatten)]
    compatibility: Compatibility,
    #[command(flatten)]
    source: PolicySource,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        self.logs.start()?;
        self.compatibility.refuse_unsupported()?;
        let cluster = self.cluster()?;
        let tls = (self.cert_file.zip(self.key_file)).map(|(certificate, key)| TlsFiles {
            certificate,
            key,
            client_authorities: self.client_ca_file,
        });
        let options = Options {
            address: self.addr,
            port: self.port,
            probe_port: self.readiness_probe_port,
            tls,
            policies: self.policies,
            policy_timeout: Duration::from_secs(self.policy_timeout.get().into()),
            workers: self.workers.map_or_else(cores, |workers| workers.get().into()),
            exempt_namespace: self.always_accept_admission_reviews_on_namespace,
            shutdown_delay: Duration::from_secs(self.shutdown_delay.into()),
        };
        let engine = tidegate_engine::Options {
            instances: options.instances().try_into()?,
            shared_memory: SHARED_MEMORY,
            ..Default::default()
        };
        serve(&options, self.source.loader(engine)?, cluster)?;
        Ok(ExitCode::SUCCESS)
    }

    /// `~/.kube/config` is left alone: trying the server out should not watch whatever cluster that names.
    fn cluster(&self) -> anyhow::Result<Source> {
        let is_set = |variable| env::var_os(variable).is_some_and(|value| !value.is_empty());
        if !self.context.is_empty() {
            return Ok(Source::Files(Snapshot::from_iter(input::read_objects(&self.context)?)));
        }
        if self.kubeconfig.is_some() || is_set("KUBECONFIG") {
            let credentials =
                Credentials::Kubeconfig { path: self.kubeconfig.clone(), context: None };
            return Connection::new(credentials).map(Source::Live);
        }
        if is_set("KUBERNETES_SERVICE_HOST") {
            // Pods whose policies read nothing are rightly run without a token.
            match Connection::new(Credentials::InCluster) {
                Ok(connection) => return Ok(Source::Live(connection)),
                Err(error) => tracing::warn!(error = format!("{error:#}"), "look-ups will fail"),
            }
        }
        Ok(Source::Nothing)
    }
}
