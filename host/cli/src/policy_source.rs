//! Where the commands that run policies get their modules.

use tidegate_engine::{Engine, Options};
use tidegate_modules::Loader;

#[derive(clap::Args)]
pub struct PolicySource {}

impl PolicySource {
    pub fn loader(&self, options: Options) -> anyhow::Result<Loader> {
        Ok(Loader::new(Engine::new(options)?))
    }
}
