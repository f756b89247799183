//! What policies changed, put for people and for programs.

use serde_json::{Map, Value};
use similar::{
    ChangeTag,
    algorithms::{Capture, Replace, myers},
    group_diff_ops,
    udiff::UnifiedHunkHeader,
};

use crate::{kinds::text, syntax::to_yaml};

const CONTEXT_LINES: usize = 2;
const HIDDEN: &str = "(hidden)";
const HIDDEN_AND_CHANGED: &str = "(hidden and changed)";

/// A unified diff of two objects as YAML, without any Secret's data.
pub fn diff(before: &Value, after: &Value) -> String {
    let [old, new] = [(before, before), (after, before)].map(|(object, earlier)| {
        let mut object = object.clone();
        mask(&mut object, earlier);
        to_yaml(&object)
    });
    let [old, new] = [&old, &new].map(|text| text.lines().collect::<Vec<_>>());
    // `TextDiff` would link every algorithm into the browser's download.
    let mut found = Replace::new(Capture::new());
    let Ok(()) = myers::diff(&mut found, &old, 0..old.len(), &new, 0..new.len());
    let mut out = String::new();
    for hunk in group_diff_ops(found.into_inner().into_ops(), CONTEXT_LINES) {
        out.extend([&UnifiedHunkHeader::new(&hunk).to_string(), "\n"]);
        for line in hunk.iter().flat_map(|operation| operation.iter_changes(&old, &new)) {
            let sign = match line.tag() {
                ChangeTag::Equal => " ",
                ChangeTag::Delete => "-",
                ChangeTag::Insert => "+",
            };
            out.extend([sign, line.value(), "\n"]);
        }
    }
    out
}

/// Hides the data of each Secret in a value, and marks what differs from `earlier`.
fn mask(value: &mut Value, earlier: &Value) {
    let hide = |value: &mut Value, earlier: &Value| {
        *value = if value == earlier { HIDDEN } else { HIDDEN_AND_CHANGED }.into();
    };
    let is_secret = value["kind"] == "Secret";
    match value {
        Value::Array(items) => {
            items.iter_mut().enumerate().for_each(|(index, item)| mask(item, &earlier[index]));
        }
        Value::Object(members) => {
            for (key, member) in members {
                let holds_data = is_secret && matches!(key.as_str(), "data" | "stringData");
                match member {
                    Value::Object(data) if holds_data => {
                        data.iter_mut().for_each(|(name, datum)| hide(datum, &earlier[key][name]));
                    }
                    Value::Null => {}
                    // Deployment tools keep the whole manifest in an annotation.
                    _ if holds_data || text(member).contains("\"Secret\"") => {
                        hide(member, &earlier[key]);
                    }
                    _ => mask(member, &earlier[key]),
                }
            }
        }
        _ => {}
    }
}

/// Makes in a manifest the changes that led from `before` to `after`, which also hold defaults.
pub fn carry_over(manifest: &mut Value, before: &Value, after: &Value) {
    match (manifest, before, after) {
        (manifest, Value::Object(before), Value::Object(after)) => {
            let mut members = if let Value::Object(it) = manifest.take() { it } else { Map::new() };
            members.retain(|key, _| after.contains_key(key) || !before.contains_key(key));
            for (key, new) in after.iter().filter(|&(key, new)| before.get(key) != Some(new)) {
                let old = before.get(key).unwrap_or(&Value::Null);
                carry_over(members.entry(key).or_insert(Value::Null), old, new);
            }
            *manifest = members.into();
        }
        (Value::Array(items), Value::Array(before), Value::Array(after))
            if items.len() == before.len() && before.len() <= after.len() =>
        {
            for ((item, old), new) in items.iter_mut().zip(before).zip(after) {
                if old != new {
                    carry_over(item, old, new);
                }
            }
            items.extend_from_slice(&after[before.len()..]);
        }
        (manifest, _, after) => manifest.clone_from(after),
    }
}
