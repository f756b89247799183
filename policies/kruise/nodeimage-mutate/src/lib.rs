//! Fills in the defaults of a NodeImage's tags, and sorts them.

use std::cell::LazyCell;

use kruise_common::{pull_policy, scope};
use tidegate_kit::{Field, Request, Verdict};

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, verdict: &mut Verdict<'_>) {
    if !scope::applies(request, "NodeImage", scope::IMAGE_VERSIONS, &[], verdict) {
        return;
    }
    let now = LazyCell::new(|| request.now());
    for (_, image) in request.object.at("spec").at("images").entries() {
        let tags = image.at("tags");
        for tag in tags.items() {
            let created_at = tag.at("createdAt");
            if created_at.text().is_none() {
                verdict.set(created_at, now.as_str());
            }
            pull_policy::fill(tag.at("pullPolicy"), verdict);
        }
        sort(tags, verdict);
    }
    for (_, image) in request.object.at("status").at("imageStatuses").entries() {
        sort(image.at("tags"), verdict);
    }
}

fn sort<'a>(tags: Field<'a>, verdict: &mut Verdict<'_>) {
    let name = |tag: Field<'a>| tag.at("tag").str();
    // Stored tags are sorted already, and seeing that takes no allocation.
    if !tags.items().map(name).is_sorted() {
        verdict.sort_by_key(tags, name);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use tidegate_kit::trial::{NOW, Trial};

    use super::POLICY;

    fn node_image(tags: &Value) -> Trial {
        let spec = json!({"images": {"nginx": {"tags": tags}}});
        let object =
            json!({"apiVersion": "apps.kruise.io/v1beta1", "kind": "NodeImage", "spec": spec});
        Trial::create(&POLICY, object)
    }

    #[test]
    fn defaults_move_with_their_tag_and_take_the_hosts_time() {
        let old = json!({"tag": "a", "createdAt": "2020-01-01T01:00:00+01:00", "pullPolicy": {"timeoutSeconds": 0, "backoffLimit": 0}});
        let outcome = node_image(&json!([{"tag": "b"}, old])).run();
        let new = json!({"tag": "b", "createdAt": NOW, "pullPolicy": {"timeoutSeconds": 600, "backoffLimit": 3}});
        assert_eq!(
            outcome.changed().unwrap()["spec"]["images"]["nginx"]["tags"],
            json!([old, new])
        );
    }

    #[test]
    fn an_unquoted_tag_is_denied_by_its_path() {
        assert_eq!(
            node_image(&json!([{"tag": 1.25}])).run().denial(),
            Some("spec.images.nginx.tags[0].tag: must be a string, but is 1.25")
        );
    }

    #[test]
    fn the_status_subresource_passes_untouched() {
        let trial = node_image(&json!([{"tag": "a"}])).with("subResource", "status");
        assert_eq!(trial.run().changed(), None);
    }
}
