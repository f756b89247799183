//! Which objects, and which of their fields, a set of policies needs.

use std::fmt;

use tidegate_admission::{Policy, cluster::Query};
use tidegate_declaration::KindRef;

/// Objects of one kind.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub struct Scope {
    pub api_version: String,
    pub kind: String,
    pub namespace: Option<String>,
    pub name: Option<String>,
    /// Dotted paths, beside the metadata. None means all.
    pub fields: Vec<String>,
}

impl Scope {
    pub fn whole(api_version: &str, kind: &str) -> Self {
        Self { api_version: api_version.into(), kind: kind.into(), ..Self::default() }
    }

    /// What a policy is granted: as much of a kind as its module declares, or else all of it.
    pub fn granted(policy: &Policy) -> Vec<Self> {
        let reads = policy.module.declaration().map_or(&[][..], |declaration| &declaration.reads);
        let mut scopes = Vec::new();
        for KindRef { api_version, kind } in policy.grants.kinds.iter().flatten() {
            let (whole, before) = (Self::whole(api_version, kind), scopes.len());
            let declared =
                reads.iter().filter(|read| read.api_version == *api_version && read.kind == *kind);
            scopes.extend(declared.cloned().map(|read| Self {
                namespace: read.namespace,
                name: read.name,
                fields: read.fields,
                ..whole.clone()
            }));
            if scopes.len() == before {
                scopes.push(whole);
            }
        }
        scopes
    }

    /// Folds every scope into one that holds its objects too.
    ///
    /// Scopes that name different objects of a kind stay apart: RBAC may allow no more than those.
    pub fn merge(mut scopes: Vec<Self>) -> Vec<Self> {
        scopes.sort_by_key(|scope| (scope.name.is_some(), scope.namespace.is_some()));
        let mut merged = Vec::<Self>::new();
        for scope in scopes {
            match merged.iter_mut().find(|wider| wider.covers(&scope.query())) {
                Some(wider) if wider.fields.is_empty() || scope.fields.is_empty() => {
                    wider.fields.clear();
                }
                Some(wider) => wider.fields.extend(scope.fields),
                None => merged.push(scope),
            }
        }
        for scope in &mut merged {
            scope.fields.sort();
            scope.fields.dedup();
        }
        merged
    }

    /// Whether every object that fits the query is within the scope.
    pub fn covers(&self, query: &Query<'_>) -> bool {
        let within = |only: Option<&str>, asked| only.is_none() || only == asked;
        self.kind == query.kind
            && self.api_version == query.api_version
            && within(self.namespace.as_deref(), query.namespace)
            && within(self.name.as_deref(), query.name)
    }

    /// The look-up of all its objects.
    pub fn query(&self) -> Query<'_> {
        Query {
            api_version: &self.api_version,
            kind: &self.kind,
            namespace: self.namespace.as_deref(),
            name: self.name.as_deref(),
            ..Query::default()
        }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.api_version, self.kind)?;
        if let Some(name) = &self.name {
            write!(out, " {name}")?;
        }
        self.namespace.iter().try_for_each(|namespace| write!(out, " in {namespace}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn config_maps(name: Option<&str>, fields: &[&str]) -> Scope {
        Scope {
            namespace: name.map(|_| "system".into()),
            name: name.map(Into::into),
            fields: fields.iter().map(ToString::to_string).collect(),
            ..Scope::whole("v1", "ConfigMap")
        }
    }

    #[test]
    fn named_objects_stay_apart_and_their_fields_add_up() {
        let scopes = vec![
            config_maps(Some("a"), &["data"]),
            config_maps(Some("b"), &["data"]),
            config_maps(Some("a"), &["binaryData", "data"]),
        ];
        assert_eq!(
            Scope::merge(scopes),
            [config_maps(Some("a"), &["binaryData", "data"]), config_maps(Some("b"), &["data"])]
        );
    }

    #[test]
    fn the_whole_kind_takes_in_its_parts() {
        let merged = |fields| {
            Scope::merge(vec![config_maps(Some("a"), &["data"]), config_maps(None, fields)])
        };
        assert_eq!(merged(&["immutable"]), [config_maps(None, &["data", "immutable"])]);
        assert_eq!(merged(&[]), [config_maps(None, &[])]);
    }
}
