//! Keeps the objects of one scope current.

use std::{
    convert::Infallible,
    mem,
    pin::pin,
    sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard},
    time::{Duration, Instant},
};

use futures::TryStreamExt;
use kube::{Client, api::WatchEvent};
use tidegate_admission::cluster::{LookupError, Objects};
use tokio::{runtime::Handle, task::AbortHandle, time};

use super::{
    Scope,
    api::{ApiError, Collection, call},
    shallow::Shallow,
};

/// How long the last known objects stand in once a watch has broken, as while an API server restarts.
const GRACE: Duration = Duration::from_secs(30);
/// The pause after a first failure. It doubles with each further one.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(4);
/// How often discovery is asked for a kind that is not served.
const DISCOVERY_PERIOD: Duration = Duration::from_secs(2);

/// The objects of a scope, which are followed until this is dropped.
pub struct Watch {
    pub scope: Scope,
    state: Shared,
    task: AbortHandle,
}

/// How a watch is doing.
pub struct Health {
    pub is_up: bool,
    pub objects: usize,
    pub failures: u64,
}

#[derive(Clone, Default)]
struct Shared(Arc<RwLock<State>>);

#[derive(Default)]
struct State {
    known: Known,
    /// Since when calls have failed, and the latest reason.
    broken: Option<(Instant, ApiError)>,
    failures: u64,
}

#[derive(Default)]
enum Known {
    #[default]
    Nothing,
    NoSuchKind,
    Objects {
        objects: Objects,
        is_namespaced: bool,
    },
}

impl Watch {
    pub fn start(runtime: &Handle, client: Client, scope: Scope) -> Self {
        let state = Shared::default();
        let follower =
            Follower { client, scope: scope.clone(), state: state.clone(), pause: FIRST_PAUSE };
        Self { scope, state, task: runtime.spawn(follower.run()).abort_handle() }
    }

    /// Answers from the objects, given whether they have namespaces. It never waits for the API server.
    pub fn read<T>(
        &self,
        answer: impl FnOnce(&Objects, bool) -> Result<T, LookupError>,
    ) -> Result<T, LookupError> {
        let state = self.state.read();
        match (&state.known, &state.broken) {
            (known, Some((since, error)))
                if matches!(known, Known::Nothing) || since.elapsed() > GRACE =>
            {
                Err(LookupError::Unavailable(error.to_string()))
            }
            (Known::Nothing, _) => {
                Err(LookupError::Unavailable(format!("{} is not synced yet", self.scope)))
            }
            (Known::NoSuchKind, _) => Err(LookupError::NoKind),
            (Known::Objects { objects, is_namespaced }, _) => answer(objects, *is_namespaced),
        }
    }

    /// Why a look-up would fail now, if it would.
    pub fn gap(&self) -> Option<String> {
        let Err(LookupError::Unavailable(reason)) = self.read(|_, _| Ok(())) else { return None };
        Some(reason)
    }

    /// Whether its first attempt is still under way.
    pub fn is_starting(&self) -> bool {
        matches!(*self.state.read(), State { known: Known::Nothing, broken: None, .. })
    }

    /// Whether RBAC stands in the way, so that waiting is no use.
    pub fn is_forbidden(&self) -> bool {
        self.state
            .read()
            .broken
            .as_ref()
            .is_some_and(|(_, error)| error.status == ApiError::FORBIDDEN)
    }

    pub fn health(&self) -> Health {
        let State { known, broken, failures } = &*self.state.read();
        Health {
            is_up: broken.is_none() && !matches!(known, Known::Nothing),
            objects: if let Known::Objects { objects, .. } = known { objects.len() } else { 0 },
            failures: *failures,
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl State {
    /// A kind that has appeared, but cannot be read, must not pass for one without objects.
    fn forget_absence(&mut self) {
        if matches!(self.known, Known::NoSuchKind) {
            self.known = Known::Nothing;
        }
    }

    /// Records a failure, and says whether it differs from the one before.
    fn record(&mut self, error: ApiError) -> bool {
        let previous = self.broken.take();
        let is_news = previous.as_ref().is_none_or(|(_, previous)| *previous != error);
        self.broken = Some((previous.map_or_else(Instant::now, |(since, _)| since), error));
        self.failures += 1;
        is_news
    }
}

impl Shared {
    fn read(&self) -> RwLockReadGuard<'_, State> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, State> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}

/// kube's own watcher does not say when its watch is open, and so could not tell current from stale.
struct Follower {
    client: Client,
    scope: Scope,
    state: Shared,
    pause: Duration,
}

impl Follower {
    async fn run(mut self) {
        loop {
            match Collection::discover(&self.client, &self.scope).await {
                Ok(Some(collection)) => self.follow(&collection).await,
                Ok(None) => {
                    self.publish(Known::NoSuchKind);
                    time::sleep(DISCOVERY_PERIOD).await;
                }
                Err(error) => self.back_off(error).await,
            }
        }
    }

    /// Follows a kind until it is no longer served.
    ///
    /// Discovery is not asked meanwhile: an API server that is starting may not list all CRDs yet.
    async fn follow(&mut self, collection: &Collection) {
        loop {
            let Err(error) = self.list_and_watch(collection).await;
            let is_gone = error.status == ApiError::NOT_FOUND;
            if error.status == ApiError::FORBIDDEN {
                self.state.write().forget_absence();
            }
            self.back_off(error).await;
            if is_gone {
                return;
            }
        }
    }

    async fn list_and_watch(&mut self, collection: &Collection) -> Result<Infallible, ApiError> {
        let mut objects = Objects::default();
        let mut version = collection.list(|object| objects.insert(object)).await?;
        let mut listed = Some(Known::Objects { objects, is_namespaced: collection.is_namespaced });
        loop {
            let soonest_renewal = time::sleep(FIRST_PAUSE);
            let events = collection.watch(&version).await?.and_then(async |event| match event {
                WatchEvent::Error(status) => Err(kube::Error::Api(status)),
                event => Ok(event),
            });
            // Objects count as synced only once their changes can be seen too.
            if let Some(known) = listed.take() {
                self.publish(known);
            }
            let mut events = pin!(events);
            while let Some(event) = call("watch", &self.scope, events.try_next()).await? {
                version = self.apply(collection, event).unwrap_or(version);
                self.pause = FIRST_PAUSE;
            }
            soonest_renewal.await;
        }
    }

    /// Applies an event, and returns the version that it brings the objects to.
    fn apply(&self, collection: &Collection, event: WatchEvent<Shallow>) -> Option<String> {
        let (object, exists) = match event {
            WatchEvent::Added(object) | WatchEvent::Modified(object) => (object, true),
            WatchEvent::Deleted(object) => (object, false),
            WatchEvent::Bookmark(bookmark) => return Some(bookmark.metadata.resource_version),
            WatchEvent::Error(_) => return None,
        };
        let object = collection.tailor(object);
        let metadata = |key: &str| object["metadata"][key].as_str();
        let version = metadata("resourceVersion").map(str::to_owned);
        if let Known::Objects { objects, .. } = &mut self.state.write().known {
            if exists {
                objects.insert(object);
            } else {
                objects.remove(metadata("namespace").unwrap_or_default(), metadata("name")?);
            }
        }
        version
    }

    fn publish(&self, known: Known) {
        let count =
            if let Known::Objects { objects, .. } = &known { Some(objects.len()) } else { None };
        let mut state = self.state.write();
        let (previous, _) = (mem::replace(&mut state.known, known), state.broken.take());
        // Freeing the previous objects takes a while, which look-ups need not wait for.
        drop(state);
        match (count, previous) {
            (Some(objects), _) => tracing::info!(objects, "watching {}", self.scope),
            (None, Known::NoSuchKind) => {}
            (None, _) => tracing::info!("the cluster does not serve {}", self.scope),
        }
    }

    async fn back_off(&mut self, error: ApiError) {
        let (reason, is_routine) = (error.to_string(), error.status == ApiError::EXPIRED);
        let is_news = self.state.write().record(error);
        if is_news && !is_routine {
            tracing::error!("{reason}");
        }
        time::sleep(self.pause).await;
        self.pause = (self.pause * 2).min(LONGEST_PAUSE);
    }
}
