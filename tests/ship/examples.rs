//! Every example in a policy's README does what its heading says.

use serde_json::{Value, json};
use tidegate_declaration::{
    Metadata,
    examples::{self, Example, Outcome},
};
use tidegate_modules::{BUILT_IN, BuiltIn};
use tidegate_test_support::run;

use crate::{desk::Desk, documents};

#[test]
fn every_readme_shows_an_admission_and_what_else_its_policy_does() {
    let mut problems = Vec::new();
    for &policy in BUILT_IN {
        let metadata = policy.metadata();
        let examples = examples::parse(&metadata.annotations[Metadata::USAGE])
            .unwrap_or_else(|malformed| panic!("{}: {malformed}", policy.name));
        let admitted = examples.iter().filter(|it| it.outcome == Outcome::Admitted).count();
        if admitted == 0 || admitted == examples.len() {
            problems.push(format!("{} needs an admitted example, and another", policy.name));
        }
        for example in &examples {
            let result = last_result(policy, example);
            if outcome_of(&result, policy.name) != Some(example.outcome) {
                problems.push(format!("{}: {}: {result}", policy.name, example.title));
            }
        }
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

fn last_result(policy: BuiltIn, example: &Example<'_>) -> Value {
    let (desk, metadata) = (Desk::new(), policy.metadata());
    let mut selection = format!("--policy={}", policy.name);
    if let Some(settings) = example.settings {
        let entry = json!({
            "module": policy.name,
            "settings": documents(settings)[0],
            "allowedToMutate": metadata.mutating,
            "contextAwareResources": metadata.context_aware_resources,
            "hostCapabilities": metadata.host_capabilities,
        });
        desk.write("policies.yml", json!({policy.name: entry}).to_string());
        selection = format!("--policies={}", desk.path("policies.yml").display());
    }
    let report = run(["check", &selection, "--output=json", "-"], example.manifests).json();
    assert_eq!(report["errors"], json!([]), "{}: {}", policy.name, example.title);
    report["results"].as_array().unwrap().last().unwrap().clone()
}

/// What the policy made of an object. There is nothing to say if it never saw it.
fn outcome_of(result: &Value, policy: &str) -> Option<Outcome> {
    let lists = |key: &str, is_ours: &dyn Fn(&Value) -> bool| {
        result[key].as_array().unwrap().iter().any(is_ours)
    };
    let is_named = |entry: &Value| entry["policy"] == policy;
    match result["verdict"].as_str()? {
        "denied" if lists("findings", &is_named) => Some(Outcome::Denied),
        "admitted" if lists("changes", &is_named) => Some(Outcome::Changed),
        "admitted" if lists("policies", &|name| name == policy) => Some(Outcome::Admitted),
        _ => None,
    }
}
