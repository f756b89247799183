//! Where the commands that run policies get their modules.

use tidegate_engine::{Engine, Options};
use tidegate_modules::{BUILT_IN, BuiltIn, LoadError, Loader};

#[derive(clap::Args)]
pub struct PolicySource {}

impl PolicySource {
    pub fn loader(&self, options: Options) -> anyhow::Result<Loader> {
        Ok(Loader::new(Engine::new(options)?))
    }
}

/// The built-in policies with the given names, or all if none is given: once each, by name.
pub fn built_in(names: &[String]) -> Result<Vec<BuiltIn>, LoadError> {
    for name in names {
        BuiltIn::named(name)?;
    }
    let is_wanted = |policy: &BuiltIn| names.is_empty() || names.iter().any(|it| it == policy.name);
    Ok(BUILT_IN.iter().copied().filter(is_wanted).collect())
}
