//! One request on its way through the API server.

use std::{
    hash::{DefaultHasher, Hasher},
    sync::Arc,
};

use serde_json::{Map, Value, json};
use tidegate_declaration::{Metadata, Operation};

use super::{API_SERVER, Decision, Severity, object::Object};
use crate::{
    Finding, Path, Policy, Request,
    guest::Payload,
    kinds::{Kind, text},
};

/// The largest object that the API server takes.
const MAX_OBJECT_BYTES: usize = 3 << 20;

/// Some members of a request, each with its value as JSON.
type Members = Vec<(String, String)>;

/// What a request is sent to.
#[derive(Debug)]
pub struct Target {
    pub kind: Arc<Kind>,
    subresource: String,
    /// The members of its requests that do not depend on the object.
    members: Members,
    /// Whether the input was an AdmissionReview, which has been through the API server's own steps.
    pub is_review: bool,
}

impl Target {
    pub fn of(kind: Arc<Kind>) -> Self {
        let Kind { group, version, name, resource, .. } = &*kind;
        let (full_kind, full_resource) = (
            json!({"group": group, "version": version, "kind": name}),
            json!({"group": group, "version": version, "resource": resource}),
        );
        let members = written(&json!({
            "uid": "00000000-0000-0000-0000-000000000000",
            "kind": full_kind,
            "resource": full_resource,
            "requestKind": full_kind,
            "requestResource": full_resource,
            "userInfo": {"username": "tidegate", "groups": ["system:authenticated"]},
            "dryRun": false,
        }));
        Self { kind, subresource: String::new(), members, is_review: false }
    }

    pub fn is_covered_by(&self, policy: &Metadata, operation: Operation) -> bool {
        let Kind { group, version, resource, .. } = &*self.kind;
        (policy.rules.iter())
            .any(|rule| rule.covers(operation, group, version, resource, &self.subresource))
    }
}

fn written(members: &Value) -> Members {
    let members = members.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    members.map(|(key, value)| (key.clone(), value.to_string())).collect()
}

/// A finding, and who made it.
#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    pub severity: Severity,
    pub author: String,
    pub finding: Finding,
}

/// One policy's change. The objects are kept only if the report needs them.
#[derive(Clone)]
pub struct Step {
    pub policy: String,
    pub objects: Option<(Object, Object)>,
}

/// A request, and what has become of it so far. A copy shares the objects until it changes them.
#[derive(Clone)]
pub struct Case {
    pub target: Arc<Target>,
    pub operation: Operation,
    /// Empty for an object without one.
    pub namespace: String,
    /// Empty until a name is generated.
    pub name: String,
    /// Null for a DELETE.
    pub object: Object,
    /// Null for a CREATE.
    pub old: Object,
    pub remarks: Vec<Remark>,
    pub steps: Vec<Step>,
    /// The policies that were asked, by their position in the pipeline.
    pub asked: Vec<usize>,
    /// Whether any of them looked at the cluster.
    pub has_looked_up: bool,
    /// Whether it has been through all that comes before the validating policies.
    pub is_prepared: bool,
    /// The namespace in the object itself, which for a Namespace is not that of the request.
    pub own_namespace: String,
    /// The PriorityClass that a prepared pod names, if nothing says what its value is.
    pub unknown_class: Option<String>,
    /// The pod as it came, if its PriorityClass was not given.
    pub without_priority: Option<Box<Self>>,
    /// What to take for the value of a PriorityClass that was not given.
    pub assumed_priority: i64,
    /// A digest of what tells it from other requests.
    identity: u64,
}

impl Case {
    pub fn create(target: Arc<Target>, object: Value, namespace: String) -> Self {
        let metadata = &object["metadata"];
        let name = text(&metadata["name"]).to_owned();
        Self {
            identity: digest(&[
                &target.kind.name,
                &namespace,
                &name,
                text(&metadata["generateName"]),
            ]),
            own_namespace: text(&metadata["namespace"]).into(),
            target,
            operation: Operation::Create,
            namespace,
            name,
            object: object.into(),
            old: Value::Null.into(),
            remarks: Vec::new(),
            steps: Vec::new(),
            asked: Vec::new(),
            has_looked_up: false,
            is_prepared: false,
            unknown_class: None,
            without_priority: None,
            assumed_priority: 0,
        }
    }

    /// The request in an AdmissionReview.
    pub fn of_review(mut review: Value) -> Result<Self, String> {
        let Value::Object(mut members) = review["request"].take() else {
            return Err("the AdmissionReview has no request".into());
        };
        // Nothing answers this request, so it can do without.
        members.entry("uid").or_insert_with(|| "".into());
        let [object, old] = ["object", "oldObject"].map(|key| take(&mut members, key));
        Request::parse(json!(members).to_string().as_bytes()).map_err(|error| error.to_string())?;
        let [operation, namespace, name] =
            ["operation", "namespace", "name"].map(|key| take(&mut members, key));
        let operation = (serde_json::from_value(operation).ok())
            .filter(|&operation| operation != Operation::Any)
            .ok_or("the request's operation must be CREATE, UPDATE, DELETE or CONNECT")?;

        let members = Value::Object(members);
        let resource = |key: &str| text(&members["resource"][key]).to_owned();
        let kind = Kind {
            group: resource("group"),
            version: resource("version"),
            resource: resource("resource"),
            name: text(&members["kind"]["kind"]).into(),
            ..Kind::default()
        };
        let subresource = text(&members["subResource"]).into();
        let target =
            Target { kind: kind.into(), subresource, members: written(&members), is_review: true };
        let case = Self::create(target.into(), object, text(&namespace).into());
        Ok(Self { operation, name: text(&name).into(), old: old.into(), ..case })
    }

    /// What a policy is sent, or why the API server would not take the request.
    pub fn payload(&self, policy: &Policy) -> Result<Arc<Payload>, Finding> {
        let (operation, namespace, name) =
            (to_json(&self.operation), to_json(&self.namespace), to_json(&self.name));
        let own = [
            ("operation", Some(&*operation)),
            ("namespace", Some(&*namespace).filter(|_| !self.namespace.is_empty())),
            ("name", Some(&*name).filter(|_| !self.name.is_empty())),
            ("object", self.object.json_if_set()),
            ("oldObject", self.old.json_if_set()),
        ];
        let own = own.into_iter().filter_map(|(key, json)| Some((key, json?)));
        if own.clone().any(|(_, json)| json.len() > MAX_OBJECT_BYTES) {
            let message = format!("the object is larger than {} MiB", MAX_OBJECT_BYTES >> 20);
            return Err(finding(&[], message));
        }
        let fixed = self.target.members.iter().map(|(key, json)| (&**key, &**json));
        Ok(policy.payload(&Request::of(fixed.chain(own).collect())))
    }

    /// Whether the same policies' rules cover both.
    pub fn is_like(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.target, &other.target) && self.operation == other.operation
    }

    /// Randomness of its own for each request and each purpose, whatever the order of the work.
    pub fn seed(&self, run: u64, purpose: &str) -> [u8; 32] {
        let mut seed = [0; 32];
        for (bytes, word) in seed.chunks_exact_mut(8).zip([run, self.identity, digest(&[purpose])])
        {
            bytes.copy_from_slice(&word.to_le_bytes());
        }
        seed
    }

    /// Adds findings, each once.
    pub fn remark(
        &mut self,
        severity: Severity,
        author: &str,
        findings: impl IntoIterator<Item = Finding>,
    ) {
        let earlier = self.remarks.len();
        for finding in findings {
            let is_open = severity == Severity::Error && finding.missing.is_some();
            let severity = if is_open { Severity::Undecided } else { severity };
            let remark = Remark { severity, author: author.into(), finding };
            if !self.remarks[..earlier].contains(&remark) {
                self.remarks.push(remark);
            }
        }
    }

    /// Adds the API server's reasons to refuse it.
    pub fn refuse(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.remark(Severity::Error, API_SERVER, findings);
    }

    pub fn decision(&self) -> Decision {
        Decision::of(self.remarks.iter().map(|remark| remark.severity))
    }

    /// Whether nothing has stopped it yet.
    pub fn goes_on(&self) -> bool {
        self.decision() == Decision::Admitted
    }
}

/// A finding at a path of keys.
pub fn finding(keys: &[&str], message: impl Into<String>) -> Finding {
    Finding::new(Path(keys.iter().map(|&key| key.into()).collect()), message)
}

fn take(members: &mut Map<String, Value>, key: &str) -> Value {
    members.remove(key).unwrap_or_default()
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("a request has only string keys")
}

/// The same on every platform, as only bytes are hashed.
fn digest(parts: &[&str]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for part in parts {
        hasher.write(part.as_bytes());
        hasher.write(&[0xff]);
    }
    hasher.finish()
}
