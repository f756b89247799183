//! An index over JSON text: where each value starts and ends, and what it belongs to.
//!
//! Indexing is most of a rule's work, and native code does it about twice as fast. So a module asks
//! tidegate for the index of its payload, and makes it itself only under other hosts.

use std::ops::Range;

use jiter::{Jiter, JiterError, Peek};

use super::Shape;

/// The namespace and operation of the host call. Another layout of a node needs another operation.
pub const CALL: (&str, &str) = ("tidegate", "index-v1");
/// How the payloads of a host that answers that call start.
pub const OFFER: &str = r#"{"tidegate":true,"#;
/// A written node is seven little-endian words.
const WORDS: usize = 7;
/// Above what either host lets through, and far below what overflows a module's stack.
const MAX_DEPTH: usize = 256;

/// Why a text could not be indexed. It never quotes the text.
#[derive(Debug, thiserror::Error)]
pub enum SyntaxError {
    /// It is not JSON.
    #[error("not JSON: {0}")]
    Invalid(#[from] JiterError),
    /// It nests too deeply.
    #[error("nested more than {MAX_DEPTH} levels deep")]
    TooDeep,
}

/// A value's position among all values, in the order of the text. The root is 0.
pub(super) type NodeId = usize;

#[derive(Debug, PartialEq)]
pub(super) struct Node {
    pub value: Range<usize>,
    /// In an object, the key's text between its quotes. In a list, `start` is the index.
    pub key: Range<usize>,
    pub parent: NodeId,
    /// The first node that is not inside this one.
    pub after: NodeId,
    pub shape: Shape,
    /// Whether its key, or its text if it is a string, has a backslash.
    pub has_escapes: bool,
}

/// Indexes a text, and writes that for a module.
pub fn write(text: &str) -> Result<Vec<u8>, SyntaxError> {
    let written =
        of(text)?.into_iter().map(|Node { value, key, parent, after, shape, has_escapes }| {
            let flags = (shape as usize) << 1 | usize::from(has_escapes);
            let words: [_; WORDS] =
                [value.start, value.end, key.start, key.end, parent, after, flags];
            #[expect(
                clippy::cast_possible_truncation,
                reason = "a module's addresses have 32 bits"
            )]
            words.map(|word| (word as u32).to_le_bytes())
        });
    Ok(written.collect::<Vec<_>>().into_flattened().into_flattened())
}

pub(super) fn read(written: &[u8]) -> Vec<Node> {
    use Shape::{Flag, List, Null, Number, Object, Text};
    let node = |words: &[[u8; 4]; WORDS]| {
        let word = |position: usize| u32::from_le_bytes(words[position]) as usize;
        Node {
            value: word(0)..word(1),
            key: word(2)..word(3),
            parent: word(4),
            after: word(5),
            shape: [Null, Flag, Number, Text, List, Object][word(6) >> 1],
            has_escapes: word(6) & 1 == 1,
        }
    };
    written.as_chunks().0.as_chunks().0.iter().map(node).collect()
}

pub(super) fn of(text: &str) -> Result<Vec<Node>, SyntaxError> {
    let mut indexer = Indexer {
        text,
        tokens: Jiter::new(text.as_bytes()),
        next_escape: next_escape(text, 0),
        // Kubernetes objects hold a value about every 18 bytes.
        nodes: Vec::with_capacity(text.len() / 12 + 1),
    };
    let first = indexer.tokens.peek()?;
    indexer.value(first, 0..0, 0, 0)?;
    indexer.tokens.finish()?;
    Ok(indexer.nodes)
}

struct Indexer<'t> {
    text: &'t str,
    tokens: Jiter<'t>,
    /// Where the first backslash is that has not been passed yet.
    next_escape: usize,
    nodes: Vec<Node>,
}

impl Indexer<'_> {
    #[expect(clippy::inline_always, reason = "most values are scalars, which then cost no call")]
    #[inline(always)]
    fn value(
        &mut self,
        first: Peek,
        key: Range<usize>,
        parent: NodeId,
        depth: usize,
    ) -> Result<(), SyntaxError> {
        let (node, start) = (self.nodes.len(), self.tokens.current_index());
        let shape = match first {
            Peek::String => Shape::Text,
            Peek::Object => Shape::Object,
            Peek::Array => Shape::List,
            Peek::Null => Shape::Null,
            Peek::True | Peek::False => Shape::Flag,
            _ => Shape::Number,
        };
        match shape {
            Shape::Text => drop(self.tokens.known_bytes()?),
            Shape::Object | Shape::List => {}
            _ => self.tokens.known_skip(first)?,
        }
        let end = self.tokens.current_index();
        let has_escapes = self.next_escape < end;
        if has_escapes {
            self.next_escape = next_escape(self.text, end);
        }
        self.nodes.push(Node {
            value: start..end,
            key,
            parent,
            after: node + 1,
            shape,
            has_escapes,
        });
        if matches!(shape, Shape::Object | Shape::List) {
            self.container(node, depth + 1)
        } else {
            Ok(())
        }
    }

    fn container(&mut self, node: NodeId, depth: usize) -> Result<(), SyntaxError> {
        if depth > MAX_DEPTH {
            return Err(SyntaxError::TooDeep);
        }
        if self.nodes[node].shape == Shape::Object {
            self.members(node, depth)
        } else {
            self.items(node, depth)
        }?;
        self.nodes[node].value.end = self.tokens.current_index();
        self.nodes[node].after = self.nodes.len();
        Ok(())
    }

    fn members(&mut self, object: NodeId, depth: usize) -> Result<(), SyntaxError> {
        let base = self.text.as_ptr().addr();
        let locate =
            |key: &[u8]| key.as_ptr().addr() - base..key.as_ptr().addr() - base + key.len();
        // `next_object_bytes` would locate the first key too, but its errors link 50 kB of float parsing.
        let start = self.tokens.current_index();
        let mut next = self.tokens.known_object()?.is_some().then(|| {
            let through_colon = &self.text.as_bytes()[start..self.tokens.current_index()];
            let quotes = through_colon
                .iter()
                .position(|&byte| byte == b'"')
                .zip(through_colon.iter().rposition(|&byte| byte == b'"'));
            quotes.map_or(0..0, |(open, close)| start + open + 1..start + close)
        });
        while let Some(key) = next {
            let first = self.tokens.peek()?;
            self.value(first, key, object, depth)?;
            next = self.tokens.next_key_bytes()?.map(locate);
        }
        Ok(())
    }

    fn items(&mut self, list: NodeId, depth: usize) -> Result<(), SyntaxError> {
        let (mut next, mut index) = (self.tokens.known_array()?, 0);
        while let Some(first) = next {
            self.value(first, index..index, list, depth)?;
            (next, index) = (self.tokens.array_step()?, index + 1);
        }
        Ok(())
    }
}

fn next_escape(text: &str, from: usize) -> usize {
    text[from..].find('\\').map_or(usize::MAX, |offset| from + offset)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_written_index_reads_back_the_same() {
        let text = r#"{"a\n": [null, true, -1.5, "b", "\"", {}], "c": {"d": []}}"#;
        assert_eq!(read(&write(text).unwrap()), of(text).unwrap());
    }
}
