//! The cluster as it would be with the context and the input stored in it.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use serde_json::{Value, json};

use super::api_server::NAMESPACE_NAME_LABEL;
use crate::{
    Workers,
    cluster::{Cluster, LookupError, Objects, Query},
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

/// The objects that exist although nobody gave them.
pub fn presumed_objects(
    mut namespaces: BTreeSet<&str>,
    workers: &impl Workers,
) -> impl Iterator<Item = Value> {
    let classes = STANDARD_CLASSES.into_iter().map(|(name, value)| {
        json!({
            "apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": name},
            "value": value, "preemptionPolicy": "PreemptLowerPriority",
        })
    });
    namespaces.remove("");
    classes.chain(workers.map(namespaces.into_iter().collect(), |name| {
        let metadata = json!({"name": name, "labels": {NAMESPACE_NAME_LABEL: name}});
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
    }))
}

/// An object of the cluster.
pub type Stored = (Arc<Kind>, Arc<Value>);

/// The objects of one kind, which are indexed only if a policy asks for some.
#[derive(Default)]
struct Shelf {
    objects: Vec<Arc<Value>>,
    indexed: Arc<OnceLock<Objects>>,
}

impl Shelf {
    fn addresses(&self) -> impl Iterator<Item = *const Value> {
        self.objects.iter().map(Arc::as_ptr)
    }
}

#[derive(Default)]
pub struct View {
    /// By kind and then by group.
    shelves: HashMap<String, HashMap<String, Shelf>>,
    namespaces: HashMap<String, Arc<Value>>,
    /// By name, with the global default under the empty one.
    priority_classes: HashMap<String, Arc<Value>>,
    /// By namespace and then by name.
    limit_ranges: HashMap<String, BTreeMap<String, Arc<Value>>>,
    none: Objects,
}

impl View {
    /// A later object replaces an earlier one with its name. The indexes of `previous` are kept where they hold.
    pub fn new<'a>(
        objects: impl Iterator<Item = (&'a Arc<Kind>, &'a Arc<Value>)>,
        previous: &Self,
    ) -> Arc<Self> {
        let mut view = Self::default();
        for (kind, object) in objects {
            let metadata = |key: &str| text(&object["metadata"][key]).to_owned();
            if kind.is("", "Namespace") {
                view.namespaces.insert(metadata("name"), Arc::clone(object));
            } else if kind.is("scheduling.k8s.io", "PriorityClass") && !metadata("name").is_empty()
            {
                view.priority_classes.insert(metadata("name"), Arc::clone(object));
            } else if kind.is("", "LimitRange") {
                let ranges = view.limit_ranges.entry(metadata("namespace")).or_default();
                ranges.insert(metadata("name"), Arc::clone(object));
            }
            let groups = view.shelves.entry(kind.name.clone()).or_default();
            groups.entry(kind.group.clone()).or_default().objects.push(Arc::clone(object));
        }
        for (kind, groups) in &mut view.shelves {
            for (group, shelf) in groups {
                if let Some(same) =
                    previous.shelf(kind, group).filter(|it| it.addresses().eq(shelf.addresses()))
                {
                    shelf.indexed = Arc::clone(&same.indexed);
                }
            }
        }
        let defaults =
            view.priority_classes.iter().filter(|(_, class)| class["globalDefault"] == true);
        if let Some((_, lowest)) =
            defaults.min_by_key(|&(name, class)| (class["value"].as_i64(), name))
        {
            view.priority_classes.insert(String::new(), Arc::clone(lowest));
        }
        Arc::new(view)
    }

    pub fn namespace(&self, name: &str) -> Option<&Value> {
        self.namespaces.get(name).map(Arc::as_ref)
    }

    /// The class of a pod with this `priorityClassName`, which may be empty.
    pub fn priority_class(&self, name: &str) -> Option<&Value> {
        self.priority_classes.get(name).map(Arc::as_ref)
    }

    /// The names of the classes, if they were listed from a cluster, which gives its own ones a UID.
    pub fn live_priority_classes(&self) -> Option<BTreeSet<&str>> {
        let names = self.priority_classes.keys().map(String::as_str);
        let is_live = self.priority_class("system-node-critical")?["metadata"]["uid"].is_string();
        is_live.then(|| names.filter(|name| !name.is_empty()).collect())
    }

    pub fn limit_ranges(&self, namespace: &str) -> impl Iterator<Item = &Value> {
        self.limit_ranges.get(namespace).into_iter().flat_map(BTreeMap::values).map(Arc::as_ref)
    }

    fn shelf(&self, kind: &str, group: &str) -> Option<&Shelf> {
        self.shelves.get(kind)?.get(group)
    }

    fn objects(&self, kind: &str, group: &str) -> &Objects {
        let Some(Shelf { objects, indexed }) = self.shelf(kind, group) else {
            return &self.none;
        };
        indexed.get_or_init(|| {
            let mut index = Objects::default();
            for object in objects {
                index.insert(Value::clone(object));
            }
            index
        })
    }
}

/// A view from one request, in which the object that it creates does not exist yet.
pub struct Lookout {
    pub view: Arc<View>,
    /// That object's kind, namespace and name.
    pub created: Option<(Arc<Kind>, String, String)>,
    /// Whether anything has been looked up.
    pub is_used: AtomicBool,
}

impl Lookout {
    fn narrow<'a>(&'a self, query: &Query<'a>) -> (&'a Objects, Query<'a>) {
        self.is_used.store(true, Relaxed);
        let group = query.api_version.split_once('/').map_or("", |(group, _)| group);
        let created = self.created.as_ref().filter(|(kind, ..)| kind.is(group, query.kind));
        let except = created.map(|(_, namespace, name)| (&**namespace, &**name));
        (self.view.objects(query.kind, group), Query { except, ..*query })
    }
}

impl Cluster for Lookout {
    fn get(&self, query: &Query<'_>) -> Result<String, LookupError> {
        let (objects, query) = self.narrow(query);
        objects.get(&query)
    }

    fn list(&self, query: &Query<'_>) -> Result<String, LookupError> {
        let (objects, query) = self.narrow(query);
        objects.list(&query)
    }
}
