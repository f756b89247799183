//! Changes to a document, recorded against its unchanged values.
//!
//! No edit shifts what another one points at, so the patch applies whatever their order.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use super::{Field, Shape, document::NodeId};

pub(super) enum Change {
    Replace(Value),
    Remove,
    /// New members for an object. This is always a `Value::Object`.
    Extend(Value),
    /// A new order for a list's items, and new items for its end.
    Rearrange {
        order: Option<Vec<NodeId>>,
        appended: Vec<Value>,
    },
}

#[derive(Default)]
pub(crate) struct Edits {
    pub(super) changes: BTreeMap<NodeId, Change>,
}

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    pub fn set(&mut self, field: Field<'_>, value: Value) {
        match field.node() {
            Some(node) if holds(field.lenient(), &value) => drop(self.changes.remove(&node)),
            Some(node) => drop(self.changes.insert(node, Change::Replace(value))),
            None => {
                if let Some(slot) = self.slot(field) {
                    *slot = value;
                }
            }
        }
    }

    pub fn remove(&mut self, field: Field<'_>) {
        if let Some(node) = field.node() {
            self.changes.insert(node, Change::Remove);
        }
    }

    pub fn push(&mut self, list: Field<'_>, item: Value) {
        if list.is_set() {
            if let Some((_, appended)) = self.rearrangement(list) {
                appended.push(item);
            }
            return;
        }
        match self.slot(list) {
            Some(Value::Array(items)) => items.push(item),
            Some(slot) => *slot = Value::Array(vec![item]),
            None => {}
        }
    }

    pub fn reorder(&mut self, list: Field<'_>, items: &[Field<'_>]) {
        let nodes: Vec<_> = items.iter().filter_map(|item| item.node()).collect();
        if !nodes.is_sorted()
            && let Some((order, _)) = self.rearrangement(list)
        {
            *order = Some(nodes);
        }
    }

    pub fn update(&mut self, field: Field<'_>, value: &Value) {
        match (field.shape(), value) {
            (Some(Shape::Object), Value::Object(members)) => {
                let mut kept = BTreeSet::new();
                for (key, member) in field.entries() {
                    kept.insert(key);
                    match members.get(key) {
                        Some(value) => self.update(member, value),
                        None => self.remove(member),
                    }
                }
                for (key, value) in members.iter().filter(|(key, _)| !kept.contains(key.as_str())) {
                    self.set(field.at(key), value.clone());
                }
            }
            (Some(Shape::List), Value::Array(items)) if field.items().count() == items.len() => {
                field.items().zip(items).for_each(|(item, value)| self.update(item, value));
            }
            // A number that was only read and written back keeps its spelling.
            (Some(Shape::Number), _) if field.to_value() == *value => {}
            _ => self.set(field, value.clone()),
        }
    }

    /// The value that an absent or null field is to get, with any missing parents made on the way.
    fn slot(&mut self, field: Field<'_>) -> Option<&mut Value> {
        let (node, missing) = field.document.resolve(field.place);
        let change = self.changes.entry(node).or_insert_with(|| match field.document.shape(node) {
            Shape::Object => Change::Extend(Map::new().into()),
            _ => Change::Replace(Value::Null),
        });
        let (Change::Replace(parent) | Change::Extend(parent)) = change else { return None };
        missing.into_iter().try_fold(parent, |parent, key| {
            if !parent.is_object() {
                *parent = Map::new().into();
            }
            Some(parent.as_object_mut()?.entry(key).or_insert(Value::Null))
        })
    }

    fn rearrangement(
        &mut self,
        list: Field<'_>,
    ) -> Option<(&mut Option<Vec<NodeId>>, &mut Vec<Value>)> {
        if list.shape() != Some(Shape::List) {
            list.mistyped("a list");
            return None;
        }
        match self
            .changes
            .entry(list.node()?)
            .or_insert(Change::Rearrange { order: None, appended: Vec::new() })
        {
            Change::Rearrange { order, appended } => Some((order, appended)),
            _ => None,
        }
    }
}

fn holds(field: Field<'_>, value: &Value) -> bool {
    match value {
        Value::Null => field.shape() == Some(Shape::Null),
        Value::Bool(flag) => field.flag() == Some(*flag),
        Value::Number(number) => field.raw() == Some(&number.to_string()),
        Value::String(text) => field.text() == Some(text),
        Value::Array(items) => {
            field.shape() == Some(Shape::List)
                && field.items().count() == items.len()
                && field.items().zip(items).all(|(item, value)| holds(item, value))
        }
        Value::Object(members) => {
            field.shape() == Some(Shape::Object)
                && field.entries().count() == members.len()
                && field
                    .entries()
                    .all(|(key, member)| members.get(key).is_some_and(|value| holds(member, value)))
        }
    }
}
