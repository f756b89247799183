//! Answers look-ups from watches or from files.

use std::{sync::Arc, time::Instant};

use tidegate_admission::cluster::{Cluster, LookupError, Query, Snapshot};
use tokio::time;

use super::{Connection, Scope, api, watch::Watch};

/// Where look-ups are answered from.
#[derive(Default)]
pub enum Source {
    /// Nowhere, so they fail.
    #[default]
    Nothing,
    /// Given objects.
    Files(Snapshot),
    /// Watches on an API server.
    Live(Connection),
}

/// What one set of policies sees.
#[derive(Clone, Default)]
pub struct View {
    source: Arc<Source>,
    watches: Vec<Arc<Watch>>,
    may_wait: bool,
}

impl View {
    /// A view that watches nothing yet.
    pub fn new(source: Source) -> Self {
        Self { source: source.into(), watches: Vec::new(), may_wait: true }
    }

    /// A view of the same source that holds other scopes. Watches that both need are shared.
    pub fn of(&self, scopes: Vec<Scope>) -> Self {
        let Source::Live(Connection { client, runtime }) = &*self.source else {
            return self.clone();
        };
        let watch = |scope| {
            let running = self.watches.iter().find(|watch| watch.scope == scope).cloned();
            running.unwrap_or_else(|| Watch::start(runtime, client.clone(), scope).into())
        };
        Self { watches: Scope::merge(scopes).into_iter().map(watch).collect(), ..self.clone() }
    }

    /// The same view for threads that must not block: a call to the API server fails at once.
    pub fn without_waiting(&self) -> Self {
        Self { may_wait: false, ..self.clone() }
    }

    pub fn watches(&self) -> &[Arc<Watch>] {
        &self.watches
    }

    /// Why some look-ups would fail now, leaving out those that RBAC forbids if `excuse_forbidden`.
    pub fn gaps(&self, excuse_forbidden: bool) -> Vec<String> {
        let counted = self.watches.iter().filter(|it| !(excuse_forbidden && it.is_forbidden()));
        counted.filter_map(|watch| watch.gap()).collect()
    }

    /// Why a look-up that `previous` answers would fail here, if one would.
    pub fn setback_from(&self, previous: &Self) -> Option<String> {
        let mut working = previous.watches.iter().filter(|watch| watch.gap().is_none());
        working.find_map(|watch| self.watch(&watch.scope.query()).ok()?.gap())
    }

    fn watch(&self, query: &Query<'_>) -> Result<&Watch, LookupError> {
        let watch = self.watches.iter().find(|watch| watch.scope.covers(query));
        watch.map(Arc::as_ref).ok_or_else(|| {
            LookupError::Unavailable(match *self.source {
                Source::Live(_) => "the policy asks for more than it declares".into(),
                _ => "there is no cluster view; give one with --kubeconfig or --context".into(),
            })
        })
    }
}

impl Cluster for View {
    fn get(&self, query: &Query<'_>) -> Result<String, LookupError> {
        if let Source::Files(snapshot) = &*self.source {
            return snapshot.get(query);
        }
        self.watch(query)?.read(|objects, is_namespaced| match query.namespace {
            None if is_namespaced => Err(LookupError::Namespaced),
            _ => objects.get(query),
        })
    }

    fn list(&self, query: &Query<'_>) -> Result<String, LookupError> {
        if let Source::Files(snapshot) = &*self.source {
            return snapshot.list(query);
        }
        self.watch(query)?.read(|objects, is_namespaced| match query.namespace {
            Some(_) if !is_namespaced => Err(LookupError::ClusterScoped),
            _ => objects.list(query),
        })
    }

    fn can_i(&self, payload: &[u8], deadline: Option<Instant>) -> Result<String, LookupError> {
        let (Source::Live(Connection { client, runtime }), true, Some(deadline)) =
            (&*self.source, self.may_wait, deadline)
        else {
            return Err(LookupError::Unavailable("kubernetes/can_i needs a live cluster".into()));
        };
        let review = api::review_access(client.clone(), payload);
        (runtime.block_on(async { time::timeout_at(deadline.into(), review).await }))
            .unwrap_or_else(|_| Err(anyhow::anyhow!("the API server did not answer in time")))
            .map_err(|error| LookupError::Unavailable(error.to_string()))
    }
}
