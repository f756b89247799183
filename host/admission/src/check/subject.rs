//! One object of the input, from its text to its result.

use std::sync::Arc;

use json_patch::Patch;
use serde_json::Value;

use super::{
    Change, Decision, Diagnostic, Outcome, Stage,
    case::{Case, Remark, Target},
    changes,
    judge::Judge,
    object::Object,
};
use crate::{
    Path, Segment,
    kinds::text,
    manifest::{Location, Place},
    workloads::Template,
};

/// Finding a field takes time that grows with its object, so later findings point at the object.
const MAX_LOCATED: usize = 500;

pub struct Subject {
    origin: Origin,
    pub case: Case,
}

/// What a subject's result needs, beside its cases.
struct Origin {
    place: Place,
    template: Option<Template>,
    /// The manifest, if a patch for it may be needed.
    written: Option<Object>,
    namespace: Option<String>,
    name: String,
}

impl Subject {
    pub fn new(place: Place, case: Case, template: Option<Template>) -> Self {
        let (namespace, name) = identity(&case);
        Self { origin: Origin { place, template, written: None, namespace, name }, case }
    }

    /// Its case, for a judge to work on. The manifest is copied only for the sake of a patch.
    pub fn begin(&mut self, judge: &Judge<'_>) -> &mut Case {
        let Self { origin, case } = self;
        let may_change =
            |stage: &&Stage| stage.mutating && stage.covers(&case.target, case.operation);
        if judge.options.patches && !case.is_prepared && judge.stages.iter().any(may_change) {
            origin.written = Some(case.object.clone());
        }
        case
    }

    /// Its template, unless it has been stopped itself.
    fn due_template(&self) -> Option<Template> {
        self.origin.template.filter(|_| self.case.goes_on())
    }
}

/// Judges subjects, and the pods of their templates. `pods` is where those are sent.
pub fn conclude(
    subjects: &mut [&mut Subject],
    judge: &Judge<'_>,
    pods: &Arc<Target>,
) -> Vec<Outcome> {
    judge.decide(&mut subjects.iter_mut().map(|subject| subject.begin(judge)).collect::<Vec<_>>());

    let first_pods = subjects.iter().filter_map(|subject| {
        let Case { object, namespace, name, .. } = &subject.case;
        let pod = subject.due_template()?.pod(object, namespace, name);
        Some(Case::create(Arc::clone(pods), pod, namespace.clone()))
    });
    let mut first_pods: Vec<_> = first_pods.collect();
    judge.decide(&mut first_pods.iter_mut().collect::<Vec<_>>());

    let mut first_pods = first_pods.into_iter();
    let results = subjects.iter_mut().map(|subject| {
        let pod = subject.due_template().and_then(|template| Some((template, first_pods.next()?)));
        subject.origin.outcome(&subject.case, pod.as_ref(), judge)
    });
    results.collect()
}

impl Origin {
    fn outcome(
        &mut self,
        own: &Case,
        pod: Option<&(Template, Case)>,
        judge: &Judge<'_>,
    ) -> Outcome {
        let Self { place, template, written, namespace, name } = self;
        let cases = || std::iter::once(own).chain(pod.iter().map(|(_, pod)| pod));

        let mut findings = diagnostics(place, own, &Path::default());
        findings.extend(
            pod.iter().flat_map(|(template, pod)| diagnostics(place, pod, &template.path())),
        );
        findings.sort_by_key(|finding| (finding.location.line, finding.location.column));
        let verdict = Decision::of(findings.iter().map(|finding| finding.severity));
        let is_admitted = verdict == Decision::Admitted;

        let steps = cases().flat_map(|case| &case.steps);
        let changes = steps.map(|step| {
            let objects = step.objects.as_ref().filter(|_| judge.options.diffs);
            let diff = objects.map(|(before, after)| changes::diff(before, after));
            Change { policy: step.policy.clone(), diff }
        });
        let manifest = written.as_ref().unwrap_or(&own.object);
        let asked = cases().flat_map(|case| &case.asked);
        Outcome {
            file: place.file(),
            line: place.line(),
            kind: own.target.kind.name.clone(),
            namespace: namespace.take(),
            name: std::mem::take(name),
            operation: own.operation,
            verdict,
            findings,
            patch: if is_admitted && judge.options.patches {
                patch(manifest, own, pod)
            } else {
                Patch::default()
            },
            policies: asked.map(|&position| judge.stages[position].name.clone()).collect(),
            changes: changes.collect(),
            has_template: template.is_some(),
            stored: (is_admitted && judge.options.objects && !own.object.is_null())
                .then(|| Value::clone(&own.object)),
        }
    }
}

/// An object's namespace and name, as its author would know it.
fn identity(case: &Case) -> (Option<String>, String) {
    let metadata = &if case.object.is_null() { &case.old } else { &case.object }["metadata"];
    let first = |texts: &[&str]| texts.iter().find(|it| !it.is_empty()).map(|&it| it.to_owned());
    let requested = if case.target.is_review && !case.target.kind.is("", "Namespace") {
        &*case.namespace
    } else {
        ""
    };
    (
        first(&[text(&metadata["namespace"]), requested]),
        first(&[text(&metadata["name"]), &case.name, text(&metadata["generateName"])])
            .unwrap_or_default(),
    )
}

/// A case's remarks, each at its place in the manifest. `within` leads to the case's object.
fn diagnostics(place: &Place, case: &Case, within: &Path) -> Vec<Diagnostic> {
    let mut of_object = None;
    let diagnose = |(position, Remark { severity, author, finding }): (usize, &Remark)| {
        let path = Path([&within.0[..], &finding.path.0].concat());
        let outer: &[Segment] = match path.0.first() {
            _ if !case.target.is_review => &[],
            Some(first) if *first == "oldObject".into() => &["request".into()],
            _ if case.object.is_null() => &["request".into(), "oldObject".into()],
            _ => &["request".into(), "object".into()],
        };
        let location = if position < MAX_LOCATED {
            locate(place, &[outer, &path.0].concat())
        } else {
            of_object.get_or_insert_with(|| place.locate(&[])).clone()
        };
        Diagnostic {
            severity: *severity,
            policy: author.clone(),
            path: path.to_string(),
            message: finding.message.clone(),
            missing: finding.missing.clone(),
            location,
        }
    };
    case.remarks.iter().enumerate().map(diagnose).collect()
}

/// A field that the API server fills in is shown by the one that it follows from.
fn locate(place: &Place, path: &[Segment]) -> Location {
    let origin = path.iter().map(|segment| match segment {
        Segment::Key(key) if key == "priority" => "priorityClassName".into(),
        Segment::Key(key) if key == "requests" => "limits".into(),
        other => other.clone(),
    });
    let origin: Vec<_> = origin.collect();
    place.locate(if !place.has(path) && place.has(&origin) { &origin } else { path })
}

/// The policies' changes to an object and to its pod, as a patch for the manifest.
fn patch(manifest: &Value, own: &Case, pod: Option<&(Template, Case)>) -> Patch {
    fn ends(case: &Case) -> Option<(&Value, &Value)> {
        Some((&case.steps.first()?.objects.as_ref()?.0, &case.steps.last()?.objects.as_ref()?.1))
    }
    let of_pod = pod.and_then(|(template, pod)| Some((template.pointer, ends(pod)?)));
    if of_pod.is_none() && own.steps.is_empty() {
        return Patch::default();
    }
    let mut changed = manifest.clone();
    if let Some((before, after)) = ends(own) {
        changes::carry_over(&mut changed, before, after);
    }
    if let Some((pointer, (before, after))) = of_pod
        && let Some(template) = changed.pointer_mut(pointer)
    {
        // A policy may name the pod, but a template has no name.
        let mut before = before.clone();
        if let Some(name) = after["metadata"].get("name")
            && let Some(Value::Object(metadata)) = before.get_mut("metadata")
        {
            metadata.insert("name".into(), name.clone());
        }
        changes::carry_over(template, &before, after);
    }
    json_patch::diff(manifest, &changed)
}
