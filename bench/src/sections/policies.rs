//! Every policy through `serve`, `run` and `check`, on inputs made from its recorded cases.

use tidegate_modules::BUILT_IN;

use crate::{
    Bench,
    figures::{Rounded, median_ms, row, table, verdict_of},
    inputs::{Input, LARGE_BYTES},
    servers::{ONE_CORE, View},
};

pub fn run(bench: &Bench) -> anyhow::Result<()> {
    let columns = [
        "Policy",
        "serve, usual",
        "serve, large",
        "Large over a tenth of it",
        "run, usual",
        "run, large",
        "check, usual",
        "check, large",
    ];
    table("Every policy, in milliseconds for one request", &columns);
    for policy in BUILT_IN {
        let inputs =
            [0, LARGE_BYTES / 10, LARGE_BYTES].map(|bytes| bench.recorded(policy.name, bytes));
        let inputs = inputs.into_iter().collect::<Result<Vec<_>, _>>()?;
        let (usual, large) = (&inputs[0], &inputs[2]);
        let (server, client) =
            (bench.serve(&inputs, View::File(&usual.context), ONE_CORE)?, bench.client()?);
        let times = bench.interleave(&inputs, |input| {
            median_ms(25, || client.post(&server.url(input), &input.body).map(drop))
        })?;

        let run = |input| median_ms(5, || verdict_of(&mut bench.run(input)).map(drop)).map(Rounded);
        let check = |input: &Input| {
            let entry = serde_json::json!({policy.name: {"module": policy.name, "settings": input.settings, "allowedToMutate": true,
                "hostCapabilities": ["*"], "contextAwareResources": policy.metadata().context_aware_resources}});
            let mut command = bench.tidegate();
            command
                .args(["check", "--output=json", "--policies"])
                .arg(bench.file(".yml", entry.to_string())?);
            command.arg("--context").args([&input.context, &input.file]);
            median_ms(5, || verdict_of(&mut command).map(drop)).map(Rounded)
        };
        let growth = format!("{}x", times[2].over(&times[1]));
        row(&[
            &policy.name,
            &times[0],
            &times[2],
            &growth,
            &run(usual)?,
            &run(large)?,
            &check(usual)?,
            &check(large)?,
        ]);
    }
    Ok(())
}
