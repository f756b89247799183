//! Which policies a check runs, and with which settings.

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, bail, ensure};
use serde_json::Value;
use tidegate_admission::check::Stage;
use tidegate_engine::Options;
use tidegate_kit::spelling;
use tidegate_modules::{
    BUILT_IN,
    config::{self, Configured, Entries},
};

use crate::policy_source::PolicySource;

/// The API server's default. A busy CI machine must not turn a verdict into a timeout.
const TIMEOUT: Duration = Duration::from_secs(10);
const HEADING: &str = "Policies";

#[derive(clap::Args)]
pub struct Selection {
    /// Run only these policies; a name may end in *
    #[arg(long = "policy", value_name = "NAME", value_delimiter = ',', help_heading = HEADING)]
    names: Vec<String>,
    /// Run the policies of a policies.yml, as `serve` would, and not the built-in ones
    #[arg(long = "policies", value_name = "FILE", help_heading = HEADING)]
    file: Option<PathBuf>,
    /// Set feature gates in every policy that has them
    #[arg(long, alias = "feature-gate", value_name = "GATE=BOOL", value_delimiter = ',', value_parser = parse_gate, help_heading = HEADING)]
    feature_gates: Vec<(String, bool)>,
    #[command(flatten)]
    source: PolicySource,
}

impl Selection {
    /// The policies, none of them compiled unless it has settings to check, and notes on their entries.
    pub fn load(&self, threads: usize) -> anyhow::Result<(Vec<Stage>, Vec<String>)> {
        let instances = u32::try_from(threads)? + 1;
        let loader =
            self.source.loader(Options { instances, tick: TIMEOUT / 100, ..Options::default() })?;
        let (mut stages, mut notes) = (Vec::new(), Vec::new());
        for (name, entry) in self.entries()? {
            let configured =
                entry.load(&loader, TIMEOUT).with_context(|| format!("policy {name}"))?;
            let mut shortfalls = configured.shortfalls();
            if configured.policy.module.metadata.rules.is_empty() {
                shortfalls
                    .push("its module's metadata has no rules, so it applies to nothing".into());
            }
            notes.extend(shortfalls.iter().map(|shortfall| format!("policy {name}: {shortfall}")));
            stages.push(self.stage(&name, configured));
        }
        self.refuse_unknown_gates(&stages)?;
        Ok((stages, notes))
    }

    fn entries(&self) -> anyhow::Result<Entries> {
        let mut entries = match &self.file {
            Some(file) => config::read(file).with_context(|| file.display().to_string())?,
            None => config::built_in(),
        };
        for pattern in &self.names {
            ensure!(
                entries.keys().any(|name| is_named(name, pattern)),
                spelling::unknown("policy", pattern, entries.keys().map(String::as_str))
            );
        }
        if !self.names.is_empty() {
            entries.retain(|name, _| self.names.iter().any(|pattern| is_named(name, pattern)));
        }
        Ok(entries)
    }

    fn stage(&self, name: &str, configured: Configured) -> Stage {
        let Configured { policy, entry } = &configured;
        let mut settings = Value::from(entry.settings.clone());
        if let Some(declaration) = policy.module.declaration() {
            let own = self
                .feature_gates
                .iter()
                .filter(|(gate, _)| declaration.feature_gates.contains_key(gate));
            own.for_each(|(gate, is_on)| settings["featureGates"][gate] = (*is_on).into());
        }
        let mut stage = Stage::new(name, policy.module.clone(), &settings);
        (stage.policy.grants, stage.policy.timeout) = (policy.grants.clone(), policy.timeout);
        stage.mutating |= entry.allowed_to_mutate;
        stage.enforce = Box::new(move |verdict| configured.enforce(verdict));
        stage
    }

    /// A gate of a policy that was not selected is no mistake.
    fn refuse_unknown_gates(&self, stages: &[Stage]) -> anyhow::Result<()> {
        if self.feature_gates.is_empty() {
            return Ok(());
        }
        let loaded = stages.iter().filter_map(|stage| stage.policy.module.declaration().cloned());
        let declarations = loaded.chain(BUILT_IN.iter().map(|policy| policy.declaration()));
        let known: Vec<_> = declarations.flat_map(|it| it.feature_gates.into_keys()).collect();
        match self.feature_gates.iter().find(|(gate, _)| !known.contains(gate)) {
            Some((gate, _)) => {
                bail!(spelling::unknown("feature gate", gate, known.iter().map(String::as_str)))
            }
            None => Ok(()),
        }
    }
}

fn is_named(name: &str, pattern: &str) -> bool {
    pattern.strip_suffix('*').map_or(name == pattern, |prefix| name.starts_with(prefix))
}

fn parse_gate(written: &str) -> Result<(String, bool), &'static str> {
    let parsed = written.split_once('=').and_then(|(gate, value)| {
        Some((gate.trim().into(), value.trim().to_ascii_lowercase().parse().ok()?))
    });
    parsed.ok_or("it must be GATE=true or GATE=false")
}
