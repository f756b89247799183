//! A policy's answer, and the `AdmissionResponse` that carries it.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

use crate::{Fault, Finding, Path, syntax};

pub(crate) const FAULT_CODE: u16 = 500;

/// What a policy decided, whichever way its module put it.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    /// Whether the request may go on.
    pub allowed: bool,
    /// The text for the client.
    pub message: Option<String>,
    /// The HTTP status for the client.
    pub code: Option<u16>,
    /// The reasons for a denial. Other authors' modules give one, without a path.
    pub findings: Vec<Finding>,
    /// The text of a JSON Patch that changes something. A denial has none.
    pub patch: Option<String>,
    /// Lines that the client shows, whatever the verdict.
    pub warnings: Vec<String>,
    /// Entries for the API server's audit log.
    pub audit_annotations: BTreeMap<String, String>,
}

/// Kubewarden's `ValidationResponse`, with the two members that the kit adds for tidegate.
#[derive(Deserialize)]
struct Answer<'a> {
    accepted: bool,
    message: Option<String>,
    code: Option<u16>,
    warnings: Option<Vec<String>>,
    audit_annotations: Option<BTreeMap<String, String>>,
    #[serde(borrow)]
    mutated_object: Option<&'a RawValue>,
    #[serde(borrow)]
    patch: Option<&'a RawValue>,
    findings: Option<Vec<Finding>>,
}

impl Verdict {
    /// A denial of the request as a whole.
    pub fn denial(message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            findings: vec![Finding::new(Path::default(), &message)],
            message: Some(message),
            ..Self::default()
        }
    }

    /// The denial that stands for a fault where nothing else can be answered.
    pub fn of_fault(fault: &Fault) -> Self {
        Self { code: Some(FAULT_CODE), ..Self::denial(fault.to_string()) }
    }

    pub(crate) fn from_answer(answer: &[u8], object: Option<&str>) -> Result<Self, Fault> {
        let answer: Answer<'_> = parse_object(answer)?;
        let patch = match (answer.mutated_object, object) {
            (Some(_), None) => {
                return Ok(Self::denial(
                    "the policy changed the object of a request that has none",
                ));
            }
            _ if !answer.accepted => None,
            (Some(changed), Some(original)) => diff(original, changed.get())?,
            (None, _) => answer.patch.map(|patch| patch.get().to_owned()),
        };
        let message = answer.message.or_else(|| answer.findings.as_deref().map(Finding::join));
        let findings = match answer.findings {
            _ if answer.accepted => Vec::new(),
            Some(findings) if !findings.is_empty() => findings,
            _ => vec![Finding::new(
                Path::default(),
                message.as_deref().unwrap_or("denied without a reason"),
            )],
        };
        Ok(Self {
            allowed: answer.accepted,
            message,
            code: answer.code,
            findings,
            patch,
            warnings: answer.warnings.unwrap_or_default(),
            audit_annotations: answer.audit_annotations.unwrap_or_default(),
        })
    }

    /// The bare `AdmissionResponse`, as JSON.
    pub fn to_response(&self, uid: &str) -> String {
        self.response_between("", uid, "")
    }

    /// The `AdmissionReview` that an API server expects back, as JSON.
    pub fn to_review(&self, uid: &str) -> String {
        self.response_between(
            r#"{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","response":"#,
            uid,
            "}",
        )
    }

    fn response_between(&self, before: &str, uid: &str, after: &str) -> String {
        let status = (self.message.is_some() || self.code.is_some())
            .then_some(Status { message: self.message.as_deref(), code: self.code });
        let response = Response {
            uid,
            allowed: self.allowed,
            status,
            warnings: &self.warnings,
            audit_annotations: &self.audit_annotations,
        };
        let response = serde_json::to_string(&response).expect("a response has only string keys");

        let patch = self.patch.as_deref().unwrap_or_default();
        let mut out =
            String::with_capacity(before.len() + response.len() + patch.len() * 4 / 3 + 64);
        out.extend([before, &response]);
        // Base64 needs no escaping, so the bulk of the answer skips the JSON writer.
        if !patch.is_empty() {
            out.pop();
            out.push_str(r#","patchType":"JSONPatch","patch":""#);
            BASE64_STANDARD.encode_string(patch, &mut out);
            out.push_str("\"}");
        }
        out + after
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Response<'a> {
    uid: &'a str,
    allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Status<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    warnings: &'a [String],
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    audit_annotations: &'a BTreeMap<String, String>,
}

#[derive(Serialize)]
struct Status<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<u16>,
}

/// Reads a module's answer, which serde alone would also take as a list of its members' values.
pub(crate) fn parse_object<'a, T: Deserialize<'a>>(answer: &'a [u8]) -> Result<T, Fault> {
    if !answer.trim_ascii_start().starts_with(b"{") {
        return Err(Fault::InvalidAnswer("it is not a JSON object".into()));
    }
    syntax::decode_json(answer).map_err(|error| Fault::InvalidAnswer(error.to_string()))
}

fn diff(original: &str, changed: &str) -> Result<Option<String>, Fault> {
    if original == changed {
        return Ok(None);
    }
    let invalid =
        |error: serde_json::Error| Fault::InvalidAnswer(format!("mutated_object: {error}"));
    let (original, changed): (Value, Value) = (
        serde_json::from_str(original).map_err(invalid)?,
        serde_json::from_str(changed).map_err(invalid)?,
    );
    let patch = json_patch::diff(&original, &changed);
    (!patch.is_empty()).then(|| serde_json::to_string(&patch).map_err(invalid)).transpose()
}
