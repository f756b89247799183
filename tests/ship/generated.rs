//! The files that follow from the policies' folders, and what a release makes of them.

use std::{fs, path::Path, process::Command};

use serde_json::Value;
use tempfile::TempDir;
use tidegate_packaging::generated::{COMMAND, regenerate, stale};
use tidegate_test_support::{finish, in_repository};

use crate::{WORK, all_policies, documents, succeeded};

const VERSION: &str = env!("CARGO_PKG_VERSION");

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

fn script(name: &str) -> Command {
    Command::new(in_repository(&format!("deploy/{name}.sh")))
}

#[test]
fn no_generated_file_is_stale() {
    let stale = stale(&in_repository("")).unwrap();
    assert!(stale.is_empty(), "run `{COMMAND}` for {stale:#?}");
}

#[test]
fn every_built_in_policy_is_in_the_table_and_the_chart() {
    let table = read(in_repository("docs/policies.md"));
    let catalogue = &documents(&read(in_repository("deploy/tidegate/catalogue.yaml")))[0];
    assert_eq!(catalogue.as_object().unwrap().keys().collect::<Vec<_>>(), all_policies());
    for name in all_policies() {
        assert!(table.contains(&format!("\n| [{name}](")), "{name}");
    }
}

#[test]
fn a_policys_folder_decides_what_is_generated() {
    let root = TempDir::new().unwrap();
    let (root, original) = (root.path(), in_repository("policies/karmada/work-mutate"));
    let folder = root.join("policies/karmada/new-mutate");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("README.md"), "# New\n").unwrap();
    let declaration = read(original.join("metadata.yml"));
    fs::write(folder.join("metadata.yml"), &declaration).unwrap();
    regenerate(root).unwrap();
    assert_eq!(read(root.join("artifacthub/karmada-new-mutate/README.md")), "# New\n");
    assert!(stale(root).unwrap().is_empty());

    let gap = "| `resourcebinding.karmada.io` | validating |";
    assert!(read(root.join("docs/policies.md")).contains(gap));
    let covering = (declaration.replace("mutating: true", "mutating: false"))
        .replace("webhooks: [work.", "webhooks: [resourcebinding.");
    fs::write(folder.join("metadata.yml"), covering).unwrap();
    assert!(stale(root).unwrap().contains(&"docs/policies.md".into()));
    regenerate(root).unwrap();
    assert!(!read(root.join("docs/policies.md")).contains(gap));

    fs::remove_dir_all(folder).unwrap();
    regenerate(root).unwrap();
    assert!(!root.join("artifacthub/karmada-new-mutate").exists());
}

#[test]
#[ignore = "needs sh and sed"]
fn a_release_fills_in_the_packages_placeholders() {
    let (out, time) = (TempDir::new().unwrap(), "2031-02-03T04:05:06+01:00");
    succeeded(finish(
        script("catalogue").args(["registry.example/team", time]).arg(out.path()),
        "",
    ));
    for name in all_policies() {
        let folder = out.path().join(name).join(VERSION);
        let text = read(folder.join("artifacthub-pkg.yml"));
        let package = &documents(&text)[0];
        assert!(!text.contains(".invalid") && folder.join("README.md").is_file());
        assert_eq!(package["createdAt"], time);
        let image = format!("registry.example/team/{name}:v{VERSION}");
        assert_eq!(
            package["containersImages"],
            serde_json::json!([{"name": "policy", "image": image}])
        );
    }
}

#[test]
fn a_packages_questions_are_the_policys_settings() {
    let folder = in_repository("artifacthub").join(WORK);
    let package = &documents(&read(folder.join("artifacthub-pkg.yml")))[0];
    let form = documents(package["annotations"]["kubewarden/questions-ui"].as_str().unwrap());
    assert_eq!(form, documents(&read(folder.join("questions-ui.yml"))));
    let variables: Vec<&Value> =
        form[0]["questions"].as_array().unwrap().iter().map(|it| &it["variable"]).collect();
    assert_eq!(variables, ["honorSuppressedInstruction", "stampOwnership"]);
}

#[test]
#[ignore = "needs sh, gzip and GNU tar"]
fn an_archive_is_the_same_each_time_and_its_program_runs() {
    let folder = TempDir::new().unwrap();
    let binary = folder.path().join("downloaded");
    fs::write(&binary, "#!/bin/sh\necho ran\n").unwrap();
    let [first, second] = ["first", "second"].map(|out| {
        let mut command = script("archive");
        command.arg(&binary).arg("any-target").arg(folder.path().join(out));
        succeeded(finish(&mut command, "")).trim().to_owned()
    });
    assert!(fs::read(&first).unwrap() == fs::read(second).unwrap());

    succeeded(finish(Command::new("tar").current_dir(&folder).args(["-xzf", &first]), ""));
    let unpacked = folder.path().join(format!("tidegate-v{VERSION}-any-target"));
    assert_eq!(succeeded(finish(&mut Command::new(unpacked.join("tidegate")), "")), "ran\n");
    assert!(unpacked.join("LICENSE").is_file());
}
