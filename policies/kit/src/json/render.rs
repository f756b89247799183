//! The two ways to hand edits to a host: as a JSON Patch, and as the edited object.

use serde::Serialize;

use super::{Document, Edits, Field, Shape, document::NodeId, edits::Change};

/// Appends a value as JSON.
pub(crate) fn push_json(out: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
    assert!(
        serde_json::to_writer(out, value).is_ok(),
        "our values have only string keys, and a Vec takes any write"
    );
}

impl Edits {
    /// Appends `object` with the edits made. Whatever they leave alone is copied byte for byte.
    pub fn write_object(&self, object: Field<'_>, out: &mut Vec<u8>) {
        if let Some(root) = object.node() {
            Renderer { edits: self, document: object.document, root, out }.value(root);
        }
    }

    /// Appends the edits as a JSON Patch for `object`.
    pub fn write_patch(&self, object: Field<'_>, out: &mut Vec<u8>) {
        out.push(b'[');
        if let Some(root) = object.node() {
            Renderer { edits: self, document: object.document, root, out }.operations();
        }
        close(out, b']');
    }
}

struct Renderer<'a> {
    edits: &'a Edits,
    document: &'a Document<'a>,
    root: NodeId,
    out: &'a mut Vec<u8>,
}

impl<'a> Renderer<'a> {
    fn changes_within(
        &self,
        node: NodeId,
    ) -> impl DoubleEndedIterator<Item = (NodeId, &'a Change)> + use<'a> {
        self.edits
            .changes
            .range(node..self.document.nodes[node].after)
            .map(|(&node, change)| (node, change))
    }

    fn value(&mut self, node: NodeId) {
        let document = self.document;
        let Some((first, change)) = self.changes_within(node).next() else {
            return self.out.extend(document.raw(node).as_bytes());
        };
        let is_list = document.shape(node) == Shape::List;
        let own = (first == node).then_some(change);
        if let Some(Change::Replace(value)) = own {
            return push_json(self.out, value);
        }
        self.out.push(if is_list { b'[' } else { b'{' });
        match own {
            Some(Change::Rearrange { order: Some(order), .. }) => {
                for &item in order {
                    self.child(item, is_list);
                }
            }
            _ => document.children(node).for_each(|child| self.child(child, is_list)),
        }
        for (key, value) in own.into_iter().flat_map(additions) {
            if let Some(key) = key {
                push_json(self.out, key);
                self.out.push(b':');
            }
            push_json(self.out, value);
            self.out.push(b',');
        }
        close(self.out, if is_list { b']' } else { b'}' });
    }

    fn child(&mut self, node: NodeId, in_list: bool) {
        if matches!(self.edits.changes.get(&node), Some(Change::Remove)) {
            return;
        }
        if !in_list {
            self.out.extend(self.document.quoted_key(node).as_bytes());
            self.out.push(b':');
        }
        self.value(node);
        self.out.push(b',');
    }

    fn operations(&mut self) {
        // A value that is written whole already includes the changes inside it.
        let mut covered = 0;
        let outermost: Vec<_> = (self.changes_within(self.root))
            .filter(|&(node, change)| {
                let stands_alone = node >= covered;
                if stands_alone
                    && !matches!(change, Change::Extend(_) | Change::Rearrange { order: None, .. })
                {
                    covered = self.document.nodes[node].after;
                }
                stands_alone
            })
            .collect();

        // Last first, so that removing an item moves none that a later operation names.
        for (node, change) in outermost.into_iter().rev() {
            match change {
                Change::Remove => {
                    self.start("remove", node);
                    self.out.extend(br#""},"#);
                }
                Change::Replace(_) | Change::Rearrange { order: Some(_), .. } => {
                    self.start("replace", node);
                    self.out.extend(br#"","value":"#);
                    self.value(node);
                    self.out.extend(b"},");
                }
                Change::Extend(_) | Change::Rearrange { order: None, .. } => {
                    let mut opening = 0..0;
                    for (key, value) in additions(change) {
                        if opening.is_empty() {
                            opening.start = self.out.len();
                            self.start("add", node);
                            opening.end = self.out.len();
                        } else {
                            self.out.extend_from_within(opening.clone());
                        }
                        self.step(key.unwrap_or("-"));
                        self.out.extend(br#"","value":"#);
                        push_json(self.out, value);
                        self.out.extend(b"},");
                    }
                }
            }
        }
    }

    /// Writes an operation as far as its path, and leaves that string open.
    fn start(&mut self, operation: &str, node: NodeId) {
        for part in [r#"{"op":""#, operation, r#"","path":""#] {
            self.out.extend(part.as_bytes());
        }
        self.pointer(node);
    }

    fn pointer(&mut self, node: NodeId) {
        if node == self.root {
            return;
        }
        self.pointer(self.document.nodes[node].parent);
        match self.document.index(node) {
            Some(index) => {
                self.out.push(b'/');
                push_json(self.out, &index);
            }
            None => self.step(self.document.key(node)),
        }
    }

    /// Writes a key escaped twice: for a JSON Pointer, and for the JSON string around it.
    fn step(&mut self, key: &str) {
        self.out.push(b'/');
        let mut rest = key.as_bytes();
        while let Some(special) =
            rest.iter().position(|byte| matches!(byte, b'~' | b'/' | b'"' | b'\\' | ..b' '))
        {
            self.out.extend(&rest[..special]);
            match rest[special] {
                b'~' => self.out.extend(b"~0"),
                b'/' => self.out.extend(b"~1"),
                byte => self.out.extend(format!("\\u{byte:04x}").as_bytes()),
            }
            rest = &rest[special + 1..];
        }
        self.out.extend(rest);
    }
}

/// The new members, with their keys, or the new items that a change brings.
fn additions(change: &Change) -> impl Iterator<Item = (Option<&str>, &serde_json::Value)> {
    let (members, items) = match change {
        Change::Extend(members) => (members.as_object(), &[][..]),
        Change::Rearrange { appended, .. } => (None, &appended[..]),
        Change::Replace(_) | Change::Remove => (None, &[][..]),
    };
    let members = members.into_iter().flatten().map(|(key, value)| (Some(key.as_str()), value));
    members.chain(items.iter().map(|item| (None, item)))
}

/// Ends a list or object whose every entry was followed by a comma.
fn close(out: &mut Vec<u8>, bracket: u8) {
    out.pop_if(|last| *last == b',');
    out.push(bracket);
}
