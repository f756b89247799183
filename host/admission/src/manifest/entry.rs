//! Documents that are parsed only when their turn comes, as a tree is twenty times the size of its text.

use std::{ops::Range, sync::Arc};

use super::{
    Flaw, Manifest, Source,
    part::{self, Found},
};
use crate::{Workers, syntax};

/// One object of a source, or what stands in its place.
pub enum Entry {
    /// A part that holds just one object. The ranges are in the source's text.
    Unparsed {
        part: Range<usize>,
        api_version: Range<usize>,
        kind: Range<usize>,
    },
    Parsed(Box<Found>),
}

impl Entry {
    /// All entries of some sources, in their order.
    pub fn all(sources: Vec<Source>, workers: &impl Workers) -> Vec<(Arc<Source>, Self)> {
        part::each(sources, workers, |source, part, entries| {
            let locate = |word: &str| {
                let start = word.as_ptr().addr() - source.text.as_ptr().addr();
                start..start + word.len()
            };
            // A CRD says how other objects are read.
            let heading = syntax::heading(&source.text[part.clone()])
                .filter(|[_, kind]| *kind != "CustomResourceDefinition");
            match heading.map(|words| words.map(locate)) {
                Some([api_version, kind]) => entries(Self::Unparsed { part, api_version, kind }),
                None => part::read(source, part, &mut |found| entries(Self::Parsed(found.into()))),
            }
        })
    }

    /// Its manifest, if that has been parsed.
    pub fn manifest(&self) -> Option<&Manifest> {
        if let Self::Parsed(found) = self { (**found).as_ref().ok() } else { None }
    }

    /// Its `apiVersion` and `kind`, unless it is known to be flawed.
    pub fn heading<'a>(&'a self, source: &'a Source) -> Option<[&'a str; 2]> {
        match self {
            Self::Unparsed { api_version, kind, .. } => {
                Some([api_version, kind].map(|it| &source.text[it.clone()]))
            }
            Self::Parsed(_) => self.manifest().map(|it| [&*it.api_version, &it.kind]),
        }
    }

    pub fn parse(self, source: &Arc<Source>) -> Found {
        match self {
            Self::Parsed(found) => *found,
            Self::Unparsed { part, .. } => {
                let mut only = Err(Flaw::Blank);
                part::read(source, part, &mut |found| only = found);
                only
            }
        }
    }
}
