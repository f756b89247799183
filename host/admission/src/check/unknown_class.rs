//! Pods that name a PriorityClass which was not given.

use serde_json::Value;
use tidegate_kit::spelling;

use super::{
    API_SERVER, Decision, Severity,
    case::{Case, Remark, finding},
    judge::Judge,
};
use crate::Finding;

/// A value from each range of priorities that Koordinator tells apart from zero.
const PRIORITY_BANDS: [i64; 4] = [3000, 5000, 7000, 9000];
const QOS_LABEL: &str = "koordinator.sh/qosClass";
const CLASS_NAME: [&str; 2] = ["spec", "priorityClassName"];

impl Judge<'_> {
    /// Keeps a copy of a new pod that is yet to be judged, if nothing says what its priority is.
    pub fn note_unknown_class(&self, case: &mut Case) {
        if case.find_unknown_class(&self.view).is_some()
            && case.object["spec"]["priority"].is_null()
        {
            case.without_priority = Some(case.clone().into());
        }
    }

    /// Qualifies the verdict on a pod of an unknown class.
    pub fn weigh_unknown_class(&self, case: &mut Case) {
        let Some(class) = case.unknown_class.take() else { return };
        if let Some(start) = case.without_priority.take() {
            self.try_priorities(case, &start, &class);
        }
        if let Some(classes) = self.view.live_priority_classes() {
            let message =
                format!("in the context {}", spelling::unknown("PriorityClass", &class, classes));
            case.remark(Severity::Warning, API_SERVER, [finding(&CLASS_NAME, message)]);
        }
    }

    /// Judges the pod with every value that can matter, and keeps what holds for them all.
    fn try_priorities(&self, case: &mut Case, start: &Case, class: &str) {
        let has_qos = case.object["metadata"]["labels"].get(QOS_LABEL).is_some();
        if case.asked.is_empty() || !has_qos && case.steps.is_empty() && case.goes_on() {
            return;
        }
        let mut trials = PRIORITY_BANDS.map(|assumed_priority| {
            let mut trial = start.clone();
            trial.assumed_priority = assumed_priority;
            trial
        });
        self.prepare(&mut trials.each_mut());
        self.validate(&mut trials.each_mut());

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
            let missing = format!("PriorityClass {}", Value::from(class));
            let message =
                format!("the verdict hangs on the value of {missing}, which was not given");
            case.refuse([Finding { missing: Some(missing), ..finding(&CLASS_NAME, message) }]);
        }
    }
}
