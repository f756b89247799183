//! Which requests for Kruise's own resources a rule goes on to judge.

use tidegate_kit::{Request, Verdict};

/// The API versions of the image resources.
pub const IMAGE_VERSIONS: &[&str] = &["v1alpha1", "v1beta1"];

/// Whether a rule for `kind` is to look at the object.
///
/// Requests that write no such object pass. One is denied outright if its version is not among
/// `versions`, or if any of the `gates`, each a name and a value, is off.
pub fn applies(
    request: &Request<'_>,
    kind: &str,
    versions: &[&str],
    gates: &[(&str, bool)],
    verdict: &mut Verdict<'_>,
) -> bool {
    if !request.writes(kind) {
        return false;
    }
    let mut applies = true;
    for (gate, _) in gates.iter().filter(|(_, on)| !on) {
        verdict.refuse(
            request.object,
            format_args!("the feature gate {gate} must be on for any {kind}, but is off"),
        );
        applies = false;
    }
    let version = request.version();
    if !versions.contains(&version) {
        verdict.refuse(
            request.object,
            format_args!("the API version must be {}, but is \"{version}\"", versions.join(" or ")),
        );
        applies = false;
    }
    applies
}
