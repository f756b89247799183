//! An index over JSON text: where each value starts and ends, and what it belongs to.

use std::{
    borrow::Cow,
    cell::{Ref, RefCell},
    collections::BTreeMap,
    iter,
    ops::Range,
};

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
    /// Whether its key, or its text if it is a string, has a backslash.
    has_escapes: bool,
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
            next_escape: next_escape(&text, 0),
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

    pub(super) fn note_mistyped(&self, node: NodeId, wanted: &'static str) {
        self.mistyped.borrow_mut().entry(node).or_insert(wanted);
    }

    pub(super) fn raw(&self, node: NodeId) -> &str {
        &self.text[self.nodes[node].value.clone()]
    }

    #[inline]
    pub(super) fn shape(&self, node: NodeId) -> Shape {
        self.nodes[node].shape
    }

    pub(super) fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        let end = self.nodes[node].after;
        let inside = move |child: NodeId| (child < end).then_some(child);
        iter::successors(inside(node + 1), move |&child| inside(self.nodes[child].after))
    }

    pub(super) fn member(&self, object: NodeId, key: &str) -> Option<NodeId> {
        self.children(object).find(|&child| match &self.nodes[child] {
            Node { has_escapes: true, .. } => self.key(child) == key,
            Node { key: written, .. } => {
                written.len() == key.len()
                    && self.text.as_bytes()[written.clone()] == *key.as_bytes()
            }
        })
    }

    /// A member's key as written, with its quotes.
    pub(super) fn quoted_key(&self, member: NodeId) -> &str {
        let key = &self.nodes[member].key;
        &self.text[key.start - 1..=key.end]
    }

    #[inline]
    pub(super) fn key(&self, member: NodeId) -> &str {
        self.unquote(member, self.nodes[member].key.clone())
    }

    /// The index of a node that stands in a list.
    pub(super) fn index(&self, node: NodeId) -> Option<usize> {
        let Node { key, parent, .. } = &self.nodes[node];
        (self.shape(*parent) == Shape::List).then_some(key.start)
    }

    /// The text of a string.
    #[inline]
    pub(super) fn text(&self, node: NodeId) -> &str {
        let Range { start, end } = self.nodes[node].value;
        self.unquote(node, start + 1..end - 1)
    }

    /// What stands between two quotes of a node.
    #[inline]
    fn unquote(&self, node: NodeId, inner: Range<usize>) -> &str {
        if self.nodes[node].has_escapes { self.unescape(inner) } else { &self.text[inner] }
    }

    #[cold]
    fn unescape(&self, inner: Range<usize>) -> &str {
        match Jiter::new(&self.text.as_bytes()[inner.start - 1..]).known_str() {
            Ok(text) if text.len() < inner.len() => self.unescaped.push_get(text.to_owned()),
            // The escapes are in the node's other string, or are half a surrogate pair, which no API server sends.
            _ => &self.text[inner],
        }
    }

    pub(super) fn gap(&self, parent: Place, key: &str) -> Place {
        let gaps = &mut *self.gaps.borrow_mut();
        let start = gaps.keys.len();
        gaps.keys.push_str(key);
        gaps.places.push((parent, start..gaps.keys.len()));
        Place::Gap(gaps.places.len() - 1)
    }

    /// What a gap is missing from, and its key.
    pub(super) fn open_gap(&self, gap: usize) -> (Place, Ref<'_, str>) {
        let gaps = self.gaps.borrow();
        let (parent, key) = gaps.places[gap].clone();
        (parent, Ref::map(gaps, |gaps| &gaps.keys[key]))
    }

    /// The steps from the root to a place.
    pub(super) fn segments(&self, place: Place) -> Vec<Segment> {
        let (parent, last) = match place {
            Place::Node(0) => return Vec::new(),
            Place::Node(node) => {
                let last = self.index(node).map_or_else(|| self.key(node).into(), Segment::Index);
                (Place::Node(self.nodes[node].parent), last)
            }
            Place::Gap(gap) => {
                let (parent, key) = self.open_gap(gap);
                (parent, Segment::from(&*key))
            }
        };
        let mut segments = self.segments(parent);
        segments.push(last);
        segments
    }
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
