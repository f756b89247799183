//! Reaches an API server.

use std::path::PathBuf;

use anyhow::Context;
use kube::{
    Client, Config,
    config::{KubeConfigOptions, Kubeconfig},
};
use tokio::runtime::{self, Runtime};

/// How to find an API server, and who to be there.
#[derive(Clone, Debug)]
pub enum Credentials {
    /// The service account of the pod that this is.
    InCluster,
    /// A kubeconfig.
    Kubeconfig {
        /// Its file. Without one, it is found as kubectl finds it.
        path: Option<PathBuf>,
        /// One of its contexts, in place of the current one.
        context: Option<String>,
    },
}

/// A client with a thread of its own, so that a large list never holds up a request.
pub struct Connection {
    pub(super) client: Client,
    pub(super) runtime: Runtime,
}

impl Connection {
    /// Reads the credentials. The API server is not called yet.
    pub fn new(credentials: Credentials) -> anyhow::Result<Self> {
        let runtime = runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .thread_name("cluster")
            .enable_all()
            .build()?;
        let client = runtime.block_on(async {
            let mut config = credentials.read().await?;
            // Its retries can take minutes. Watches have their own, which say what is wrong.
            config.default_retry = false;
            anyhow::Ok(Client::try_from(config)?)
        })?;
        Ok(Self { client, runtime })
    }
}

impl Credentials {
    async fn read(self) -> anyhow::Result<Config> {
        let Self::Kubeconfig { path, context } = self else {
            return Config::incluster().context("the pod's service account cannot be used");
        };
        let kubeconfig = path.map_or_else(Kubeconfig::read, Kubeconfig::read_from);
        let options = KubeConfigOptions { context, ..KubeConfigOptions::default() };
        let config = async { Config::from_custom_kubeconfig(kubeconfig?, &options).await };
        // kube's errors already repeat their causes.
        config.await.map_err(|error| anyhow::anyhow!("the kubeconfig cannot be used: {error}"))
    }
}
