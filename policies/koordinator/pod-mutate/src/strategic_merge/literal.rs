//! The parts of a patch that are written into the pod whole.

use serde_json::Value;
use tidegate_kit::quantity::Quantity;

use super::{DIRECTIVE, Members, is_directive};
use crate::schema::Schema;

/// A part of a patch as the API server would store it: without directives and nulls, and with
/// canonical quantities.
pub fn plain(patch: &Value, schema: Schema) -> Value {
    match (patch, schema) {
        (Value::Object(members), _) => plain_members(members, schema).into(),
        (Value::Array(items), _) => items.iter().map(|item| plain(item, schema.item())).collect(),
        (_, Schema::Quantity) => {
            let written = patch.as_str().map_or_else(|| patch.to_string(), str::to_owned);
            let amount = written.trim().parse::<Quantity>();
            amount.map_or_else(|_| patch.clone(), |amount| amount.to_string().into())
        }
        _ => patch.clone(),
    }
}

pub fn plain_members(patch: &Members, schema: Schema) -> Members {
    let mut members = Members::new();
    for (key, value) in data(patch) {
        members.insert(key.clone(), plain(value, schema.member(key)));
        drop_if_empty(&mut members, key, schema);
    }
    members
}

/// The members that are neither directives nor null.
pub fn data(patch: &Members) -> impl Iterator<Item = (&String, &Value)> {
    patch.iter().filter(|(key, value)| !is_directive(key) && !value.is_null())
}

/// A part of a patch without the objects that carry a `$patch`.
pub fn undirected(patch: &Value) -> Option<Value> {
    match patch {
        Value::Object(members) if members.contains_key(DIRECTIVE) => None,
        Value::Object(members) => {
            let mut kept = Members::new();
            kept.extend(
                members.iter().filter_map(|(key, value)| Some((key.clone(), undirected(value)?))),
            );
            Some(kept.into())
        }
        Value::Array(items) => Some(items.iter().filter_map(undirected).collect()),
        _ => Some(patch.clone()),
    }
}

/// Kubernetes writes no empty list or map.
pub fn drop_if_empty(members: &mut Members, key: &str, schema: Schema) {
    let is_empty = match (members.get(key), schema.member(key)) {
        (
            Some(Value::Array(items)),
            Schema::Any | Schema::List(_) | Schema::Keyed(..) | Schema::Set,
        ) => items.is_empty(),
        (Some(Value::Object(entries)), Schema::Map(_)) => entries.is_empty(),
        _ => false,
    };
    if is_empty {
        members.remove(key);
    }
}
