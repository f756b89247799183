//! Reaches an API server.

use std::{future, path::PathBuf, thread};

use anyhow::Context;
use kube::{
    Client, Config,
    config::{KubeConfigOptions, Kubeconfig},
};
use tokio::runtime::{self, Handle};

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
    pub(super) runtime: Handle,
}

impl Connection {
    /// Reads the credentials. The API server is not called yet.
    pub fn new(credentials: Credentials) -> anyhow::Result<Self> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        let client = runtime.block_on(async {
            let mut config = credentials.read().await?;
            // Its retries can take minutes. Watches have their own, which say what is wrong.
            config.default_retry = false;
            anyhow::Ok(Client::try_from(config)?)
        })?;
        let connection = Self { client, runtime: runtime.handle().clone() };
        thread::Builder::new()
            .name("cluster".into())
            .spawn(move || runtime.block_on(future::pending::<()>()))?;
        Ok(connection)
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
        // kube's errors repeat their causes, and go on to quote the file with its tokens.
        config.await.map_err(|error| {
            let error = error.to_string();
            anyhow::anyhow!(
                "the kubeconfig cannot be used: {}",
                error.lines().next().unwrap_or_default()
            )
        })
    }
}
