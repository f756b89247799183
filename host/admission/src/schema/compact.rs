//! The built-in schemas. `policies/schemas/README.md` describes their form.

use std::sync::{LazyLock, OnceLock};

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Schema;
use crate::{kinds::text, manifest::Source};

/// A file, which is parsed when one of its kinds first turns up.
struct File {
    group: &'static str,
    text: &'static str,
    parsed: OnceLock<Value>,
}

macro_rules! file {
    ($group:literal) => {
        File {
            group: $group,
            text: include_str!(concat!("../../../../policies/schemas/", $group, ".yml")),
            parsed: OnceLock::new(),
        }
    };
}

static KUBERNETES: File = file!("kubernetes");
static GROUPS: [File; 8] = [
    file!("apps.kruise.io"),
    file!("autoscaling.karmada.io"),
    file!("config.koordinator.sh"),
    file!("networking.karmada.io"),
    file!("policy.karmada.io"),
    file!("quota.koordinator.sh"),
    file!("scheduling.sigs.k8s.io"),
    file!("work.karmada.io"),
];

/// The `spec` of the CRD of a covered kind.
pub fn definition(group: &str, kind: &str) -> Option<Value> {
    let (file, entry) = find(group, kind)?;
    let versions = entry["versions"].as_object()?.iter().map(|(name, body)| {
        let schema = json!({"openAPIV3Schema": file.expand(body)});
        let subresources = (entry["statusSubresource"] == true).then(|| json!({"status": {}}));
        json!({"name": name, "served": true, "schema": schema, "subresources": subresources})
    });
    Some(json!({
        "names": {"plural": entry["plural"]},
        "scope": entry["scope"],
        "versions": versions.collect::<Vec<_>>(),
        "zeroFilled": entry["zeroFilled"],
    }))
}

/// The versions of a covered kind.
pub fn versions(group: &str, kind: &str) -> Option<Vec<&'static str>> {
    Some(find(group, kind)?.1["versions"].as_object()?.keys().map(String::as_str).collect())
}

/// The covered kinds of a group, each after that group.
pub fn kinds(group: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    GROUPS.iter().filter(move |file| file.group == group).flat_map(File::kinds)
}

/// The group and name of the covered kind that has this name.
pub fn namesake(name: &str) -> Option<(&'static str, &'static str)> {
    // Most kinds are none, which shows without parsing.
    let heading = format!("\n  {name}:\n");
    let files = GROUPS.iter().filter(|file| file.text.contains(&heading));
    files.flat_map(File::kinds).find(|kind| kind.1 == name)
}

/// As much of the schema of one of Kubernetes' own kinds as bears on admission.
pub fn native(kind: &str) -> Schema {
    KUBERNETES.parsed()["kinds"].get(kind).map_or_else(Schema::anything, native_schema)
}

/// The schema of every object's metadata.
pub fn object_meta() -> &'static Schema {
    static SCHEMA: LazyLock<Schema> = LazyLock::new(|| native_schema(&"ObjectMeta".into()));
    &SCHEMA
}

fn native_schema(written: &Value) -> Schema {
    Schema::deserialize(&KUBERNETES.expand(written)).expect("the built-in schemas are valid")
}

fn find(group: &str, kind: &str) -> Option<(&'static File, &'static Value)> {
    let file = GROUPS.iter().find(|file| file.group == group)?;
    Some((file, file.parsed()["kinds"].get(kind)?))
}

impl File {
    fn parsed(&self) -> &Value {
        self.parsed.get_or_init(|| {
            let source = Source::new(self.group, self.text.into());
            source.and_then(|source| source.value()).expect("the built-in schemas are YAML")
        })
    }

    fn kinds(&self) -> impl Iterator<Item = (&str, &str)> {
        let kinds = self.parsed()["kinds"].as_object().into_iter().flat_map(Map::keys);
        kinds.map(|name| (self.group, name.as_str()))
    }

    /// The OpenAPI form of a type.
    fn expand(&self, written: &Value) -> Value {
        match written {
            Value::Object(fields) => self.expand_object(fields),
            Value::Array(item) => json!({"type": "array", "items": self.expand(&item[0])}),
            phrase => {
                let mut words = text(phrase).split(' ');
                let mut schema = self.expand_words(&mut words);
                for facet in words {
                    let (keyword, value) = expand_facet(facet);
                    if keyword == "x-kubernetes-list-map-keys" {
                        schema["x-kubernetes-list-type"] = "map".into();
                    }
                    schema[keyword] = value;
                }
                schema
            }
        }
    }

    fn expand_object(&self, fields: &Map<String, Value>) -> Value {
        let (mut schema, mut required) = (json!({"type": "object"}), Vec::new());
        for (key, field) in fields {
            if key == "(others)" {
                schema["x-kubernetes-preserve-unknown-fields"] = true.into();
            } else {
                required.extend(key.strip_suffix('!'));
                schema["properties"][key.trim_end_matches('!')] = self.expand(field);
            }
        }
        if !required.is_empty() {
            schema["required"] = required.into();
        }
        schema
    }

    fn expand_words<'a>(&self, words: &mut impl Iterator<Item = &'a str>) -> Value {
        match words.next().unwrap_or_default() {
            "list" => json!({"type": "array", "items": self.expand_words(words)}),
            "map" => json!({"type": "object", "additionalProperties": self.expand_words(words)}),
            "any" => json!({"x-kubernetes-preserve-unknown-fields": true}),
            "int-or-string" => json!({"x-kubernetes-int-or-string": true}),
            "time" => json!({"type": "string", "format": "date-time"}),
            format @ ("int32" | "int64") => json!({"type": "integer", "format": format}),
            plain @ ("string" | "integer" | "boolean" | "object") => json!({"type": plain}),
            name => {
                let mut files = [self, &KUBERNETES].into_iter();
                let named =
                    files.find_map(|file| Some(file.expand(file.parsed()["types"].get(name)?)));
                named.unwrap_or_else(|| panic!("{} names the unknown type {name}", self.group))
            }
        }
    }
}

fn expand_facet(facet: &str) -> (&str, Value) {
    match facet.split_once('=').unwrap_or((facet, "true")) {
        ("enum", values) => ("enum", values.split('|').collect()),
        ("keys", keys) => ("x-kubernetes-list-map-keys", keys.split('|').collect()),
        (keyword, value) => (keyword, value.parse().unwrap_or_else(|_| value.into())),
    }
}

#[cfg(test)]
mod tests {
    use std::{collections::BTreeSet, fs, path::Path};

    use super::*;

    fn covered_kinds() -> BTreeSet<(String, String)> {
        let kinds = |file: &'static File| {
            let names = file.parsed()["kinds"].as_object().unwrap().keys();
            names.map(|kind| (file.group.into(), kind.clone()))
        };
        GROUPS.iter().flat_map(kinds).collect()
    }

    /// Drops what has no bearing on a verdict.
    fn reduce(schema: &mut Value) {
        let keywords = schema.as_object_mut().unwrap();
        keywords.retain(|keyword, value| match keyword.as_str() {
            "description" | "x-kubernetes-map-type" => false,
            "x-kubernetes-list-type" => value != "atomic",
            "anyOf" => *value != json!([{"type": "integer"}, {"type": "string"}]),
            _ => true,
        });
        for (keyword, value) in keywords {
            match (keyword.as_str(), value) {
                ("required", Value::Array(keys)) => keys.sort_by_key(Value::to_string),
                ("properties", Value::Object(members)) => members.values_mut().for_each(reduce),
                ("items" | "additionalProperties", inner) => reduce(inner),
                _ => {}
            }
        }
    }

    fn essence(spec: &Value) -> Value {
        let versions = spec["versions"].as_array().unwrap().iter().map(|version| {
            let mut schema = version["schema"]["openAPIV3Schema"].clone();
            let members = schema["properties"].as_object_mut().unwrap();
            members.retain(|key, _| !super::super::TYPE_AND_METADATA.contains(&key.as_str()));
            reduce(&mut schema);
            json!([version["name"], version["served"], version["subresources"]["status"], schema])
        });
        json!([spec["names"]["plural"], spec["scope"], versions.collect::<Vec<_>>()])
    }

    #[test]
    fn every_schema_expands() {
        for (group, kind) in covered_kinds() {
            for version in definition(&group, &kind).unwrap()["versions"].as_array().unwrap() {
                let schema = Schema::deserialize(&version["schema"]["openAPIV3Schema"]).unwrap();
                assert!(schema.properties.contains_key("spec"), "{kind}");
            }
        }
    }

    #[test]
    #[ignore = "needs ../shared/crds"]
    fn the_schemas_are_those_of_the_upstream_crds() {
        let crds = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/crds");
        let mut compared = BTreeSet::new();
        for project in ["karmada", "koordinator", "kruise"] {
            for file in fs::read_dir(crds.join(project)).unwrap() {
                let yaml = fs::read_to_string(file.unwrap().path()).unwrap();
                let spec = &Source::new(project, yaml).unwrap().value().unwrap()["spec"];
                let (group, kind) = (text(&spec["group"]), text(&spec["names"]["kind"]));
                let ours = definition(group, kind).unwrap_or_else(|| panic!("{kind} is missing"));
                let difference = json_patch::diff(&essence(&ours), &essence(spec));
                assert!(difference.is_empty(), "{kind}: {difference:#}");
                compared.insert((group.to_owned(), kind.to_owned()));
            }
        }
        assert_eq!(compared, covered_kinds());
    }
}
