//! The policies of the package, known by their metadata before any module is fetched.

use std::{collections::BTreeMap, sync::Arc};

use tidegate_admission::Module;
use tidegate_declaration::Metadata;
use tidegate_kit::spelling;
use wasm_bindgen::prelude::*;

use crate::{
    input::Refusal,
    sandbox::{JsSandbox, Program},
};

/// Every policy, by name.
#[wasm_bindgen]
pub struct Catalogue(BTreeMap<String, (Arc<Metadata>, Arc<JsSandbox>)>);

#[wasm_bindgen]
impl Catalogue {
    /// Reads a JSON object that maps each policy's name to its metadata.
    #[wasm_bindgen(constructor)]
    pub fn new(json: &str) -> Result<Self, JsError> {
        let policies: BTreeMap<String, Metadata> = serde_json::from_str(json)?;
        let entry = |(name, metadata)| (name, (Arc::new(metadata), Arc::default()));
        Ok(Self(policies.into_iter().map(entry).collect()))
    }

    /// Gives a policy its compiled module, without which it answers with a fault.
    pub fn provide(&self, name: &str, program: Program) {
        if let Some((_, sandbox)) = self.0.get(name) {
            sandbox.provide(program);
        }
    }
}

impl Catalogue {
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The module of a policy that some `option` names.
    pub(crate) fn module(&self, option: &str, name: &str) -> Result<Module, Refusal> {
        let unknown = || Refusal::new(option, spelling::unknown("policy", name, self.names()));
        let (metadata, sandbox) = self.0.get(name).cloned().ok_or_else(unknown)?;
        Ok(Module { metadata, sandbox })
    }
}

/// The examples in a policy's README, as JSON. The playground's build collects them.
#[wasm_bindgen]
pub fn examples(readme: &str) -> Result<String, JsError> {
    Ok(serde_json::to_string(&tidegate_declaration::examples::parse(readme)?)?)
}
