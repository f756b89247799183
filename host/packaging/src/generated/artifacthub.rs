//! A policy's package for Artifact Hub.

use std::{collections::BTreeMap, path::Path};

use serde_json::{Value, json};
use tidegate_declaration::Metadata;

use super::{Files, yaml_file};
use crate::{Policy, to_yaml};

pub const FOLDER: &str = "artifacthub";

// Only a release knows these two, and `deploy/catalogue.sh` fills them in. Nobody can own `.invalid`.
const REGISTRY: &str = "registry.invalid";
const CREATED_AT: &str = "1970-01-01T00:00:00Z";

pub fn files(policy: &Policy) -> Files {
    let questions = questions(policy);
    let files = [
        ("artifacthub-pkg.yml", Some(yaml_file(&package(policy, questions.as_ref())))),
        ("questions-ui.yml", questions.as_ref().map(yaml_file)),
        ("README.md", Some(policy.annotation(Metadata::USAGE).into())),
    ];
    let folder = Path::new(FOLDER).join(&policy.name);
    files.into_iter().filter_map(|(name, text)| Some((folder.join(name), text?))).collect()
}

fn package(policy: &Policy, questions: Option<&Value>) -> Value {
    let (name, declaration) = (&policy.name, &policy.declaration);
    let version = policy.annotation(Metadata::VERSION);
    let resources: Vec<_> = policy.resources().collect();
    let mut annotations = BTreeMap::from([
        ("kubewarden/mutation", declaration.mutating.to_string()),
        ("kubewarden/resources", resources.join(",")),
        ("kubewarden/rules", to_yaml(&declaration.rules)),
    ]);
    if !declaration.reads.is_empty() {
        let kinds = to_yaml(&policy.metadata.context_aware_resources);
        annotations.insert("kubewarden/contextAwareResources", kinds);
    }
    annotations.extend(questions.map(|questions| ("kubewarden/questions-ui", to_yaml(questions))));
    let project = declaration.upstream.project.to_lowercase();
    json!({
        "name": name,
        "version": version,
        "displayName": declaration.display_name,
        "description": declaration.description,
        "createdAt": CREATED_AT,
        "license": env!("CARGO_PKG_LICENSE"),
        "keywords": ["kubewarden", "tidegate", project],
        "containersImages": [{"name": "policy", "image": format!("{REGISTRY}/{name}:v{version}")}],
        "install": install(name, version),
        "annotations": annotations,
    })
}

fn install(name: &str, version: &str) -> String {
    format!(
        "\
Try it on an admission request:

```sh
kwctl run -r request.json registry://{REGISTRY}/{name}:v{version}
```

Apply it with its selectors and RBAC, which `kwctl scaffold manifest` would leave out:

```sh
tidegate manifests kubewarden --registry {REGISTRY} --tag v{version} {name} | kubectl apply -f -
```
"
    )
}

/// The form that Rancher shows for the settings, if there are any.
fn questions(Policy { declaration, .. }: &Policy) -> Option<Value> {
    let question = |group: &str, parent: &str, key: &str, default: bool, description: &str| {
        json!({
            "variable": format!("{parent}{key}"),
            "label": key,
            "description": description,
            "type": "boolean",
            "default": default,
            "required": false,
            "group": group,
        })
    };
    let settings = (declaration.settings.iter())
        .map(|(key, it)| question("Settings", "", key, it.default, &it.description));
    let gates = (declaration.feature_gates.iter()).map(|(key, it)| {
        question("Feature gates", "featureGates.", key, it.default, &it.description)
    });
    let questions: Vec<_> = settings.chain(gates).collect();
    (!questions.is_empty()).then(|| json!({"questions": questions}))
}
