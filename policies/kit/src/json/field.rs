//! Reading a document one field at a time.

use std::fmt;

use serde_json::{Number, Value};

use super::{Document, Segment, Shape, document::Place, index::NodeId};

/// How many characters of a string a message quotes.
const QUOTED_CHARS: usize = 100;

/// A place in a document, whether or not anything is there.
///
/// As in Kubernetes, `null` reads as absent. So does a value of the wrong type, but the document
/// remembers that read and the request is denied for it, unless the field is [lenient](Self::lenient).
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub(super) document: &'a Document<'a>,
    pub(super) place: Place,
    strict: bool,
}

/// Kubernetes' number that may also be a name or a percentage.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum IntOrString<'a> {
    /// Written as a number.
    Int(i32),
    /// Written as a string, even if that holds digits.
    Text(&'a str),
}

impl<'a> Field<'a> {
    pub(super) fn new(document: &'a Document<'a>, place: Place) -> Self {
        Self { document, place, strict: true }
    }

    /// The same field, but here and below a value of the wrong type is simply absent.
    pub fn lenient(self) -> Self {
        Self { strict: false, ..self }
    }

    /// A member of this object, found by a scan. To visit many, take the [entries](Self::entries).
    pub fn at(self, key: &str) -> Self {
        let member = self
            .expect(Shape::Object, "an object")
            .and_then(|object| self.document.member(object, key));
        Self {
            place: member.map_or_else(|| self.document.gap(self.place, key), Place::Node),
            ..self
        }
    }

    /// `metadata.name` of this Kubernetes object, or the empty string.
    pub fn name(self) -> &'a str {
        self.at("metadata").at("name").str()
    }

    /// `metadata.namespace` of this Kubernetes object, or the empty string.
    pub fn namespace(self) -> &'a str {
        self.at("metadata").at("namespace").str()
    }

    /// `metadata.labels` of this Kubernetes object.
    pub fn labels(self) -> Self {
        self.at("metadata").at("labels")
    }

    /// `metadata.annotations` of this Kubernetes object.
    pub fn annotations(self) -> Self {
        self.at("metadata").at("annotations")
    }

    /// Whether this Kubernetes object has a `metadata.resourceVersion`.
    pub fn is_stored(self) -> bool {
        !self.at("metadata").at("resourceVersion").str().is_empty()
    }

    /// The type of what is written here, if anything is.
    pub fn shape(self) -> Option<Shape> {
        self.node().map(|node| self.document.shape(node))
    }

    /// Whether there is a value other than `null`. An empty string, list or object is one.
    pub fn is_set(self) -> bool {
        !matches!(self.shape(), None | Some(Shape::Null))
    }

    /// Whether the key is there, even with `null`. In a map such as labels, that is a value of "".
    pub fn exists(self) -> bool {
        self.node().is_some()
    }

    /// This field, if it [is set](Self::is_set).
    pub fn if_set(self) -> Option<Self> {
        self.is_set().then_some(self)
    }

    /// The string, if there is one.
    pub fn text(self) -> Option<&'a str> {
        self.expect(Shape::Text, "a string").map(|node| self.document.text(node))
    }

    /// The string, or the empty one: how Go reads a string field.
    pub fn str(self) -> &'a str {
        self.text().unwrap_or_default()
    }

    /// The value under a key of this map of strings, where `null` is "".
    pub fn get(self, key: &str) -> Option<&'a str> {
        let member = self.document.member(self.expect(Shape::Object, "an object")?, key)?;
        Some(self.child(member).str())
    }

    /// The boolean, if there is one.
    pub fn flag(self) -> Option<bool> {
        self.expect(Shape::Flag, "true or false").map(|node| self.document.raw(node) == "true")
    }

    /// The 64-bit integer, if there is one.
    pub fn int(self) -> Option<i64> {
        self.number("a whole number of at most 64 bits")
    }

    /// The 32-bit integer, if there is one.
    pub fn int32(self) -> Option<i32> {
        self.number("a whole number of at most 32 bits")
    }

    /// The number or string, if there is one.
    pub fn int_or_string(self) -> Option<IntOrString<'a>> {
        match self.shape()? {
            Shape::Text => self.text().map(IntOrString::Text),
            _ => {
                self.number("a string, or a whole number of at most 32 bits").map(IntOrString::Int)
            }
        }
    }

    /// The items of this list; none if it is absent.
    pub fn items(self) -> impl Iterator<Item = Self> + Clone + use<'a> {
        self.children(Shape::List, "a list").map(move |item| self.child(item))
    }

    /// The members of this object in their written order; none if it is absent.
    pub fn entries(self) -> impl Iterator<Item = (&'a str, Self)> + Clone + use<'a> {
        self.children(Shape::Object, "an object")
            .map(move |member| (self.document.key(member), self.child(member)))
    }

    /// Whether this list is absent or has no items.
    pub fn has_no_items(self) -> bool {
        self.items().next().is_none()
    }

    /// Whether this object is absent or has no members.
    pub fn has_no_entries(self) -> bool {
        self.entries().next().is_none()
    }

    /// The value's JSON text, if anything is written here.
    pub fn raw(self) -> Option<&'a str> {
        self.node().map(|node| self.document.raw(node))
    }

    /// A copy of the value, or `null`, for comparing or rebuilding a whole subtree.
    pub fn to_value(self) -> Value {
        match self.shape() {
            None | Some(Shape::Null) => Value::Null,
            Some(Shape::Flag) => self.flag().into(),
            Some(Shape::Number) => self.raw().and_then(|raw| raw.parse::<Number>().ok()).into(),
            Some(Shape::Text) => self.str().into(),
            Some(Shape::List) => self.items().map(Self::to_value).collect(),
            Some(Shape::Object) => Value::Object(self.entries().fold(
                serde_json::Map::new(),
                |mut members, (key, member)| {
                    members.insert(key.to_owned(), member.to_value());
                    members
                },
            )),
        }
    }

    /// Has the request denied because this field is not of the `wanted` type or format.
    #[cold]
    #[inline(never)]
    pub fn mistyped(self, wanted: &'static str) {
        if let Some(node) = self.node().filter(|_| self.strict && self.is_set()) {
            self.document.note_mistyped(node, wanted);
        }
    }

    pub(crate) fn segments(self) -> Vec<Segment> {
        self.document.segments(self.place)
    }

    pub(crate) fn shares_document_with(self, other: Field<'_>) -> bool {
        std::ptr::addr_eq(self.document, other.document)
    }

    pub(super) fn node(self) -> Option<NodeId> {
        match self.place {
            Place::Node(node) => Some(node),
            Place::Gap(_) => None,
        }
    }

    fn child(self, node: NodeId) -> Self {
        Self { place: Place::Node(node), ..self }
    }

    fn children(
        self,
        shape: Shape,
        wanted: &'static str,
    ) -> impl Iterator<Item = NodeId> + Clone + use<'a> {
        self.expect(shape, wanted).into_iter().flat_map(move |node| self.document.children(node))
    }

    #[inline]
    fn expect(self, shape: Shape, wanted: &'static str) -> Option<NodeId> {
        let node = self.node()?;
        if self.document.shape(node) == shape {
            return Some(node);
        }
        self.mistyped(wanted);
        None
    }

    fn number<T: std::str::FromStr>(self, wanted: &'static str) -> Option<T> {
        let number = self.raw()?.parse().ok();
        if number.is_none() {
            self.mistyped(wanted);
        }
        number
    }
}

/// The value as a message shows it. Lists and objects are not spelt out, as they may hold secrets.
impl fmt::Display for Field<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shape() {
            None | Some(Shape::Null) => f.write_str("not set"),
            Some(Shape::Flag | Shape::Number) => f.write_str(self.raw().unwrap_or_default()),
            Some(Shape::Text) => match self.str().char_indices().nth(QUOTED_CHARS) {
                Some((cut, _)) => {
                    write!(f, "{}… ({} bytes)", Value::from(&self.str()[..cut]), self.str().len())
                }
                None => Value::from(self.str()).fmt(f),
            },
            Some(Shape::List) => match self.items().count() {
                0 => f.write_str("an empty list"),
                count => write!(f, "a list of {count}"),
            },
            Some(Shape::Object) if self.has_no_entries() => f.write_str("an empty object"),
            Some(Shape::Object) => f.write_str("an object"),
        }
    }
}
