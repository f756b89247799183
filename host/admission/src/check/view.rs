//! The cluster as it would be with the context and the input stored in it.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Deref,
    sync::{Arc, LazyLock, OnceLock},
};

use foldhash::HashMap;
use serde_json::{Value, json};

use super::{api_server::NAMESPACE_NAME_LABEL, object::Object};
use crate::{
    cluster::Objects,
    kinds::{Kind, text},
};

/// The kinds that the API server itself reads to admit an object, each after its `apiVersion`.
pub const READ_BY_API_SERVER: [(&str, &str); 3] =
    [("v1", "LimitRange"), ("v1", "Namespace"), ("scheduling.k8s.io/v1", "PriorityClass")];

/// The classes that Kubernetes and Koordinator install.
const STANDARD_CLASSES: [(&str, i32); 6] = [
    ("koord-batch", 5000),
    ("koord-free", 3000),
    ("koord-mid", 7000),
    ("koord-prod", 9000),
    ("system-cluster-critical", 2_000_000_000),
    ("system-node-critical", 2_000_001_000),
];

const PRIORITY_CLASS: (&str, &str) = ("PriorityClass", "scheduling.k8s.io");

/// The classes that exist although nobody gave them.
static PRESUMED_CLASSES: LazyLock<[Object; 6]> = LazyLock::new(|| {
    STANDARD_CLASSES.map(|(name, value)| {
        Object::from(json!({
            "apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": name},
            "value": value, "preemptionPolicy": "PreemptLowerPriority",
        }))
    })
});

/// An object of the cluster.
pub type Stored = (Arc<Kind>, Object);

/// The objects of one kind. Each way to find them is set up when it is first needed.
#[derive(Default)]
struct Shelf {
    objects: Vec<Object>,
    /// By the name of their object.
    labels: OnceLock<HashMap<String, Vec<(String, String)>>>,
    indexed: OnceLock<Objects>,
}

impl Shelf {
    fn holds_just(&self, objects: &[&Object]) -> bool {
        self.objects.len() == objects.len()
            && self.objects.iter().zip(objects).all(|(own, other)| own.is(other))
    }

    fn labels(&self) -> &HashMap<String, Vec<(String, String)>> {
        let of_object = |object: &Object| {
            let labels = object["metadata"]["labels"].as_object().into_iter().flatten();
            let labels =
                labels.filter_map(|(key, value)| Some((key.clone(), value.as_str()?.into())));
            (metadata(object, "name").into(), labels.collect())
        };
        self.labels.get_or_init(|| self.objects.iter().map(of_object).collect())
    }

    fn indexed(&self) -> &Objects {
        self.indexed.get_or_init(|| {
            let mut index = Objects::default();
            for object in &self.objects {
                index.insert_entry(Arc::clone(object.entry()));
            }
            index
        })
    }
}

#[derive(Default)]
pub struct View {
    /// By kind and then by group.
    shelves: HashMap<String, HashMap<String, Arc<Shelf>>>,
    /// Nearly every request looks at this shelf.
    namespaces: Arc<Shelf>,
    /// By name, with the global default under the empty one.
    priority_classes: HashMap<String, Object>,
    /// By namespace and then by name.
    limit_ranges: HashMap<String, BTreeMap<String, Object>>,
    none: Arc<Shelf>,
}

impl View {
    /// A later object replaces an earlier one with its name. The shelves of `previous` are kept where they hold.
    pub fn new<'a>(
        objects: impl Iterator<Item = (&'a Kind, &'a Object)>,
        previous: &Self,
    ) -> Arc<Self> {
        let mut by_kind = HashMap::<_, Vec<_>>::default();
        by_kind.insert(PRIORITY_CLASS, PRESUMED_CLASSES.iter().collect());
        for (kind, object) in objects {
            by_kind.entry((&*kind.name, &*kind.group)).or_default().push(object);
        }
        let mut view = Self::default();
        for ((kind, group), objects) in by_kind {
            let earlier = previous.shelves.get(kind).and_then(|groups| groups.get(group));
            let shelf =
                earlier.filter(|it| it.holds_just(&objects)).cloned().unwrap_or_else(|| {
                    Arc::new(Shelf {
                        objects: objects.into_iter().cloned().collect(),
                        ..Shelf::default()
                    })
                });
            view.shelves.entry(kind.into()).or_default().insert(group.into(), shelf);
        }
        view.namespaces = Arc::clone(view.shelf("Namespace", ""));
        view.priority_classes = priority_classes(view.shelf(PRIORITY_CLASS.0, PRIORITY_CLASS.1));
        view.limit_ranges = limit_ranges(view.shelf("LimitRange", ""));
        Arc::new(view)
    }

    /// Looks up the labels of a Namespace. One that was not given has only its name label.
    pub fn namespace_labels<'a>(&'a self, name: &'a str) -> impl Fn(&str) -> Option<&'a str> {
        let given = self.namespaces.labels().get(name);
        move |key| match given {
            Some(labels) => labels.iter().find(|label| label.0 == key).map(|label| &*label.1),
            None => (key == NAMESPACE_NAME_LABEL).then_some(name),
        }
    }

    pub fn has_namespace(&self, name: &str) -> bool {
        self.namespaces.labels().contains_key(name)
    }

    pub fn objects(&self, kind: &str, group: &str) -> &Objects {
        self.shelf(kind, group).indexed()
    }

    /// The class of a pod with this `priorityClassName`, which may be empty.
    pub fn priority_class(&self, name: &str) -> Option<&Value> {
        self.priority_classes.get(name).map(Deref::deref)
    }

    /// The names of the classes, if they were listed from a cluster, which gives its own ones a UID.
    pub fn live_priority_classes(&self) -> Option<BTreeSet<&str>> {
        let names = self.priority_classes.keys().map(String::as_str);
        let is_live = self.priority_class("system-node-critical")?["metadata"]["uid"].is_string();
        is_live.then(|| names.filter(|name| !name.is_empty()).collect())
    }

    pub fn limit_ranges(&self, namespace: &str) -> impl Iterator<Item = &Value> {
        self.limit_ranges.get(namespace).into_iter().flat_map(BTreeMap::values).map(Deref::deref)
    }

    fn shelf(&self, kind: &str, group: &str) -> &Arc<Shelf> {
        self.shelves.get(kind).and_then(|groups| groups.get(group)).unwrap_or(&self.none)
    }
}

fn priority_classes(shelf: &Shelf) -> HashMap<String, Object> {
    let named = shelf.objects.iter().map(|class| (metadata(class, "name").into(), class.clone()));
    let mut classes: HashMap<String, _> = named.collect();
    classes.remove("");
    let defaults = classes.iter().filter(|(_, class)| class["globalDefault"] == true);
    let lowest = defaults.min_by_key(|&(name, class)| (class["value"].as_i64(), name));
    classes.extend(lowest.map(|(_, class)| (String::new(), class.clone())));
    classes
}

fn limit_ranges(shelf: &Shelf) -> HashMap<String, BTreeMap<String, Object>> {
    let mut ranges = HashMap::<_, BTreeMap<_, _>>::default();
    for range in &shelf.objects {
        let in_namespace = ranges.entry(metadata(range, "namespace").into()).or_default();
        in_namespace.insert(metadata(range, "name").into(), range.clone());
    }
    ranges
}

fn metadata<'a>(object: &'a Value, key: &str) -> &'a str {
    text(&object["metadata"][key])
}
