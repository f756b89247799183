//! Checks the number of a NodeImage's images, and that their tags are distinct and complete.

use kruise_common::{distinct, scope};
use tidegate_kit::{Field, Request, Verdict};

const MAX_IMAGES: usize = 256;

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, settings: &Settings, verdict: &mut Verdict<'_>) {
    let gates = [("KruiseDaemon", settings.gates.kruise_daemon)];
    if !scope::applies(request, "NodeImage", scope::IMAGE_VERSIONS, &gates, verdict) {
        return;
    }
    let images = request.object.at("spec").at("images");
    let count = images.entries().count();
    if count > MAX_IMAGES {
        verdict.refuse(
            images,
            format_args!("may hold at most {MAX_IMAGES} images, but holds {count}"),
        );
    }
    for (name, image) in images.entries() {
        if name.is_empty() {
            verdict.refuse(image, "the key must name an image, but is empty");
        }
        let tags = image.at("tags").items();
        distinct::check(tags.clone().map(|tag| tag.at("tag")), "the image's tags", verdict);
        tags.for_each(|tag| check_tag(tag, verdict));
    }
}

fn check_tag(tag: Field<'_>, verdict: &mut Verdict<'_>) {
    let [name, created_at, version] = ["tag", "createdAt", "version"].map(|key| tag.at(key));
    let ttl = tag.at("pullPolicy").at("ttlSecondsAfterFinished");
    verdict.require(!name.str().is_empty(), name, "must name a tag");
    verdict.require(created_at.text().is_some(), created_at, "must be a time");
    verdict.require(version.int().unwrap_or(0) >= 0, version, "must be 0 or more");
    verdict.require(ttl.int32().is_some(), ttl, "must be a number of seconds");
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use tidegate_kit::trial::{NOW, Trial};

    use super::POLICY;

    fn node_image(images: &Value) -> Trial {
        let object = json!({"apiVersion": "apps.kruise.io/v1beta1", "kind": "NodeImage", "spec": {"images": images}});
        Trial::create(&POLICY, object)
    }

    #[test]
    fn the_gate_is_on_by_default() {
        assert_eq!(node_image(&json!({})).run().denial(), None);
    }

    #[test]
    fn a_denial_lists_every_violation() {
        let complete =
            json!({"tag": "7", "createdAt": NOW, "pullPolicy": {"ttlSecondsAfterFinished": 0}});
        let images = json!({"": {}, "redis": {"tags": [complete, {"tag": "7", "version": -1}]}});
        let expected = [
            r#"spec.images[""]: the key must name an image, but is empty"#,
            r#"spec.images.redis.tags[1].tag: must be unique among the image's tags, but repeats "7""#,
            "spec.images.redis.tags[1].createdAt: must be a time, but is not set",
            "spec.images.redis.tags[1].version: must be 0 or more, but is -1",
            "spec.images.redis.tags[1].pullPolicy.ttlSecondsAfterFinished: must be a number of seconds, but is not set",
        ];
        assert_eq!(node_image(&images).run().denial(), Some(&*expected.join("; ")));
    }
}
