//! All that a check is given, as the requests that it stands for.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex},
};

use foldhash::{HashMap, HashSet};
use tidegate_declaration::{Metadata, Operation};

use super::{
    Options, Outcome, Report, Stage, api_server,
    case::Target,
    judge::Judge,
    object::Object,
    rounds::Rounds,
    slot::{GROUP, Intake, Slot, by_kind},
    subject::conclude,
    view::Stored,
};
use crate::{
    Workers,
    kinds::{Catalog, Served},
    manifest::{Entry, Manifest, Problem, Reading, Source},
};

/// Manifests and their context, read far enough to tell which policies they need.
pub struct Inputs {
    slots: Vec<Slot>,
    namespace: String,
    context: Vec<Stored>,
    /// Each sort of request that may be made.
    requests: Vec<(Arc<Target>, Operation)>,
    pods: Arc<Target>,
    problems: Vec<Problem>,
    notes: Vec<String>,
}

impl Inputs {
    /// Takes the manifests to check and those of what the cluster holds.
    ///
    /// A namespaced object without a namespace is in `namespace`.
    pub fn read(
        sources: Vec<Source>,
        context: Vec<Source>,
        namespace: &str,
        workers: &impl Workers,
    ) -> Self {
        let has_context = !context.is_empty();
        let (entries, mut context) = (Entry::all(sources, workers), Reading::of(context, workers));
        if has_context && context.manifests.is_empty() {
            context.notes.push("the context holds no objects".into());
        }
        let parsed = entries.iter().filter_map(|(_, entry)| entry.manifest());
        let mut catalog =
            Catalog::new(context.manifests.iter().chain(parsed).filter_map(Manifest::definition));
        let pods = Arc::new(Target::of(catalog.kind("v1", "Pod")));

        let typed = context
            .manifests
            .into_iter()
            .map(|it| (catalog.kind(&it.api_version, &it.kind), it.object));
        let held = workers.map(typed.collect(), |(kind, mut object)| {
            kind.place(&mut object, namespace);
            api_server::decode(&kind, &mut object);
            (kind, Object::from(object))
        });

        let targets = Mutex::new(Targets { catalog: &mut catalog, made: HashMap::default() });
        let slots = workers.batches(entries, |batch| {
            let targets = targets.lock().expect("no thread has panicked").of(&batch);
            let slot = |((source, entry), target)| Slot::new(source, entry, target);
            batch.into_iter().zip(targets).map(slot).collect()
        });
        let requests = requests(&slots, &held, &pods);
        Self {
            notes: [context.notes, catalog.newer_versions()].concat(),
            problems: context.problems,
            namespace: namespace.into(),
            slots,
            context: held,
            requests,
            pods,
        }
    }

    /// Whether a policy's rules may cover any of the requests. A check may leave out the policies whose rules do not.
    pub fn needs(&self, policy: &Metadata) -> bool {
        self.requests.iter().any(|(target, operation)| target.is_covered_by(policy, *operation))
    }

    /// Judges every object.
    pub fn check(self, stages: &[Stage], options: &Options, workers: &impl Workers) -> Report {
        let mut stages: Vec<_> =
            stages.iter().filter(|stage| self.needs(&stage.policy.module.metadata)).collect();
        stages.sort_by_key(|stage| &stage.name);
        let Self { mut slots, namespace, context, requests, pods, problems, notes } = self;
        let intake = Intake::new(&context, &namespace);

        let mut judge = Judge { stages: &stages, options, view: Arc::default() };
        let deletes = requests.iter().any(|(_, operation)| *operation == Operation::Delete);
        Rounds { judge: &mut judge, intake: &intake, context: &context, workers }
            .prepare(&mut slots, deletes);

        workers.batches(by_kind(slots.iter_mut(), |slot| slot), |mut batch| {
            batch.chunks_mut(GROUP).map(|group| finish(group, &judge, &intake, &pods)).collect()
        });
        workers.discard((judge, context));

        let input = Reading::sort_out(slots.into_iter().map(Slot::into_result));
        let notes = [input.notes, notes, unchecked_rules(&requests, &input.manifests)].concat();
        let problems = [problems, input.problems].concat();
        Report::new(input.manifests, problems, input.skipped, notes, &stages)
    }
}

/// Takes a group the rest of its way. Only its results are kept.
fn finish(group: &mut [&mut Slot], judge: &Judge<'_>, intake: &Intake<'_>, pods: &Arc<Target>) {
    let (positions, mut subjects): (Vec<_>, Vec<_>) = (group.iter_mut().enumerate())
        .filter_map(|(position, slot)| Some((position, slot.open(intake)?)))
        .unzip();
    for (position, outcome) in positions.into_iter().zip(conclude(&mut subjects, judge, pods)) {
        group[position].close(outcome);
    }
}

/// One target for each kind and version.
struct Targets<'a> {
    catalog: &'a mut Catalog,
    /// By the address of their kind.
    made: HashMap<usize, Arc<Target>>,
}

impl Targets<'_> {
    fn of(&mut self, entries: &[(Arc<Source>, Entry)]) -> Vec<Option<Arc<Target>>> {
        let target = |(source, entry): &(Arc<Source>, Entry)| {
            let [api_version, kind] = entry.heading(source)?;
            let kind = self.catalog.kind(api_version, kind);
            let made = self.made.entry(Arc::as_ptr(&kind).addr());
            Some(Arc::clone(made.or_insert_with(|| Target::of(kind).into())))
        };
        entries.iter().map(target).collect()
    }
}

fn requests(slots: &[Slot], held: &[Stored], pods: &Arc<Target>) -> Vec<(Arc<Target>, Operation)> {
    let held: HashSet<_> = held.iter().map(|(kind, _)| (&kind.group, &kind.name)).collect();
    let (mut requests, mut seen) = (Vec::new(), HashSet::default());
    for slot in slots {
        let Some(target) = slot.target().filter(|&it| seen.insert(Arc::as_ptr(it))) else {
            continue;
        };
        let mut add = |target, operation| requests.push((Arc::clone(target), operation));
        if let Some(review) = slot.case() {
            add(target, review.operation);
            continue;
        }
        // What is updated may first have to be created.
        add(target, Operation::Create);
        if held.contains(&(&target.kind.group, &target.kind.name)) {
            add(target, Operation::Update);
        }
        if target.kind.has_pods() {
            add(pods, Operation::Create);
        }
    }
    requests
}

fn unchecked_rules(requests: &[(Arc<Target>, Operation)], results: &[Box<Outcome>]) -> Vec<String> {
    let kinds = requests.iter().map(|(target, _)| &target.kind).filter(
        |kind| matches!(&kind.served, Served::Known { schema, .. } if schema.has_unchecked_rules()),
    );
    let note = |name| {
        format!("the given CRD of {name} has CEL rules or Unicode patterns, which were not checked")
    };
    let names: BTreeSet<_> = kinds.map(|kind| &kind.name).collect();
    // A document of the kind may have turned out to be a template.
    names.into_iter().filter(|&name| results.iter().any(|it| it.kind == *name)).map(note).collect()
}
