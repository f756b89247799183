//! Pruning and defaulting, which the API server does before anything sees an object.

use std::collections::BTreeSet;

use serde_json::{Map, Value};
use tidegate_kit::spelling;

use super::{Schema, TYPE_AND_METADATA, Trail, Type, compact};
use crate::Finding;

impl Schema {
    /// Drops an object's unknown fields and nulls and fills in its defaults. Says what was unknown.
    pub fn shape(&self, object: &mut Value) -> Vec<Finding> {
        let mut pruned = Vec::new();
        self.shape_value(object, Trail::Root, &mut pruned);
        pruned
    }

    /// [Shapes](Self::shape) only an object's metadata, whose schema is the same for every kind.
    pub fn shape_metadata(object: &mut Value) -> Vec<Finding> {
        let (mut pruned, at) = (Vec::new(), Trail::Key(&Trail::Root, "metadata"));
        if let Some(metadata) = object.get_mut("metadata") {
            compact::object_meta().shape_value(metadata, at, &mut pruned);
        }
        pruned
    }

    fn shape_value(&self, value: &mut Value, at: Trail<'_>, pruned: &mut Vec<Finding>) {
        match (value, &self.items) {
            (Value::Object(members), _) if self.r#type == Type::Object || self.keeps_unknown => {
                self.shape_members(members, at, pruned);
            }
            (Value::Array(items), Some(schema)) => {
                for (index, item) in items.iter_mut().enumerate() {
                    schema.replace_null(item);
                    schema.shape_value(item, Trail::Index(&at, index), pruned);
                }
            }
            _ => {}
        }
    }

    fn shape_members(
        &self,
        members: &mut Map<String, Value>,
        at: Trail<'_>,
        pruned: &mut Vec<Finding>,
    ) {
        for (key, default) in self.defaults() {
            if !members.contains_key(key) {
                members.insert(key.clone(), default.clone());
            }
        }
        let is_resource = self.is_resource || matches!(at, Trail::Root);
        let mut stays = |key: &String, member: &mut Value| {
            let at = Trail::Key(&at, key);
            let schema = match self.member(key) {
                _ if is_resource && key == "metadata" => compact::object_meta(),
                Some(schema) => schema,
                None if self.keeps_unknown => return true,
                None if is_resource && TYPE_AND_METADATA.contains(&key.as_str()) => return true,
                None => {
                    pruned.push(Finding::new(at.path(), self.describe_unknown(key)));
                    return false;
                }
            };
            schema.replace_null(member);
            schema.shape_value(member, at, pruned);
            schema.nullable || !member.is_null()
        };
        // Few members ever go, and `retain` is slow to find that out.
        let dropped =
            members.iter_mut().filter_map(|(key, it)| (!stays(key, it)).then(|| key.clone()));
        for key in dropped.collect::<Vec<_>>() {
            members.remove(&key);
        }
    }

    fn defaults(&self) -> &[(String, Value)] {
        self.defaults.get_or_init(|| {
            let properties = self.properties.iter();
            properties.filter_map(|(key, it)| Some((key.clone(), it.default.clone()?))).collect()
        })
    }

    fn describe_unknown(&self, key: &str) -> String {
        // Too little indentation is as common a slip as a wrong letter.
        let known: BTreeSet<_> = self.properties.keys().map(String::as_str).collect();
        let parent = known.iter().find(|&&it| self.properties[it].properties.contains_key(key));
        let meant = (parent.map(|parent| format!("{parent}.{key}")))
            .or_else(|| spelling::nearest(key, known).map(Into::into));
        let hint = meant.map(|meant| format!("; did you mean {meant}?")).unwrap_or_default();
        format!("is an unknown field, which the API server drops{hint}")
    }

    fn replace_null(&self, value: &mut Value) {
        if self.omitempty && self.is_empty(value) {
            value.take();
        }
        if let Some(default) = self.default.as_ref().filter(|_| value.is_null() && !self.nullable) {
            *value = default.clone();
        }
    }

    fn is_empty(&self, value: &Value) -> bool {
        match (self.r#type, value) {
            (Type::Array, Value::Array(items)) => items.is_empty(),
            (Type::Object, Value::Object(members)) => members.is_empty(),
            _ => self.zero().as_ref() == Some(value),
        }
    }

    /// Gives the required fields that are missing the values that Go's encoder writes for them.
    ///
    /// Lists and maps are written as null, and so stay missing.
    pub fn fill_zeros(&self, value: &mut Value) {
        match (value, &self.items) {
            (Value::Object(members), _) => {
                for (key, schema) in &self.properties {
                    if !members.contains_key(key) && self.required.contains(key) {
                        members.extend(schema.zero().map(|zero| (key.clone(), zero)));
                    }
                    if let Some(member) = members.get_mut(key) {
                        schema.fill_zeros(member);
                    }
                }
            }
            (Value::Array(items), Some(schema)) => {
                for item in items {
                    schema.fill_zeros(item);
                }
            }
            _ => {}
        }
    }

    fn zero(&self) -> Option<Value> {
        match self.r#type {
            Type::Object if !self.properties.is_empty() => Some(Map::new().into()),
            Type::String => Some("".into()),
            Type::Integer => Some(0.into()),
            Type::Boolean => Some(false.into()),
            _ => None,
        }
    }
}
