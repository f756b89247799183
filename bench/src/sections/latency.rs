//! The 99th percentile at a fixed rate.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use crate::{
    Bench,
    figures::{Rounded, row, table},
    inputs::WORK,
    load::move_to_load_core,
    servers::{BOTH_CORES, ONE_CORE, View},
};

/// The rate of usual requests beside large ones.
const MIXED_RATE: f64 = 1000.0;

pub fn run(bench: &Bench) -> anyhow::Result<()> {
    let inputs = [bench.workload(WORK, "usual")?, bench.workload(WORK, "large")?];
    let [usual, large] = &inputs;
    let view = View::File(&usual.context);
    table("99th percentile of usual Works", &["Load", "p99, ms", "Against", "p99, ms", "Ratio"]);

    if let Some(program) = &bench.args.karmada {
        let servers = [bench.serve(&inputs, view, ONE_CORE)?, bench.karmada(program, &inputs)?];
        let rate = 0.8
            * bench.interleave(&servers[1..], |server| bench.throughput(server, usual))?[0]
                .median();
        let p99 = bench.interleave(&servers, |server| bench.p99(server, usual, rate))?;
        let load = format!("{} req/s, 80% of what Karmada's handler takes", Rounded(rate));
        row(&[&load, &p99[0], &"that handler", &p99[1], &p99[0].over(&p99[1]).with_spread()]);
    }

    let server = bench.serve(&inputs, view, BOTH_CORES)?;
    let p99 = bench.interleave(&[true, false], |&disturbed| {
        let going = AtomicBool::new(disturbed);
        thread::scope(|scope| {
            let disturber = scope.spawn(|| {
                move_to_load_core()?;
                let client = bench.client()?;
                while going.load(Ordering::Relaxed) {
                    client.post(&server.url(large), &large.body)?;
                }
                anyhow::Ok(())
            });
            let p99 = bench.p99(&server, usual, MIXED_RATE);
            going.store(false, Ordering::Relaxed);
            disturber.join().expect("it does not panic").and(p99)
        })
    })?;
    let load = format!("{MIXED_RATE} req/s while large Works arrive back to back, on both cores");
    row(&[&load, &p99[0], &"the same without them", &p99[1], &p99[0].over(&p99[1]).with_spread()]);
    Ok(())
}
