//! An index over JSON text: where each value starts and ends, and what it belongs to.
//!
//! Indexing is most of a rule's work, and native code does it about twice as fast. So tidegate hands a
//! module the index of its payload, and the module makes it itself only under other hosts.

use std::ops::Range;

use jiter::{Jiter, JiterError, Peek};

use super::Shape;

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

/// A node as a module gets it: the parts of [`Node`] in their order, as little-endian words.
pub(super) type Words = [[u8; 4]; 7];

/// What the index says of one value.
#[derive(Clone, Copy)]
pub(super) struct Node<'a>(pub &'a Words);

impl Node<'_> {
    #[inline]
    pub fn value(self) -> Range<usize> {
        self.word(0)..self.word(1)
    }

    /// In an object, the key's text between its quotes. In a list, `start` is the index.
    #[inline]
    pub fn key(self) -> Range<usize> {
        self.word(2)..self.word(3)
    }

    #[inline]
    pub fn parent(self) -> NodeId {
        self.word(4)
    }

    /// The first node that is not inside this one.
    #[inline]
    pub fn after(self) -> NodeId {
        self.word(5)
    }

    #[inline]
    pub fn shape(self) -> Shape {
        match self.word(6) >> 1 {
            0 => Shape::Null,
            1 => Shape::Flag,
            2 => Shape::Number,
            3 => Shape::Text,
            4 => Shape::List,
            _ => Shape::Object,
        }
    }

    /// Whether its key, or its text if it is a string, has a backslash.
    #[inline]
    pub fn has_escapes(self) -> bool {
        self.word(6) & 1 == 1
    }

    #[inline]
    fn word(self, position: usize) -> usize {
        u32::from_le_bytes(self.0[position]) as usize
    }
}

#[expect(clippy::cast_possible_truncation, reason = "a module's addresses have 32 bits")]
fn word(number: usize) -> [u8; 4] {
    (number as u32).to_le_bytes()
}

/// Indexes a text for a module.
pub fn write(text: &str) -> Result<Vec<u8>, SyntaxError> {
    Ok(of(text)?.into_flattened().into_flattened())
}

pub(super) fn read(written: &[u8]) -> Vec<Words> {
    written.as_chunks().0.as_chunks().0.to_vec()
}

pub(super) fn of(text: &str) -> Result<Vec<Words>, SyntaxError> {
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
    nodes: Vec<Words>,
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
        let flags = (shape as usize) << 1 | usize::from(has_escapes);
        self.nodes.push([start, end, key.start, key.end, parent, node + 1, flags].map(word));
        if matches!(shape, Shape::Object | Shape::List) {
            self.container(node, shape, depth + 1)
        } else {
            Ok(())
        }
    }

    fn container(&mut self, node: NodeId, shape: Shape, depth: usize) -> Result<(), SyntaxError> {
        if depth > MAX_DEPTH {
            return Err(SyntaxError::TooDeep);
        }
        if shape == Shape::Object { self.members(node, depth) } else { self.items(node, depth) }?;
        let closed = (word(self.tokens.current_index()), word(self.nodes.len()));
        let [_, end, .., after, _] = &mut self.nodes[node];
        (*end, *after) = closed;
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

    /// Published modules read this layout behind their direct entry, whose name must change with it.
    #[test]
    fn a_node_is_seven_words() {
        let index = write(r#"{"a\n": [true], "b": "c"}"#).unwrap();
        let words: Vec<_> = index.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)).collect();
        assert_eq!(
            words.as_chunks().0,
            [
                [0, 25, 0, 0, 0, 4, 10],
                [8, 14, 2, 5, 0, 3, 9],
                [9, 13, 0, 0, 1, 3, 2],
                [21, 24, 17, 18, 0, 4, 6]
            ]
        );
        let nodes = read(&index);
        let list = Node(&nodes[1]);
        assert_eq!((list.value(), list.key(), list.parent(), list.after()), (8..14, 2..5, 0, 3));
        assert!(list.shape() == Shape::List && list.has_escapes());
    }
}
