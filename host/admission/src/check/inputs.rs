//! All that a check is given, and the order in which objects that see one another are judged.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use serde_json::Value;
use tidegate_declaration::{Metadata, Operation};

use super::{
    Decision, Options, Report, Stage, api_server,
    case::{Case, Target},
    judge::Judge,
    subject::{Subject, conclude},
    view::{self, READ_BY_API_SERVER, Stored, View},
};
use crate::{
    Workers,
    cluster::PARTIAL,
    kinds::{Catalog, Kind, Served, text},
    manifest::{Manifest, Problem, Reading, Source},
    workloads::Template,
};

/// How often objects are mutated in view of one another. A tree of quotas needs a round for each level.
const MAX_ROUNDS: usize = 32;

/// Manifests and their context, parsed.
pub struct Inputs {
    subjects: Vec<Subject>,
    context: Vec<Stored>,
    /// Each sort of request that will be made.
    requests: Vec<(Arc<Target>, Operation)>,
    pods: Arc<Target>,
    problems: Vec<Problem>,
    skipped: usize,
    notes: Vec<String>,
}

impl Inputs {
    /// Parses the manifests to check and those of what the cluster holds.
    ///
    /// A namespaced object without a namespace is in `namespace`.
    pub fn read(
        sources: Vec<Source>,
        context: Vec<Source>,
        namespace: &str,
        workers: &impl Workers,
    ) -> Self {
        let has_context = !context.is_empty();
        let (mut input, mut context) =
            (Reading::of(sources, workers), Reading::of(context, workers));
        if has_context && context.manifests.is_empty() {
            context.notes.push("the context holds no objects".into());
        }
        let mut catalog = Catalog::new(context.definitions().chain(input.definitions()));
        let pods = Arc::new(Target::of(catalog.kind("v1", "Pod")));

        let typed = context
            .manifests
            .into_iter()
            .map(|it| (catalog.kind(&it.api_version, &it.kind), it.object));
        let held = workers.map(typed.collect(), |(kind, mut object)| {
            kind.place(&mut object, namespace);
            api_server::decode(&kind, &mut object);
            (kind, Arc::new(object))
        });
        let by_identity: HashMap<_, _> = (held.iter())
            .filter(|(_, object)| object["metadata"]["annotations"][PARTIAL].is_null())
            .map(|(kind, object)| (identity(kind, object, namespace), object))
            .collect();

        let mut targets = HashMap::new();
        let addressed = input.manifests.into_iter().map(|manifest| {
            let kind = catalog.kind(&manifest.api_version, &manifest.kind);
            let target =
                targets.entry(Arc::as_ptr(&kind)).or_insert_with(|| Arc::new(Target::of(kind)));
            (Arc::clone(target), manifest)
        });
        let subjects = workers.map(addressed.collect(), |(target, manifest)| {
            subject(target, manifest, &by_identity, namespace)
        });
        let subjects: Vec<_> = (subjects.into_iter())
            .filter_map(|subject| subject.map_err(|problem| input.problems.push(*problem)).ok())
            .collect();

        let mut namespaces: Vec<_> = subjects.iter().map(|it| &*it.start.namespace).collect();
        namespaces.dedup();
        let presumed = view::presumed_objects(namespaces.into_iter().collect(), workers);
        let presumed = presumed
            .map(|it| (catalog.kind(text(&it["apiVersion"]), text(&it["kind"])), it.into()));
        let stored = presumed.chain(held).collect();
        let requests = requests(&subjects, &pods);
        Self {
            notes: [
                input.notes,
                context.notes,
                catalog.newer_versions(),
                unchecked_rules(&requests),
            ]
            .concat(),
            problems: [context.problems, input.problems].concat(),
            skipped: input.skipped,
            context: stored,
            subjects,
            requests,
            pods,
        }
    }

    /// Whether a policy's rules cover any of the requests. A check may leave out the policies that do not.
    pub fn needs(&self, policy: &Metadata) -> bool {
        self.requests.iter().any(|(target, operation)| target.is_covered_by(policy, *operation))
    }

    /// Judges every object.
    pub fn check(self, stages: &[Stage], options: &Options, workers: &impl Workers) -> Report {
        let mut stages: Vec<_> =
            stages.iter().filter(|stage| self.needs(&stage.policy.module.metadata)).collect();
        stages.sort_by_key(|stage| &stage.name);
        let Self { mut subjects, context, requests, pods, problems, skipped, notes } = self;

        // Objects are context for one another as they would be stored, so those that are read go first.
        let read_by = |mutating: bool| -> HashSet<&str> {
            let stages = stages.iter().filter(|stage| stage.mutating || !mutating);
            let reads = stages.flat_map(|stage| stage.reads()).map(|read| &*read.kind);
            reads.chain(READ_BY_API_SERVER.map(|(_, kind)| kind)).collect()
        };
        let (read_early, read_at_all) = (read_by(true), read_by(false));
        let is_early = |kind: &Kind| read_early.contains(&*kind.name);
        // Whether a CRD may be deleted hangs on a kind that no policy can declare.
        let deletes = requests.iter().any(|(_, operation)| *operation == Operation::Delete);
        let is_read = |kind: &Kind| deletes || read_at_all.contains(&*kind.name);
        let judge =
            |subjects: &[Subject], is_seen: &dyn Fn(&Kind) -> bool, previous: &View| Judge {
                stages: &stages,
                options,
                view: View::new(
                    stored(&context, subjects).filter(|(kind, _)| is_seen(kind)),
                    previous,
                ),
            };

        let mut early_judge = judge(&subjects, &is_early, &View::default());
        for _ in 0..MAX_ROUNDS {
            let is_due = |subject: &Subject| {
                is_early(&subject.start.target.kind)
                    && subject.prepared.as_ref().is_none_or(|case| case.has_looked_up)
            };
            if !prepare(&mut subjects, is_due, &early_judge, workers) {
                break;
            }
            early_judge = judge(&subjects, &is_early, &early_judge.view);
        }
        let is_due =
            |subject: &Subject| is_read(&subject.start.target.kind) && subject.prepared.is_none();
        prepare(&mut subjects, is_due, &early_judge, workers);

        let judge = judge(&subjects, &is_read, &early_judge.view);
        let results = workers.batches(subjects, |batch| conclude(batch, &judge, &pods));
        workers.discard((judge, early_judge, context));
        Report::new(results, problems, skipped, notes, &stages)
    }
}

/// Takes the subjects that are due up to the validating policies. Says whether any came out anew.
fn prepare(
    subjects: &mut [Subject],
    is_due: impl Fn(&Subject) -> bool,
    judge: &Judge<'_>,
    workers: &impl Workers,
) -> bool {
    let due = subjects.iter_mut().filter(|it| !it.start.target.is_review && is_due(it));
    let changed = workers.batches(due.collect(), |batch| {
        let mut cases: Vec<_> = batch.iter().map(|subject| subject.start.clone()).collect();
        judge.prepare(&mut cases);
        let renew = |(subject, case): (&mut Subject, Case)| {
            let earlier = subject.prepared.as_ref();
            let is_same =
                earlier.is_some_and(|it| it.object == case.object && it.remarks == case.remarks);
            if !is_same {
                subject.prepared = Some(case);
            }
            !is_same
        };
        batch.into_iter().zip(cases).map(renew).collect()
    });
    changed.contains(&true)
}

/// The context, and the subjects that nothing has refused yet.
fn stored<'a>(
    context: &'a [Stored],
    subjects: &'a [Subject],
) -> impl Iterator<Item = (&'a Arc<Kind>, &'a Arc<Value>)> {
    let cases =
        (subjects.iter().map(|subject| subject.prepared.as_ref().unwrap_or(&subject.start)))
            .filter(|case| !case.target.is_review && case.decision() != Decision::Denied)
            .map(|case| (&case.target.kind, &case.object));
    let held = context.iter().map(|(kind, object)| (kind, object));
    held.chain(cases)
}

/// A group, a kind, a namespace and a name.
type Identity<'a> = [&'a str; 4];

fn identity<'a>(kind: &'a Kind, object: &'a Value, default: &'a str) -> Identity<'a> {
    let metadata = &object["metadata"];
    let namespace = match text(&metadata["namespace"]) {
        "" if kind.namespaced != Some(false) => default,
        given => given,
    };
    [&kind.group, &kind.name, namespace, text(&metadata["name"])]
}

fn subject(
    target: Arc<Target>,
    Manifest { mut object, place, .. }: Manifest,
    held: &HashMap<Identity<'_>, &Arc<Value>>,
    default_namespace: &str,
) -> Result<Subject, Box<Problem>> {
    let kind = Arc::clone(&target.kind);
    if kind.is("admission.k8s.io", "AdmissionReview") {
        let start =
            Case::of_review(object).map_err(|cause| place.problem(&["request".into()], cause))?;
        return Ok(Subject { place, start, prepared: None, template: None });
    }
    kind.place(&mut object, default_namespace);
    api_server::drop_server_metadata(&mut object);
    let identity @ [.., namespace, name] = identity(&kind, &object, default_namespace);
    let old = held.get(&identity).filter(|_| !name.is_empty()).map(|&old| Arc::clone(old));
    let namespace = if kind.is("", "Namespace") { name } else { namespace }.to_owned();

    let template = Template::of(&kind, &object);
    let mut start = Case::create(target, object, namespace);
    if let Some(old) = old {
        (start.operation, start.old) = (Operation::Update, old);
    }
    Ok(Subject { place, start, prepared: None, template })
}

fn requests(subjects: &[Subject], pods: &Arc<Target>) -> Vec<(Arc<Target>, Operation)> {
    let (mut requests, mut seen) = (Vec::new(), HashSet::new());
    for Subject { start: Case { target, operation, .. }, template, .. } in subjects {
        // What is updated may first have to be created.
        let creation = (!target.is_review).then_some((target, Operation::Create));
        let of_pod = template.map(|_| (pods, Operation::Create));
        for (target, operation) in
            [Some((target, *operation)), creation, of_pod].into_iter().flatten()
        {
            if seen.insert((Arc::as_ptr(target), operation as u8)) {
                requests.push((Arc::clone(target), operation));
            }
        }
    }
    requests
}

fn unchecked_rules(requests: &[(Arc<Target>, Operation)]) -> Vec<String> {
    let kinds = requests.iter().map(|(target, _)| &target.kind).filter(
        |kind| matches!(&kind.served, Served::Known { schema, .. } if schema.has_unchecked_rules()),
    );
    let note = |name| {
        format!("the given CRD of {name} has CEL rules or Unicode patterns, which were not checked")
    };
    kinds.map(|kind| &kind.name).collect::<BTreeSet<_>>().into_iter().map(note).collect()
}
