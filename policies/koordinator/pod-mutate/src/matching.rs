//! Which colocation profiles a pod matches.

use std::cell::LazyCell;

use tidegate_kit::{Field, Request, selector::Selector};

use crate::reads;

/// The profiles that select the pod as it came, in the order of their names.
pub fn profiles<'a>(request: &'a Request<'_>) -> Vec<Field<'a>> {
    let labels = request.object.labels();
    let namespace =
        LazyCell::new(|| request.get(reads::NAMESPACE.named(request.object_namespace())));

    let mut profiles = request.list(reads::CLUSTER_COLOCATION_PROFILE);
    profiles.retain(|profile| {
        let spec = profile.at("spec");
        selects(spec.at("selector"), || Some(labels))
            && selects(spec.at("namespaceSelector"), || namespace.map(Field::labels))
    });
    profiles
}

/// Upstream rules a pod out only by a selector that it could evaluate. So an invalid one matches,
/// and so does any for a Namespace that does not exist.
fn selects<'a>(written: Field<'_>, labels: impl FnOnce() -> Option<Field<'a>>) -> bool {
    // Upstream does not validate `matchLabels` that stand alone.
    let is_usable = |selector: &Selector<'_>| {
        written.at("matchExpressions").has_no_items() || selector.is_valid()
    };
    Selector::read(written)
        .filter(|selector| !selector.0.is_empty() && is_usable(selector))
        .is_none_or(|selector| {
            labels().is_none_or(|labels| selector.matches(|key| labels.get(key)))
        })
}
