//! Gives an OverridePolicy's resource selectors the policy's own namespace where they name none.

use karmada_common::resource_selectors;
use tidegate_kit::{Request, Verdict};

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, verdict: &mut Verdict<'_>) {
    if request.writes("OverridePolicy") {
        resource_selectors::default_namespaces(request, verdict);
    }
}
