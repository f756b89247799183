//! `tidegate export`

use std::{fs, path::PathBuf, process::ExitCode};

use anyhow::Context;
use tidegate_modules::BUILT_IN;

/// Write each built-in policy as DIR/NAME.wasm, ready for kwctl and policy-server
#[derive(clap::Args)]
pub struct Args {
    /// The folder to write to, which is made if need be
    dir: PathBuf,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        fs::create_dir_all(&self.dir).with_context(|| self.dir.display().to_string())?;
        for policy in BUILT_IN {
            let path = self.dir.join(policy.name).with_extension("wasm");
            fs::write(&path, policy.wasm).with_context(|| path.display().to_string())?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
