//! The cluster as one request's policies see it.

use std::{
    borrow::Cow,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use serde_json::json;
use tidegate_declaration::Operation;

use super::{api_server::NAMESPACE_NAME_LABEL, case::Case, view::View};
use crate::{
    cluster::{Cluster, LookupError, Objects, Query},
    kinds::Kind,
};

/// A view in which the request's namespace exists, and the object that it creates does not yet.
pub struct Lookout {
    view: Arc<View>,
    namespace: String,
    /// That object's kind, namespace and name.
    created: Option<(Arc<Kind>, String, String)>,
    is_used: AtomicBool,
}

impl Lookout {
    pub fn new(view: &Arc<View>, case: &Case) -> Arc<Self> {
        let created = (case.operation == Operation::Create).then(|| {
            (Arc::clone(&case.target.kind), case.own_namespace.clone(), case.name.clone())
        });
        let (view, namespace) = (Arc::clone(view), case.namespace.clone());
        Arc::new(Self { view, namespace, created, is_used: false.into() })
    }

    /// Whether anything has been looked up.
    pub fn is_used(&self) -> bool {
        self.is_used.load(Relaxed)
    }

    fn narrow<'a>(&'a self, query: &Query<'a>) -> (Cow<'a, Objects>, Query<'a>) {
        self.is_used.store(true, Relaxed);
        let group = query.api_version.split_once('/').map_or("", |(group, _)| group);
        let created = self.created.as_ref().filter(|(kind, ..)| kind.is(group, query.kind));
        let except = created.map(|(_, namespace, name)| (&**namespace, &**name));

        let mut objects = Cow::Borrowed(self.view.objects(query.kind, group));
        let name = query.name.unwrap_or(&self.namespace);
        if (group, query.kind) == ("", "Namespace")
            && !name.is_empty()
            && !self.view.has_namespace(name)
        {
            if query.name.is_some() {
                objects = Cow::default();
            }
            let metadata = json!({"name": name, "labels": {NAMESPACE_NAME_LABEL: name}});
            objects
                .to_mut()
                .insert(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}));
        }
        (objects, Query { except, ..*query })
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
