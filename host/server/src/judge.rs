//! From a request's body to the answer of one policy.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tidegate_admission::{Fault, Request, RequestError, Verdict, cluster::Cluster};
use tidegate_engine::live_environment;
use tidegate_kit::{Document, Field};
use tidegate_modules::config::Mode;

use crate::{
    Options,
    cluster::View,
    metrics::{Meter, Metrics, Outcome},
    policies::Slot,
    workers::Lanes,
};

/// How many characters of a request's uid or name reach a log line.
const LOGGED_CHARS: usize = 253;

/// Who is asking.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Route {
    /// An API server.
    Validate,
    /// Kubewarden's audit scanner, which gets the policy's own verdict whatever its entry says.
    Audit,
}

/// A request that has arrived in full.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub route: Route,
    pub body: &'a [u8],
    pub received: Instant,
}

/// What a policy makes of a request.
pub enum Answer {
    /// An `AdmissionReview`.
    Review(String),
    /// Why there is none, in words that quote no object.
    Fault(String),
}

/// A policy as it is served.
pub struct Judge {
    name: String,
    pub slot: Slot,
    pub lanes: Lanes,
    /// The JSON text of a namespace whose requests are admitted unseen.
    exempt_namespace: Option<String>,
    view: Arc<dyn Cluster>,
    view_without_waiting: Arc<dyn Cluster>,
    validations: Meter,
    audits: Meter,
}

impl Judge {
    pub fn new(name: &str, slot: Slot, view: &View, options: &Options, metrics: &Metrics) -> Self {
        let mode = if slot.entry().mode == Mode::Monitor { "monitor" } else { "protect" };
        Self {
            name: name.into(),
            slot,
            lanes: Lanes::new(options.workers),
            exempt_namespace: options.exempt_namespace.as_ref().map(|name| json!(name).to_string()),
            view: Arc::new(view.clone()),
            view_without_waiting: Arc::new(view.without_waiting()),
            validations: metrics.meter(name, mode),
            audits: metrics.meter(name, "audit"),
        }
    }

    /// Answers, for as long as the policy may take.
    pub fn answer(&self, case: Case<'_>) -> Result<Answer, RequestError> {
        let request = Request::parse(case.body)?;
        Ok(self.conclude(case, &request, self.evaluate(case, &request, None)))
    }

    /// Answers if that takes no more than `budget` and no waiting. An attempt that fails leaves no trace.
    pub fn answer_within(
        &self,
        budget: Duration,
        case: Case<'_>,
    ) -> Result<Option<Answer>, RequestError> {
        let request = Request::parse(case.body)?;
        Ok(match self.evaluate(case, &request, Some(budget)) {
            Err(Fault::Timeout(_) | Fault::Unavailable(_)) => None,
            result => Some(self.conclude(case, &request, result)),
        })
    }

    fn evaluate(
        &self,
        case: Case<'_>,
        request: &Request<'_>,
        budget: Option<Duration>,
    ) -> Result<Verdict, Fault> {
        if let (Route::Validate, Some(exempt)) = (case.route, &self.exempt_namespace)
            && request.member("namespace") == Some(exempt)
        {
            return Ok(admission());
        }
        let policy = &self.slot.policy.as_ref().map_err(Fault::clone)?.policy;
        let view = if budget.is_some() { &self.view_without_waiting } else { &self.view };
        let environment = live_environment(Some(Arc::clone(view)));
        let result = policy.evaluate_within(budget.unwrap_or(policy.timeout), request, environment);
        result.or_else(|fault| policy.rejection(fault))
    }

    fn conclude(
        &self,
        case: Case<'_>,
        request: &Request<'_>,
        result: Result<Verdict, Fault>,
    ) -> Answer {
        let is_monitored = case.route == Route::Validate && self.slot.entry().mode == Mode::Monitor;
        let own_outcome = Outcome::of(result.as_ref());
        let result = match (case.route, &self.slot.policy) {
            (Route::Validate, Ok(policy)) => result.map(|verdict| policy.enforce(verdict)),
            _ => result,
        };
        let outcome = if is_monitored { own_outcome } else { Outcome::of(result.as_ref()) };
        let meter = if case.route == Route::Audit { &self.audits } else { &self.validations };
        meter.record(outcome, case.received.elapsed());

        let fault = result.as_ref().err().map(Fault::redacted);
        let is_routine =
            outcome == Outcome::Admitted || outcome == Outcome::Mutated && !is_monitored;
        self.log(request, meter.mode, outcome, fault.as_deref(), is_routine);
        match result {
            Ok(verdict) => Answer::Review(self.review(case.route, &verdict, request.uid())),
            Err(_) if is_monitored => Answer::Review(admission().to_review(request.uid())),
            Err(_) => Answer::Fault(format!("{}: {}", self.name, fault.unwrap_or_default())),
        }
    }

    /// As under policy-server, a message that the entry replaces moves to the status's causes.
    fn review(&self, route: Route, verdict: &Verdict, uid: &str) -> String {
        let review = verdict.to_review(uid);
        if verdict.allowed || route == Route::Audit || self.slot.entry().message.is_none() {
            return review;
        }
        let causes: Vec<_> =
            verdict.findings.iter().map(|it| json!({"message": it.to_string()})).collect();
        let mut review: Value = serde_json::from_str(&review).expect("a review is JSON");
        review["response"]["status"]["details"] = json!({"causes": causes});
        review.to_string()
    }

    /// Names the object, but gives none of the policy's words, which may quote it.
    fn log(
        &self,
        request: &Request<'_>,
        mode: &str,
        outcome: Outcome,
        fault: Option<&str>,
        is_routine: bool,
    ) {
        let clipped = |text: &str| text.chars().take(LOGGED_CHARS).collect::<String>();
        let text = |member: &str, path: &[&str]| {
            let document = Document::parse(request.member(member)?).ok()?;
            let field = path.iter().copied().fold(document.root(), Field::at);
            field.text().filter(|text| !text.is_empty()).map(clipped)
        };
        macro_rules! line {
            ($level:ident) => {
                tracing::$level!(
                    policy = self.name,
                    mode,
                    uid = clipped(request.uid()),
                    operation = text("operation", &[]),
                    kind = text("kind", &["kind"]),
                    namespace = text("namespace", &[]),
                    name =
                        text("name", &[]).or_else(|| text("object", &["metadata", "generateName"])),
                    error = fault,
                    "{}",
                    outcome.name()
                )
            };
        }
        match fault {
            Some(_) => line!(error),
            None if is_routine => line!(debug),
            None => line!(info),
        }
    }
}

fn admission() -> Verdict {
    Verdict { allowed: true, ..Verdict::default() }
}
