//! The API server's order: defaults, built-in admission, mutating policies, schema, validating policies.

use std::sync::Arc;

use json_patch::{Patch, PatchOperation};
use serde_json::Value;
use tidegate_declaration::Operation;

use super::{
    API_SERVER, Options, Severity, Stage, apply,
    case::{Case, Step, finding},
    lookout::Lookout,
    view::View,
};
use crate::{Environment, Fault, Policy, Verdict, guest::Payload};

/// The policies, and the cluster that they see.
pub struct Judge<'a> {
    /// By name.
    pub stages: &'a [&'a Stage],
    pub options: &'a Options,
    pub view: Arc<View>,
}

/// What a case's policies share while it stays unchanged.
#[derive(Clone)]
struct Sent<'a> {
    /// The policy that the payload was written for.
    policy: &'a Policy,
    payload: Arc<Payload>,
    lookout: Arc<Lookout>,
}

impl<'a> Judge<'a> {
    /// The whole way, or the rest of it for the cases that are [prepared](Self::prepare).
    pub fn decide(&self, cases: &mut [&mut Case]) {
        self.prepare(cases);
        self.validate(cases);
        for case in cases {
            self.weigh_unknown_class(case);
        }
    }

    /// Everything before the validating policies.
    pub fn prepare(&self, cases: &mut [&mut Case]) {
        let mut due = those(cases, |case| !case.is_prepared);
        for case in due.iter_mut().filter(|case| !case.target.is_review) {
            self.note_unknown_class(case);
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
            case.unknown_class = case.find_unknown_class(&self.view).map(Into::into);
        }
    }

    /// The validating policies.
    pub fn validate(&self, cases: &mut [&mut Case]) {
        let mut due = those(cases, Case::goes_on);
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
            self.prepare(&mut [&mut creation]);
            case.has_looked_up |= creation.has_looked_up;
            apply::add_missing(case.old.edit(), &creation.object);
        }
    }

    /// Asks the mutating or the validating policies. A refusal stops only the former.
    ///
    /// Each policy takes all the cases in a row, since its code is then in the processor's caches.
    fn consult(&self, mutating: bool, cases: &mut [&mut Case]) {
        for alike in cases.chunk_by_mut(|one, other| one.is_like(other)) {
            let mut sent = vec![None; alike.len()];
            for (position, stage) in self.stages.iter().enumerate() {
                if stage.mutating != mutating || !stage.covers(&alike[0].target, alike[0].operation)
                {
                    continue;
                }
                let selects = stage.selection(&self.view);
                for (case, sent) in alike.iter_mut().zip(&mut sent) {
                    if selects(case)
                        && (!mutating || case.goes_on())
                        && let Some(patch) = self.ask(position, case, sent).filter(|_| mutating)
                    {
                        *sent = None;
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
    }

    fn change(&self, case: &mut Case, policy: &str, patch: &str) -> Result<(), String> {
        let patch: Patch = serde_json::from_str(patch).map_err(|error| error.to_string())?;
        let before = (self.options.patches || self.options.diffs).then(|| case.object.clone());
        let object = case.object.edit();
        json_patch::patch_unsafe(object, &patch).map_err(|error| error.to_string())?;
        if !object.is_object() {
            return Err("it leaves no object".into());
        }
        // Most patches add only labels or annotations, and the rest of the object is in shape.
        if patch.iter().all(stays_in_metadata) {
            case.decode_metadata();
        } else {
            case.decode(Severity::Warning);
        }
        let objects = before.map(|before| (before, case.object.clone()));
        case.steps.push(Step { policy: policy.into(), objects });
        Ok(())
    }

    /// Notes a policy's findings and returns its patch.
    fn ask(&self, position: usize, case: &mut Case, sent: &mut Option<Sent<'a>>) -> Option<String> {
        let stage = self.stages[position];
        let sent = match sent {
            Some(sent) if stage.policy.shares_payloads_with(sent.policy) => sent,
            _ => {
                let payload =
                    case.payload(&stage.policy).map_err(|large| case.refuse([large])).ok()?;
                sent.insert(Sent {
                    policy: &stage.policy,
                    payload,
                    lookout: Lookout::new(&self.view, case),
                })
            }
        };
        case.asked.push(position);
        let verdict = match self.evaluate(stage, case, sent) {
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
        Sent { payload, lookout, .. }: &Sent<'_>,
    ) -> Result<Verdict, Fault> {
        let environment = Environment {
            cluster: Some(lookout.clone()),
            now: self.options.now,
            seed: case.seed(self.options.seed, &stage.name),
        };
        let (policy, object) = (&stage.policy, case.object.json_if_set());
        let result =
            policy.evaluate_payload(policy.timeout, Arc::clone(payload), object, environment);
        case.has_looked_up |= lookout.is_used();
        result.or_else(|fault| policy.rejection(fault))
    }
}

fn stays_in_metadata(operation: &PatchOperation) -> bool {
    !matches!(operation, PatchOperation::Move(_))
        && operation.path().as_str().starts_with("/metadata/")
}

fn those<'a>(cases: &'a mut [&mut Case], wanted: impl Fn(&Case) -> bool) -> Vec<&'a mut Case> {
    cases.iter_mut().map(|case| &mut **case).filter(|case| wanted(case)).collect()
}
