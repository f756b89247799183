//! `tidegate policies`

use std::{
    io::{self, Write},
    process::ExitCode,
};

use tidegate_modules::BUILT_IN;

/// List the built-in policies, each with the upstream release that it matches
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    #[expect(clippy::unused_self, reason = "every command is run the same way")]
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let width = BUILT_IN.iter().map(|policy| policy.name.len()).max().unwrap_or_default();
        let mut out = io::stdout().lock();
        writeln!(out, "{:width$}  {:18}  DESCRIPTION", "NAME", "MATCHES")?;
        for policy in BUILT_IN {
            let declaration = policy.declaration();
            let release =
                format!("{} {}", declaration.upstream.project, declaration.upstream.release);
            writeln!(out, "{:width$}  {release:18}  {}", policy.name, declaration.description)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
