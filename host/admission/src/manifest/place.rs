//! From a field's path to the text that it was written as.

use std::sync::Arc;

use super::{Location, Problem, Source};
use crate::{Segment, syntax::Spans};

/// Where a value was written.
#[derive(Clone, Debug)]
pub struct Place {
    pub(super) source: Arc<Source>,
    pub(super) spans: Arc<Spans>,
    pub(super) node: usize,
    /// Whether it is an item of a list of Secrets, which need not say what it is.
    pub(super) is_secret: bool,
}

impl Place {
    pub fn file(&self) -> Arc<str> {
        Arc::clone(&self.source.name)
    }

    pub fn line(&self) -> usize {
        self.source.position(self.spans.whole(self.node).start).0
    }

    /// Where a field is, or else the nearest one around it. The object itself is shown by its kind.
    pub fn locate(&self, path: &[Segment]) -> Location {
        let (text, spans) = (&self.source.text, &self.spans);
        let mut node = self.node;
        let is_written = path
            .iter()
            .all(|segment| spans.child(node, segment, text).inspect(|&it| node = it).is_some());
        if node == self.node {
            node = spans.child(node, &"kind".into(), text).unwrap_or(node);
        }
        let (whole, key) = (spans.whole(node), spans.key(node));
        let is_leaf = spans.children(node).next().is_none();
        let range = match text[whole.clone()].find('\n') {
            None if is_written || is_leaf || key.is_empty() => whole,
            Some(length) if key.is_empty() || length < key.len() => {
                whole.start..whole.start + length
            }
            _ => key,
        };
        let quotable = if self.is_secret { 0..0 } else { spans.whole(self.node) };
        self.source.locate(range, self.source.quotable(quotable))
    }

    pub fn has(&self, path: &[Segment]) -> bool {
        let child = |node, segment| self.spans.child(node, segment, &self.source.text);
        path.iter().try_fold(self.node, child).is_some()
    }

    pub fn problem(&self, path: &[Segment], message: impl Into<String>) -> Problem {
        Problem { file: self.file(), location: Some(self.locate(path)), message: message.into() }
    }

    /// The places of the items of one of its members. Those behind an alias get the alias's.
    pub(super) fn items(&self, key: &str) -> impl Iterator<Item = Self> {
        let list = self.spans.child(self.node, &key.into(), &self.source.text);
        let written = list.into_iter().flat_map(|list| self.spans.children(list));
        (written.chain(std::iter::repeat(list.unwrap_or(self.node))))
            .map(|node| Self { node, ..self.clone() })
    }
}
