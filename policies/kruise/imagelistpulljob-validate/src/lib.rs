//! Checks an ImageListPullJob's images, selectors and completion policy.

use kruise_common::{distinct, image, job, scope};
use tidegate_kit::{Request, Verdict};

const MAX_IMAGES: usize = 255;

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, Settings { gates }: &Settings, verdict: &mut Verdict<'_>) {
    let gates =
        [("KruiseDaemon", gates.kruise_daemon), ("ImagePullJobGate", gates.image_pull_job_gate)];
    if !scope::applies(request, "ImageListPullJob", scope::IMAGE_VERSIONS, &gates, verdict) {
        return;
    }
    let spec = request.object.at("spec");
    let images = spec.at("images");
    verdict.require(
        (1..=MAX_IMAGES).contains(&images.items().count()),
        images,
        format_args!("must hold 1 to {MAX_IMAGES} images"),
    );
    distinct::check(images.items(), "the images", verdict);
    images.items().for_each(|it| image::check(it, verdict));
    job::check_selectors(spec, verdict);
    job::check_completion(spec.at("completionPolicy"), verdict);
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use tidegate_kit::trial::Trial;

    use super::POLICY;

    fn job(images: &[&str], completion: &Value) -> Trial {
        let spec = json!({"images": images, "completionPolicy": completion});
        let job = json!({"apiVersion": "apps.kruise.io/v1beta1", "kind": "ImageListPullJob", "spec": spec});
        Trial::create(&POLICY, job)
    }

    #[test]
    fn the_gates_are_on_by_default() {
        assert_eq!(job(&["nginx"], &json!({"type": "Always"})).run().denial(), None);
    }

    #[test]
    fn a_denial_lists_every_violation() {
        let completion = json!({"type": "Never", "ttlSecondsAfterFinished": 0});
        let expected = [
            r#"spec.images[2]: must be unique among the images, but repeats "nginx""#,
            r#"spec.images[1]: must have a digest of sha256:, sha384: or sha512: and then 64, 96 or 128 lowercase hex digits, but is "redis@7""#,
            "spec.completionPolicy.ttlSecondsAfterFinished: must be left out when the type is Never, but is 0",
        ];
        let outcome = job(&["nginx", "redis@7", "nginx"], &completion).run();
        assert_eq!(outcome.denial(), Some(&*expected.join("; ")));
    }
}
