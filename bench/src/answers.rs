//! Checks that a program's answer is right, before it is timed.

use std::{process::Command, sync::LazyLock};

use anyhow::{Context, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use regex::Regex;
use serde_json::{Value, json};

use crate::{Bench, figures::verdict_of, inputs::Input};

impl Bench {
    /// The binary, with a compile cache of this run's own.
    pub fn tidegate(&self) -> Command {
        let mut command = Command::new(&self.tidegate);
        command.env("TIDEGATE_CACHE_DIR", self.scratch.path().join("cache"));
        command
    }

    /// `tidegate run` on an input.
    pub fn run(&self, input: &Input) -> Command {
        let mut command = self.tidegate();
        command.args(["run", &input.module, "--settings-json", &input.settings.to_string()]);
        command.arg("--request-path").arg(&input.file).arg("--context").arg(&input.context);
        command
    }

    /// Holds an AdmissionResponse against that of `tidegate run`, which the recorded cases vouch for.
    pub fn check_answer(&self, input: &Input, response: &Value) -> anyhow::Result<()> {
        let expected =
            essence(input, &serde_json::from_slice(&verdict_of(&mut self.run(input))?)?)?;
        let found = essence(input, response)?;
        ensure!(
            expected == found,
            "{}: the answer differs by {:.500}",
            input.module,
            json_patch::diff(&expected, &found).to_string()
        );
        Ok(())
    }
}

/// The verdict and what the rules change, without IDs and times. Go adds empty fields elsewhere.
fn essence(input: &Input, response: &Value) -> anyhow::Result<Value> {
    static FRESH: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\dT[\d:]{8}Z")
            .expect("it is valid")
    });
    ensure!(response["status"]["code"] != 500, "{}: a fault: {}", input.module, response["status"]);
    let mut object = input.review["request"]["object"].clone();
    if let Some(patch) = response["patch"].as_str() {
        let patch: json_patch::Patch = serde_json::from_slice(&BASE64_STANDARD.decode(patch)?)?;
        json_patch::patch(&mut object, &patch).context("the patch does not apply")?;
    }
    let metadata = &object["metadata"];
    let essence = json!([
        response["uid"],
        response["allowed"],
        object["spec"],
        metadata["labels"],
        metadata["annotations"]
    ]);
    Ok(serde_json::from_str(&FRESH.replace_all(&essence.to_string(), ""))?)
}
