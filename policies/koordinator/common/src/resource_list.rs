//! Amounts of resources, by name.

use std::{borrow::Cow, fmt};

use serde_json::Value;
use tidegate_kit::{
    Document, Field, Shape,
    quantity::{Format, Quantity},
};

use crate::{embedded, resource::CPU};

/// Amounts of resources, in the order of their names. It displays as the JSON of an annotation.
// These lists are short, and a sorted `Vec` makes a smaller module than a map does.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub struct ResourceList<'a>(Vec<(Cow<'a, str>, Quantity)>);

impl<'a> ResourceList<'a> {
    /// What completes "must be …" for a text that [`parse`](Self::parse) refuses.
    pub const DESCRIPTION: &'static str = r#"a JSON object of quantities, such as {"cpu":"2"}"#;

    /// Reads a map of quantities, in which `null` is 0.
    pub fn read(map: Field<'a>) -> Self {
        let mut list = Self::default();
        for (name, amount) in map.entries() {
            list.insert(name, amount.quantity().unwrap_or_default());
        }
        list
    }

    /// Parses a JSON object of quantities, or `null`.
    pub fn parse(json: &str) -> Option<Self> {
        let (document, mut list) = (Document::parse(json).ok()?, Self::default());
        for (name, amount) in embedded::shaped(document.root(), Shape::Object)?.entries() {
            let amount = amount.if_set().map_or(Some(Quantity::ZERO), Field::quantity)?;
            list.insert(name.to_owned(), amount);
        }
        Some(list)
    }

    /// [Parses](Self::parse) an annotation, which may also be absent or empty.
    pub fn annotated(annotation: Field<'_>) -> Option<Self> {
        match annotation.str() {
            "" => Some(Self::default()),
            json => Self::parse(json),
        }
    }

    /// Whether no resource is named.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The names and amounts.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Quantity)> {
        self.0.iter().map(|(name, amount)| (&**name, *amount))
    }

    /// The names.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|(name, _)| name)
    }

    /// Whether a resource is named, even with 0.
    pub fn has(&self, name: &str) -> bool {
        self.position(name).is_ok()
    }

    /// A resource's amount, if it is named.
    pub fn get(&self, name: &str) -> Option<Quantity> {
        self.position(name).ok().map(|position| self.0[position].1)
    }

    /// A resource's amount, or 0.
    pub fn amount(&self, name: &str) -> Quantity {
        self.get(name).unwrap_or_default()
    }

    /// Sets a resource's amount.
    pub fn insert(&mut self, name: impl Into<Cow<'a, str>>, amount: Quantity) {
        *self.slot(name.into()) = amount;
    }

    /// Takes a resource out, and returns the amount that it had.
    pub fn remove(&mut self, name: &str) -> Option<Quantity> {
        self.position(name).ok().map(|position| self.0.remove(position).1)
    }

    /// Keeps only the resources that `keep` accepts.
    pub fn retain(&mut self, keep: impl Fn(&str, Quantity) -> bool) {
        self.0.retain(|(name, amount)| keep(name, *amount));
    }

    /// Moves an amount to another name. CPU becomes its milli value: extended resources are whole.
    pub fn rename(&mut self, from: &str, to: &'a str) {
        if let Some(amount) = self.remove(from) {
            let in_milli = Quantity::from_units(amount.milli(), Format::Decimal);
            self.insert(to, if from == CPU { in_milli } else { amount });
        }
    }

    /// Adds each of the other list's amounts.
    pub fn add(&mut self, other: &Self) {
        for (name, amount) in &other.0 {
            *self.slot(name.clone()) += *amount;
        }
    }

    /// Adds the other list's amounts of the resources that this one names.
    pub fn add_to_own(&mut self, other: &Self) {
        for (name, amount) in &mut self.0 {
            *amount += other.amount(name);
        }
    }

    /// Raises each amount to the other list's, where that is larger.
    pub fn raise_to(&mut self, other: &Self) {
        for (name, amount) in &other.0 {
            let own = self.slot(name.clone());
            *own = (*amount).max(*own);
        }
    }

    /// The resources of which this has more than `limit`, where a missing one is 0.
    pub fn beyond(&self, limit: &ResourceList<'_>) -> impl Iterator<Item = (&str, Quantity)> {
        self.iter().filter(|&(name, amount)| amount > limit.amount(name))
    }

    fn position(&self, name: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(listed, _)| (**listed).cmp(name))
    }

    fn slot(&mut self, name: Cow<'a, str>) -> &mut Quantity {
        let position = self.position(&name).unwrap_or_else(|position| {
            self.0.insert(position, (name, Quantity::ZERO));
            position
        });
        &mut self.0[position].1
    }
}

impl fmt::Display for ResourceList<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("{")?;
        for (position, (name, amount)) in self.iter().enumerate() {
            let comma = if position == 0 { "" } else { "," };
            write!(f, r#"{comma}{}:"{amount}""#, Value::from(name))?;
        }
        f.write_str("}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_written_sorted_and_canonical() {
        let list = ResourceList::parse(r#"{"memory": "1024Mi", "cpu": 0.5, "a\"b": null}"#);
        assert_eq!(list.unwrap().to_string(), r#"{"a\"b":"0","cpu":"500m","memory":"1Gi"}"#);
    }

    #[test]
    fn only_an_object_of_quantities_parses() {
        for json in ["", "{", "[]", "2", r#"{"cpu":"two"}"#, r#"{"cpu":true}"#, r#"{"cpu":{}}"#] {
            assert_eq!(ResourceList::parse(json), None, "{json}");
        }
        assert_eq!(ResourceList::parse("null"), Some(ResourceList::default()));
    }
}
