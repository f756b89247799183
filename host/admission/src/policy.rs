//! A module with its settings, ready to judge requests.

use std::{sync::Arc, time::Duration};

use serde::Deserialize;
use serde_json::Value;
use tidegate_declaration::{Declaration, Metadata};

use crate::{
    Environment, Fault, Grants, Request, Sandbox, Verdict,
    guest::{Exchange, Payload},
    verdict::{FAULT_CODE, parse_object},
};

/// How long an evaluation may take unless told otherwise, as under Kubewarden.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(2);

/// A waPC module, ours or anyone's.
#[derive(Clone)]
pub struct Module {
    /// What its metadata section says; the defaults if it has none.
    pub metadata: Arc<Metadata>,
    /// What runs it.
    pub sandbox: Arc<dyn Sandbox>,
}

impl Module {
    /// Its `metadata.yml`, if it was made with the kit.
    pub fn declaration(&self) -> Option<&Declaration> {
        self.metadata.tidegate.as_ref()
    }
}

/// Why a policy cannot be used with its settings.
#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    /// The policy refused them.
    #[error("invalid settings: {0}")]
    Invalid(String),
    /// The policy could not be asked.
    #[error(transparent)]
    Fault(#[from] Fault),
}

/// A module, its settings, and what it is allowed.
#[derive(Clone)]
pub struct Policy {
    /// The module.
    pub module: Module,
    /// What it may ask of the host.
    pub grants: Arc<Grants>,
    /// How long an evaluation may take, host calls included.
    pub timeout: Duration,
    settings: String,
}

impl Policy {
    /// A policy that may read anything in the cluster view that it is given. Null settings are empty ones.
    pub fn new(module: Module, settings: &Value) -> Self {
        let settings = if settings.is_null() { "{}".into() } else { settings.to_string() };
        Self { module, grants: Arc::new(Grants::everything()), timeout: DEFAULT_TIMEOUT, settings }
    }

    /// Asks the module whether its settings are valid.
    pub fn validate_settings(&self, environment: Environment) -> Result<(), SettingsError> {
        #[derive(Deserialize)]
        struct Answer {
            valid: bool,
            message: Option<String>,
        }
        // The kit has a default for every setting, so there is nothing to ask.
        if self.settings == "{}" && self.is_made_with_kit() {
            return Ok(());
        }
        let answer = self.call(
            "validate_settings",
            Payload::new(self.settings.clone()),
            environment,
            self.timeout,
        )?;
        match parse_object(&answer)? {
            Answer { valid: true, .. } => Ok(()),
            Answer { message, .. } => Err(SettingsError::Invalid(
                message.unwrap_or_else(|| "the policy gave no reason".into()),
            )),
        }
    }

    /// Judges a request in a fresh instance.
    pub fn evaluate(
        &self,
        request: &Request<'_>,
        environment: Environment,
    ) -> Result<Verdict, Fault> {
        self.evaluate_within(self.timeout, request, environment)
    }

    /// [Evaluates](Self::evaluate) with a timeout of the caller's own.
    pub fn evaluate_within(
        &self,
        timeout: Duration,
        request: &Request<'_>,
        environment: Environment,
    ) -> Result<Verdict, Fault> {
        self.evaluate_payload(timeout, self.payload(request), request.member("object"), environment)
    }

    /// A request as this policy is sent it.
    pub(crate) fn payload(&self, request: &Request<'_>) -> Arc<Payload> {
        Payload::new(request.payload(&self.settings, self.is_made_with_kit()))
    }

    /// Whether both get the same [payload](Self::payload) for any request.
    pub(crate) fn shares_payloads_with(&self, other: &Self) -> bool {
        self.settings == other.settings && self.is_made_with_kit() == other.is_made_with_kit()
    }

    /// Judges the payload of a request that has this `object`.
    pub(crate) fn evaluate_payload(
        &self,
        timeout: Duration,
        payload: Arc<Payload>,
        object: Option<&str>,
        environment: Environment,
    ) -> Result<Verdict, Fault> {
        let answer = self.call("validate", payload, environment, timeout)?;
        let verdict = Verdict::from_answer(&answer, object)?;
        // The kit keeps this code for faults. Other authors use it for verdicts too.
        if self.is_made_with_kit() && verdict.code == Some(FAULT_CODE) {
            return Err(Fault::Unavailable(verdict.message.unwrap_or_default()));
        }
        Ok(verdict)
    }

    /// The denial that a fault stands for, if it is no fault at all.
    ///
    /// Other authors' modules also reject by returning an error, which no `failurePolicy` may excuse.
    pub fn rejection(&self, fault: Fault) -> Result<Verdict, Fault> {
        match fault {
            Fault::Failed(_) if !self.is_made_with_kit() => Ok(Verdict::of_fault(&fault)),
            _ => Err(fault),
        }
    }

    fn is_made_with_kit(&self) -> bool {
        self.module.declaration().is_some()
    }

    fn call(
        &self,
        operation: &'static str,
        payload: Arc<Payload>,
        environment: Environment,
        timeout: Duration,
    ) -> Result<Vec<u8>, Fault> {
        self.module
            .sandbox
            .call(Exchange::new(operation, payload, environment, Arc::clone(&self.grants)), timeout)
    }
}
