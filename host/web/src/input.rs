//! What callers hand in, and how they learn that it cannot be used.

use std::time::Duration;

use serde_json::Value;
use tidegate_admission::{
    Environment, Policy,
    manifest::{Problem, Source},
};
use wasm_bindgen::prelude::*;

/// What errors call the settings, in place of a file's name.
pub const SETTINGS: &str = "settings";

#[wasm_bindgen]
extern "C" {
    /// A named text.
    #[wasm_bindgen(typescript_type = "{ name: string; text: string }")]
    pub type File;

    #[wasm_bindgen(method, getter)]
    fn name(this: &File) -> String;

    #[wasm_bindgen(method, getter)]
    fn text(this: &File) -> String;
}

/// Input that stops a call. It is thrown as the JSON text of its problem.
pub struct Refusal(Box<Problem>);

impl Refusal {
    pub fn new(input: &str, message: impl Into<String>) -> Self {
        Problem::new(input, message).into()
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self(problem.into())
    }
}

impl From<Refusal> for JsValue {
    fn from(Refusal(problem): Refusal) -> Self {
        serde_json::to_string(&problem).expect("a problem has only string keys").into()
    }
}

pub fn sources(files: Vec<File>) -> Result<Vec<Source>, Problem> {
    files.into_iter().map(|file| Source::new(&file.name(), file.text())).collect()
}

pub fn settings(text: String) -> Result<Value, Problem> {
    Source::new(SETTINGS, text)?.value()
}

pub fn validate_settings(name: &str, policy: &Policy) -> Result<(), Refusal> {
    let environment = Environment { cluster: None, now: Duration::ZERO, seed: [0; 32] };
    (policy.validate_settings(environment))
        .map_err(|error| Refusal::new(SETTINGS, format!("policy {name}: {error}")))
}
