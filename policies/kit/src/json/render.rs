//! The two ways to hand edits to a host: as a JSON Patch, and as the edited object.

use serde::Serialize;
use serde_json::Value;

use super::{Document, Edits, Field, Shape, edits::Change, index::NodeId};

/// Appends a value as JSON.
pub(crate) fn push_json(out: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
    let written = serde_json::to_writer(out, value).is_ok();
    assert!(written, "our values have only string keys, and a Vec takes any write");
}

impl Edits {
    /// Appends `object` with the edits made. Whatever they leave alone is copied byte for byte.
    pub fn write_object(&self, object: Field<'_>, out: &mut Vec<u8>) {
        if let Some(root) = object.node() {
            out.reserve(object.document.raw(root).len() + 1024);
            Renderer { edits: self, document: object.document, out }.value(root);
        }
    }

    /// Appends the edits as a JSON Patch for `object`.
    pub fn write_patch(&self, object: Field<'_>, out: &mut Vec<u8>) {
        out.reserve(2048);
        out.push(b'[');
        if let Some(root) = object.node() {
            Renderer { edits: self, document: object.document, out }
                .operations(root, &mut Vec::with_capacity(128));
        }
        close(out, b']');
    }
}

struct Renderer<'a> {
    edits: &'a Edits,
    document: &'a Document<'a>,
    out: &'a mut Vec<u8>,
}

impl Renderer<'_> {
    fn value(&mut self, node: NodeId) {
        let change = match self.edits.of(node) {
            None => return self.out.extend(self.document.raw(node).as_bytes()),
            Some(Change::Replace(value)) => return push_json(self.out, value),
            Some(change) => change,
        };
        let [opening, closing] = match self.document.shape(node) {
            Shape::List => *b"[]",
            Shape::Object => *b"{}",
            _ => return self.out.extend(self.document.raw(node).as_bytes()),
        };
        self.out.push(opening);
        if let Change::Rearrange { order: Some(order), .. } = change {
            for &item in order {
                self.child(item);
            }
        } else {
            self.document.children(node).for_each(|child| self.child(child));
        }
        for (key, value) in additions(change) {
            if let Some(key) = key {
                push_json(self.out, key);
                self.out.push(b':');
            }
            push_json(self.out, value);
            self.out.push(b',');
        }
        close(self.out, closing);
    }

    fn child(&mut self, node: NodeId) {
        if let Some(Change::Remove) = self.edits.of(node) {
            return;
        }
        if self.document.index(node).is_none() {
            self.out.extend(self.document.quoted_key(node).as_bytes());
            self.out.push(b':');
        }
        self.value(node);
        self.out.push(b',');
    }

    /// Writes the operations for a node, which is at `pointer`.
    fn operations(&mut self, node: NodeId, pointer: &mut Vec<u8>) {
        let change = match self.edits.of(node) {
            None => return,
            Some(Change::Remove) => return self.operation("remove", pointer, None),
            Some(Change::Replace(_) | Change::Rearrange { order: Some(_), .. }) => {
                return self.operation("replace", pointer, Some(&|this| this.value(node)));
            }
            Some(change) => change,
        };
        let (length, mut removed) = (pointer.len(), 0);
        for child in self.document.children(node) {
            let Some(change) = self.edits.of(child) else { continue };
            pointer.push(b'/');
            match self.document.index(child) {
                Some(index) => push_json(pointer, &(index - removed)),
                None => push_step(pointer, self.document.key(child)),
            }
            self.operations(child, pointer);
            pointer.truncate(length);
            removed += usize::from(matches!(change, Change::Remove));
        }
        for (key, value) in additions(change) {
            pointer.push(b'/');
            push_step(pointer, key.unwrap_or("-"));
            self.operation("add", pointer, Some(&|this| push_json(this.out, value)));
            pointer.truncate(length);
        }
    }

    fn operation(&mut self, name: &str, pointer: &[u8], value: Option<&dyn Fn(&mut Self)>) {
        for part in [br#"{"op":""#, name.as_bytes(), br#"","path":""#, pointer, b"\""] {
            self.out.extend(part);
        }
        if let Some(write) = value {
            self.out.extend(br#","value":"#);
            write(self);
        }
        self.out.extend(b"},");
    }
}

/// Appends a key escaped twice: for a JSON Pointer, and for the JSON string around that.
fn push_step(pointer: &mut Vec<u8>, key: &str) {
    let mut rest = key.as_bytes();
    while let Some(special) =
        rest.iter().position(|byte| matches!(byte, b'~' | b'/' | b'"' | b'\\' | ..b' '))
    {
        pointer.extend(&rest[..special]);
        match rest[special] {
            b'~' => pointer.extend(b"~0"),
            b'/' => pointer.extend(b"~1"),
            byte => pointer.extend(format!("\\u{byte:04x}").as_bytes()),
        }
        rest = &rest[special + 1..];
    }
    pointer.extend(rest);
}

/// The new members, with their keys, or the new items that a change brings.
fn additions(change: &Change) -> impl Iterator<Item = (Option<&str>, &Value)> {
    let (members, items) = match change {
        Change::Extend(members) => (members.as_object(), &[][..]),
        Change::Rearrange { appended, .. } => (None, &appended[..]),
        Change::Keep | Change::Replace(_) | Change::Remove => (None, &[][..]),
    };
    let members = members.into_iter().flatten().map(|(key, value)| (Some(key.as_str()), value));
    members.chain(items.iter().map(|item| (None, item)))
}

/// Ends a list or object whose every entry was followed by a comma.
fn close(out: &mut Vec<u8>, bracket: u8) {
    out.pop_if(|last| *last == b',');
    out.push(bracket);
}
