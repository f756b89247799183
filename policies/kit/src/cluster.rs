//! Cluster look-ups, through Kubewarden's host calls.

use std::{borrow::Cow, cell::RefCell};

use elsa::FrozenVec;
use serde::{Deserialize, Serialize};

use crate::{
    Document, Field, Finding, Host, Path, Segment, json::push_json, sorted_by_key,
    verdict::describe_mistyped,
};

/// Which cluster objects a rule asks for. `policy!` makes one for each kind in `metadata.yml`.
#[derive(Clone, Copy, Debug)]
pub struct Lookup<'a> {
    api_version: &'a str,
    kind: &'a str,
    fields: &'a [&'a str],
    namespace: Option<&'a str>,
    name: Option<&'a str>,
    label: Option<(&'a str, &'a str)>,
    listed: Option<(&'a str, &'a str)>,
}

impl<'a> Lookup<'a> {
    /// Every object of a kind, with its metadata and the given dotted `fields` (none means all).
    pub const fn of(api_version: &'a str, kind: &'a str, fields: &'a [&'a str]) -> Self {
        Self { api_version, kind, fields, namespace: None, name: None, label: None, listed: None }
    }

    /// Only those in a namespace.
    pub const fn in_namespace(self, namespace: &'a str) -> Self {
        Self { namespace: Some(namespace), ..self }
    }

    /// Only those with a name.
    pub const fn named(self, name: &'a str) -> Self {
        Self { name: Some(name), ..self }
    }

    /// Only those whose label `key` is `value`.
    pub const fn labelled(self, key: &'a str, value: &'a str) -> Self {
        Self { label: Some((key, value)), ..self }
    }

    /// Only those whose annotation `key` is a JSON list of strings that holds `item`.
    pub const fn listing(self, key: &'a str, item: &'a str) -> Self {
        Self { listed: Some((key, item)), ..self }
    }

    fn narrowing(self) -> Narrowing<'a> {
        let pair = |(key, value): (&'a str, &'a str)| (key.into(), value.into());
        let (namespace, name) = (self.namespace.map(Cow::from), self.name.map(Cow::from));
        Narrowing { namespace, name, label: self.label.map(pair), listed: self.listed.map(pair) }
    }

    fn admits(self, object: Field<'_>) -> bool {
        let object = object.lenient();
        self.namespace.is_none_or(|namespace| object.namespace() == namespace)
            && self.name.is_none_or(|name| object.name() == name)
            && self.label.is_none_or(|(key, value)| object.labels().get(key) == Some(value))
            && self.listed.is_none_or(|(key, item)| {
                Narrowing::listed_items(object.annotations().at(key).str())
                    .iter()
                    .any(|listed| listed == item)
            })
    }
}

/// What a list call may add under tidegate, whose host answers it from an index.
///
/// Kubewarden is never told: it would keep a watch for each distinct selector until it exits.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Narrowing<'a> {
    /// See [`Lookup::in_namespace`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<Cow<'a, str>>,
    /// See [`Lookup::named`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<Cow<'a, str>>,
    /// See [`Lookup::labelled`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<(Cow<'a, str>, Cow<'a, str>)>,
    /// See [`Lookup::listing`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub listed: Option<(Cow<'a, str>, Cow<'a, str>)>,
}

impl Narrowing<'_> {
    /// The items of an annotation that is a JSON list of strings; none for any other text.
    pub fn listed_items(annotation: &str) -> Vec<String> {
        let Some(list) = annotation
            .trim_start()
            .starts_with('[')
            .then(|| Document::parse(annotation).ok())
            .flatten()
        else {
            return Vec::new();
        };
        let items = list.root().items().map(|item| item.str().to_owned()).collect();
        if list.mistyped().is_empty() { items } else { Vec::new() }
    }
}

#[derive(Serialize)]
struct Call<'a> {
    api_version: &'a str,
    kind: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    field_masks: &'a [&'a str],
    #[serde(skip_serializing_if = "Option::is_none")]
    narrowing: Option<Narrowing<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    namespace: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    disable_cache: Option<bool>,
}

impl<'a> Call<'a> {
    fn all(lookup: Lookup<'a>) -> Self {
        let Lookup { api_version, kind, fields, .. } = lookup;
        Self {
            api_version,
            kind,
            field_masks: fields,
            narrowing: None,
            name: None,
            namespace: None,
            disable_cache: None,
        }
    }
}

struct Answer {
    payload: Vec<u8>,
    kind: String,
    document: Document<'static>,
}

/// One evaluation's look-ups.
pub(crate) struct Cluster<'a> {
    host: &'a dyn Host,
    host_narrows: bool,
    answers: FrozenVec<Box<Answer>>,
    failure: RefCell<Option<String>>,
}

impl<'a> Cluster<'a> {
    pub fn new(host: &'a dyn Host, host_narrows: bool) -> Self {
        Self { host, host_narrows, answers: FrozenVec::new(), failure: RefCell::default() }
    }

    pub fn list(&self, lookup: Lookup<'_>) -> Vec<Field<'_>> {
        let call =
            Call { narrowing: self.host_narrows.then(|| lookup.narrowing()), ..Call::all(lookup) };
        let items = self
            .fetch("list_resources_all", &call)
            .into_iter()
            .flat_map(|list| list.at("items").items());

        // Kubewarden answers in the order of a hash map.
        sorted_by_key(items.filter(|&object| lookup.admits(object)), |object| {
            (object.name(), object.namespace())
        })
    }

    pub fn get(&self, lookup: Lookup<'_>) -> Option<Field<'_>> {
        // Kubewarden puts the name into a URL, where these would ask for something else.
        let name = lookup.name.filter(|name| {
            !matches!(*name, "" | "." | "..") && !name.contains(['/', '%', '?', '#', ' '])
        })?;
        let call = Call {
            name: Some(name),
            namespace: lookup.namespace,
            disable_cache: Some(false),
            ..Call::all(lookup)
        };
        self.fetch("get_resource", &call)
    }

    /// Why the first look-up that failed did so.
    pub fn failure(&self) -> Option<String> {
        self.failure.take()
    }

    /// The fields of cluster objects that the rule could not read.
    pub fn mistyped(&self) -> impl Iterator<Item = Finding> {
        self.answers.iter().flat_map(|answer| {
            answer.document.mistyped().into_iter().map(|(field, wanted)| {
                let (root, mut segments) = (answer.document.root().lenient(), field.segments());
                let listed = match segments[..] {
                    [Segment::Key(ref key), Segment::Index(index), ..] if key == "items" => {
                        root.at("items").items().nth(index)
                    }
                    _ => None,
                };
                let path = Path(segments.split_off(if listed.is_some() { 2 } else { 0 }));
                let (kind, name) = (&answer.kind, listed.unwrap_or(root).at("metadata").at("name"));
                let problem = describe_mistyped(field, wanted);
                Finding::new(
                    Path::default(),
                    format!("the cluster's {kind} {name} cannot be read: {path} {problem}"),
                )
            })
        })
    }

    fn fetch(&self, operation: &str, call: &Call<'_>) -> Option<Field<'_>> {
        let mut payload = Vec::with_capacity(256);
        push_json(&mut payload, call);
        // Under Kubewarden every narrowing of a kind is the same call, so it is made once.
        if !self.host_narrows
            && let Some(earlier) = self.answers.iter().find(|answer| answer.payload == payload)
        {
            return Some(earlier.document.root());
        }
        let answer = self.host.kubernetes(operation, &payload).and_then(|bytes| {
            let text = String::from_utf8(bytes).map_err(|error| error.to_string())?;
            Document::parse(text).map_err(|error| error.to_string())
        });
        match answer {
            Ok(document) => Some(
                self.answers
                    .push_get(Box::new(Answer { payload, kind: call.kind.into(), document }))
                    .document
                    .root(),
            ),
            Err(error) if means_absent(&error, call) => None,
            Err(error) => {
                let cause =
                    error.lines().next().unwrap_or_default().trim_start_matches("Host error: ");
                self.failure.borrow_mut().get_or_insert_with(|| {
                    format!("the look-up of {} objects failed: {cause}", call.kind)
                });
                None
            }
        }
    }
}

/// Whether a host's error says that the object, its kind or its whole group does not exist.
fn means_absent(error: &str, Call { api_version, kind, .. }: &Call<'_>) -> bool {
    error.contains(&format!("Cannot find {api_version}/{kind} named "))
        || error.contains(&format!("Cannot find resource {api_version}/{kind}"))
        // Every failure of discovery starts so, and only its status tells them apart.
        || error.contains(&format!("error finding resource {api_version} / {kind}: ")) && error.contains("code: 404")
}
