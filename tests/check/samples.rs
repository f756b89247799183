//! Manifests whose verdicts are known.

use std::fs;

use tidegate_declaration::examples::{self, Outcome};
use tidegate_modules::BUILT_IN;
use tidegate_test_support::in_repository;

use super::*;

/// Checks each file of a folder alone, and compares with the cluster's verdicts in its table.
fn agrees_with_the_table(folder: &str, arguments: &str) {
    let folder = in_repository(folder);
    let table = fs::read_to_string(folder.join("verdicts.tsv")).unwrap();
    let rows: Vec<Vec<_>> = table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert!(!rows.is_empty());
    for rows in rows.chunk_by(|row, next| row[0] == next[0]) {
        let report = check_in(&folder, &format!("-o json {} {arguments}", rows[0][0]), "").json();
        let mut results = report["results"].as_array().unwrap().iter();
        for row in rows {
            let result = results.find(|it| it["kind"] == row[1] && it["name"] == row[2]).unwrap();
            let findings = result["findings"].as_array().unwrap();
            let verdict = match findings.iter().find(|finding| finding["severity"] != "warning") {
                None => "admitted".into(),
                Some(finding) if finding["policy"] == "api-server" => {
                    "refused by the API server".into()
                }
                Some(finding) => format!("denied by {}", finding["policy"].as_str().unwrap()),
            };
            assert_eq!(verdict, row[3], "{result:#}");
            assert_eq!(
                result["verdict"],
                if verdict == "admitted" { "admitted" } else { "denied" }
            );
        }
    }
}

#[test]
fn the_pitfalls_get_the_clusters_verdicts() {
    agrees_with_the_table("tests/check", "");
}

#[test]
#[ignore = "needs ../shared/samples and ../shared/crds"]
fn upstreams_samples_get_the_clusters_verdicts_with_and_without_crds() {
    agrees_with_the_table("../shared/samples", "");
    agrees_with_the_table("../shared/samples", "--context ../crds");
}

#[test]
fn the_examples_show_a_denial_and_a_change() {
    let finished = check_in(in_repository(""), "examples", "");
    assert_eq!(finished.status, 1);
    for line in [
        "denied[kruise-imagepulljob-validate]: spec.completionPolicy.activeDeadlineSeconds",
        "changed[karmada-propagationpolicy-mutate]: PropagationPolicy shop/storefront",
        "changed[koordinator-pod-mutate]: pods of CronJob shop/sales-report",
    ] {
        assert!(finished.stdout.contains(line), "{}", finished.stdout);
    }
}

#[test]
fn the_examples_of_each_policy_hold_in_the_whole_pipeline() {
    let mut broken = Vec::new();
    for policy in BUILT_IN {
        let readme = &policy.metadata().annotations[tidegate_declaration::Metadata::USAGE];
        let examples = examples::parse(readme).unwrap();
        for example in examples.iter().filter(|example| example.settings.is_none()) {
            let mut context = objects(example.manifests);
            let subject = context.pop().unwrap();
            let arguments = format!("-o json --policy {}", policy.name);
            let result = &check_against(&context, &arguments, &[subject]).json()["results"][0];
            let outcome = match result["changes"].as_array().unwrap()[..] {
                _ if column(&result["findings"], "policy").contains(&&policy.name.into())
                    && result["verdict"] != "admitted" =>
                {
                    Some(Outcome::Denied)
                }
                _ if result["verdict"] != "admitted" => None,
                [] => Some(Outcome::Admitted),
                _ => Some(Outcome::Changed),
            };
            if outcome != Some(example.outcome) {
                broken.push(format!("{}: {}: {}", policy.name, example.title, result["findings"]));
            }
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}
