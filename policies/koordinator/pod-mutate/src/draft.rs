//! The pod while the steps change it.

use serde_json::{Map, Value};
use tidegate_kit::{Document, Field, Verdict};

use crate::schema::POD;

pub const LABELS: &[&str] = &["metadata", "labels"];
pub const ANNOTATIONS: &[&str] = &["metadata", "annotations"];

/// The request's pod, copied at the first change so that most pods never are.
pub struct Draft<'a> {
    pub original: Field<'a>,
    copy: Option<Value>,
}

impl<'a> Draft<'a> {
    pub fn new(original: Field<'a>) -> Self {
        Self { original, copy: None }
    }

    /// The object at a path, made if it is absent.
    pub fn object(&mut self, path: &[&str]) -> &mut Map<String, Value> {
        object_at(self.pod(), path)
    }

    /// The current value in the map of strings at a path, where `null` is "".
    pub fn text(&mut self, path: &[&str], key: &str) -> Option<String> {
        let map = path.iter().try_fold(&*self.pod(), |value, key| value.get(key))?;
        Some(map.get(key)?.as_str().unwrap_or_default().to_owned())
    }

    /// Sets a member of the object at a path.
    pub fn set(&mut self, path: &[&str], key: &str, value: impl Into<Value>) {
        self.object(path).insert(key.to_owned(), value.into());
    }

    /// The pod as it now stands, if it may have changed.
    pub fn snapshot(&self) -> Option<Document<'static>> {
        let text = serde_json::to_string(self.copy.as_ref()?).expect("a Value is JSON");
        Some(Document::parse(text).expect("it nests no deeper than the documents that it is from"))
    }

    /// Forgets every change.
    pub fn discard(&mut self) {
        self.copy = None;
    }

    pub fn finish(self, verdict: &mut Verdict<'_>) {
        if let Some(pod) = &self.copy {
            verdict.update(self.original, pod);
        }
    }

    fn pod(&mut self) -> &mut Value {
        self.copy.get_or_insert_with(|| {
            // This read has a malformed pod denied, so that no step need mind what it overwrites.
            POD.misfit(self.original);
            self.original.to_value()
        })
    }
}

/// The object at a path below `value`. Whatever else is in the way becomes one.
pub fn object_at<'v>(value: &'v mut Value, path: &[&str]) -> &'v mut Map<String, Value> {
    if !value.is_object() {
        *value = Map::new().into();
    }
    let members = value.as_object_mut().expect("it was just made an object");
    match path {
        [] => members,
        [key, below @ ..] => object_at(members.entry(*key).or_insert(Value::Null), below),
    }
}

/// The list under a key. Whatever else is there becomes one.
pub fn list_at<'v>(members: &'v mut Map<String, Value>, key: &str) -> &'v mut Vec<Value> {
    let value = members.entry(key).or_insert(Value::Null);
    if !value.is_array() {
        *value = Value::Array(Vec::new());
    }
    value.as_array_mut().expect("it was just made a list")
}
