//! From a YAML parser's events to the JSON that kubectl would send.

use std::{borrow::Cow, collections::BTreeMap, ops::Range};

use base64::{Engine, prelude::BASE64_STANDARD};
use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, StrInput, StructureStyle, Tag};
use serde_json::{Map, Value};

use super::{Document, MAX_DEPTH, Spans, SyntaxError, scalar};

/// How many times its own size aliases may add to a document.
const MAX_ALIAS_FACTOR: usize = 100;
/// How many bytes they may add to the largest.
const MAX_ALIAS_BYTES: usize = 16 << 20;
/// What a value counts for beside its text, so that empty ones are not free.
const VALUE_BYTES: usize = 8;

/// How many lone dashes a document may have in flow style. Each costs another pass.
const MAX_DASHES: usize = 64;

/// Reads a text that starts `base` bytes into its source.
///
/// kubectl reads the last dash of `[apply, -f, -]` as a string, which YAML 1.2 forbids. So the
/// parser is shown a letter there.
pub fn parse(text: &str, base: usize) -> Result<Vec<Document>, SyntaxError> {
    let (mut shown, mut dashes) = (Cow::from(text), Vec::new());
    loop {
        let result = read(&shown, base, &dashes);
        let Err(SyntaxError { offset, .. }) = result else { return result };
        let at = offset - base;
        let is_dash = matches!(shown.as_bytes().get(at..), Some([b'-', b',' | b']' | b'}', ..]));
        if !is_dash || dashes.len() == MAX_DASHES {
            return result;
        }
        shown.to_mut().replace_range(at..=at, "d");
        dashes.push(offset);
    }
}

fn read(text: &str, base: usize, dashes: &[usize]) -> Result<Vec<Document>, SyntaxError> {
    let mut options = granit_parser::Options::default();
    options.set_emit_comments(false);
    let mut reader = Reader {
        events: Parser::new_from_str_with_options(text, options),
        base,
        dashes,
        end: base,
        spans: Spans::default(),
        anchors: BTreeMap::new(),
        alias_allowance: text.len().saturating_mul(MAX_ALIAS_FACTOR).min(MAX_ALIAS_BYTES),
    };
    let mut documents = Vec::new();
    loop {
        match reader.next()? {
            (Event::StreamEnd, _) => return Ok(documents),
            (Event::DocumentStart(..), _) => {
                let first = reader.next()?;
                let value = reader.value(first, None, 0)?;
                documents.push(Document { value, spans: std::mem::take(&mut reader.spans) });
            }
            _ => {}
        }
    }
}

type Token<'a> = (Event<'a>, Range<usize>);

struct Reader<'a> {
    events: Parser<'a, StrInput<'a>>,
    base: usize,
    /// Where a letter stands for a dash.
    dashes: &'a [usize],
    /// Where the last thing that was written ends. The events that end a block stand after it.
    end: usize,
    spans: Spans,
    anchors: BTreeMap<usize, Value>,
    alias_allowance: usize,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<Token<'a>, SyntaxError> {
        match self.events.next_event() {
            Some(Ok((event, span))) => {
                let range = span.byte_range().unwrap_or_default();
                Ok((event, self.base + range.start..self.base + range.end))
            }
            Some(Err(error)) => {
                let offset = self.base + error.marker().byte_offset().unwrap_or_default();
                Err(match error.kind() {
                    ErrorKind::RecursionLimitExceeded => SyntaxError::too_deep(offset),
                    _ => SyntaxError::new(offset, format!("invalid YAML: {}", error.info())),
                })
            }
            None => Err(SyntaxError::new(self.end, "invalid YAML: the document is unfinished")),
        }
    }

    fn value(
        &mut self,
        (event, at): Token<'a>,
        key: Option<Range<usize>>,
        depth: usize,
    ) -> Result<Value, SyntaxError> {
        let node = self.spans.open(key.unwrap_or(at.start..at.start));
        let anchor = event.anchor_id();
        let value = match event {
            Event::MappingStart(..) | Event::SequenceStart(..) if depth == MAX_DEPTH => {
                return Err(SyntaxError::too_deep(at.start));
            }
            Event::MappingStart(style, ..) => self.members(style, depth + 1)?.into(),
            Event::SequenceStart(style, ..) => self.items(style, depth + 1)?.into(),
            leaf => self.leaf((leaf, at), depth)?,
        };
        self.spans.close(node, self.end);
        self.anchors.extend(anchor.map(|anchor| (anchor, value.clone())));
        Ok(value)
    }

    fn members(
        &mut self,
        style: StructureStyle,
        depth: usize,
    ) -> Result<Map<String, Value>, SyntaxError> {
        let mut members = Map::new();
        while let Some((event, at)) = self.next_inside(style)? {
            let (merges, anchor) =
                (event.scalar() == Some(("<<", ScalarStyle::Plain)), event.anchor_id());
            let key = self.leaf((event, at.clone()), depth)?;
            self.anchors.extend(anchor.map(|anchor| (anchor, key.clone())));
            let key = match key {
                Value::String(key) => key,
                Value::Bool(_) | Value::Number(_) => key.to_string(),
                _ => return Err(not_a_key(at.start)),
            };
            let first = self.next()?;
            let value = self.value(first, Some(at.clone()), depth)?;
            if merges {
                merge(&mut members, value).ok_or_else(|| {
                    SyntaxError::new(at.start, "<< can merge only a mapping or a list of mappings")
                })?;
            } else {
                members.insert(key, value);
            }
        }
        Ok(members)
    }

    fn items(&mut self, style: StructureStyle, depth: usize) -> Result<Vec<Value>, SyntaxError> {
        let mut items = Vec::new();
        while let Some(first) = self.next_inside(style)? {
            items.push(self.value(first, None, depth)?);
        }
        Ok(items)
    }

    /// The next event, unless it ends the open mapping or list.
    fn next_inside(&mut self, style: StructureStyle) -> Result<Option<Token<'a>>, SyntaxError> {
        let (event, at) = self.next()?;
        if !matches!(event, Event::MappingEnd | Event::SequenceEnd) {
            return Ok(Some((event, at)));
        }
        if style == StructureStyle::Flow {
            self.end = at.end;
        }
        Ok(None)
    }

    fn leaf(&mut self, (event, at): Token<'a>, depth: usize) -> Result<Value, SyntaxError> {
        if !at.is_empty() {
            self.end = at.end;
        }
        match event {
            Event::Scalar(text, ..) if self.dashes.contains(&at.start) => {
                Ok(text.replacen('d', "-", 1).into())
            }
            Event::Scalar(text, style, _, tag) => resolve(text, style, tag.as_deref())
                .map_err(|message| SyntaxError::new(at.start, message)),
            Event::Alias(anchor) => self.expand(anchor, at.start, depth),
            _ => Err(not_a_key(at.start)),
        }
    }

    fn expand(&mut self, anchor: usize, at: usize, depth: usize) -> Result<Value, SyntaxError> {
        let value = (self.anchors.get(&anchor))
            .ok_or_else(|| SyntaxError::new(at, "the anchor's value contains itself"))?;
        let (bytes, height) = measure(value);
        if depth + height > MAX_DEPTH {
            return Err(SyntaxError::too_deep(at));
        }
        self.alias_allowance = self.alias_allowance.checked_sub(bytes).ok_or_else(|| {
            let most = MAX_ALIAS_BYTES >> 20;
            let limit = format!("{MAX_ALIAS_FACTOR} times its size, up to {most} MiB");
            SyntaxError::new(at, format!("the document's aliases add more than {limit}"))
        })?;
        Ok(value.clone())
    }
}

fn not_a_key(offset: usize) -> SyntaxError {
    SyntaxError::new(offset, "a key must be a string, a number or a boolean")
}

fn resolve(
    text: Cow<'_, str>,
    style: ScalarStyle,
    tag: Option<&Tag>,
) -> Result<Value, &'static str> {
    const MISTAGGED: &str = "the value is not what its tag says";
    let Some(tag) = tag else {
        let typed = if style == ScalarStyle::Plain { scalar::resolve(&text)? } else { None };
        return Ok(typed.unwrap_or_else(|| text.into()));
    };
    let fits = match tag.suffix_in_namespace("tag:yaml.org,2002:").as_deref() {
        Some("null") => Value::is_null,
        Some("bool") => Value::is_boolean,
        Some("int" | "float") => Value::is_number,
        Some("binary") => {
            let bytes = BASE64_STANDARD.decode(text.replace(['\n', ' '], "")).or(Err(MISTAGGED))?;
            return Ok(String::from_utf8_lossy(&bytes).into());
        }
        _ => return Ok(text.into()),
    };
    scalar::resolve(&text)?.filter(fits).ok_or(MISTAGGED)
}

/// Unlike YAML's rule, kubectl's lets a merge override the keys that are written before it.
fn merge(members: &mut Map<String, Value>, sources: Value) -> Option<()> {
    let sources = if let Value::Array(sources) = sources { sources } else { vec![sources] };
    for source in sources.into_iter().rev() {
        let Value::Object(source) = source else { return None };
        members.extend(source);
    }
    Some(())
}

/// A value's size, and how many lists and mappings are nested in it.
fn measure(value: &Value) -> (usize, usize) {
    let add = |(bytes, height): (usize, usize), (key, inner): (&str, &Value)| {
        let (inner_bytes, inner_height) = measure(inner);
        (bytes + key.len() + inner_bytes, height.max(inner_height + 1))
    };
    match value {
        Value::Array(items) => items.iter().map(|item| ("", item)).fold((VALUE_BYTES, 1), add),
        Value::Object(members) => {
            members.iter().map(|(key, member)| (&**key, member)).fold((VALUE_BYTES, 1), add)
        }
        scalar => (VALUE_BYTES + scalar.as_str().map_or(0, str::len), 0),
    }
}
