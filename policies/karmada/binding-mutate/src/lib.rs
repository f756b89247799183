//! Gives a new ResourceBinding or ClusterResourceBinding its permanent ID.

use karmada_common::permanent_id;
use tidegate_kit::{Request, Verdict};

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, verdict: &mut Verdict<'_>) {
    if request.creates("ResourceBinding") || request.creates("ClusterResourceBinding") {
        permanent_id::ensure(request, verdict);
    }
}
