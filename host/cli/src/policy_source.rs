//! Where commands get their modules.

use std::path::PathBuf;

use anyhow::Context;
use tidegate_engine::{Engine, Options, cache_folder};
use tidegate_modules::{BUILT_IN, BuiltIn, LoadError, Loader};
use tidegate_registry::{Reference, Registries, Sources};

#[derive(clap::Args)]
pub struct PolicySource {
    /// Kubewarden's sources.yaml: insecure registries, extra authorities and proxies
    #[arg(long, value_name = "FILE", env = "KUBEWARDEN_SOURCES_PATH", help_heading = HEADING)]
    sources_path: Option<PathBuf>,
    /// The folder of Docker's config.json [default: $DOCKER_CONFIG or ~/.docker]
    #[arg(long, value_name = "DIR", env = "KUBEWARDEN_DOCKER_CONFIG_JSON_PATH", help_heading = HEADING)]
    docker_config_json_path: Option<PathBuf>,
}

const HEADING: &str = "Registries";

impl PolicySource {
    pub fn loader(&self, options: Options) -> anyhow::Result<Loader> {
        Ok(Loader::new(Engine::new(options)?).pulling_from(self.registries()?))
    }

    pub fn registries(&self) -> anyhow::Result<Registries> {
        let sources = self.sources_path.as_deref().map(Sources::read).transpose()?;
        if let Some(folder) = &self.docker_config_json_path {
            anyhow::ensure!(
                folder.is_dir(),
                "{}: it must be the folder that holds config.json",
                folder.display()
            );
        }
        Ok(Registries {
            sources: sources.unwrap_or_default(),
            docker_config: self.docker_config_json_path.clone(),
            store: cache_folder().map(|folder| folder.join("pulled")),
        })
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

/// Where a policy is published: under its own name, and by default tagged with its version.
pub fn published_at(registry: &str, policy: &str, tag: Option<&str>) -> anyhow::Result<Reference> {
    let tag = tag.unwrap_or(concat!("v", env!("CARGO_PKG_VERSION")));
    let reference = format!("{}/{policy}:{tag}", registry.trim_end_matches('/'));
    reference.parse().context(reference)
}
