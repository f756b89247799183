//! The objects of one kind, kept as JSON text and indexed for the look-ups that policies make.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, OnceLock},
};

use foldhash::HashMap;
use serde_json::Value;
use tidegate_kit::{Document, Field, Narrowing, selector::Selector};

use super::{LookupError, Query, drop_bookkeeping, mask, selectors};
use crate::syntax::quoted;

/// How many differently masked copies of an object are kept. Policies' masks are fixed, and few.
const MASKED_COPIES: usize = 4;

/// Room for a list of one or two objects.
const USUAL_LIST_BYTES: usize = 1024;

/// A namespace, empty for a cluster-scoped object, and a name.
type Key = Arc<(String, String)>;

/// Something about an object by which it can be found.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
enum Term {
    Namespace(String),
    Name(String),
    Label(String, String),
    Listed(String, String),
}

/// The objects of one kind.
#[derive(Clone, Debug, Default)]
pub struct Objects {
    entries: BTreeMap<Key, Arc<Entry>>,
    index: HashMap<Term, BTreeMap<Key, Arc<Entry>>>,
}

/// One object, ready to be indexed.
#[derive(Debug)]
pub(crate) struct Entry {
    key: Key,
    json: Arc<str>,
    terms: Vec<Term>,
    masked: [OnceLock<Box<Masked>>; MASKED_COPIES],
}

#[derive(Debug)]
struct Masked {
    masks: Vec<String>,
    json: String,
}

impl Objects {
    /// Adds an object, in place of any with its namespace and name.
    ///
    /// Its [bookkeeping](drop_bookkeeping) is dropped, as in Kubewarden's lists.
    pub fn insert(&mut self, mut object: Value) {
        drop_bookkeeping(&mut object);
        self.insert_entry(Entry::new(&object, object.to_string().into()));
    }

    pub(crate) fn insert_entry(&mut self, entry: Arc<Entry>) {
        let key = Arc::clone(&entry.key);
        self.forget(&key);
        for term in &entry.terms {
            self.index
                .entry(term.clone())
                .or_default()
                .insert(Arc::clone(&key), Arc::clone(&entry));
        }
        self.entries.insert(key, entry);
    }

    /// Forgets an object. The namespace is empty for a cluster-scoped one.
    pub fn remove(&mut self, namespace: &str, name: &str) {
        self.forget(&(namespace.to_owned(), name.to_owned()));
    }

    fn forget(&mut self, key: &(String, String)) {
        let Some(entry) = self.entries.remove(key) else { return };
        for term in &entry.terms {
            if let Some(holders) = self.index.get_mut(term) {
                holders.remove(key);
                if holders.is_empty() {
                    self.index.remove(term);
                }
            }
        }
    }

    /// How many objects there are.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Answers [`Cluster::get`](super::Cluster::get). A cluster-scoped object is found from any namespace.
    pub fn get(&self, query: &Query<'_>) -> Result<String, LookupError> {
        let name = query.name.unwrap_or_default();
        let entry = self.layers(query).find_map(|(objects, except)| {
            ([query.namespace.unwrap_or_default(), ""].into_iter())
                .filter(|&namespace| except != Some((namespace, name)))
                .find_map(|namespace| objects.entries.get(&(namespace.to_owned(), name.to_owned())))
        });
        let mut out = String::new();
        entry.ok_or(LookupError::NoObject)?.write(query.field_masks, &mut out);
        Ok(out)
    }

    /// Answers [`Cluster::list`](super::Cluster::list), in time that grows with its narrowest part.
    pub fn list(&self, query: &Query<'_>) -> Result<String, LookupError> {
        let (labels, fields) = (
            selectors::label_selector(query.label_selector)?,
            selectors::field_selector(query.field_selector)?,
        );
        let terms = [
            query.namespace.map(|namespace| Term::Namespace(namespace.into())),
            query.name.map(|name| Term::Name(name.into())),
            query.label.map(|(key, value)| Term::Label(key.into(), value.into())),
            query.listed.map(|(key, item)| Term::Listed(key.into(), item.into())),
        ];
        let mut out = String::with_capacity(USUAL_LIST_BYTES);
        out.extend([r#"{"apiVersion":"#, &quoted(query.api_version)]);
        out.extend([r#","kind":"#, &quoted(&[query.kind, "List"].concat())]);
        out.push_str(r#","metadata":{},"items":["#);
        let mut separator = "";
        for (objects, except) in self.layers(query) {
            for (key, entry) in objects.with_all(terms.iter().flatten()) {
                if except != Some((&key.0, &key.1))
                    && labels.matches(|key| entry.label(key))
                    && entry.has_fields(&fields)
                {
                    out.push_str(std::mem::replace(&mut separator, ","));
                    entry.write(query.field_masks, &mut out);
                }
            }
        }
        Ok(out + "]}")
    }

    /// The sets that a query searches, each with the object that is hidden in it.
    fn layers<'a>(
        &'a self,
        query: &Query<'a>,
    ) -> impl Iterator<Item = (&'a Self, Option<(&'a str, &'a str)>)> + use<'a> {
        [(self, query.except)].into_iter().chain(query.beside.map(|beside| (beside, None)))
    }

    fn with_all<'t>(
        &self,
        terms: impl Iterator<Item = &'t Term>,
    ) -> impl Iterator<Item = (&Key, &Arc<Entry>)> {
        static NONE: BTreeMap<Key, Arc<Entry>> = BTreeMap::new();
        let mut holders: Vec<_> = terms.map(|term| self.index.get(term).unwrap_or(&NONE)).collect();
        holders.sort_by_key(|holders| Reverse(holders.len()));
        let candidates = holders.pop().unwrap_or(&self.entries);
        candidates.iter().filter(move |(key, _)| holders.iter().all(|it| it.contains_key(*key)))
    }
}

impl Entry {
    /// The entry of an object whose JSON is at hand.
    pub fn of(object: &Value, json: &Arc<str>) -> Arc<Self> {
        if !mask::has_bookkeeping(object) {
            return Self::new(object, Arc::clone(json));
        }
        let mut object = object.clone();
        drop_bookkeeping(&mut object);
        Self::new(&object, object.to_string().into())
    }

    fn new(object: &Value, json: Arc<str>) -> Arc<Self> {
        let metadata = &object["metadata"];
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let map = |name: &str| metadata[name].as_object().into_iter().flatten();
        let (namespace, name) = (text(&metadata["namespace"]), text(&metadata["name"]));

        let mut terms = vec![Term::Namespace(namespace.clone()), Term::Name(name.clone())];
        terms.extend(map("labels").map(|(key, value)| Term::Label(key.clone(), text(value))));
        for (key, value) in map("annotations") {
            let items: BTreeSet<_> =
                Narrowing::listed_items(value.as_str().unwrap_or_default()).into_iter().collect();
            terms.extend(items.into_iter().map(|item| Term::Listed(key.clone(), item)));
        }
        Arc::new(Self { key: Arc::new((namespace, name)), json, terms, masked: Default::default() })
    }

    fn label(&self, wanted: &str) -> Option<&str> {
        self.terms.iter().find_map(|term| match term {
            Term::Label(key, value) if key == wanted => Some(value.as_str()),
            _ => None,
        })
    }

    fn has_fields(&self, selector: &Selector<'_>) -> bool {
        selector.0.is_empty()
            || Document::parse(&*self.json).is_ok_and(|document| {
                selector.matches(|path| {
                    let field = path.split('.').fold(document.root().lenient(), Field::at);
                    Some(field.text().or(field.if_set().and_then(Field::raw)).unwrap_or_default())
                })
            })
    }

    fn write(&self, masks: &[String], out: &mut String) {
        if masks.is_empty() {
            return out.push_str(&self.json);
        }
        let mask = || mask::kept_fields(&self.json, masks);
        let mut copies = self.masked.iter().map(|slot| {
            slot.get_or_init(|| Box::new(Masked { masks: masks.to_vec(), json: mask() }))
        });
        match copies.find(|copy| copy.masks == masks) {
            Some(copy) => out.push_str(&copy.json),
            None => out.push_str(&mask()),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn quota(namespace: &str, name: &str, team: &str) -> Value {
        let metadata = json!({"namespace": namespace, "name": name, "labels": {"team": team}, "annotations": {"for": json!([team]).to_string()}});
        json!({"metadata": metadata, "spec": {"weight": 2}})
    }

    fn names(objects: &Objects, query: Query<'_>) -> Vec<String> {
        let list: Value = serde_json::from_str(&objects.list(&query).unwrap()).unwrap();
        list["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item["metadata"]["name"].as_str().unwrap().to_owned())
            .collect()
    }

    #[test]
    fn every_part_of_a_query_narrows() {
        let mut objects = Objects::default();
        for object in [quota("x", "a", "red"), quota("x", "b", "blue"), quota("y", "c", "red")] {
            objects.insert(object);
        }
        let all = Query::default();
        assert_eq!(names(&objects, all), ["a", "b", "c"]);
        assert_eq!(
            names(&objects, Query { namespace: Some("x"), label: Some(("team", "red")), ..all }),
            ["a"]
        );
        assert_eq!(
            names(
                &objects,
                Query { listed: Some(("for", "red")), except: Some(("x", "a")), ..all }
            ),
            ["c"]
        );
        assert_eq!(
            names(
                &objects,
                Query { label_selector: "team!=red", field_selector: "spec.weight=2", ..all }
            ),
            ["b"]
        );
        assert!(names(&objects, Query { name: Some("z"), ..all }).is_empty());
    }

    #[test]
    fn a_replaced_or_removed_object_leaves_the_index() {
        let mut objects = Objects::default();
        objects.insert(quota("x", "a", "red"));
        objects.insert(quota("x", "a", "blue"));
        assert!(
            names(&objects, Query { label: Some(("team", "red")), ..Query::default() }).is_empty()
        );
        objects.remove("x", "a");
        assert!(objects.index.is_empty());
    }
}
