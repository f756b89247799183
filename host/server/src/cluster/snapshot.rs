//! Copies out of a cluster what policies need of it.

use serde_json::Value;
use tidegate_admission::{
    Policy,
    check::READ_BY_API_SERVER,
    cluster::{PARTIAL, drop_bookkeeping},
};
use tidegate_declaration::Operation;

use super::{Connection, Scope, api::Collection};

/// The CRDs of the kinds that policies judge or read, and then the objects that they read.
///
/// Custom resources are whole, so that manifests can update them. Pods and the like have only the
/// fields that policies declare. Secrets are left out, whoever reads them.
pub fn snapshot(connection: &Connection, policies: &[Policy]) -> anyhow::Result<Vec<Value>> {
    let mut scopes: Vec<_> = policies.iter().flat_map(Scope::granted).collect();
    scopes.extend(READ_BY_API_SERVER.map(|(api_version, kind)| Scope::whole(api_version, kind)));
    scopes.retain(|scope| scope.kind != "Secret");
    let scopes = Scope::merge(scopes);

    let list = |scope: &Scope| {
        connection.runtime.block_on(async {
            let mut objects = Vec::new();
            if let Some(collection) = Collection::discover(&connection.client, scope).await? {
                collection.list(|object| objects.push(tidy(object, scope))).await?;
            }
            anyhow::Ok(objects)
        })
    };
    let mut objects = list(&Scope {
        fields: vec!["spec".into()],
        ..Scope::whole("apiextensions.k8s.io/v1", "CustomResourceDefinition")
    })?;
    objects.retain(|definition| is_concerned(&definition["spec"], policies, &scopes));
    let custom: Vec<_> = objects.iter().map(|it| it["spec"]["names"]["kind"].clone()).collect();
    for mut scope in scopes {
        if custom.iter().any(|kind| *kind == scope.kind) {
            scope.fields.clear();
        }
        objects.extend(list(&scope)?);
    }
    Ok(objects)
}

/// A whole object keeps its last applied configuration, from which `check` works out an update.
fn tidy(mut object: Value, scope: &Scope) -> Value {
    if !scope.fields.is_empty() {
        drop_bookkeeping(&mut object);
        object["metadata"]["annotations"][PARTIAL] = "true".into();
    } else if let Some(metadata) = object["metadata"].as_object_mut() {
        metadata.remove("managedFields");
    }
    object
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
