//! Copies out of a cluster what policies need of it.

use serde_json::Value;
use tidegate_admission::{Policy, cluster::drop_bookkeeping};
use tidegate_declaration::Operation;

use super::{Connection, Scope, api::Collection};

/// The CRDs of the kinds that policies judge or read, and then the objects that they read.
///
/// Secrets are left out, whoever reads them.
pub fn snapshot(connection: &Connection, policies: &[Policy]) -> anyhow::Result<Vec<Value>> {
    let mut scopes: Vec<_> = policies.iter().flat_map(Scope::granted).collect();
    // The API server reads these before any policy runs, for namespace selectors and pods' priorities.
    scopes.push(Scope { fields: vec!["metadata".into()], ..Scope::whole("v1", "Namespace") });
    scopes.push(Scope::whole("scheduling.k8s.io/v1", "PriorityClass"));
    scopes.retain(|scope| scope.kind != "Secret");
    let scopes = Scope::merge(scopes);

    let mut objects = Vec::new();
    let mut copy = |scope: &Scope, is_wanted: &dyn Fn(&Value) -> bool| {
        connection.runtime.block_on(async {
            if let Some(collection) = Collection::discover(&connection.client, scope).await? {
                collection
                    .list(|mut object| {
                        drop_bookkeeping(&mut object);
                        objects.extend(is_wanted(&object).then_some(object));
                    })
                    .await?;
            }
            anyhow::Ok(())
        })
    };
    let definitions = Scope {
        fields: vec!["spec".into()],
        ..Scope::whole("apiextensions.k8s.io/v1", "CustomResourceDefinition")
    };
    copy(&definitions, &|definition| is_concerned(&definition["spec"], policies, &scopes))?;
    scopes.iter().try_for_each(|scope| copy(scope, &|_| true))?;
    Ok(objects)
}

/// Whether the kind that a CRD's `spec` defines is read, or judged when it is applied.
fn is_concerned(spec: &Value, policies: &[Policy], scopes: &[Scope]) -> bool {
    fn text(value: &Value) -> &str {
        value.as_str().unwrap_or_default()
    }
    let (group, kind, plural) =
        (text(&spec["group"]), text(&spec["names"]["kind"]), text(&spec["names"]["plural"]));
    let mut versions =
        spec["versions"].as_array().into_iter().flatten().map(|version| text(&version["name"]));
    versions.any(|version| {
        let mut rules = policies.iter().flat_map(|policy| &policy.module.metadata.rules);
        scopes
            .iter()
            .any(|scope| scope.kind == kind && scope.api_version == format!("{group}/{version}"))
            || rules.any(|rule| {
                [Operation::Create, Operation::Update]
                    .into_iter()
                    .any(|operation| rule.covers(operation, group, version, plural, ""))
            })
    })
}
