//! Kubernetes' strategic merge patch.

mod list;
mod literal;
#[cfg(test)]
mod tests;

use serde_json::{Map, Value};

use self::{
    list::merge_list,
    literal::{data, drop_if_empty, plain, plain_members, undirected},
};
use crate::schema::Schema;

const DIRECTIVE: &str = "$patch";
const RETAIN_KEYS: &str = "$retainKeys";
const SET_ORDER: &str = "$setElementOrder/";
const DELETE_ITEMS: &str = "$deleteFromPrimitiveList/";

type Members = Map<String, Value>;

/// Merges a patch into an object, or says what is wrong with the patch.
pub fn merge(target: &mut Members, patch: &Members, schema: Schema) -> Result<(), String> {
    if let Some(directive) = patch.get(DIRECTIVE) {
        *target = match Directive::read(directive)? {
            Directive::Replace => plain_members(patch, schema),
            Directive::Delete => Members::new(),
        };
        return Ok(());
    }
    if let Some(kept) = patch.get(RETAIN_KEYS) {
        retain_keys(target, patch, as_list(RETAIN_KEYS, kept)?)?;
    }
    for (key, value) in patch {
        if let Some(list) = key.strip_prefix(DELETE_ITEMS) {
            let unwanted = as_list(key, value)?;
            if let Some(Value::Array(items)) = target.get_mut(list) {
                items.retain(|item| !unwanted.contains(item));
            }
            drop_if_empty(target, list, schema);
        } else if let Some(list) = key.strip_prefix(SET_ORDER) {
            if let (Some(Value::Array(items)), None) = (target.get_mut(list), patch.get(list)) {
                merge_list(items, &[], Some(as_list(key, value)?), list, schema.member(list))?;
            }
        } else if key != RETAIN_KEYS {
            merge_member(target, patch, (key, value), schema.member(key))?;
            drop_if_empty(target, key, schema);
        }
    }
    Ok(())
}

/// Other keys may start with `$` too, as in a volume's attributes.
fn is_directive(key: &str) -> bool {
    matches!(key, DIRECTIVE | RETAIN_KEYS)
        || key.starts_with(SET_ORDER)
        || key.starts_with(DELETE_ITEMS)
}

enum Directive {
    Replace,
    Delete,
}

impl Directive {
    fn read(written: &Value) -> Result<Self, String> {
        match written.as_str() {
            Some("replace") => Ok(Self::Replace),
            Some("delete") => Ok(Self::Delete),
            _ => Err(format!("{DIRECTIVE} must be replace or delete, but is {written}")),
        }
    }
}

fn retain_keys(target: &mut Members, patch: &Members, kept: &[Value]) -> Result<(), String> {
    let is_kept = |key: &str| kept.iter().any(|kept| kept == key);
    if let Some((key, _)) = data(patch).find(|(key, _)| !is_kept(key)) {
        return Err(format!("{RETAIN_KEYS} must list every key beside it, but lacks {key}"));
    }
    target.retain(|key, _| is_kept(key));
    Ok(())
}

fn merge_member(
    target: &mut Members,
    patch: &Members,
    (key, value): (&str, &Value),
    schema: Schema,
) -> Result<(), String> {
    match (target.get_mut(key), value) {
        (Some(Value::Object(members)), Value::Object(changes)) => merge(members, changes, schema)?,
        (Some(Value::Array(items)), Value::Array(changes)) => {
            let directive = [SET_ORDER, key].concat();
            let order =
                patch.get(&directive).map(|order| as_list(&directive, order)).transpose()?;
            merge_list(items, changes, order, key, schema)?;
        }
        // Where there is nothing to merge into, Kubernetes drops whatever carries a `$patch`.
        _ => match undirected(value).filter(|value| !value.is_null()) {
            Some(value) => drop(target.insert(key.to_owned(), plain(&value, schema))),
            None => drop(target.remove(key)),
        },
    }
    Ok(())
}

fn as_list<'v>(directive: &str, value: &'v Value) -> Result<&'v [Value], String> {
    match value {
        Value::Array(items) => Ok(items),
        _ => Err(format!("{directive} must be a list, but is {value}")),
    }
}
