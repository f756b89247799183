//! The cluster as one request's policies see it.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use serde_json::{Value, json};
use tidegate_declaration::Operation;

use super::{api_server::NAMESPACE_NAME_LABEL, case::Case, object::Object, view::View};
use crate::{
    cluster::{Cluster, LookupError, Objects, Query},
    kinds::Kind,
};

/// A view in which the request's namespace exists, and its own object is as it was before.
pub struct Lookout {
    view: Arc<View>,
    namespace: String,
    own: Option<Own>,
    is_used: AtomicBool,
}

/// The object of a request. The view has it as it will be stored.
struct Own {
    kind: Arc<Kind>,
    namespace: String,
    name: String,
    /// Null if it is being created.
    old: Object,
}

impl Lookout {
    pub fn new(view: &Arc<View>, case: &Case) -> Arc<Self> {
        let own = (case.operation == Operation::Create || !case.target.is_review).then(|| Own {
            kind: Arc::clone(&case.target.kind),
            namespace: case.own_namespace.clone(),
            name: case.name.clone(),
            old: case.old.clone(),
        });
        let (view, namespace) = (Arc::clone(view), case.namespace.clone());
        Arc::new(Self { view, namespace, own, is_used: false.into() })
    }

    /// Whether anything has been looked up.
    pub fn is_used(&self) -> bool {
        self.is_used.load(Relaxed)
    }

    fn answer<T>(&self, query: &Query<'_>, ask: impl Fn(&Objects, &Query<'_>) -> T) -> T {
        self.is_used.store(true, Relaxed);
        let group = query.api_version.split_once('/').map_or("", |(group, _)| group);
        let own = self.own.as_ref().filter(|own| own.kind.is(group, query.kind));
        let except = own.map(|own| (&*own.namespace, &*own.name));

        let old = own.filter(|own| !own.old.is_null()).map(|own| Value::clone(&own.old));
        let name = query.name.unwrap_or(&self.namespace);
        let is_presumed = (group, query.kind) == ("", "Namespace")
            && !name.is_empty()
            && except != Some(("", name))
            && !self.view.has_namespace(name);
        let mut beside = None::<Objects>;
        for object in old.into_iter().chain(is_presumed.then(|| presumed_namespace(name))) {
            beside.get_or_insert_default().insert(object);
        }
        ask(
            self.view.objects(query.kind, group),
            &Query { except, beside: beside.as_ref(), ..*query },
        )
    }
}

impl Cluster for Lookout {
    fn get(&self, query: &Query<'_>) -> Result<String, LookupError> {
        self.answer(query, Objects::get)
    }

    fn list(&self, query: &Query<'_>) -> Result<String, LookupError> {
        self.answer(query, Objects::list)
    }
}

fn presumed_namespace(name: &str) -> Value {
    let metadata = json!({"name": name, "labels": {NAMESPACE_NAME_LABEL: name}});
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{check::case::Target, kinds::Catalog};

    #[test]
    fn a_list_of_namespaces_has_the_given_ones_and_the_requests_own() {
        let mut catalog = Catalog::new(std::iter::empty());
        let (kind, given) =
            (catalog.kind("v1", "Namespace"), Object::from(json!({"metadata": {"name": "a"}})));
        let view = View::new([(&*kind, &given)].into_iter(), &View::default());
        let pods = Arc::new(Target::of(catalog.kind("v1", "Pod")));
        let listed = |namespace: &str| {
            let case = Case::create(Arc::clone(&pods), json!({}), namespace.into());
            let query = Query { api_version: "v1", kind: "Namespace", ..Query::default() };
            let list: Value = Lookout::new(&view, &case).list(&query).unwrap().parse().unwrap();
            list["items"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["metadata"]["name"].clone())
                .collect::<Value>()
        };
        assert_eq!([listed("a"), listed("b")], [json!(["a"]), json!(["a", "b"])]);
    }
}
