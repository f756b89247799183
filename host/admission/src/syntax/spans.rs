//! Where each value of a document stands in its text.

use std::ops::Range;

use crate::Segment;

/// A document's values in the order of the text, so that the root is number 0.
#[derive(Debug, Default)]
pub struct Spans(Vec<Span>);

#[derive(Debug)]
struct Span {
    /// Where its key starts, or without one the value.
    start: u32,
    key_end: u32,
    end: u32,
    /// The number of the first value that is not inside this one.
    after: u32,
}

fn narrow(number: usize) -> u32 {
    number.try_into().expect("a source is smaller than 4 GiB")
}

impl Spans {
    /// Starts a value, given its key or else the empty range where it starts.
    pub(super) fn open(&mut self, key: Range<usize>) -> usize {
        self.0.push(Span { start: narrow(key.start), key_end: narrow(key.end), end: 0, after: 0 });
        self.0.len() - 1
    }

    pub(super) fn close(&mut self, node: usize, end: usize) {
        let after = narrow(self.0.len());
        let span = &mut self.0[node];
        (span.end, span.after) = (narrow(end).max(span.key_end), after);
    }

    /// A value together with its key.
    pub fn whole(&self, node: usize) -> Range<usize> {
        self.0[node].start as usize..self.0[node].end as usize
    }

    /// A value's key, which is empty for a list's item.
    pub fn key(&self, node: usize) -> Range<usize> {
        self.0[node].start as usize..self.0[node].key_end as usize
    }

    /// The members or items that are written out inside a value. An alias has none.
    pub fn children(&self, node: usize) -> impl Iterator<Item = usize> {
        let inside = move |child: usize| (child < self.0[node].after as usize).then_some(child);
        std::iter::successors(inside(node + 1), move |&child| inside(self.0[child].after as usize))
    }

    pub fn child(&self, node: usize, segment: &Segment, text: &str) -> Option<usize> {
        match segment {
            Segment::Index(index) => self.children(node).nth(*index),
            Segment::Key(key) => (self.children(node))
                .filter(|&child| text[self.key(child)].trim_matches(['"', '\'']) == key)
                .last(),
        }
    }
}
