//! A quota's parent and children, and the shape of the tree that they make.

use std::{cell::OnceCell, fmt, iter};

use koordinator_common::quota::{self, Quota, Quotas};
use tidegate_kit::Verdict;

/// The request's quota, and the stored ones around it.
pub struct Family<'a> {
    pub quota: Quota<'a>,
    pub quotas: Quotas<'a>,
    /// None under the root, and if the parent is missing.
    pub parent: Option<Quota<'a>>,
    pub children: Vec<Quota<'a>>,
    siblings: OnceCell<Vec<Quota<'a>>>,
}

/// A parent or a child.
pub struct Relative<'a> {
    pub quota: Quota<'a>,
    pub is_above: bool,
}

impl fmt::Display for Relative<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} {}", if self.is_above { "parent" } else { "child" }, self.quota)
    }
}

impl<'a> Family<'a> {
    /// Denies a parent that does not exist.
    pub fn find(quota: Quota<'a>, quotas: Quotas<'a>, verdict: &mut Verdict<'_>) -> Self {
        // A quota that names itself is a cycle, whatever the cluster holds.
        let has_parent = ![quota::ROOT, quota.name()].contains(&quota.parent());
        let parent = if has_parent { quotas.parent_of(quota, verdict) } else { None };
        Self {
            quota,
            quotas,
            parent,
            children: quotas.children_of(quota.name()),
            siblings: OnceCell::new(),
        }
    }

    /// The parent's other children.
    pub fn siblings(&self) -> &[Quota<'a>] {
        self.siblings.get_or_init(|| self.quotas.siblings_of(self.quota))
    }

    /// The parent, and then the children.
    pub fn relatives(&self) -> impl Iterator<Item = Relative<'a>> {
        let parent = self.parent.map(|quota| Relative { quota, is_above: true });
        parent
            .into_iter()
            .chain(self.children.iter().map(|&quota| Relative { quota, is_above: false }))
    }

    pub fn check_tree(&self, verdict: &mut Verdict<'_>) {
        for other in self.relatives().filter(|other| other.quota.tree() != self.quota.tree()) {
            let tree = other.quota.0.labels().at(quota::TREE_ID);
            verdict.deny(
                self.quota.0.labels().at(quota::TREE_ID),
                format_args!("must equal that of {other} ({tree})"),
            );
        }
    }

    pub fn check_parent(&self, verdict: &mut Verdict<'_>) {
        verdict.require(
            self.parent.is_none_or(Quota::is_parent),
            self.quota.0.labels().at(quota::PARENT),
            format_args!("must name a quota whose {} label is true", quota::IS_PARENT),
        );
    }

    pub fn check_no_cycle(&self, verdict: &mut Verdict<'_>) {
        let names_it = |below: Quota<'_>| below.parent() == self.quota.name();
        if names_it(self.quota) || !self.children.is_empty() && self.ancestors().any(names_it) {
            verdict.deny(
                self.quota.0.labels().at(quota::PARENT),
                "must be neither the quota itself nor one below it",
            );
        }
    }

    /// The parent, its parent and so on. It ends at the root, at a missing quota or at a cycle.
    pub fn ancestors(&self) -> impl Iterator<Item = Quota<'a>> {
        let mut seen = vec![self.quota.name(), quota::ROOT];
        let mut name = self.quota.parent();
        iter::from_fn(move || {
            if seen.contains(&name) {
                return None;
            }
            let ancestor =
                if name == self.quota.parent() { self.parent } else { self.quotas.find(name) }?;
            seen.push(name);
            name = ancestor.parent();
            Some(ancestor)
        })
    }
}
