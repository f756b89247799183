//! Changes to a document, recorded against its unchanged values.
//!
//! No edit shifts what another one points at, so the patch applies whatever their order.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::{Document, Field, Shape, document::Place, index::NodeId};

pub(super) enum Change {
    /// The value stays, though something inside it may not.
    Keep,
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
    /// One for each node that was edited, or has such a node inside it.
    changes: Vec<Change>,
    /// For each node, how many `changes` there were once it had got its own; else 0.
    numbers: Vec<usize>,
}

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.changes.iter().all(|change| matches!(change, Change::Keep))
    }

    /// What becomes of a node, or `None` if it and all inside it are untouched.
    pub(super) fn of(&self, node: NodeId) -> Option<&Change> {
        self.changes.get(self.numbers.get(node)?.checked_sub(1)?)
    }

    pub fn set(&mut self, field: Field<'_>, value: Value) {
        match field.node() {
            Some(node) if !holds(field.lenient(), &value) => {
                *self.touch(field.document, node) = Change::Replace(value);
            }
            Some(node) if self.of(node).is_some() => {
                *self.touch(field.document, node) = Change::Keep;
            }
            Some(_) => {}
            None => {
                if let Some(slot) = self.slot(field.document, field.place) {
                    *slot = value;
                }
            }
        }
    }

    pub fn remove(&mut self, field: Field<'_>) {
        if let Some(node) = field.node() {
            *self.touch(field.document, node) = Change::Remove;
        }
    }

    pub fn push(&mut self, list: Field<'_>, item: Value) {
        if list.is_set() {
            if let Some((_, appended)) = self.rearrangement(list) {
                appended.push(item);
            }
            return;
        }
        match self.slot(list.document, list.place) {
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

    fn touch(&mut self, document: &Document<'_>, node: NodeId) -> &mut Change {
        if self.numbers.is_empty() {
            self.numbers = vec![0; document.node_count()];
        }
        // The root is its own parent, which ends the climb.
        let mut outer = node;
        while self.numbers[outer] == 0 {
            self.changes.push(Change::Keep);
            self.numbers[outer] = self.changes.len();
            outer = document.node(outer).parent();
        }
        &mut self.changes[self.numbers[node] - 1]
    }

    /// The value that an absent or null field is to get, with any missing parents made on the way.
    fn slot(&mut self, document: &Document<'_>, place: Place) -> Option<&mut Value> {
        match place {
            Place::Node(node) => {
                let change = self.touch(document, node);
                if let Change::Keep = change {
                    let is_object = document.shape(node) == Shape::Object;
                    *change = if is_object {
                        Change::Extend(Map::new().into())
                    } else {
                        Change::Replace(Value::Null)
                    };
                }
                let (Change::Replace(value) | Change::Extend(value)) = change else { return None };
                Some(value)
            }
            Place::Gap(gap) => {
                let (parent, key) = document.open_gap(gap);
                let parent = self.slot(document, parent)?;
                if !parent.is_object() {
                    *parent = Map::new().into();
                }
                Some(parent.as_object_mut()?.entry(&*key).or_insert(Value::Null))
            }
        }
    }

    fn rearrangement(
        &mut self,
        list: Field<'_>,
    ) -> Option<(&mut Option<Vec<NodeId>>, &mut Vec<Value>)> {
        if list.shape() != Some(Shape::List) {
            list.mistyped("a list");
            return None;
        }
        let change = self.touch(list.document, list.node()?);
        if let Change::Keep = change {
            *change = Change::Rearrange { order: None, appended: Vec::new() };
        }
        let Change::Rearrange { order, appended } = change else { return None };
        Some((order, appended))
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
