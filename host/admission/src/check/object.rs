//! An object that is shared between requests and views, and encoded at most once.

use std::{
    ops::Deref,
    sync::{Arc, OnceLock},
};

use serde_json::Value;

/// Room for a usual manifest, so that its text is not moved while it is written.
const USUAL_BYTES: usize = 1024;

/// A value with its JSON text. A copy shares both until it is [edited](Self::edit).
#[derive(Clone)]
pub struct Object(Arc<Shared>);

#[derive(Clone)]
struct Shared {
    value: Value,
    json: OnceLock<Arc<str>>,
}

impl Object {
    pub fn json(&self) -> &Arc<str> {
        self.0.json.get_or_init(|| {
            let mut json = Vec::with_capacity(USUAL_BYTES);
            serde_json::to_writer(&mut json, &self.0.value).expect("a value has only string keys");
            str::from_utf8(&json).expect("JSON is text").into()
        })
    }

    /// The text, unless it is null.
    pub fn json_if_set(&self) -> Option<&str> {
        (!self.is_null()).then(|| &**self.json())
    }

    pub fn edit(&mut self) -> &mut Value {
        let Shared { value, json } = Arc::make_mut(&mut self.0);
        json.take();
        value
    }

    /// Whether both are copies of one object, and neither has been edited since.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl From<Value> for Object {
    fn from(value: Value) -> Self {
        Self(Arc::new(Shared { value, json: OnceLock::new() }))
    }
}

impl Deref for Object {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.0.value
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_edit_renews_the_text_and_spares_the_copies() {
        let mut object = Object::from(json!({"a": 1}));
        assert_eq!(&**object.json(), r#"{"a":1}"#);
        let copy = object.clone();
        object.edit()["a"] = 2.into();
        assert_eq!((&**object.json(), &**copy.json()), (r#"{"a":2}"#, r#"{"a":1}"#));
    }
}
