//! `check`, in two steps so that JavaScript can fetch modules between them.

use std::time::Duration;

use serde_json::{Map, Value};
use tidegate_admission::{
    OneThread,
    check::{Inputs, Options, Stage},
};
use tidegate_kit::names::DNS_LABEL;
use wasm_bindgen::prelude::*;

use crate::{
    Catalogue,
    input::{self, File, Refusal, SETTINGS},
};

/// Parsed manifests, and the policies that concern them.
#[wasm_bindgen]
pub struct Check {
    inputs: Inputs,
    stages: Vec<Stage>,
}

#[wasm_bindgen]
impl Check {
    /// Parses the inputs. `settings` maps policies' names to their settings, in YAML or JSON.
    #[wasm_bindgen(constructor)]
    pub fn new(
        catalogue: &Catalogue,
        manifests: Vec<File>,
        context: Vec<File>,
        namespace: &str,
        policies: Option<Vec<String>>,
        settings: String,
    ) -> Result<Self, Refusal> {
        if !(DNS_LABEL.accepts)(namespace) {
            return Err(Refusal::new("namespace", format!("it must be {}", DNS_LABEL.description)));
        }
        let settings = by_policy(catalogue, input::settings(settings)?)?;
        let (manifests, context) = (input::sources(manifests)?, input::sources(context)?);
        let inputs = Inputs::read(manifests, context, namespace, &OneThread);

        let mut stages: Vec<Stage> = Vec::new();
        for name in policies.unwrap_or_else(|| catalogue.names().map(Into::into).collect()) {
            let (module, own) = (catalogue.module("policies", &name)?, settings.get(&name));
            // A mistake in settings is reported even where they would not matter.
            let is_wanted = own.is_some() || inputs.needs(&module.metadata);
            if is_wanted && stages.iter().all(|stage| stage.name != name) {
                stages.push(Stage::new(name, module, own.unwrap_or(&Value::Null)));
            }
        }
        Ok(Self { inputs, stages })
    }

    /// The policies whose modules must be provided first.
    pub fn needs(&self) -> Vec<String> {
        self.stages.iter().map(|stage| stage.name.clone()).collect()
    }

    /// The report, as JSON. `now` is in milliseconds since 1970.
    pub fn run(self, now: u64, seed: u64, diffs: bool, strict: bool) -> Result<String, Refusal> {
        for stage in &self.stages {
            input::validate_settings(&stage.name, &stage.policy)?;
        }
        let options =
            Options { now: Duration::from_millis(now), seed, strict, diffs, ..Options::default() };
        let report = self.inputs.check(&self.stages, &options, &OneThread);
        Ok(serde_json::to_string(&report).expect("a report has only string keys"))
    }
}

fn by_policy(catalogue: &Catalogue, settings: Value) -> Result<Map<String, Value>, Refusal> {
    let settings = match settings {
        Value::Null => Map::new(),
        Value::Object(settings) => settings,
        _ => return Err(Refusal::new(SETTINGS, "they must map policies' names to their settings")),
    };
    for name in settings.keys() {
        catalogue.module(SETTINGS, name)?;
    }
    Ok(settings)
}
