//! ElasticQuotas: their keys, and the ways to find one.

use std::fmt;

use tidegate_kit::{Field, Lookup, Narrowing, Request, Verdict};

use crate::ResourceList;

/// The kind.
pub const KIND: &str = "ElasticQuota";

/// The built-in quota above all others.
pub const ROOT: &str = "koordinator-root-quota";
/// The built-in quota for system pods.
pub const SYSTEM: &str = "koordinator-system-quota";
/// The built-in quota for pods that have no other.
pub const DEFAULT: &str = "koordinator-default-quota";
/// The quotas that Koordinator itself makes.
pub const BUILT_IN: [&str; 3] = [ROOT, SYSTEM, DEFAULT];

/// The label by which a pod names its quota.
pub const NAME: &str = "quota.scheduling.koordinator.sh/name";
/// The label that names a quota's parent.
pub const PARENT: &str = "quota.scheduling.koordinator.sh/parent";
/// The label of a quota that has children in place of pods.
pub const IS_PARENT: &str = "quota.scheduling.koordinator.sh/is-parent";
/// The label that names the tree of a quota or a quota profile.
pub const TREE_ID: &str = "quota.scheduling.koordinator.sh/tree-id";
/// The annotation that lists the namespaces whose pods belong to a quota.
pub const NAMESPACES: &str = "quota.scheduling.koordinator.sh/namespaces";
/// The annotation that weighs a quota's share of spare resources.
pub const SHARED_WEIGHT: &str = "quota.scheduling.koordinator.sh/shared-weight";

/// An ElasticQuota, from a request or from the cluster. It displays as its kind and name.
#[derive(Clone, Copy)]
pub struct Quota<'a>(pub Field<'a>);

impl<'a> Quota<'a> {
    /// Its name, by which it is known in every namespace.
    pub fn name(self) -> &'a str {
        self.0.name()
    }

    /// Its parent's name. Without one it is directly under the root.
    pub fn parent(self) -> &'a str {
        self.0.labels().get(PARENT).filter(|name| !name.is_empty()).unwrap_or(ROOT)
    }

    /// Its tree's ID, or the empty string.
    pub fn tree(self) -> &'a str {
        self.0.labels().get(TREE_ID).unwrap_or_default()
    }

    /// Whether it may have children, and so no pods.
    pub fn is_parent(self) -> bool {
        crate::is_flagged(self.0, IS_PARENT)
    }

    /// The namespaces that it lists. Anything but a JSON list of strings lists none.
    pub fn namespaces(self) -> Vec<String> {
        Narrowing::listed_items(self.0.annotations().at(NAMESPACES).str())
    }

    /// Its shared weight, which may be empty. A broken one is denied.
    pub fn shared_weight(self, verdict: &mut Verdict<'_>) -> Option<ResourceList<'a>> {
        let annotation = self.0.annotations().at(SHARED_WEIGHT);
        let weight = ResourceList::annotated(annotation);
        let wanted = ResourceList::DESCRIPTION;
        verdict.require(weight.is_some(), annotation, format_args!("must be {wanted}"));
        weight
    }

    /// `spec.min`.
    pub fn min(self) -> ResourceList<'a> {
        ResourceList::read(self.0.at("spec").at("min"))
    }

    /// `spec.max`.
    pub fn max(self) -> ResourceList<'a> {
        ResourceList::read(self.0.at("spec").at("max"))
    }
}

impl fmt::Display for Quota<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{KIND} {}", self.0.at("metadata").at("name"))
    }
}

/// The cluster's quotas. Every way to find some is one that tidegate answers from an index.
#[derive(Clone, Copy)]
pub struct Quotas<'a> {
    request: &'a Request<'a>,
    all: Lookup<'static>,
}

impl<'a> Quotas<'a> {
    /// `all` is the policy's own look-up of ElasticQuotas.
    pub fn new(request: &'a Request<'a>, all: Lookup<'static>) -> Self {
        Self { request, all }
    }

    /// Those with a name, in any namespace. A sound cluster has at most one.
    pub fn named(self, name: &str) -> Vec<Quota<'a>> {
        self.list(self.all.named(name))
    }

    /// The first of those with a name.
    pub fn find(self, name: &str) -> Option<Quota<'a>> {
        self.named(name).first().copied()
    }

    /// Those that list a namespace. A sound cluster has at most one.
    pub fn listing(self, namespace: &str) -> Vec<Quota<'a>> {
        self.list(self.all.listing(NAMESPACES, namespace))
    }

    /// Those whose label names a parent.
    pub fn children_of(self, parent: &str) -> Vec<Quota<'a>> {
        // An empty label stands for the root, not for a quota that has no name yet.
        if parent.is_empty() { Vec::new() } else { self.list(self.all.labelled(PARENT, parent)) }
    }

    /// The other children of a quota's parent.
    pub fn siblings_of(self, quota: Quota<'_>) -> Vec<Quota<'a>> {
        let mut children = self.children_of(quota.parent());
        children.retain(|child| child.name() != quota.name());
        children
    }

    /// The parent of the request's quota, which is denied if there is none.
    pub fn parent_of(self, quota: Quota<'_>, verdict: &mut Verdict<'_>) -> Option<Quota<'a>> {
        let parent = self.find(quota.parent());
        if parent.is_none() {
            verdict.deny_missing(
                quota.0.labels().at(PARENT),
                KIND,
                quota.parent(),
                "to be the parent",
            );
        }
        parent
    }

    fn list(self, lookup: Lookup<'_>) -> Vec<Quota<'a>> {
        self.request.list(lookup).into_iter().map(Quota).collect()
    }
}
