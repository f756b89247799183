//! Runs a rule natively, for its unit tests.

use std::{cell::Cell, time::SystemTime};

use serde_json::{Value, json};

use crate::{Document, Host, Policy};

/// What the clock reads during a trial.
pub const NOW: &str = "2030-01-02T03:04:05Z";

/// A request to a policy, made the way Kubewarden makes it.
#[must_use]
pub struct Trial {
    policy: &'static Policy,
    request: Value,
    settings: Value,
    cluster: Result<Vec<Value>, String>,
    seed: Cell<u64>,
}

/// What a policy answered.
#[derive(Debug)]
pub struct Outcome(Value);

impl Trial {
    /// The creation of an object, which must have `apiVersion` and `kind`, in an empty cluster.
    pub fn create(policy: &'static Policy, object: Value) -> Self {
        Self::new(policy, "CREATE", "object", object)
    }

    /// The deletion of an object.
    pub fn delete(policy: &'static Policy, object: Value) -> Self {
        Self::new(policy, "DELETE", "oldObject", object)
    }

    /// An update of an object.
    pub fn update(policy: &'static Policy, old: Value, new: Value) -> Self {
        Self::new(policy, "UPDATE", "object", new).with("oldObject", old)
    }

    fn new(policy: &'static Policy, operation: &str, member: &str, object: Value) -> Self {
        let api_version = object["apiVersion"].as_str().expect("the object has an apiVersion");
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let request = json!({
            "operation": operation,
            "kind": {"group": group, "version": version, "kind": object["kind"]},
            "resource": {"group": group, "version": version},
            "namespace": object["metadata"]["namespace"],
        });
        Self { policy, request, settings: json!({}), cluster: Ok(Vec::new()), seed: Cell::new(1) }
            .with(member, object)
    }

    /// Sets a member of the request.
    pub fn with(mut self, member: &str, value: impl Into<Value>) -> Self {
        self.request[member] = value.into();
        self
    }

    /// Sets the policy's settings.
    pub fn settings(self, settings: Value) -> Self {
        Self { settings, ..self }
    }

    /// Sets the objects that exist.
    pub fn cluster(self, objects: impl IntoIterator<Item = Value>) -> Self {
        Self { cluster: Ok(objects.into_iter().collect()), ..self }
    }

    /// Makes every look-up fail with an error text.
    pub fn failing_cluster(self, error: &str) -> Self {
        Self { cluster: Err(error.into()), ..self }
    }

    /// Picks another sequence of random numbers.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: seed.into(), ..self }
    }

    /// Evaluates the rule.
    pub fn run(self) -> Outcome {
        let payload = json!({"request": self.request, "settings": self.settings}).to_string();
        let answer =
            self.policy.validate(&Document::parse(payload).expect("the payload is JSON"), &self);
        Outcome(serde_json::from_slice(&answer).expect("the answer is JSON"))
    }
}

impl Host for Trial {
    fn kubernetes(&self, operation: &str, payload: &[u8]) -> Result<Vec<u8>, String> {
        let call: Value = serde_json::from_slice(payload).map_err(|error| error.to_string())?;
        let mut of_kind =
            self.cluster.as_ref()?.iter().filter(|object| object["kind"] == call["kind"]);
        let answer = if operation == "get_resource" {
            let text = |key: &str| call[key].as_str().unwrap_or_default();
            let found = of_kind.find(|object| {
                ["name", "namespace"].iter().all(|key| object["metadata"][key] == call[key])
            });
            found
                .ok_or_else(|| {
                    format!(
                        "Cannot find {}/{} named '{}'",
                        text("api_version"),
                        text("kind"),
                        text("name")
                    )
                })?
                .clone()
        } else {
            json!({"items": of_kind.collect::<Vec<_>>()})
        };
        Ok(answer.to_string().into())
    }

    fn now(&self) -> SystemTime {
        humantime::parse_rfc3339(NOW).expect("NOW is a time")
    }

    fn random(&self) -> [u8; 16] {
        let mut numbers = fastrand::Rng::with_seed(self.seed.get());
        self.seed.set(numbers.u64(..));
        numbers.u128(..).to_le_bytes()
    }
}

impl Outcome {
    /// The message of a denial, or `None` for an admission.
    pub fn denial(&self) -> Option<&str> {
        self.0["message"].as_str().filter(|_| self.0["accepted"] == false)
    }

    /// The changed object, or `None` if nothing changed. Panics on a denial.
    #[track_caller]
    pub fn changed(&self) -> Option<&Value> {
        assert_eq!(self.denial(), None);
        self.0.get("mutated_object")
    }

    /// Whether the policy reported a fault and not a verdict.
    pub fn is_fault(&self) -> bool {
        self.0["code"] == 500
    }
}
