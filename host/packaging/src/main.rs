//! Brings the repository's generated files up to date, and names those that it changed.

use std::{path::Path, process::ExitCode};

use tidegate_packaging::generated::regenerate;

fn main() -> ExitCode {
    match regenerate(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")) {
        Ok(changed) => {
            for path in changed {
                println!("{}", path.display());
            }
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
