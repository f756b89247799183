//! The policies that are served, and how they follow their file.

use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, bail};
use arc_swap::ArcSwap;
use tidegate_admission::{Fault, SettingsError};
use tidegate_modules::{
    LoadError, Loader,
    config::{self, Configured, Entries, Entry, EntryError},
};

use crate::{
    Options,
    cluster::{Scope, Source, View},
    files::Files,
    judge::Judge,
    metrics::Metrics,
};

/// How often a policy that failed to load is tried again, since a registry may come back.
const RETRY_PERIOD: Duration = Duration::from_secs(30);
/// How long the previous set goes on serving while the new one's watches sync.
const SYNC_PATIENCE: Duration = Duration::from_secs(30);

/// The policies of one version of the file, and the cluster as they see it.
#[derive(Default)]
pub struct PolicySet {
    pub by_name: HashMap<String, Arc<Judge>>,
    pub view: View,
}

/// Makes each new [`PolicySet`].
pub struct Catalogue {
    file: Option<Files>,
    loader: Loader,
    options: Options,
    metrics: Arc<Metrics>,
    slots: BTreeMap<String, Slot>,
    view: View,
}

/// An entry of the file, and what is served for it.
#[derive(Clone)]
pub struct Slot {
    entry: Entry,
    pub policy: Result<Configured, Fault>,
    /// Whether the entry loaded. If not, the policy is that of the last one that did.
    pub is_up_to_date: bool,
}

impl Slot {
    /// The entry that is in force.
    pub fn entry(&self) -> &Entry {
        self.policy.as_ref().map_or(&self.entry, |policy| &policy.entry)
    }
}

impl Catalogue {
    /// Loads the policies of a file, or else the built-in ones.
    pub fn load(
        options: Options,
        loader: Loader,
        source: Source,
        metrics: Arc<Metrics>,
    ) -> anyhow::Result<Self> {
        let file = options.policies.clone().map(|path| Files::new(vec![path]));
        let mut catalogue = Self {
            file,
            loader,
            options,
            metrics,
            slots: BTreeMap::new(),
            view: View::new(source),
        };
        catalogue.adopt_file()?;
        Ok(catalogue)
    }

    /// The policies as they stand, with their watches started.
    pub fn current(&mut self) -> PolicySet {
        let loaded = self.slots.values().flat_map(|slot| &slot.policy);
        self.view = self.view.of(loaded.flat_map(|it| Scope::granted(&it.policy)).collect());
        let judge = |(name, slot): (&String, &Slot)| {
            let judge = Judge::new(name, slot.clone(), &self.view, &self.options, &self.metrics);
            (name.clone(), Arc::new(judge))
        };
        PolicySet { by_name: self.slots.iter().map(judge).collect(), view: self.view.clone() }
    }

    /// Replaces the served set whenever the file changes, or a policy loads that did not before.
    pub fn follow(mut self, served: &ArcSwap<PolicySet>) {
        let (mut last_attempt, mut is_held_back) = (Instant::now(), false);
        while let Some(file) = &mut self.file {
            if file.poll() {
                let outcome = self.adopt_file().and_then(|()| {
                    let published = self.publish(served);
                    is_held_back = published.is_err();
                    published
                });
                self.metrics.report_reload("policies", outcome);
            } else if last_attempt.elapsed() < RETRY_PERIOD {
                continue;
            } else if self.retry() || is_held_back {
                is_held_back = self.publish(served).is_err();
            }
            last_attempt = Instant::now();
        }
    }

    /// Serves the policies as they stand, unless look-ups that work now would then fail.
    fn publish(&mut self, served: &ArcSwap<PolicySet>) -> anyhow::Result<()> {
        let (set, start) = (self.current(), Instant::now());
        while set.view.watches().iter().any(|watch| watch.is_starting())
            && start.elapsed() < SYNC_PATIENCE
        {
            thread::sleep(Duration::from_millis(20));
        }
        if let Some(setback) = set.view.setback_from(&served.load().view) {
            bail!(setback);
        }
        served.store(set.into());
        Ok(())
    }

    /// Loads every entry anew, since a module's file may have changed too. On an error nothing is adopted.
    fn adopt_file(&mut self) -> anyhow::Result<()> {
        let slot = |(name, entry): (String, Entry)| {
            let slot = self.load_slot(&name, entry).with_context(|| format!("policy {name}"))?;
            Ok((name, slot))
        };
        self.slots = self.entries()?.into_iter().map(slot).collect::<anyhow::Result<_>>()?;
        Ok(())
    }

    fn entries(&self) -> anyhow::Result<Entries> {
        let Some(file) = &self.file else { return Ok(config::built_in()) };
        let path = &file.paths()[0];
        config::parse(&file.contents()?[0], path.parent().unwrap_or(Path::new("")))
            .context(path.display().to_string())
    }

    /// Tries the entries that failed again, and says whether any has now loaded.
    fn retry(&mut self) -> bool {
        let failed = self.slots.iter().filter(|(_, slot)| !slot.is_up_to_date);
        let loaded: Vec<_> = failed
            .filter_map(|(name, slot)| {
                Some((name.clone(), self.load_slot(name, slot.entry.clone()).ok()?))
            })
            .filter(|(_, slot)| slot.is_up_to_date)
            .collect();
        let any = !loaded.is_empty();
        self.slots.extend(loaded);
        any
    }

    /// Fails only for what tidegate does not support. Any other failure is the policy's own.
    fn load_slot(&self, name: &str, entry: Entry) -> Result<Slot, EntryError> {
        let last_good = self.slots.get(name).and_then(|slot| slot.policy.clone().ok());
        // Switching a policy to monitor mode must not wait for its registry.
        let pulled = (last_good.as_ref()).filter(|last| {
            last.entry.module == entry.module && entry.module.starts_with("registry://")
        });
        let loaded = match pulled {
            Some(last) => entry.configure(last.policy.module.clone(), self.options.policy_timeout),
            None => entry.load(&self.loader, self.options.policy_timeout),
        };
        let loaded = loaded.and_then(|loaded| {
            loaded.policy.module.sandbox.prepare().map_err(SettingsError::Fault)?;
            Ok(loaded)
        });
        let (policy, is_up_to_date) = match loaded {
            Ok(policy) => {
                for shortfall in policy.shortfalls() {
                    tracing::warn!(policy = name, "{shortfall}");
                }
                (Ok(policy), true)
            }
            Err(error @ EntryError::Module(_, LoadError::Unsupported(_))) => return Err(error),
            Err(error) => {
                let error = format!("{:#}", anyhow::Error::new(error));
                tracing::error!(
                    policy = name,
                    error,
                    keeping_last_good = last_good.is_some(),
                    "the policy did not load"
                );
                (
                    last_good
                        .ok_or(Fault::Unavailable(format!("the policy did not load: {error}"))),
                    false,
                )
            }
        };
        Ok(Slot { entry, policy, is_up_to_date })
    }
}
