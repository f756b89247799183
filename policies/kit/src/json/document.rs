//! An index over JSON text: where each value starts and ends, and what it belongs to.

use std::{borrow::Cow, cell::RefCell, collections::BTreeMap, iter, ops::Range};

use elsa::FrozenVec;
use jiter::{Jiter, JiterError, Peek};

use super::{Field, Segment};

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

/// The type of a JSON value.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[expect(missing_docs, reason = "these are JSON's own types")]
pub enum Shape {
    Null,
    Flag,
    Number,
    Text,
    List,
    Object,
}

/// A value's position among all values, in the order of the text. The root is 0.
pub(super) type NodeId = usize;

pub(super) struct Node {
    value: Range<usize>,
    /// In an object, the key's text between its quotes. In a list, `start` is the index.
    key: Range<usize>,
    pub parent: NodeId,
    /// The first node that is not inside this one.
    pub after: NodeId,
    shape: Shape,
}

/// Where a [`Field`] points.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Node(NodeId),
    /// A key that was asked for and is not there: an index into [`Gaps`].
    Gap(usize),
}

/// Remembers missing keys, so that an absent field can still be named or filled in.
#[derive(Default)]
struct Gaps {
    places: Vec<(Place, Range<usize>)>,
    keys: String,
}

/// A JSON text, indexed in one pass. Nothing is copied or decoded until it is read.
pub struct Document<'t> {
    text: Cow<'t, str>,
    pub(super) nodes: Vec<Node>,
    unescaped: FrozenVec<String>,
    gaps: RefCell<Gaps>,
    mistyped: RefCell<BTreeMap<NodeId, &'static str>>,
}

impl<'t> Document<'t> {
    /// Indexes a text.
    pub fn parse(text: impl Into<Cow<'t, str>>) -> Result<Self, SyntaxError> {
        let text = text.into();
        // Kubernetes objects hold a value about every 18 bytes.
        let mut indexer = Indexer {
            text: &text,
            tokens: Jiter::new(text.as_bytes()),
            nodes: Vec::with_capacity(text.len() / 12 + 1),
        };
        let first = indexer.tokens.peek()?;
        indexer.value(first, 0..0, 0, 0)?;
        indexer.tokens.finish()?;
        let nodes = indexer.nodes;
        Ok(Self {
            text,
            nodes,
            unescaped: FrozenVec::new(),
            gaps: RefCell::default(),
            mistyped: RefCell::default(),
        })
    }

    /// The outermost value.
    pub fn root(&self) -> Field<'_> {
        Field::new(self, Place::Node(0))
    }

    /// The fields that were read as a type that they do not have, each with that type.
    pub(crate) fn mistyped(&self) -> Vec<(Field<'_>, &'static str)> {
        self.mistyped
            .take()
            .into_iter()
            .map(|(node, wanted)| (Field::new(self, Place::Node(node)), wanted))
            .collect()
    }

    #[cold]
    pub(super) fn note_mistyped(&self, node: NodeId, wanted: &'static str) {
        self.mistyped.borrow_mut().entry(node).or_insert(wanted);
    }

    pub(super) fn raw(&self, node: NodeId) -> &str {
        &self.text[self.nodes[node].value.clone()]
    }

    pub(super) fn shape(&self, node: NodeId) -> Shape {
        self.nodes[node].shape
    }

    pub(super) fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        let end = self.nodes[node].after;
        let inside = move |child: NodeId| (child < end).then_some(child);
        iter::successors(inside(node + 1), move |&child| inside(self.nodes[child].after))
    }

    pub(super) fn member(&self, object: NodeId, key: &str) -> Option<NodeId> {
        self.children(object).find(|&child| {
            let written = &self.text.as_bytes()[self.nodes[child].key.clone()];
            // Up to its first escape a key is written as it is, and most keys differ at once.
            let agreed = written
                .iter()
                .zip(key.bytes())
                .take_while(|&(&ours, theirs)| ours == theirs && ours != b'\\')
                .count();
            match written.get(agreed) {
                None => agreed == key.len(),
                Some(b'\\') => self.key(child) == key,
                Some(_) => false,
            }
        })
    }

    /// A member's key as written, with its quotes.
    pub(super) fn quoted_key(&self, member: NodeId) -> &str {
        let key = &self.nodes[member].key;
        &self.text[key.start - 1..=key.end]
    }

    pub(super) fn key(&self, member: NodeId) -> &str {
        self.unquote(self.quoted_key(member))
    }

    /// The index of a node that stands in a list.
    pub(super) fn index(&self, node: NodeId) -> Option<usize> {
        let Node { key, parent, .. } = &self.nodes[node];
        (self.shape(*parent) == Shape::List).then_some(key.start)
    }

    pub(super) fn unquote<'a>(&'a self, quoted: &'a str) -> &'a str {
        let inner = &quoted[1..quoted.len() - 1];
        if inner.bytes().all(|byte| byte != b'\\') {
            inner
        } else {
            self.unescape(quoted).unwrap_or(inner)
        }
    }

    /// Only half a surrogate pair fails to decode, and no API server sends one.
    #[cold]
    fn unescape(&self, quoted: &str) -> Option<&str> {
        Some(self.unescaped.push_get(Jiter::new(quoted.as_bytes()).known_str().ok()?.to_owned()))
    }

    pub(super) fn gap(&self, parent: Place, key: &str) -> Place {
        let gaps = &mut *self.gaps.borrow_mut();
        let start = gaps.keys.len();
        gaps.keys.push_str(key);
        gaps.places.push((parent, start..gaps.keys.len()));
        Place::Gap(gaps.places.len() - 1)
    }

    /// The nearest value that exists at or above a place, and the missing keys that lead down from it.
    pub(super) fn resolve(&self, place: Place) -> (NodeId, Vec<String>) {
        match place {
            Place::Node(node) => (node, Vec::new()),
            Place::Gap(gap) => {
                let gaps = self.gaps.borrow();
                let (parent, key) = gaps.places[gap].clone();
                let (node, mut keys) = self.resolve(parent);
                keys.push(gaps.keys[key].to_owned());
                (node, keys)
            }
        }
    }

    /// The steps from the root to a place.
    pub(super) fn segments(&self, place: Place) -> Vec<Segment> {
        let (node, missing) = self.resolve(place);
        let mut segments: Vec<_> =
            iter::successors(Some(node), |&node| Some(self.nodes[node].parent))
                .take_while(|&node| node != 0)
                .map(|node| {
                    self.index(node)
                        .map_or_else(|| Segment::Key(self.key(node).to_owned()), Segment::Index)
                })
                .collect();
        segments.reverse();
        segments.extend(missing.into_iter().map(Segment::Key));
        segments
    }
}

struct Indexer<'t> {
    text: &'t str,
    tokens: Jiter<'t>,
    nodes: Vec<Node>,
}

impl Indexer<'_> {
    fn value(
        &mut self,
        first: Peek,
        key: Range<usize>,
        parent: NodeId,
        depth: usize,
    ) -> Result<(), SyntaxError> {
        if depth > MAX_DEPTH {
            return Err(SyntaxError::TooDeep);
        }
        let (node, start) = (self.nodes.len(), self.tokens.current_index());
        let shape = match first {
            Peek::String => Shape::Text,
            Peek::Object => Shape::Object,
            Peek::Array => Shape::List,
            Peek::Null => Shape::Null,
            Peek::True | Peek::False => Shape::Flag,
            _ => Shape::Number,
        };
        self.nodes.push(Node { value: start..start, key, parent, after: node, shape });
        match shape {
            Shape::Text => drop(self.tokens.known_bytes()?),
            Shape::Object => self.members(node, depth + 1)?,
            Shape::List => self.items(node, depth + 1)?,
            _ => self.tokens.known_skip(first)?,
        }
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
