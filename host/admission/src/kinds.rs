//! What an API server knows about each kind: its plural, its scope and its schema.

use std::sync::Arc;

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::Value;
use tidegate_kit::spelling;

use crate::{
    schema::{Schema, compact},
    workloads,
};

/// The groups that Kubernetes itself serves, beside those without a dot.
const NATIVE_GROUPS: &str = "admissionregistration apiextensions apiregistration certificates \
    coordination discovery events flowcontrol.apiserver networking node rbac.authorization resource \
    scheduling storage";
/// Their kinds that have no namespace.
const NATIVE_CLUSTER_KINDS: &str = "APIService CSIDriver CSINode CertificateSigningRequest ClusterRole \
    ClusterRoleBinding ClusterTrustBundle CustomResourceDefinition DeviceClass FlowSchema IPAddress \
    IngressClass MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration \
    Namespace Node PersistentVolume PriorityClass PriorityLevelConfiguration ResourceSlice RuntimeClass \
    ServiceCIDR StorageClass ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding \
    ValidatingWebhookConfiguration VolumeAttachment VolumeAttributesClass";

/// No two kinds of a covered group are this few typing slips apart.
const MAX_SLIPS: usize = 2;

/// A kind at one version.
#[derive(Debug, Default)]
pub struct Kind {
    pub group: String,
    pub version: String,
    pub name: String,
    /// The plural.
    pub resource: String,
    /// Whether its objects have a namespace, if that is known.
    pub namespaced: Option<bool>,
    pub served: Served,
    /// Whether upstream's mutating webhook writes zero values for the required fields that are missing.
    pub zero_filled: bool,
    /// Whether it is one of the covered kinds, but at a version that only a given CRD has.
    pub is_newer: bool,
}

/// What the API server holds a kind's objects against.
#[derive(Debug, Default)]
pub enum Served {
    /// A schema: a custom resource's whole one, or a part of one of Kubernetes' own.
    Known { schema: Box<Schema>, has_status_subresource: bool },
    /// Nothing, as the kind has only these other versions.
    OtherVersions(Vec<String>),
    /// Nothing, as it is a slip for the kind with this group and name.
    Misspelt(&'static str, &'static str),
    /// A given CRD whose schema cannot be read, for this reason.
    Unreadable(String),
    /// A CRD that was not given.
    #[default]
    Unknown,
}

impl Kind {
    pub fn is(&self, group: &str, name: &str) -> bool {
        self.name == name && self.group == group
    }

    pub fn is_native(&self) -> bool {
        is_native(&self.group)
    }

    /// Whether it is a workload, or a pod itself.
    pub fn has_pods(&self) -> bool {
        workloads::kinds().any(|(group, name)| self.is(group, name))
    }

    /// Gives an object the namespace that the API server would store it with.
    pub fn place(&self, object: &mut Value, default: &str) {
        let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) else {
            return;
        };
        let is_given = metadata.get("namespace").is_some_and(|it| !it.is_null() && it != "");
        match self.namespaced {
            Some(true) if !is_given => _ = metadata.insert("namespace".into(), default.into()),
            Some(false) => _ = metadata.remove("namespace"),
            _ => {}
        }
    }
}

/// The kinds of one cluster. Each is worked out when it first turns up.
pub struct Catalog {
    /// The `spec` of each given CRD, by group and kind.
    given: HashMap<(String, String), Value>,
    /// By `apiVersion` and then by kind.
    kinds: HashMap<String, HashMap<String, Arc<Kind>>>,
}

impl Catalog {
    /// A catalog with the `spec`s of some CRDs. A later one replaces an earlier one.
    pub fn new<'a>(definitions: impl Iterator<Item = &'a Value>) -> Self {
        let key = |spec: &Value| (text(&spec["group"]).into(), text(&spec["names"]["kind"]).into());
        let given = definitions.map(|spec| (key(spec), spec.clone())).collect();
        Self { given, kinds: HashMap::default() }
    }

    pub fn kind(&mut self, api_version: &str, name: &str) -> Arc<Kind> {
        if let Some(kind) = self.kinds.get(api_version).and_then(|kinds| kinds.get(name)) {
            return Arc::clone(kind);
        }
        let kind = Arc::new(self.work_out(api_version, name));
        self.kinds.entry(api_version.into()).or_default().insert(name.into(), Arc::clone(&kind));
        kind
    }

    /// Says which versions of the covered kinds a given CRD serves although no policy knows them.
    pub fn newer_versions(&self) -> Vec<String> {
        let mut notes = Vec::new();
        for ((group, name), given) in &self.given {
            let Some(known) = compact::versions(group, name) else { continue };
            for version in served_versions(given).map(|version| text(&version["name"])) {
                if !known.contains(&version) {
                    notes.push(format!(
                        "the given CRD serves {name} at {group}/{version}, which no policy knows"
                    ));
                }
            }
        }
        notes.sort();
        notes
    }

    fn work_out(&self, api_version: &str, name: &str) -> Kind {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let kind = Kind {
            group: group.into(),
            version: version.into(),
            name: name.into(),
            resource: guess_plural(name),
            ..Kind::default()
        };
        let given = self.given.get(&(group.into(), name.into()));
        if let Some((group, name)) = meant(group, name).filter(|_| given.is_none()) {
            return Kind { served: Served::Misspelt(group, name), ..kind };
        }
        if is_native(group) {
            let is_listed = NATIVE_CLUSTER_KINDS.split(' ').any(|listed| listed == name);
            let schema = Box::new(compact::native(name));
            let served = Served::Known { schema, has_status_subresource: true };
            return Kind { namespaced: Some(!is_listed), served, ..kind };
        }
        let built_in = compact::definition(group, name);
        let Some(spec) = given.or(built_in.as_ref()) else {
            return Kind { namespaced: kind.has_pods().then_some(true), ..kind };
        };
        Kind {
            resource: text(&spec["names"]["plural"]).into(),
            namespaced: Some(spec["scope"] != "Cluster"),
            served: served(spec, version),
            zero_filled: built_in.as_ref().is_some_and(|spec| spec["zeroFilled"] == true),
            is_newer: compact::versions(group, name).is_some_and(|known| !known.contains(&version)),
            ..kind
        }
    }
}

/// The kind that policies would judge, if this one is no other than a slip for it.
fn meant(group: &str, name: &str) -> Option<(&'static str, &'static str)> {
    let of_group =
        || workloads::kinds().filter(|kind| kind.0 == group).chain(compact::kinds(group));
    if of_group().any(|kind| kind.1 == name) {
        None
    } else if is_native(group) {
        // Kubernetes' own kinds are too many and too alike to tell a slip from another kind.
        let workload = workloads::kinds().find(|kind| kind.1.eq_ignore_ascii_case(name));
        workload.or_else(|| compact::namesake(name))
    } else {
        of_group().find(|kind| spelling::slips(name, kind.1) <= MAX_SLIPS)
    }
}

fn served(spec: &Value, version: &str) -> Served {
    let Some(entry) = served_versions(spec).find(|entry| entry["name"] == version) else {
        let names = served_versions(spec).map(|entry| text(&entry["name"]).into());
        return Served::OtherVersions(names.collect());
    };
    match Box::<Schema>::deserialize(&entry["schema"]["openAPIV3Schema"]) {
        Ok(schema) => {
            let has_status_subresource = entry["subresources"]["status"].is_object();
            Served::Known { schema, has_status_subresource }
        }
        Err(error) => Served::Unreadable(error.to_string()),
    }
}

fn served_versions(spec: &Value) -> impl Iterator<Item = &Value> {
    spec["versions"].as_array().into_iter().flatten().filter(|version| version["served"] == true)
}

fn is_native(group: &str) -> bool {
    let is_listed = |stem| NATIVE_GROUPS.split(' ').any(|listed| listed == stem);
    !group.contains('.') || group.strip_suffix(".k8s.io").is_some_and(is_listed)
}

fn guess_plural(kind: &str) -> String {
    let singular = kind.to_ascii_lowercase();
    match singular.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o']) => format!("{stem}ies"),
        _ if singular == "endpoints" => singular,
        _ if singular.ends_with('s') => singular + "es",
        _ => singular + "s",
    }
}

/// A string's text; any other value has none.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
