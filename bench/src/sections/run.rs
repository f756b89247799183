//! `tidegate run` beside `kwctl run`, as whole processes, and the modules' sizes.

use std::process::Command;

use tidegate_modules::BuiltIn;

use crate::{
    Bench,
    figures::{median_ms, row, table, verdict_of},
    inputs::{COMPARED, SIZES, WORK},
};

pub fn run(bench: &Bench) -> anyhow::Result<()> {
    table("Module sizes", &["Module", "kB"]);
    for policy in COMPARED {
        row(&[&policy, &BuiltIn::named(policy)?.wasm.len().div_ceil(1000)]);
    }
    let Some(kwctl) = &bench.args.kwctl else { return Ok(()) };

    table(
        "One Work, whole process",
        &["Input and caches", "tidegate run, ms", "kwctl run, ms", "Ratio"],
    );
    for (size, warm) in SIZES.into_iter().flat_map(|size| [(size, true), (size, false)]) {
        let input = bench.workload(WORK, size)?;
        let module = bench.module_file(&input)?;
        let command = |ours: bool| {
            let mut command = if ours { bench.tidegate() } else { Command::new(kwctl) };
            command.args(["run", "--request-path"]).args([&input.file, &module]);
            if !ours {
                command.args(bench.offline()?);
            }
            let cache = if warm {
                bench.scratch.path().into()
            } else {
                tempfile::tempdir_in(&bench.scratch)?.keep()
            };
            command.env("TIDEGATE_CACHE_DIR", &cache).env("XDG_CACHE_HOME", &cache);
            anyhow::Ok(command)
        };
        bench.check_answer(&input, &serde_json::from_slice(&verdict_of(&mut command(false)?)?)?)?;
        let times = bench.interleave(&[true, false], |&ours| {
            median_ms(9, || verdict_of(&mut command(ours)?).map(drop))
        })?;
        let label = format!("{size}, {}", if warm { "warm" } else { "cold" });
        row(&[&label, &times[0], &times[1], &times[0].over(&times[1]).with_spread()]);
    }
    Ok(())
}
