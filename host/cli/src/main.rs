//! The `tidegate` command.

mod commands;
mod input;
mod policy_source;

use std::{io, process::ExitCode};

use clap::{Parser, Subcommand};

/// Manifests are trees of small values, made on one thread and freed on another.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The exit status when something could not be checked or done. clap uses it for bad usage too.
const TROUBLE: u8 = 2;

/// The admission rules of OpenKruise, Karmada and Koordinator, without their webhook servers.
#[derive(Parser)]
#[command(version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is one, made once")]
enum Command {
    Check(commands::check::Args),
    Run(commands::run::Args),
    Serve(commands::serve::Args),
    Snapshot(commands::snapshot::Args),
    Policies(commands::policies::Args),
    Export(commands::export::Args),
    Manifests(commands::manifests::Args),
    Push(commands::push::Args),
    Pull(commands::pull::Args),
    Completions(commands::completions::Args),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Check(args) => args.run(),
        Command::Run(args) => args.run(),
        Command::Serve(args) => args.run(),
        Command::Snapshot(args) => args.run(),
        Command::Policies(args) => args.run(),
        Command::Export(args) => args.run(),
        Command::Manifests(args) => args.run(),
        Command::Push(args) => args.run(),
        Command::Pull(args) => args.run(),
        Command::Completions(args) => args.run(),
    };
    outcome.unwrap_or_else(|error| {
        // A reader that has seen enough, such as `head`, is nothing to complain about. Any other
        // broken pipe comes wrapped in what was being done.
        let outermost = error.chain().next().and_then(|it| it.downcast_ref::<io::Error>());
        if outermost.is_none_or(|it| it.kind() != io::ErrorKind::BrokenPipe) {
            eprintln!("tidegate: {error:#}");
        }
        TROUBLE.into()
    })
}
