//! The roles that let a host make a policy's look-ups.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tidegate_declaration::Read;

use crate::{object_metadata, without_nulls};

const GROUP: &str = "rbac.authorization.k8s.io";

/// Who a host is to the API server.
#[derive(Clone, Debug)]
pub struct ServiceAccount {
    /// The account's namespace.
    pub namespace: String,
    /// Its name.
    pub name: String,
}

/// RBAC rules by the namespace in which they hold. `None` is the whole cluster.
#[derive(Default)]
pub struct Permissions<'a>(BTreeMap<Option<&'a str>, Vec<Value>>);

impl<'a> Permissions<'a> {
    /// What `tidegate serve` needs: one watch for each read, as narrow as it is declared.
    pub fn of_serve(reads: &'a [Read]) -> Self {
        let mut permissions = Self::default();
        for read in reads {
            permissions.allow(read.namespace.as_deref(), read, &["list", "watch"]);
        }
        permissions
    }

    /// What policy-server needs. The kit fetches an object with a fixed name from the API server,
    /// but for any other read policy-server may also watch the whole kind.
    pub fn of_policy_server(reads: &'a [Read]) -> Self {
        let mut permissions = Self::default();
        for read in reads {
            if read.name.is_some() {
                permissions.allow(read.namespace.as_deref(), read, &["get"]);
            } else {
                permissions.allow(None, read, &["get", "list", "watch"]);
            }
        }
        permissions
    }

    fn allow(&mut self, namespace: Option<&'a str>, read: &Read, verbs: &[&str]) {
        let group = read.api_version.split_once('/').map_or("", |(group, _)| group);
        self.0.entry(namespace).or_default().push(without_nulls(json!({
            "apiGroups": [group],
            "resources": [read.resource],
            "resourceNames": read.name.as_ref().map(|name| [name]),
            "verbs": verbs,
        })));
    }

    /// Each role's namespace, if it has one, and rules.
    pub fn roles(&self) -> Vec<Value> {
        let role =
            |(namespace, rules)| without_nulls(json!({"namespace": namespace, "rules": rules}));
        self.0.iter().map(role).collect()
    }

    /// A role and its binding, both called `name`, for the cluster and for each namespace.
    pub fn grant(&self, name: &str, account: &ServiceAccount) -> Vec<Value> {
        let api_version = format!("{GROUP}/v1");
        let subject =
            json!({"kind": "ServiceAccount", "namespace": account.namespace, "name": account.name});
        let objects = self.0.iter().flat_map(|(&namespace, rules)| {
            let kind = if namespace.is_some() { "Role" } else { "ClusterRole" };
            let metadata = object_metadata(name, namespace);
            [
                json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "rules": rules}),
                json!({
                    "apiVersion": api_version,
                    "kind": format!("{kind}Binding"),
                    "metadata": metadata,
                    "roleRef": {"apiGroup": GROUP, "kind": kind, "name": name},
                    "subjects": [subject],
                }),
            ]
        });
        objects.collect()
    }
}
