//! Structural schemas, as the API server applies them to custom resources.

pub mod compact;
mod keywords;
mod shape;
mod validate;

use std::sync::OnceLock;

use foldhash::HashMap;
use regex_lite::Regex;
use serde::Deserialize;
use serde_json::{Number, Value};
pub use validate::describe;

use self::keywords::{Format, ListType, Type};
use crate::{Path, Segment};

/// The members of an object that are not its schema's to prune.
const TYPE_AND_METADATA: [&str; 3] = ["apiVersion", "kind", "metadata"];

/// One node of a CRD's `openAPIV3Schema`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Schema {
    r#type: Type,
    format: Format,
    nullable: bool,
    default: Option<Value>,
    r#enum: Vec<Value>,
    /// Only in Kubernetes' own kinds: Go cannot tell a zero or empty value from none.
    omitempty: bool,

    minimum: Option<Number>,
    maximum: Option<Number>,
    exclusive_minimum: bool,
    exclusive_maximum: bool,
    multiple_of: Option<f64>,

    min_length: Option<usize>,
    max_length: Option<usize>,
    pattern: Option<Pattern>,

    items: Option<Box<Self>>,
    min_items: Option<usize>,
    max_items: Option<usize>,
    #[serde(rename = "x-kubernetes-list-type")]
    list_type: ListType,
    #[serde(rename = "x-kubernetes-list-map-keys")]
    list_map_keys: Vec<String>,

    properties: HashMap<String, Self>,
    /// Those of the properties, gathered when first needed.
    #[serde(skip)]
    defaults: OnceLock<Vec<(String, Value)>>,
    #[serde(deserialize_with = "schema_or_flag")]
    additional_properties: Option<Box<Self>>,
    required: Vec<String>,
    min_properties: Option<usize>,
    max_properties: Option<usize>,

    all_of: Vec<Self>,
    any_of: Vec<Self>,
    one_of: Vec<Self>,
    not: Option<Box<Self>>,

    #[serde(rename = "x-kubernetes-preserve-unknown-fields")]
    keeps_unknown: bool,
    #[serde(rename = "x-kubernetes-embedded-resource")]
    is_resource: bool,
    #[serde(rename = "x-kubernetes-int-or-string")]
    int_or_string: bool,
    #[serde(rename = "x-kubernetes-validations")]
    cel_rules: Vec<serde::de::IgnoredAny>,
}

/// A regular expression that is compiled when it is first needed.
#[derive(Debug, Deserialize)]
#[serde(transparent)]
struct Pattern {
    text: String,
    #[serde(skip)]
    compiled: OnceLock<Option<Regex>>,
}

impl Pattern {
    /// The expression, unless it needs Unicode's classes.
    fn regex(&self) -> Option<&Regex> {
        self.compiled.get_or_init(|| Regex::new(&self.text).ok()).as_ref()
    }
}

impl Schema {
    fn anything() -> Self {
        Self { keeps_unknown: true, nullable: true, ..Self::default() }
    }

    /// Whether it has CEL rules or Unicode patterns, which are not evaluated.
    pub fn has_unchecked_rules(&self) -> bool {
        let mut inner = (self.properties.values())
            .chain(self.items.as_deref())
            .chain(self.additional_properties.as_deref());
        !self.cel_rules.is_empty()
            || self
                .pattern
                .as_ref()
                .is_some_and(|it| it.text.contains(r"\p") && it.regex().is_none())
            || inner.any(Self::has_unchecked_rules)
    }

    fn member(&self, key: &str) -> Option<&Self> {
        self.properties.get(key).or(self.additional_properties.as_deref())
    }
}

fn schema_or_flag<'de, D: serde::Deserializer<'de>>(
    from: D,
) -> Result<Option<Box<Schema>>, D::Error> {
    match Value::deserialize(from)? {
        Value::Bool(allowed) => Ok(allowed.then(|| Box::new(Schema::anything()))),
        schema => Deserialize::deserialize(&schema).map_err(serde::de::Error::custom),
    }
}

/// The way to the value at hand, which costs nothing until a finding needs its [`Path`].
#[derive(Clone, Copy)]
enum Trail<'a> {
    Root,
    Key(&'a Self, &'a str),
    Index(&'a Self, usize),
}

impl Trail<'_> {
    fn path(self) -> Path {
        let (parent, last) = match self {
            Self::Root => return Path::default(),
            Self::Key(parent, key) => (parent, key.into()),
            Self::Index(parent, index) => (parent, Segment::Index(index)),
        };
        let mut path = parent.path();
        path.0.push(last);
        path
    }
}
