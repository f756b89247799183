//! An object that is shared between requests and views, as a tree, as JSON or as both.

use std::{
    ops::Deref,
    sync::{Arc, OnceLock},
};

use serde_json::Value;
use tidegate_kit::Document;

use crate::{MAX_DEPTH, cluster::Entry};

/// Room for a usual manifest, so that its text is not moved while it is written.
const USUAL_BYTES: usize = 1024;

/// A value. Each of its forms is made from the other when it is first needed, and a copy shares both
/// until it is [edited](Self::edit).
#[derive(Clone)]
pub struct Object(Arc<Forms>);

/// The tree or the text is set.
#[derive(Clone)]
struct Forms {
    tree: OnceLock<Value>,
    json: OnceLock<Arc<str>>,
    entry: OnceLock<Arc<Entry>>,
}

impl Object {
    fn tree(&self) -> &Value {
        self.0.tree.get_or_init(|| {
            let document = self.0.json.get().and_then(|json| Document::parse(&**json).ok());
            document.expect("a packed object is JSON").root().to_value()
        })
    }

    pub fn json(&self) -> &Arc<str> {
        self.0.json.get_or_init(|| {
            let mut json = Vec::with_capacity(USUAL_BYTES);
            serde_json::to_writer(&mut json, self.tree()).expect("a value has only string keys");
            str::from_utf8(&json).expect("JSON is text").into()
        })
    }

    /// The text, unless it is null.
    pub fn json_if_set(&self) -> Option<&str> {
        let is_null = self.0.tree.get().is_some_and(Value::is_null);
        (!is_null).then(|| &**self.json())
    }

    /// What an index of its kind holds.
    pub fn entry(&self) -> &Arc<Entry> {
        self.0.entry.get_or_init(|| Entry::of(self.tree(), self.json()))
    }

    pub fn edit(&mut self) -> &mut Value {
        self.tree();
        let Forms { tree, json, entry } = Arc::make_mut(&mut self.0);
        _ = (json.take(), entry.take());
        tree.get_mut().expect("it has just been made")
    }

    /// Lets go of the tree, which takes twenty times the memory of the text.
    pub fn pack(&mut self) {
        // A patch can nest an object more deeply than it could be read back.
        let is_readable = |json: &str| {
            memchr::memchr2_iter(b'[', b'{', json.as_bytes()).count() <= MAX_DEPTH
                || Document::parse(json).is_ok()
        };
        if self.json_if_set().is_some_and(is_readable) {
            let (json, entry) = (self.0.json.clone(), self.0.entry.clone());
            self.0 = Arc::new(Forms { tree: OnceLock::new(), json, entry });
        }
    }

    /// Whether both are copies of one object, and neither has been edited since.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl From<Value> for Object {
    fn from(value: Value) -> Self {
        Self(Arc::new(Forms { tree: value.into(), json: OnceLock::new(), entry: OnceLock::new() }))
    }
}

impl Deref for Object {
    type Target = Value;

    fn deref(&self) -> &Value {
        self.tree()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_packed_object_loses_nothing() {
        let value = json!({"a": [u64::MAX, i64::MIN, 0.1, 1e300, null], "\n\"é": {"$serde_json::private::RawValue": "1"}});
        let deep = (0..300).fold(Value::Null, |inner, _| Value::Array(vec![inner]));
        for value in [value, deep] {
            let mut object = Object::from(value.clone());
            object.pack();
            assert_eq!(*object.edit(), value);
        }
    }

    #[test]
    fn an_edit_renews_the_text_and_spares_the_copies() {
        let mut object = Object::from(json!({"a": 1}));
        assert_eq!(&**object.json(), r#"{"a":1}"#);
        let copy = object.clone();
        object.edit()["a"] = 2.into();
        assert_eq!((&**object.json(), &**copy.json()), (r#"{"a":2}"#, r#"{"a":1}"#));
    }
}
