//! The API server's order: defaults, built-in admission, mutating policies, schema, validating policies.

use std::{
    slice,
    sync::{Arc, atomic::Ordering::Relaxed},
};

use json_patch::Patch;
use serde_json::Value;
use tidegate_declaration::Operation;

use super::{
    API_SERVER, Options, Severity, Stage, apply,
    case::{Case, Members, Step, finding},
    view::{Lookout, View},
};
use crate::{Environment, Fault, Finding, Verdict};

/// The policies, and the cluster that they see.
pub struct Judge<'a> {
    /// By name.
    pub stages: &'a [&'a Stage],
    pub options: &'a Options,
    pub view: Arc<View>,
}

impl Judge<'_> {
    /// The whole way, or the rest of it for the cases that are [prepared](Self::prepare).
    pub fn decide(&self, cases: &mut [Case]) {
        let starts: Vec<_> =
            cases.iter().map(|case| self.lacks_priority(case).then(|| case.clone())).collect();
        self.prepare(cases);
        self.validate(cases);
        for (case, start) in cases.iter_mut().zip(starts) {
            self.weigh_unknown_class(case, start);
        }
    }

    /// Everything before the validating policies.
    pub fn prepare(&self, cases: &mut [Case]) {
        let mut due: Vec<_> = cases.iter_mut().filter(|case| !case.is_prepared).collect();
        for case in due.iter_mut().filter(|case| !case.target.is_review) {
            self.receive(case);
        }
        self.consult(true, &mut due);
        for case in due {
            case.is_prepared = true;
            if case.target.is_review {
                continue;
            }
            if case.goes_on() && !case.steps.is_empty() {
                case.admit_pod(&self.view);
            }
            if case.goes_on() {
                case.settle(self.options.seed);
            }
        }
    }

    /// The validating policies.
    pub fn validate(&self, cases: &mut [Case]) {
        let mut due: Vec<_> = cases.iter_mut().filter(|case| case.goes_on()).collect();
        self.consult(false, &mut due);
        for case in due.into_iter().filter(|it| it.target.kind.is_newer && it.asked.is_empty()) {
            let message = "no policy knows this version, so the cluster's verdict cannot be told";
            case.remark(Severity::Undecided, API_SERVER, [finding(&["apiVersion"], message)]);
        }
    }

    /// Everything before the mutating policies.
    fn receive(&self, case: &mut Case) {
        if case.operation == Operation::Update {
            let last = apply::last_applied(&case.old);
            self.complete_old(case);
            let is_native = case.target.kind.is_native();
            case.object = apply::apply(&case.old, &last, &case.object, is_native).into();
        }
        case.decode(if self.options.strict { Severity::Error } else { Severity::Warning });
        case.admit_pod(&self.view);
    }

    /// An object without a UID has never been stored, so it lacks what its creation would have added.
    fn complete_old(&self, case: &mut Case) {
        if case.old["metadata"]["uid"].is_null() {
            let target = Arc::clone(&case.target);
            let mut creation =
                Case::create(target, Value::clone(&case.old), case.namespace.clone());
            self.prepare(slice::from_mut(&mut creation));
            case.has_looked_up |= creation.has_looked_up;
            apply::add_missing(Arc::make_mut(&mut case.old), &creation.object);
        }
    }

    /// Asks the mutating or the validating policies. A refusal stops only the former.
    ///
    /// Each policy takes all the cases in a row, since its code is then in the processor's caches.
    fn consult(&self, mutating: bool, cases: &mut [&mut Case]) {
        let mut requests = vec![None; cases.len()];
        let stages = self.stages.iter().enumerate();
        for (position, stage) in stages.filter(|(_, stage)| stage.mutating == mutating) {
            for (case, request) in cases.iter_mut().zip(&mut requests) {
                if stage.applies_to(case, &self.view)
                    && (!mutating || case.goes_on())
                    && let Some(patch) = self.ask(position, case, request).filter(|_| mutating)
                {
                    *request = None;
                    if let Err(cause) = self.change(case, &stage.name, &patch) {
                        let fault =
                            Fault::InvalidAnswer(format!("its patch does not apply: {cause}"));
                        let finding = finding(&[], fault.to_string());
                        case.remark(Severity::Undecided, &stage.name, [finding]);
                    }
                }
            }
        }
    }

    fn change(&self, case: &mut Case, policy: &str, patch: &str) -> Result<(), String> {
        let patch: Patch = serde_json::from_str(patch).map_err(|error| error.to_string())?;
        let before = (self.options.patches || self.options.diffs).then(|| Arc::clone(&case.object));
        let object = Arc::make_mut(&mut case.object);
        json_patch::patch_unsafe(object, &patch).map_err(|error| error.to_string())?;
        if !object.is_object() {
            return Err("it leaves no object".into());
        }
        case.decode(Severity::Warning);
        let objects = before.map(|before| (before, Arc::clone(&case.object)));
        case.steps.push(Step { policy: policy.into(), objects });
        Ok(())
    }

    /// Notes a policy's findings and returns its patch. `request` is the case as JSON, if that is at hand.
    fn ask(
        &self,
        position: usize,
        case: &mut Case,
        request: &mut Option<Result<Members, Finding>>,
    ) -> Option<String> {
        let stage = self.stages[position];
        let members = match request.get_or_insert_with(|| case.members()) {
            Ok(members) => members,
            Err(too_large) => {
                case.refuse([too_large.clone()]);
                return None;
            }
        };
        case.asked.push(position);
        let verdict = match self.evaluate(stage, case, members) {
            Ok(verdict) => verdict,
            Err(fault) => {
                case.remark(Severity::Undecided, &stage.name, [finding(&[], fault.to_string())]);
                return None;
            }
        };
        let own_findings = verdict.findings.clone();
        let Verdict { allowed, findings, patch, warnings, .. } = (stage.enforce)(verdict);
        let overruled = own_findings.into_iter().filter(|_| allowed);
        let warnings = warnings.into_iter().map(|warning| finding(&[], warning));
        case.remark(Severity::Error, &stage.name, findings);
        case.remark(Severity::Warning, &stage.name, overruled.chain(warnings));
        patch
    }

    fn evaluate(
        &self,
        stage: &Stage,
        case: &mut Case,
        members: &Members,
    ) -> Result<Verdict, Fault> {
        let created =
            (case.operation == Operation::Create && !stage.reads().is_empty()).then(|| {
                let namespace = case.object["metadata"]["namespace"].as_str().unwrap_or_default();
                (Arc::clone(&case.target.kind), namespace.to_owned(), case.name.clone())
            });
        let lookout =
            Arc::new(Lookout { view: Arc::clone(&self.view), created, is_used: false.into() });
        let environment = Environment {
            cluster: Some(lookout.clone()),
            now: self.options.now,
            seed: case.seed(self.options.seed, &stage.name),
        };
        let result = stage.policy.evaluate(&case.target.request(members), environment);
        case.has_looked_up |= lookout.is_used.load(Relaxed);
        result.or_else(|fault| stage.policy.rejection(fault))
    }
}
