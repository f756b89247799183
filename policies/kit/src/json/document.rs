//! JSON text with its index, from which values are read in place.

use std::{
    borrow::Cow,
    cell::{Ref, RefCell},
    collections::BTreeMap,
    iter,
    ops::Range,
};

use elsa::FrozenVec;
use jiter::Jiter;

use super::{
    Field, Segment,
    index::{self, Node, NodeId, SyntaxError, Words},
};

/// About how many absent fields a rule asks for in a usual object.
const USUAL_GAPS: usize = 32;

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
    nodes: Vec<Words>,
    unescaped: FrozenVec<String>,
    gaps: RefCell<Gaps>,
    mistyped: RefCell<BTreeMap<NodeId, &'static str>>,
}

impl<'t> Document<'t> {
    /// Indexes a text.
    pub fn parse(text: impl Into<Cow<'t, str>>) -> Result<Self, SyntaxError> {
        let text = text.into();
        Ok(Self::new(index::of(&text)?, text))
    }

    /// A text whose index a host has [written](index::write).
    pub fn with_index(text: &'t str, written: &[u8]) -> Self {
        Self::new(index::read(written), text.into())
    }

    fn new(nodes: Vec<Words>, text: Cow<'t, str>) -> Self {
        Self {
            text,
            nodes,
            unescaped: FrozenVec::new(),
            gaps: RefCell::default(),
            mistyped: RefCell::default(),
        }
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

    #[inline]
    pub(super) fn node(&self, node: NodeId) -> Node<'_> {
        Node(&self.nodes[node])
    }

    pub(super) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn raw(&self, node: NodeId) -> &str {
        &self.text[self.node(node).value()]
    }

    #[inline]
    pub(super) fn shape(&self, node: NodeId) -> Shape {
        self.node(node).shape()
    }

    pub(super) fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        let end = self.node(node).after();
        let inside = move |child: NodeId| (child < end).then_some(child);
        iter::successors(inside(node + 1), move |&child| inside(self.node(child).after()))
    }

    pub(super) fn member(&self, object: NodeId, key: &str) -> Option<NodeId> {
        self.children(object).find(|&child| match self.node(child) {
            node if node.has_escapes() => self.key(child) == key,
            // Keys are short, and a call to `memcmp` costs a module more than this loop.
            node => {
                node.key().len() == key.len()
                    && self.text.as_bytes()[node.key()].iter().eq(key.as_bytes())
            }
        })
    }

    /// A member's key as written, with its quotes.
    pub(super) fn quoted_key(&self, member: NodeId) -> &str {
        let key = self.node(member).key();
        &self.text[key.start - 1..=key.end]
    }

    #[inline]
    pub(super) fn key(&self, member: NodeId) -> &str {
        self.unquote(member, self.node(member).key())
    }

    /// The index of a node that stands in a list.
    pub(super) fn index(&self, node: NodeId) -> Option<usize> {
        let node = self.node(node);
        (self.shape(node.parent()) == Shape::List).then_some(node.key().start)
    }

    /// The text of a string.
    #[inline]
    pub(super) fn text(&self, node: NodeId) -> &str {
        let Range { start, end } = self.node(node).value();
        self.unquote(node, start + 1..end - 1)
    }

    /// What stands between two quotes of a node.
    #[inline]
    fn unquote(&self, node: NodeId, inner: Range<usize>) -> &str {
        if self.node(node).has_escapes() { self.unescape(inner) } else { &self.text[inner] }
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
        if gaps.places.is_empty() {
            gaps.places.reserve(USUAL_GAPS);
            gaps.keys.reserve(USUAL_GAPS * 16);
        }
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
                (Place::Node(self.node(node).parent()), last)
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
