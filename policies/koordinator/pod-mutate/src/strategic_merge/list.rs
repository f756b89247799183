//! Merging a patch's list into a pod's.

use std::mem;

use serde_json::Value;

use super::{DIRECTIVE, Directive, SET_ORDER, literal::plain, merge};
use crate::schema::Schema;

/// An item of a merged list, with the position that it had before, unless it is new.
type Item = (Option<usize>, Value);

/// A list that a patch merges into.
#[derive(Clone, Copy)]
struct MergedList<'a> {
    name: &'a str,
    /// The member that identifies an item. Strings identify themselves.
    key: Option<&'a str>,
}

impl MergedList<'_> {
    fn identity(self, item: &Value) -> Option<&Value> {
        self.key.map_or(Some(item), |key| item.get(key))
    }

    fn identify(self, item: &Value) -> Result<&Value, String> {
        let (name, key) = (self.name, self.key.unwrap_or_default());
        self.identity(item)
            .ok_or_else(|| format!("each item of {name} must have its {key}, but one has none"))
    }

    /// Puts the items named in `order` in that order, each ahead of all others that did not
    /// precede it before. So new items go first.
    fn arrange(self, items: Vec<Item>, order: &[&Value]) -> Vec<Value> {
        let (mut ranks, mut others) = (vec![Vec::new(); order.len()], Vec::new());
        for item in items {
            let rank = order.iter().position(|&named| self.identity(&item.1) == Some(named));
            rank.map_or(&mut others, |rank| &mut ranks[rank]).push(item);
        }
        let (mut arranged, mut others) = (Vec::new(), others.into_iter().peekable());
        for (position, item) in ranks.into_iter().flatten() {
            while let Some((_, earlier)) = others.next_if(|(other, _)| *other < position) {
                arranged.push(earlier);
            }
            arranged.push(item);
        }
        arranged.extend(others.map(|(_, item)| item));
        arranged
    }
}

pub fn merge_list(
    target: &mut Vec<Value>,
    patch: &[Value],
    order: Option<&[Value]>,
    name: &str,
    schema: Schema,
) -> Result<(), String> {
    let plain_item = |item| plain(item, schema.item());
    let list = match (schema, order) {
        (Schema::Keyed(key, _), _) => MergedList { name, key: Some(key) },
        (Schema::Set, _) => MergedList { name, key: None },
        (_, Some(_)) => {
            return Err(format!("{SET_ORDER} must name a list that merges, but names {name}"));
        }
        (_, None) => {
            *target = patch.iter().map(plain_item).collect();
            return Ok(());
        }
    };

    let mut items: Vec<Item> = (0..).map(Some).zip(mem::take(target)).collect();
    let (mut changes, mut replaces) = (Vec::new(), false);
    for change in patch {
        match change.get(DIRECTIVE).map(Directive::read).transpose()? {
            None => changes.push(change),
            Some(Directive::Replace) => replaces = true,
            Some(Directive::Delete) => {
                let unwanted = list.identify(change)?;
                items.retain(|(_, item)| list.identity(item) != Some(unwanted));
            }
        }
    }
    if replaces {
        items.clear();
    }

    let mut patched = Vec::new();
    for change in changes {
        let identity = list.identify(change)?;
        patched.push(identity);
        let paired = items.iter_mut().find(|(_, item)| list.identity(item) == Some(identity));
        match (paired.filter(|_| !replaces), change) {
            (Some((_, Value::Object(item))), Value::Object(change)) => {
                merge(item, change, schema.item())?;
            }
            (Some(_), _) => {}
            (None, _) => items.push((None, plain_item(change))),
        }
    }

    let order = match order {
        Some(order) if !order.is_empty() => {
            let order =
                order.iter().map(|item| list.identify(item)).collect::<Result<Vec<_>, _>>()?;
            let mut rest = order.iter();
            if let Some(stray) =
                patched.iter().find(|&identity| !rest.any(|named| named == identity))
            {
                return Err(format!(
                    "{SET_ORDER}{name} must have the patch's items in the same order, but \
                     {stray} is out of place"
                ));
            }
            order
        }
        _ => patched,
    };
    *target = list.arrange(items, &order);
    Ok(())
}
