//! The API server's order: defaults, built-in admission, mutating policies, schema, validating policies.

use std::sync::Arc;

use json_patch::Patch;
use serde_json::Value;
use tidegate_declaration::Operation;
use tidegate_kit::spelling;

use super::{
    API_SERVER, Decision, Options, Severity, Stage, apply,
    case::{Case, Remark, Step, finding},
    view::{Lookout, View},
};
use crate::{Environment, Fault, Finding, Request, RequestError, Verdict};

/// The largest object that the API server takes.
const MAX_OBJECT_BYTES: usize = 3 << 20;
/// A value from each range of priorities that Koordinator tells apart from zero.
const PRIORITY_BANDS: [i64; 4] = [3000, 5000, 7000, 9000];
const QOS_LABEL: &str = "koordinator.sh/qosClass";

/// The policies, and the cluster that they see.
pub struct Judge<'a> {
    /// By name.
    pub stages: &'a [&'a Stage],
    pub options: &'a Options,
    pub view: Arc<View>,
}

impl Judge<'_> {
    /// Everything before the validating policies.
    pub fn prepare(&self, case: &mut Case) {
        if case.target.is_review {
            return self.mutate(case);
        }
        if case.operation == Operation::Update {
            let last = apply::last_applied(&case.old);
            self.complete_old(case);
            let is_native = case.target.kind.is_native();
            case.object = apply::apply(&case.old, &last, &case.object, is_native).into();
        }
        case.decode(if self.options.strict { Severity::Error } else { Severity::Warning });
        case.admit_pod(&self.view);
        self.mutate(case);
        if case.goes_on() && !case.steps.is_empty() {
            case.admit_pod(&self.view);
        }
        if case.goes_on() {
            case.settle(self.options.seed);
        }
    }

    /// The validating policies, for a case that is [prepared](Self::prepare).
    pub fn validate(&self, case: &mut Case) {
        if !case.goes_on() {
            return;
        }
        let mut request = None;
        for (position, stage) in self.stages.iter().enumerate() {
            if !stage.mutating && stage.applies_to(case, &self.view) {
                self.ask(position, case, &mut request);
            }
        }
        if let Some(class) = case.unknown_class(&self.view)
            && let Some(classes) = self.view.live_priority_classes()
        {
            let message = spelling::unknown("PriorityClass", class, classes);
            let absent =
                finding(&["spec", "priorityClassName"], format!("in the context {message}"));
            case.remark(Severity::Warning, API_SERVER, [absent]);
        }
        if case.target.kind.is_newer && case.asked.is_empty() {
            let message = "no policy knows this version, so the cluster's verdict cannot be told";
            case.remark(Severity::Undecided, API_SERVER, [finding(&["apiVersion"], message)]);
        }
    }

    /// The whole way. A pod of an unknown PriorityClass is tried with every value that can matter.
    pub fn decide(&self, mut case: Case) -> Case {
        let is_open =
            case.unknown_class(&self.view).is_some() && case.object["spec"]["priority"].is_null();
        let start = is_open.then(|| case.clone());
        let run = |case: &mut Case| {
            self.prepare(case);
            self.validate(case);
        };
        run(&mut case);
        let (Some(start), Some(class)) = (start, case.unknown_class(&self.view)) else {
            return case;
        };
        let has_qos = case.object["metadata"]["labels"].get(QOS_LABEL).is_some();
        if case.asked.is_empty() || !has_qos && case.steps.is_empty() && case.goes_on() {
            return case;
        }

        let missing = format!("PriorityClass {}", Value::from(class));
        let trials = PRIORITY_BANDS.map(|assumed_priority| {
            let mut trial = start.clone();
            trial.assumed_priority = assumed_priority;
            run(&mut trial);
            trial
        });
        let is_certain =
            |remark: &Remark| trials.iter().all(|trial| trial.remarks.contains(remark));
        let is_same = trials.iter().all(|trial| trial.decision() == case.decision());
        let is_denied = case.decision() == Decision::Denied;
        let has_certain_error =
            case.remarks.iter().any(|it| it.severity == Severity::Error && is_certain(it));
        if has_certain_error || !is_same {
            case.remarks.retain(is_certain);
        }
        if !is_same || has_qos && !is_denied {
            let message =
                format!("the verdict hangs on the value of {missing}, which was not given");
            let open = finding(&["spec", "priorityClassName"], message);
            case.refuse([Finding { missing: Some(missing), ..open }]);
        }
        case
    }

    /// An object without a UID has never been stored, so it lacks what its creation would have added.
    fn complete_old(&self, case: &mut Case) {
        if case.old["metadata"]["uid"].is_null() {
            let target = Arc::clone(&case.target);
            let mut creation =
                Case::create(target, Value::clone(&case.old), case.namespace.clone());
            self.prepare(&mut creation);
            apply::add_missing(Arc::make_mut(&mut case.old), &creation.object);
        }
    }

    fn mutate(&self, case: &mut Case) {
        let mut request = None;
        for (position, stage) in self.stages.iter().enumerate() {
            if stage.mutating
                && stage.applies_to(case, &self.view)
                && case.goes_on()
                && let Some(patch) = self.ask(position, case, &mut request)
            {
                request = None;
                if let Err(cause) = self.change(case, &stage.name, &patch) {
                    let fault = Fault::InvalidAnswer(format!("its patch does not apply: {cause}"));
                    case.remark(
                        Severity::Undecided,
                        &stage.name,
                        [finding(&[], fault.to_string())],
                    );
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
        request: &mut Option<Vec<u8>>,
    ) -> Option<String> {
        let stage = self.stages[position];
        let bytes = request.get_or_insert_with(|| case.to_request());
        let request = match Request::parse(bytes) {
            Ok(request) if request.member("object").map_or(0, str::len) <= MAX_OBJECT_BYTES => {
                request
            }
            Ok(_) | Err(RequestError::TooLarge) => {
                let message = format!("the object is larger than {} MiB", MAX_OBJECT_BYTES >> 20);
                case.refuse([finding(&[], message)]);
                return None;
            }
            Err(error) => {
                case.remark(Severity::Undecided, API_SERVER, [finding(&[], error.to_string())]);
                return None;
            }
        };
        case.asked.push(position);
        let result = stage.policy.evaluate(&request, self.environment(stage, case));
        let verdict = match result.or_else(|fault| stage.policy.rejection(fault)) {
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

    fn environment(&self, stage: &Stage, case: &Case) -> Environment {
        let created =
            (case.operation == Operation::Create && !stage.reads().is_empty()).then(|| {
                let namespace = case.object["metadata"]["namespace"].as_str().unwrap_or_default();
                (Arc::clone(&case.target.kind), namespace.to_owned(), case.name.clone())
            });
        Environment {
            cluster: Some(Arc::new(Lookout { view: Arc::clone(&self.view), created })),
            now: self.options.now,
            seed: case.seed(self.options.seed, &stage.name),
        }
    }
}
