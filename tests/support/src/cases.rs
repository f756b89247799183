//! The recorded cases: requests, with the answers that upstream's handlers gave.

use std::{fs::File, io::BufReader};

use flate2::read::GzDecoder;
use serde::Deserialize;
use serde_json::Value;

use crate::in_repository;

/// One request and its expected answer.
#[derive(Clone, Debug, Deserialize)]
pub struct Case {
    /// A name that is unique within its policy.
    pub name: String,
    /// The policy's settings.
    pub settings: Value,
    /// The objects that exist.
    pub cluster: Vec<Value>,
    /// The bare `AdmissionRequest`.
    pub request: Value,
    /// The answer.
    pub expect: Expected,
}

/// What a policy must answer.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expected {
    /// The verdict.
    pub allowed: bool,
    /// The object after the patch, with `<uuid>` and `<now>` for fresh values. Without one there is no patch.
    pub object: Option<Value>,
    /// Words that a denial must contain, in any letter case.
    #[serde(default)]
    pub mentions: Vec<String>,
}

/// All the cases of a policy.
pub fn of(policy: &str) -> Vec<Case> {
    let path = in_repository(&format!("tests/recorded/{policy}.jsonl.gz"));
    let file = File::open(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let lines = serde_json::Deserializer::from_reader(BufReader::new(GzDecoder::new(file)));
    lines.into_iter().collect::<Result<_, _>>().expect("every line is a case")
}
