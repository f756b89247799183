//! What Prometheus is told.

use std::time::Duration;

use hyper::StatusCode;
use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};
use tidegate_admission::{Fault, Verdict};

use crate::policies::PolicySet;

type Labels = Vec<(&'static str, String)>;

/// How an evaluation ended, before the policy's mode is applied.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Outcome {
    Admitted,
    Mutated,
    Denied,
    Fault,
}

impl Outcome {
    const NAMES: [&str; 4] = ["admitted", "mutated", "denied", "fault"];

    pub fn of(result: Result<&Verdict, &Fault>) -> Self {
        match result {
            Ok(Verdict { allowed: false, .. }) => Self::Denied,
            Ok(Verdict { patch: Some(_), .. }) => Self::Mutated,
            Ok(_) => Self::Admitted,
            Err(_) => Self::Fault,
        }
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

/// Everything that is counted.
pub struct Metrics {
    evaluations: Family<Labels, Counter>,
    latencies: Family<Labels, Histogram>,
    refusals: Family<Labels, Counter>,
    reloads: Family<Labels, Counter>,
}

/// The series of one policy in one mode, looked up once.
pub struct Meter {
    pub mode: &'static str,
    outcomes: [Counter; Outcome::NAMES.len()],
    latency: Histogram,
}

impl Meter {
    pub fn record(&self, outcome: Outcome, latency: Duration) {
        self.outcomes[outcome as usize].inc();
        self.latency.observe(latency.as_secs_f64());
    }
}

impl Default for Metrics {
    fn default() -> Self {
        Self {
            evaluations: Family::default(),
            // From 25 microseconds to 6.5 seconds.
            latencies: Family::new_with_constructor(|| {
                Histogram::new(exponential_buckets(25e-6, 2.0, 19))
            }),
            refusals: Family::default(),
            reloads: Family::default(),
        }
    }
}

impl Metrics {
    pub fn meter(&self, policy: &str, mode: &'static str) -> Meter {
        let of = |outcome| labels([("policy", policy), ("mode", mode), ("outcome", outcome)]);
        Meter {
            mode,
            outcomes: Outcome::NAMES
                .map(|outcome| self.evaluations.get_or_create_owned(&of(outcome))),
            latency: self.latencies.get_or_create_owned(&labels([("policy", policy)])),
        }
    }

    pub fn count_refusal(&self, status: StatusCode) {
        self.refusals.get_or_create(&labels([("status", status.as_str())])).inc();
    }

    /// Counts and logs an attempt to take up changed files.
    pub fn report_reload(&self, files: &str, result: anyhow::Result<()>) {
        let outcome = if result.is_ok() { "applied" } else { "refused" };
        self.reloads.get_or_create(&labels([("files", files), ("outcome", outcome)])).inc();
        match result {
            Ok(()) => tracing::info!("reloaded the {files}"),
            Err(error) => {
                tracing::error!(error = format!("{error:#}"), "keeping the last good {files}");
            }
        }
    }

    /// The counts, and the present state of the policies and their watches, as OpenMetrics text.
    pub fn render(&self, policies: &PolicySet) -> String {
        let [loaded, up, objects] = [(); 3].map(|()| Family::<Labels, Gauge>::default());
        let failures = Family::<Labels, Counter>::default();
        for (name, judge) in &policies.by_name {
            loaded.get_or_create(&labels([("policy", name)])).set(judge.slot.is_up_to_date.into());
        }
        for watch in policies.view.watches() {
            let (scope, health) = (&watch.scope, watch.health());
            let labels = labels([
                ("api_version", &scope.api_version),
                ("kind", &scope.kind),
                ("object_namespace", scope.namespace.as_deref().unwrap_or_default()),
                ("object_name", scope.name.as_deref().unwrap_or_default()),
            ]);
            up.get_or_create(&labels).set(health.is_up.into());
            objects.get_or_create(&labels).set(health.objects.try_into().unwrap_or(i64::MAX));
            failures.get_or_create(&labels).inc_by(health.failures);
        }

        let mut registry = Registry::with_prefix("tidegate");
        registry.register(
            "evaluations",
            "Requests that reached a policy",
            self.evaluations.clone(),
        );
        registry.register(
            "evaluation_seconds",
            "Time from a request's last byte to its verdict",
            self.latencies.clone(),
        );
        registry.register("refusals", "Requests that reached no policy", self.refusals.clone());
        registry.register(
            "reloads",
            "Changes to the files that are followed",
            self.reloads.clone(),
        );
        registry.register("policy_loaded", "Whether the policy runs as its entry says", loaded);
        registry.register("watch_up", "Whether the view of the kind is current", up);
        registry.register("watch_objects", "Objects that the watch holds", objects);
        registry.register("watch_failures", "Calls for the watch that failed", failures);
        let mut text = String::new();
        encode(&mut text, &registry).expect("a string takes any text");
        text
    }
}

fn labels<const N: usize>(pairs: [(&'static str, &str); N]) -> Labels {
    pairs.into_iter().map(|(name, value)| (name, value.into())).collect()
}
