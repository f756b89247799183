//! `tidegate push`

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::{Context, bail};
use tidegate_modules::{Loader, read_metadata};
use tidegate_registry::{Reference, Registries};

use crate::policy_source::{PolicySource, built_in, published_at};

/// Publish policies to a registry, and print their immutable references
#[derive(clap::Args)]
#[command(override_usage = "tidegate push [OPTIONS] --registry <HOST/PATH> [POLICY]...
       tidegate push [OPTIONS] <POLICY> <REFERENCE>")]
pub struct Args {
    /// With --registry, the built-in policies to publish [default: all]. Without it, one policy's
    /// name or module's path, and the registry://HOST/NAME:TAG to publish it as
    #[arg(value_name = "POLICY", required_unless_present = "registry")]
    arguments: Vec<String>,
    /// Publish each policy as HOST/PATH/POLICY:TAG
    #[arg(long, value_name = "HOST/PATH")]
    registry: Option<String>,
    /// The tag for --registry [default: v and tidegate's version]
    #[arg(long, requires = "registry")]
    tag: Option<String>,
    #[command(flatten)]
    source: PolicySource,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let registries = self.source.registries()?;
        let mut printed = Ok(());
        for (policy, destination) in self.plan()? {
            let immutable = push(&registries, policy, &destination)?;
            // A closed pipe must not leave half of a release unpublished.
            printed = printed.and_then(|()| writeln!(io::stdout(), "{immutable}"));
        }
        printed?;
        Ok(ExitCode::SUCCESS)
    }

    /// What goes where, so that a slip in the arguments shows before anything is published.
    fn plan(&self) -> anyhow::Result<Vec<(&str, Reference)>> {
        match (&self.registry, &self.arguments[..]) {
            (Some(registry), names) => (built_in(names)?.iter())
                .map(|it| Ok((it.name, published_at(registry, it.name, self.tag.as_deref())?)))
                .collect(),
            (None, [policy, destination]) => {
                Ok(vec![(policy, destination.parse().context(destination.clone())?)])
            }
            (None, _) => bail!("give --registry, or one policy and the reference to publish it as"),
        }
    }
}

fn push(
    registries: &Registries,
    policy: &str,
    destination: &Reference,
) -> anyhow::Result<Reference> {
    let read = || {
        let wasm = Loader::read(policy, registries)?;
        let metadata = read_metadata(&wasm)?.context(
            "it has no metadata, so policy-server would refuse it; kwctl annotate adds some",
        )?;
        anyhow::Ok((wasm, metadata))
    };
    let (wasm, metadata) = read().context(policy.to_owned())?;
    registries.push(destination, &wasm, &metadata).context(destination.clone())
}
