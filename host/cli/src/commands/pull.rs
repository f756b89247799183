//! `tidegate pull`

use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::Context;
use tidegate_registry::Reference;

use crate::policy_source::PolicySource;

/// Download a module from a registry, and print its immutable reference
///
/// The module is verified and kept, so that the printed reference works without a network.
#[derive(clap::Args)]
pub struct Args {
    /// registry://HOST/NAME:TAG or registry://HOST/NAME@DIGEST
    reference: Reference,
    /// Also write the module to a file
    #[arg(short, long, value_name = "FILE")]
    output_path: Option<PathBuf>,
    #[command(flatten)]
    source: PolicySource,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let pulled = self.source.registries()?.pull(&self.reference).context(self.reference)?;
        match self.output_path {
            Some(path) => fs::write(&path, pulled.wasm).context(path.display().to_string())?,
            None => pulled.stored.context("the module cannot be kept in the cache folder")?,
        }
        writeln!(io::stdout(), "{}", pulled.immutable)?;
        Ok(ExitCode::SUCCESS)
    }
}
