//! Fills in an ImageListPullJob's completion and pull policies.

use kruise_common::{job, scope};
use tidegate_kit::{Request, Verdict};

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, verdict: &mut Verdict<'_>) {
    if scope::applies(request, "ImageListPullJob", scope::IMAGE_VERSIONS, &[], verdict) {
        job::fill(request.object.at("spec"), false, verdict);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tidegate_kit::trial::Trial;

    use super::POLICY;

    #[test]
    fn other_kinds_and_deletions_pass_untouched() {
        let job = |kind| json!({"apiVersion": "apps.kruise.io/v1beta1", "kind": kind});
        assert!(Trial::create(&POLICY, job("ImageListPullJob")).run().changed().is_some());
        assert_eq!(Trial::create(&POLICY, job("ImagePullJob")).run().changed(), None);
        assert_eq!(Trial::delete(&POLICY, job("ImageListPullJob")).run().changed(), None);
    }
}
