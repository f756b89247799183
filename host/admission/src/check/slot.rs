//! A document's place in the input, and what it has become so far.

use std::{mem, sync::Arc};

use foldhash::HashMap;
use serde_json::Value;
use tidegate_declaration::Operation;

use super::{
    Outcome, api_server,
    case::{Case, Target},
    object::Object,
    subject::Subject,
    view::Stored,
};
use crate::{
    cluster::PARTIAL,
    kinds::{Kind, text},
    manifest::{Entry, Flaw, Manifest, Source},
    workloads::Template,
};

/// How many slots are worked on together. Their trees stay in a core's own cache, and so does each
/// policy's code while it takes them in a row.
pub const GROUP: usize = 16;

pub struct Slot {
    source: Arc<Source>,
    state: State,
}

enum State {
    Waiting(Arc<Target>, Entry),
    Open(Box<Subject>),
    Judged(Box<Outcome>),
    Flawed(Flaw),
}

impl Slot {
    /// An entry that is sent to `target`, unless it is flawed. A review says itself where it is sent.
    pub fn new(source: Arc<Source>, entry: Entry, target: Option<Arc<Target>>) -> Self {
        let state = match target {
            Some(target) if target.kind.is("admission.k8s.io", "AdmissionReview") => {
                entry.parse(&source).and_then(review).into()
            }
            Some(target) => State::Waiting(target, entry),
            None => State::Flawed(entry.parse(&source).err().expect("a manifest has a target")),
        };
        Self { source, state }
    }

    /// Where it is sent, until it is judged.
    pub fn target(&self) -> Option<&Arc<Target>> {
        match &self.state {
            State::Waiting(target, _) => Some(target),
            _ => Some(&self.case()?.target),
        }
    }

    /// Its case, if it has been opened.
    pub fn case(&self) -> Option<&Case> {
        if let State::Open(subject) = &self.state { Some(&subject.case) } else { None }
    }

    /// Its subject, unless it turns out to be no manifest.
    pub fn open(&mut self, intake: &Intake<'_>) -> Option<&mut Subject> {
        self.state = match mem::replace(&mut self.state, State::Flawed(Flaw::Blank)) {
            State::Waiting(target, entry) => {
                entry.parse(&self.source).map(|manifest| intake.subject(target, manifest)).into()
            }
            other => other,
        };
        if let State::Open(subject) = &mut self.state { Some(subject) } else { None }
    }

    /// Puts an open subject's result in its place.
    pub fn close(&mut self, outcome: Outcome) {
        self.state = State::Judged(outcome.into());
    }

    pub fn into_result(self) -> (Arc<Source>, Result<Box<Outcome>, Flaw>) {
        let result = match self.state {
            State::Judged(outcome) => Ok(outcome),
            State::Flawed(flaw) => Err(flaw),
            State::Waiting(..) | State::Open(_) => unreachable!("every manifest is judged"),
        };
        (self.source, result)
    }
}

impl From<Result<Subject, Flaw>> for State {
    fn from(opened: Result<Subject, Flaw>) -> Self {
        opened.map_or_else(Self::Flawed, |subject| Self::Open(subject.into()))
    }
}

/// Those of one kind come to stand together, each in the order of the input.
pub fn by_kind<T>(items: impl Iterator<Item = T>, slot: impl Fn(&T) -> &Slot) -> Vec<T> {
    let mut kinds = HashMap::<_, Vec<_>>::default();
    for item in items {
        kinds.entry(slot(&item).target().map(Arc::as_ptr)).or_default().push(item);
    }
    kinds.into_values().flatten().collect()
}

/// A group, a kind, a namespace and a name.
type Identity<'a> = [&'a str; 4];

/// What turns a manifest into a request.
pub struct Intake<'a> {
    /// The objects that a manifest may update.
    held: HashMap<Identity<'a>, &'a Object>,
    default_namespace: &'a str,
}

impl<'a> Intake<'a> {
    pub fn new(held: &'a [Stored], default_namespace: &'a str) -> Self {
        let held = (held.iter())
            .filter(|(_, object)| object["metadata"]["annotations"][PARTIAL].is_null())
            .map(|(kind, object)| (identity(kind, object, default_namespace), object));
        Self { held: held.collect(), default_namespace }
    }

    fn subject(
        &self,
        target: Arc<Target>,
        Manifest { mut object, place, .. }: Manifest,
    ) -> Subject {
        let kind = &target.kind;
        kind.place(&mut object, self.default_namespace);
        api_server::drop_server_metadata(&mut object);
        let identity @ [.., namespace, name] = identity(kind, &object, self.default_namespace);
        let old = self.held.get(&identity).filter(|_| !name.is_empty()).map(|&old| old.clone());
        let namespace = if kind.is("", "Namespace") { name } else { namespace }.to_owned();

        let template = Template::of(kind, &object);
        let mut case = Case::create(target, object, namespace);
        if let Some(old) = old {
            (case.operation, case.old) = (Operation::Update, old);
        }
        Subject::new(place, case, template)
    }
}

fn identity<'a>(kind: &'a Kind, object: &'a Value, default: &'a str) -> Identity<'a> {
    let metadata = &object["metadata"];
    let namespace = match text(&metadata["namespace"]) {
        "" if kind.namespaced != Some(false) => default,
        given => given,
    };
    [&kind.group, &kind.name, namespace, text(&metadata["name"])]
}

fn review(Manifest { object, place, .. }: Manifest) -> Result<Subject, Flaw> {
    match Case::of_review(object) {
        Ok(case) => Ok(Subject::new(place, case, None)),
        Err(cause) => Err(Flaw::Broken(place.problem(&["request".into()], cause).into())),
    }
}
