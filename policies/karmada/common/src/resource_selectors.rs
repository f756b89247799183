//! The `resourceSelectors` of propagation and override policies.

use tidegate_kit::{Field, Request, Verdict};

/// The selectors of the request's policy.
pub fn all<'a>(request: &Request<'a>) -> impl Iterator<Item = Field<'a>> + use<'a> {
    request.object.at("spec").at("resourceSelectors").items()
}

/// Gives the request's namespace to each selector that names none.
pub fn default_namespaces(request: &Request<'_>, verdict: &mut Verdict<'_>) {
    let own = request.namespace();
    for namespace in confined_namespaces(request).filter(|namespace| namespace.str().is_empty()) {
        verdict.set(namespace, own);
    }
}

/// Denies each selector that does not name the request's namespace.
pub fn check_namespaces(request: &Request<'_>, verdict: &mut Verdict<'_>) {
    let own = request.namespace();
    for namespace in confined_namespaces(request).filter(|namespace| namespace.str() != own) {
        verdict.deny(namespace, format_args!("must be the policy's own namespace, {own}"));
    }
}

/// The selectors' `namespace` fields, unless the policy is cluster-wide and so may select anywhere.
fn confined_namespaces<'a>(request: &Request<'a>) -> impl Iterator<Item = Field<'a>> + use<'a> {
    let selectors = (!request.namespace().is_empty()).then(|| all(request));
    selectors.into_iter().flatten().map(|selector| selector.at("namespace"))
}
