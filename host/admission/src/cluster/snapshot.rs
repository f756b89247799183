//! A cluster view made of given objects.

use std::collections::HashMap;

use serde_json::Value;

use super::{Cluster, LookupError, Objects, Query};

/// A fixed set of objects. A kind of which none was given has none.
///
/// Objects are found at any version of their group, unconverted.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    /// By kind and then by group.
    kinds: HashMap<String, HashMap<String, Objects>>,
    none: Objects,
}

impl Snapshot {
    /// Adds an object, in place of any of its kind with its namespace and name.
    pub fn insert(&mut self, object: Value) {
        let text = |key: &str| object[key].as_str().unwrap_or_default();
        let (kind, group) = (text("kind").to_owned(), group(text("apiVersion")).to_owned());
        self.kinds.entry(kind).or_default().entry(group).or_default().insert(object);
    }

    fn objects(&self, query: &Query<'_>) -> &Objects {
        self.kinds
            .get(query.kind)
            .and_then(|groups| groups.get(group(query.api_version)))
            .unwrap_or(&self.none)
    }
}

impl FromIterator<Value> for Snapshot {
    fn from_iter<I: IntoIterator<Item = Value>>(objects: I) -> Self {
        let mut snapshot = Self::default();
        objects.into_iter().for_each(|object| snapshot.insert(object));
        snapshot
    }
}

impl Cluster for Snapshot {
    fn get(&self, query: &Query<'_>) -> Result<String, LookupError> {
        self.objects(query).get(query)
    }

    fn list(&self, query: &Query<'_>) -> Result<String, LookupError> {
        self.objects(query).list(query)
    }
}

fn group(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}
