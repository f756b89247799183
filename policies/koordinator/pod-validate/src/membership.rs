//! Which quota a pod belongs to.

use koordinator_common::quota::{self, Quota, Quotas};
use tidegate_kit::{Field, Verdict};

/// A pod's tie to a quota other than the default one.
pub struct Membership<'a> {
    /// The pod's quota label, set or not: it is what the pod's author can change.
    label: Field<'a>,
    name: &'a str,
    found: Found<'a>,
}

enum Found<'a> {
    /// Every quota of the name, in any namespace.
    ByName(Vec<Quota<'a>>),
    /// The quota that lists the pod's namespace.
    ByListing(Quota<'a>),
}

impl<'a> Membership<'a> {
    /// Goes by the pod's label, or else by its `namespace` if that is given.
    pub fn find(pod: Field<'a>, namespace: Option<&'a str>, quotas: Quotas<'a>) -> Option<Self> {
        let label = pod.labels().at(quota::NAME);
        let (name, found) = match label.str() {
            quota::DEFAULT => return None,
            "" => Self::of_namespace(namespace?, quotas)?,
            name => (name, Found::ByName(quotas.named(name))),
        };
        (name != quota::DEFAULT).then_some(Self { label, name, found })
    }

    fn of_namespace(namespace: &'a str, quotas: Quotas<'a>) -> Option<(&'a str, Found<'a>)> {
        let namesakes = quotas.named(namespace);
        if namesakes.iter().any(|quota| quota.0.namespace() == namespace) {
            return Some((namespace, Found::ByName(namesakes)));
        }
        quotas.listing(namespace).first().map(|&quota| (quota.name(), Found::ByListing(quota)))
    }

    pub fn check_leaf(&self, verdict: &mut Verdict<'_>) {
        let parent = match &self.found {
            Found::ByName(quotas) => quotas.iter().find(|quota| quota.is_parent()),
            Found::ByListing(quota) => quota.is_parent().then_some(quota),
        };
        if let Some(parent) = parent {
            let how = if self.label.str().is_empty() { "its namespace" } else { "this label" };
            verdict.refuse(
                self.label,
                format_args!(
                    "must put the pod in a leaf quota, but {how} puts it in {parent}, which is a \
                     parent"
                ),
            );
        }
    }

    /// The one quota of the name, unless it is built in. None, or several, deny the pod.
    pub fn quota_to_charge(
        self,
        quotas: Quotas<'a>,
        verdict: &mut Verdict<'_>,
    ) -> Option<Quota<'a>> {
        if quota::BUILT_IN.contains(&self.name) {
            return None;
        }
        let namesakes = match self.found {
            Found::ByName(namesakes) => namesakes,
            Found::ByListing(_) => quotas.named(self.name),
        };
        match namesakes[..] {
            [only] => return Some(only),
            [] => verdict.deny_missing(self.label, quota::KIND, self.name, "to admit the pod"),
            [first, second, ..] => verdict.refuse(
                self.label,
                format_args!(
                    "the pod's quota must be the only one of its name, but there is an {first} in \
                     both {} and {}",
                    first.0.namespace(),
                    second.0.namespace()
                ),
            ),
        }
        None
    }
}
