//! Makes a new pod's containers wait for those with a higher launch priority.
//!
//! Each container gets a variable from a ConfigMap key that Kruise writes when its turn has come.

use serde_json::json;
use tidegate_kit::{Field, Request, Verdict};

const ORDER: &str = "apps.kruise.io/container-launch-priority";
const PRIORITY: &str = "KRUISE_CONTAINER_PRIORITY";
const BARRIER: &str = "KRUISE_CONTAINER_BARRIER";

// How the API server makes a name from `generateName`.
const MAX_PREFIX_BYTES: usize = 58;
const SUFFIX_LENGTH: usize = 5;
const SUFFIX_LETTERS: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, verdict: &mut Verdict<'_>) {
    if !request.creates("Pod") {
        return;
    }
    let containers = request.object.at("spec").at("containers").items();
    let count = containers.clone().count();
    if count < 2 {
        return;
    }
    let priorities: Vec<i64> = if request.object.annotations().get(ORDER) == Some("Ordered") {
        (0..).map(|position: i64| -position).take(count).collect()
    } else {
        containers.clone().map(|container| priority(container, verdict)).collect()
    };
    if priorities.iter().all(|&priority| priority == priorities[0]) {
        return;
    }

    let config_map = ensure_name(request, verdict) + "-barrier";
    for (container, priority) in containers.zip(priorities) {
        let key = json!({"name": config_map, "key": format!("p_{priority}")});
        verdict.push(
            container.at("env"),
            json!({"name": BARRIER, "valueFrom": {"configMapKeyRef": key}}),
        );
    }
}

/// The last priority in a container's environment, or 0. The earlier ones must be valid too.
fn priority(container: Field<'_>, verdict: &mut Verdict<'_>) -> i64 {
    let mut last = 0;
    for variable in container.at("env").items().filter(|it| it.at("name").str() == PRIORITY) {
        let value = variable.at("value");
        match value.str().parse() {
            Ok(priority) => last = priority,
            Err(_) => verdict.deny(
                value,
                format_args!("must be a whole number of at most 64 bits for {PRIORITY}"),
            ),
        }
    }
    last
}

/// The pod's name. The API server generates one only after mutation, too late for the ConfigMap's.
fn ensure_name(request: &Request<'_>, verdict: &mut Verdict<'_>) -> String {
    let metadata = request.object.at("metadata");
    let (name, prefix) = (metadata.at("name"), metadata.at("generateName").str());
    if !name.str().is_empty() || prefix.is_empty() {
        return name.str().into();
    }
    let mut generated = prefix[..prefix.floor_char_boundary(MAX_PREFIX_BYTES)].to_owned();
    for _ in 0..SUFFIX_LENGTH {
        generated.push(SUFFIX_LETTERS[request.random_below(SUFFIX_LETTERS.len())].into());
    }
    verdict.set(name, generated.as_str());
    generated
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use tidegate_kit::trial::Trial;

    use super::{POLICY, PRIORITY};

    fn pod(metadata: &Value, priorities: [&str; 2]) -> Trial {
        let containers =
            priorities.map(|value| json!({"env": [{"name": PRIORITY, "value": value}]}));
        let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": containers}});
        Trial::create(&POLICY, pod)
    }

    /// The name that a pod gets, which its barriers must share.
    fn name_given(metadata: &Value, seed: u64) -> String {
        let outcome = pod(metadata, ["1", "0"]).seed(seed).run();
        let pod = outcome.changed().unwrap();
        let name = pod["metadata"]["name"].as_str().unwrap();
        for container in pod["spec"]["containers"].as_array().unwrap() {
            let config_map = &container["env"][1]["valueFrom"]["configMapKeyRef"]["name"];
            assert_eq!(*config_map, format!("{name}-barrier"));
        }
        name.into()
    }

    #[test]
    fn a_pod_with_only_a_prefix_is_named_as_the_api_server_would() {
        let names = [1, 2].map(|seed| name_given(&json!({"generateName": "web-"}), seed));
        assert_ne!(names[0], names[1]);
        for suffix in names.iter().map(|name| name.strip_prefix("web-").unwrap()) {
            assert_eq!(suffix.len(), 5);
            assert!(suffix.chars().all(|letter| "bcdfghjklmnpqrstvwxz2456789".contains(letter)));
        }
    }

    #[test]
    fn a_long_prefix_is_cut_between_characters() {
        assert_eq!(name_given(&json!({"generateName": "a".repeat(100)}), 1).len(), 63);
        assert_eq!(name_given(&json!({"generateName": "a".repeat(57) + "é"}), 1).len(), 62);
    }

    #[test]
    fn a_name_wins_over_a_prefix() {
        assert_eq!(name_given(&json!({"name": "web-0", "generateName": "web-"}), 1), "web-0");
    }

    #[test]
    fn a_denial_lists_every_bad_priority() {
        let expected = [
            r#"spec.containers[0].env[0].value: must be a whole number of at most 64 bits for KRUISE_CONTAINER_PRIORITY, but is "high""#,
            r#"spec.containers[1].env[0].value: must be a whole number of at most 64 bits for KRUISE_CONTAINER_PRIORITY, but is "1.5""#,
        ];
        assert_eq!(pod(&json!({}), ["high", "1.5"]).run().denial(), Some(&*expected.join("; ")));
    }
}
