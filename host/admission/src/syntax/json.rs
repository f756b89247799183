//! JSON values, one after another.

use std::ops::Range;

use jiter::{Jiter, JiterError, Peek};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Document, MAX_DEPTH, Spans, SyntaxError, scalar};

/// Reads a text that starts `base` bytes into its source.
pub fn parse(text: &str, base: usize) -> Result<Vec<Document>, SyntaxError> {
    let tokens = Jiter::new(text.as_bytes());
    let (mut reader, mut documents) =
        (Reader { text, base, tokens, spans: Spans::default() }, Vec::new());
    while !text[reader.tokens.current_index()..].trim_ascii_start().is_empty() {
        let value = (reader.value(None, 0))
            .map_err(|error| SyntaxError { offset: base + error.offset, ..error })?;
        documents.push(Document { value, spans: std::mem::take(&mut reader.spans) });
    }
    Ok(documents)
}

/// A string as JSON.
pub fn quoted(text: &str) -> String {
    serde_json::to_string(text).expect("a string has a JSON form")
}

/// Deserialises JSON. Checking all of it as UTF-8 at once is quicker than checking each string.
pub fn decode_json<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> serde_json::Result<T> {
    serde_json::from_str(str::from_utf8(bytes).map_err(serde::de::Error::custom)?)
}

impl From<JiterError> for SyntaxError {
    fn from(error: JiterError) -> Self {
        Self::new(error.index, format!("invalid JSON: {}", error.error_type))
    }
}

struct Reader<'a> {
    text: &'a str,
    base: usize,
    tokens: Jiter<'a>,
    spans: Spans,
}

impl Reader<'_> {
    fn value(&mut self, key: Option<Range<usize>>, depth: usize) -> Result<Value, SyntaxError> {
        let (first, start) = (self.tokens.peek()?, self.tokens.current_index());
        let key = key.unwrap_or(start..start);
        let node = self.spans.open(self.base + key.start..self.base + key.end);
        let value = match first {
            Peek::Object | Peek::Array if depth == MAX_DEPTH => {
                return Err(SyntaxError::too_deep(start));
            }
            Peek::Object => self.members(depth + 1)?.into(),
            Peek::Array => self.items(depth + 1)?.into(),
            Peek::String => self.tokens.known_str()?.into(),
            Peek::True | Peek::False => self.tokens.known_bool(first)?.into(),
            Peek::Null => self.tokens.known_null()?.into(),
            _ => {
                self.tokens.known_skip(first)?;
                let number = scalar::number(&self.text[start..self.tokens.current_index()]);
                number.ok_or_else(|| SyntaxError::new(start, "the number is too large"))?.into()
            }
        };
        self.spans.close(node, self.base + self.tokens.current_index());
        Ok(value)
    }

    fn members(&mut self, depth: usize) -> Result<Map<String, Value>, SyntaxError> {
        let (mut members, mut before) = (Map::new(), self.tokens.current_index());
        let mut next = self.tokens.known_object()?.map(str::to_owned);
        while let Some(key) = next {
            // The tokens just read are a brace or comma, the key, and a colon.
            let read = &self.text[before..self.tokens.current_index()];
            let quotes = read.find('"').unwrap_or(0)..read.rfind('"').map_or(0, |last| last + 1);
            let span = before + quotes.start..before + quotes.end;
            members.insert(key, self.value(Some(span), depth)?);
            before = self.tokens.current_index();
            next = self.tokens.next_key()?.map(str::to_owned);
        }
        Ok(members)
    }

    fn items(&mut self, depth: usize) -> Result<Vec<Value>, SyntaxError> {
        let (mut items, mut next) = (Vec::new(), self.tokens.known_array()?);
        while next.is_some() {
            items.push(self.value(None, depth)?);
            next = self.tokens.array_step()?;
        }
        Ok(items)
    }
}
