//! Requests a second and peak memory, beside the Go handlers and policy-server.

use std::{fs, path::Path};

use crate::{
    Bench, chart,
    figures::{Rounded, Sample, row, table},
    inputs::{COMPARED, Input, POD, SIZES, WORK},
    servers::{ONE_CORE, Server, View, cluster_of},
};

/// Requests a second of upstream's handlers on the usual and the large workload, in the order of
/// [`COMPARED`], all from one run on one machine. Only Karmada's builds from vendored sources, so
/// the others are estimated: scaled by what Karmada's reaches here.
const GO_REFERENCE: [[f64; 2]; 5] =
    [[1668.0, 22.0], [1504.0, 74.0], [12974.0, 451.0], [2132.0, 140.0], [2437.0, 160.0]];

type Bars = Vec<(String, Sample)>;

pub fn run(bench: &Bench) -> anyhow::Result<()> {
    let inputs = COMPARED
        .iter()
        .flat_map(|policy| SIZES.map(|size| bench.workload(policy, size)))
        .collect::<Result<Vec<_>, _>>()?;
    let go = bench
        .args
        .karmada
        .as_ref()
        .map(|program| beside_go(bench, program, &inputs))
        .transpose()?;
    let kubewarden = bench
        .args
        .policy_server
        .as_ref()
        .map(|program| beside_policy_server(bench, program, &inputs))
        .transpose()?;
    if let Some(path) = &bench.args.chart {
        let groups = [
            (
                "Requests a second, as a multiple of upstream's Go handler (* estimated)",
                go.unwrap_or_default(),
            ),
            (
                "As a multiple of policy-server running the same module",
                kubewarden.unwrap_or_default(),
            ),
        ];
        fs::write(path, chart::bars(&groups)?)?;
    }
    Ok(())
}

fn beside_go(bench: &Bench, program: &Path, inputs: &[Input]) -> anyhow::Result<Bars> {
    let works = &inputs[..SIZES.len()];
    let karmada = bench.karmada(program, works)?;
    // The reference figures hold only for the workloads that they were measured on.
    let inputs = if bench.args.workloads.is_some() { inputs } else { works };
    let tidegate = bench.serve(inputs, View::File(&inputs[0].context), ONE_CORE)?;
    let loads: Vec<_> = works
        .iter()
        .map(|input| (&karmada, input))
        .chain(inputs.iter().map(|input| (&tidegate, input)))
        .collect();
    let rates = bench.interleave(&loads, |(server, input)| bench.throughput(server, input))?;
    let (measured, ours) = rates.split_at(works.len());

    table(
        "Beside upstream's Go handlers",
        &["Policy and input", "Bytes", "tidegate, req/s", "Go, req/s", "Ratio"],
    );
    let mut bars = Bars::new();
    for (position, (input, ours)) in inputs.iter().zip(ours).enumerate() {
        let (policy, size) = (position / SIZES.len(), position % SIZES.len());
        let theirs = measured[size].scaled(GO_REFERENCE[policy][size] / GO_REFERENCE[0][size]);
        let (label, mark) = (
            format!("{}, {}", input.module, SIZES[size]),
            if input.module == WORK { "" } else { "*" },
        );
        row(&[
            &label,
            &input.body.len(),
            ours,
            &format!("{theirs}{}", mark.replace('*', " (estimate)")),
            &ours.over(&theirs).with_spread(),
        ]);
        bars.push((label + mark, ours.over(&theirs)));
    }
    mean_row(&bars, 3);
    Ok(bars)
}

fn beside_policy_server(bench: &Bench, program: &Path, inputs: &[Input]) -> anyhow::Result<Bars> {
    let cluster = cluster_of(inputs);
    let both = |inputs: &[Input]| {
        anyhow::Ok([
            bench.serve(inputs, View::Live(&cluster), ONE_CORE)?,
            bench.policy_server(program, inputs, &cluster)?,
        ])
    };
    let with_module = |module: &Path, policy: &str| -> Vec<Input> {
        let of_policy = inputs.iter().filter(|input| input.module == policy);
        of_policy
            .map(|input| Input { module: module.display().to_string(), ..input.clone() })
            .collect()
    };

    table(
        "Beside policy-server",
        &["Module and input", "tidegate, req/s", "policy-server, req/s", "Ratio"],
    );
    let [tidegate, policy_server] = both(inputs)?;
    let mut bars = Bars::new();
    for (input, size) in inputs.iter().zip(SIZES.iter().cycle()) {
        bars.push(compare(
            bench,
            format!("{}, {size}", input.module),
            [(&tidegate, input), (&policy_server, input)],
        )?);
    }
    mean_row(&bars, 2);
    let memory = [tidegate.peak_memory()?, policy_server.peak_memory()?];
    if let Some(module) = &bench.args.sdk_module {
        let inputs = with_module(module, POD);
        let [tidegate, policy_server] = both(&inputs)?;
        for (input, size) in inputs.iter().zip(SIZES) {
            bars.push(compare(
                bench,
                format!("another author's SDK module, {size}"),
                [(&tidegate, input), (&policy_server, input)],
            )?);
        }
    }

    table(
        "Peak memory after those loads, with our five modules",
        &["tidegate, MB", "policy-server, MB", "Ratio"],
    );
    row(&[
        &Rounded(memory[0]),
        &Rounded(memory[1]),
        &format!("**{}x**", Rounded(memory[0] / memory[1])),
    ]);

    if let Some(module) = &bench.args.plain_module {
        table(
            "The Work rule under policy-server",
            &["Input", "Our module, req/s", "A plain SDK module, req/s", "Ratio"],
        );
        let plain = with_module(module, WORK);
        let server = bench.policy_server(program, &plain, &cluster)?;
        for ((ours, plain), size) in inputs.iter().zip(&plain).zip(SIZES) {
            bench.check_answer(
                ours,
                &serde_json::from_slice(&crate::figures::verdict_of(&mut bench.run(plain))?)?,
            )?;
            compare(bench, size.into(), [(&policy_server, ours), (&server, plain)])?;
        }
    }
    Ok(bars)
}

fn compare(
    bench: &Bench,
    label: String,
    loads: [(&Server, &Input); 2],
) -> anyhow::Result<(String, Sample)> {
    let rates = bench.interleave(&loads, |(server, input)| bench.throughput(server, input))?;
    let ratio = rates[0].over(&rates[1]);
    row(&[&label, &rates[0], &rates[1], &ratio.with_spread()]);
    Ok((label, ratio))
}

fn mean_row(bars: &Bars, blanks: usize) {
    let ratios: Vec<_> = bars.iter().map(|(_, ratio)| ratio.clone()).collect();
    row(&[
        &format!("Geometric mean{}", " |".repeat(blanks)),
        &Sample::geometric_mean(&ratios).with_spread(),
    ]);
}
