//! The admission webhook.
//!
//! Each core has a thread for connections, which also judges small requests. Workers take what is
//! large or slow. Watches, probes and the reloading of files each have a thread of their own.

mod cluster;
mod files;
mod http;
mod judge;
mod metrics;
mod policies;
mod probes;
mod tls;
mod webhook;
mod workers;

use std::{
    net::{IpAddr, SocketAddr},
    path::PathBuf,
    sync::Arc,
    thread,
    time::Duration,
};

use anyhow::ensure;
use arc_swap::ArcSwap;
pub use cluster::{Connection, Credentials, Source, snapshot};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tidegate_modules::Loader;
pub use tls::TlsFiles;
use tokio::{
    runtime::{self, Runtime},
    signal::unix::{SignalKind, signal},
};

use crate::{
    http::{BodyBudget, Listener},
    metrics::Metrics,
    policies::Catalogue,
    probes::{Probes, Stage},
    tls::Tls,
    webhook::Webhook,
    workers::Workers,
};

/// How the server is set up.
#[derive(Clone, Debug)]
pub struct Options {
    /// The address of both ports.
    pub address: IpAddr,
    /// The webhook's port.
    pub port: u16,
    /// The port for readiness and metrics, which is plain HTTP.
    pub probe_port: u16,
    /// Without these the webhook is plain HTTP, and must be on loopback.
    pub tls: Option<TlsFiles>,
    /// A `policies.yml`. Without one, every built-in policy is served.
    pub policies: Option<PathBuf>,
    /// How long a policy may take, unless its entry says otherwise.
    pub policy_timeout: Duration,
    /// How many large or slow requests one policy may be judging at once.
    pub workers: usize,
    /// A namespace whose requests are all admitted.
    pub exempt_namespace: Option<String>,
    /// How long requests are still taken after SIGTERM.
    pub shutdown_delay: Duration,
}

impl Options {
    /// How many instances the engine needs: one for each thread that can run a policy.
    pub fn instances(&self) -> usize {
        let checking_settings = 1;
        cores() + Workers::threads(self.workers) + checking_settings
    }
}

/// How many cores the process may use.
pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// Serves until SIGTERM or SIGINT, and then drains.
pub fn serve(options: &Options, loader: Loader, source: Source) -> anyhow::Result<()> {
    ensure!(
        options.tls.is_some() || options.address.to_canonical().is_loopback(),
        "plain HTTP is served only on loopback; give --cert-file and --key-file to listen on {}",
        options.address
    );
    let tls = options.tls.clone().map(Tls::load).transpose()?;
    // The usual soft limit is below ours on connections. If it stays, accepting just fails sooner.
    let descriptors = getrlimit(Resource::Nofile);
    let _ = setrlimit(Resource::Nofile, Rlimit { current: descriptors.maximum, ..descriptors });

    // Huge pages would make every thread's few buffers take megabytes.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);

    let (serving, probing) = (threads("serve", cores())?, threads("probes", 1)?);
    let bind = |runtime: &Runtime, port| {
        let _inside = runtime.enter();
        http::bind(SocketAddr::new(options.address, port))
    };
    let (socket, probe_socket) =
        (bind(&serving, options.port)?, bind(&probing, options.probe_port)?);
    let (address, probe_address) = (socket.local_addr()?, probe_socket.local_addr()?);

    let (policies, metrics) = (Arc::new(ArcSwap::default()), Arc::new(Metrics::default()));
    let probes = Probes {
        policies: Arc::clone(&policies),
        metrics: Arc::clone(&metrics),
        excuse_forbidden: options.policies.is_none(),
        stage: Arc::default(),
    };
    probing.block_on(async { Listener::spawn(probe_socket, None, probes.clone()) });
    // A container's first process would never hear of a signal that came while it was loading.
    let mut terminate = serving.block_on(async { signal(SignalKind::terminate()) })?;

    let mut catalogue = Catalogue::load(options.clone(), loader, source, Arc::clone(&metrics))?;
    policies.store(catalogue.current().into());
    let webhook = Webhook {
        policies: Arc::clone(&policies),
        metrics: Arc::clone(&metrics),
        workers: Workers::new(options.workers),
        bodies: BodyBudget::default(),
    };
    let count = policies.load().by_name.len();
    thread::Builder::new().name("policies".into()).spawn(move || catalogue.follow(&policies))?;
    let certificates = tls.as_ref().map(|tls| Arc::clone(&tls.current));
    if let Some(tls) = tls {
        thread::Builder::new().name("certificates".into()).spawn(move || tls.follow(&metrics))?;
    }

    serving.block_on(async {
        let mut interrupt = signal(SignalKind::interrupt())?;
        let scheme = if certificates.is_some() { "https" } else { "http" };
        let listener = Listener::spawn(socket, certificates, webhook);
        probes.enter(Stage::Syncing);
        tracing::info!(
            policies = count,
            url = format!("{scheme}://{address}"),
            probes = format!("http://{probe_address}"),
            "listening"
        );

        let delay = tokio::select! {
            _ = terminate.recv() => options.shutdown_delay,
            _ = interrupt.recv() => Duration::ZERO,
        };
        probes.enter(Stage::Leaving);
        tracing::info!("draining");
        tokio::select! {
            () = listener.drain(delay) => {}
            _ = interrupt.recv() => {}
        }
        anyhow::Ok(())
    })?;
    serving.shutdown_background();
    Ok(())
}

fn threads(name: &str, count: usize) -> std::io::Result<Runtime> {
    runtime::Builder::new_multi_thread()
        .worker_threads(count)
        .thread_name(name)
        .enable_all()
        .build()
}
