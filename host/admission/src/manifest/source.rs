//! The text of a file, and places in it.

use std::{
    fmt,
    ops::Range,
    sync::{Arc, OnceLock},
};

use serde::Serialize;
use serde_json::Value;

use crate::{
    Request, RequestError,
    syntax::{self, SyntaxError},
};

/// The size of the largest file.
pub const MAX_SOURCE_BYTES: usize = 256 << 20;
/// How far apart the offsets are whose line and column are kept.
const STRIDE: usize = 512;
/// How many bytes of a long line an excerpt shows from its highlight, in each direction.
const EXCERPT_REACH: usize = 160;

/// A file's name and text.
#[derive(Debug)]
pub struct Source {
    pub(crate) name: Arc<str>,
    pub(crate) text: String,
    pub(crate) in_folder: bool,
    positions: OnceLock<Vec<(usize, usize)>>,
    has_secret: OnceLock<bool>,
}

/// A stretch of a source. Lines and columns count from 1, columns in code points.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Location {
    /// The line of its first character.
    pub line: usize,
    /// The column of its first character.
    pub column: usize,
    /// The line of its last character.
    pub end_line: usize,
    /// The column after its last character.
    pub end_column: usize,
    /// Its line, unless that might show a Secret's data.
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
}

/// A line of a source, or a part of a long one.
#[derive(Clone, Debug, PartialEq)]
pub struct Excerpt {
    /// The text.
    pub text: String,
    /// The bytes of it that are meant.
    pub highlight: Range<usize>,
}

/// Why a file, or one document in it, cannot be read.
#[derive(Clone, Debug, Serialize, thiserror::Error)]
pub struct Problem {
    /// The file's name.
    pub file: Arc<str>,
    /// The place, unless it is the file as a whole.
    #[serde(flatten)]
    pub location: Option<Location>,
    /// The cause.
    pub message: String,
}

impl Problem {
    /// A problem with a file as a whole.
    pub fn new(file: &str, message: impl Into<String>) -> Self {
        Self { file: file.into(), location: None, message: message.into() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        if let Some(Location { line, column, .. }) = self.location {
            write!(f, ":{line}:{column}")?;
        }
        write!(f, ": {}", self.message)
    }
}

impl Source {
    /// A source with any line ends.
    pub fn new(name: &str, mut text: String) -> Result<Self, Problem> {
        refuse_large(name, text.len())?;
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        Ok(Self {
            name: name.into(),
            text,
            in_folder: false,
            positions: OnceLock::new(),
            has_secret: OnceLock::new(),
        })
    }

    /// A source in UTF-8, or in UTF-16 with a byte order mark.
    pub fn decode(name: &str, bytes: &[u8]) -> Result<Self, Problem> {
        refuse_large(name, bytes.len())?;
        let (text, encoding, is_damaged) = encoding_rs::UTF_8.decode(bytes);
        let source = Self::new(name, text.into_owned())?;
        let flaw = source.text.find(if is_damaged { '\u{fffd}' } else { '\0' });
        let Some(offset) = flaw else { return Ok(source) };
        let message = format!("the file is not {} text; save it as UTF-8", encoding.name());
        Err(source.problem(offset..offset, 0..0, message))
    }

    /// Marks a file that nobody named, and which is therefore skipped if it is no manifest.
    pub fn found_in_folder(self) -> Self {
        Self { in_folder: true, ..self }
    }

    /// Its one YAML or JSON document, or null if it has none.
    pub fn value(&self) -> Result<Value, Problem> {
        let mut found = None;
        for part in syntax::parts(&self.text) {
            let documents = syntax::parse(&self.text, part.clone());
            for document in documents.map_err(|error| self.syntax_problem(error, part))? {
                let start = document.spans.key(0);
                if found.replace(document.value).is_some() {
                    return Err(self.problem(start, 0..0, "only one document is expected here"));
                }
            }
        }
        Ok(found.unwrap_or_default())
    }

    /// Its admission request as JSON. One that already is JSON keeps its text, and so its numbers.
    pub fn into_request(self) -> Result<String, Problem> {
        match Request::parse(self.text.as_bytes()) {
            Err(RequestError::NotJson(_)) => Ok(self.value()?.to_string()),
            _ => Ok(self.text),
        }
    }

    pub(crate) fn syntax_problem(&self, error: SyntaxError, part: Range<usize>) -> Problem {
        // An unfinished document is best shown by its last line.
        let last = part.start + self.text[part.clone()].trim_end().len();
        let offset = self.text.floor_char_boundary(error.offset.min(last));
        // Text that was copied from a web page may look right and not be.
        let mut lines = self.text[part.start..offset].rsplit('\n').take(2);
        let hint = if lines.any(|line| line.contains('\u{a0}')) {
            "; a no-break space before this place is no space to YAML"
        } else {
            ""
        };
        self.problem(offset..offset, self.quotable(part), error.message + hint)
    }

    pub(crate) fn problem(
        &self,
        range: Range<usize>,
        quotable: Range<usize>,
        message: impl Into<String>,
    ) -> Problem {
        let location = Some(self.locate(range, quotable));
        Problem { file: Arc::clone(&self.name), location, message: message.into() }
    }

    /// A range as it is, or an empty one if it may be of a Secret. This works on broken text too.
    pub(crate) fn quotable(&self, range: Range<usize>) -> Range<usize> {
        let text = &self.text[range.clone()];
        // A stray line of dashes cuts a Secret's tail off from its kind.
        let is_tail =
            !text.contains("kind") && *self.has_secret.get_or_init(|| names_secret(&self.text));
        if is_tail || names_secret(text) { 0..0 } else { range }
    }

    /// Locates a range within one line. The excerpt shows no other object than the `quotable` one.
    pub(crate) fn locate(&self, range: Range<usize>, quotable: Range<usize>) -> Location {
        let ((line, column), (end_line, end_column)) =
            (self.position(range.start), self.position(range.end));
        let excerpt = (!quotable.is_empty()).then(|| {
            let reach = self.text.ceil_char_boundary(range.start.saturating_sub(EXCERPT_REACH));
            let before = self.text[reach..range.start].rsplit('\n').next().unwrap_or_default();
            let mut start = range.start - before.len();
            if start < quotable.start && self.text[start..quotable.start].contains(['{', '}']) {
                start = quotable.start;
            }
            let reach = self.text.floor_char_boundary(range.start + EXCERPT_REACH);
            let after = self.text[range.start..reach].split('\n').next().unwrap_or_default();
            let mut end = range.start + after.len();
            if end > quotable.end && self.text[quotable.end..end].contains('{') {
                end = quotable.end.max(range.start);
            }
            let text = self.text[start..end].to_owned();
            Excerpt { highlight: range.start - start..(range.end - start).min(text.len()), text }
        });
        Location { line, column, end_line, end_column, excerpt }
    }

    /// The line and column of an offset, in constant time even where the file is one long line.
    pub(crate) fn position(&self, offset: usize) -> (usize, usize) {
        let bytes = self.text.as_bytes();
        let positions = self.positions.get_or_init(|| {
            let mut positions = vec![(1, 1)];
            for stretch in bytes.chunks_exact(STRIDE) {
                positions.push(advance(positions[positions.len() - 1], stretch));
            }
            positions
        });
        advance(positions[offset / STRIDE], &bytes[offset - offset % STRIDE..offset])
    }
}

fn names_secret(text: &str) -> bool {
    text.match_indices("Secret").any(|(offset, word)| {
        !text[..offset].ends_with(char::is_alphanumeric)
            && !text[offset + word.len()..].starts_with(char::is_lowercase)
    })
}

fn advance((line, column): (usize, usize), bytes: &[u8]) -> (usize, usize) {
    let line_feeds = memchr::memchr_iter(b'\n', bytes).count();
    let last_line = bytes.iter().rev().take_while(|&&byte| byte != b'\n');
    let code_points = last_line.filter(|&&byte| byte & 0xc0 != 0x80).count();
    (line + line_feeds, code_points + if line_feeds == 0 { column } else { 1 })
}

fn refuse_large(name: &str, bytes: usize) -> Result<(), Problem> {
    if bytes > MAX_SOURCE_BYTES {
        let message = format!("the file is larger than {} MiB", MAX_SOURCE_BYTES >> 20);
        return Err(Problem::new(name, message));
    }
    Ok(())
}
