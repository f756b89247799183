//! Times tidegate beside its peers, and prints Markdown tables. `docs/performance.md` has the method.

mod answers;
mod chart;
mod figures;
mod inputs;
mod load;
mod sections;
mod servers;

use std::{env, path::PathBuf};

use clap::{Parser, ValueEnum};
use tempfile::TempDir;
use tidegate_test_apiserver::{Authority, Certificate};

/// The allocator of `tidegate`, so that parsing here costs what it does there.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Times tidegate beside its peers. Needs Linux, two idle cores, taskset and wrk.
///
/// A row whose peer is not given is left out. Every answer is checked before it is timed.
#[derive(Parser)]
struct Args {
    /// The parts to run; all by default
    sections: Vec<Section>,
    /// A folder with POLICY.usual.json, POLICY.large.json and cluster.json, in place of the inputs
    /// that are made from recorded cases
    #[arg(long, value_name = "DIR")]
    workloads: Option<PathBuf>,
    /// Karmada's Work handler: a program that serves /mutate-work on 127.0.0.1, given --port,
    /// --cert-file and --key-file
    #[arg(long, value_name = "PROGRAM")]
    karmada: Option<PathBuf>,
    /// Kubewarden's policy-server, which needs etcd, kube-apiserver and kubectl on PATH
    #[arg(long, value_name = "PROGRAM", requires = "sigstore_trust_config")]
    policy_server: Option<PathBuf>,
    /// Kubewarden's kwctl
    #[arg(long, value_name = "PROGRAM", requires = "sigstore_trust_config")]
    kwctl: Option<PathBuf>,
    /// A trust root for those two, which otherwise download Sigstore's on every start
    #[arg(long, value_name = "FILE")]
    sigstore_trust_config: Option<PathBuf>,
    /// Another author's SDK module that validates pods and needs no settings
    #[arg(long, value_name = "WASM")]
    sdk_module: Option<PathBuf>,
    /// The rule of karmada-work-mutate as a plain SDK module
    #[arg(long, value_name = "WASM")]
    plain_module: Option<PathBuf>,
    /// How many interleaved rounds each comparison has
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    rounds: u8,
    /// How long each load lasts
    #[arg(long, default_value_t = 2)]
    seconds: u64,
    /// Where to draw the throughput as an SVG chart
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    #[arg(long, hide = true)]
    parse: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Section {
    /// Requests a second and peak memory, beside the Go handlers and policy-server
    Throughput,
    /// The 99th percentile at a fixed rate
    Latency,
    /// `tidegate run` beside `kwctl run`, and the modules' sizes
    Run,
    /// Every policy through serve, run and check, on inputs of three sizes
    Policies,
    /// Pods beside few and many cluster objects
    Context,
    /// `tidegate check` on many manifests
    Check,
}

/// What every section works with.
struct Bench {
    args: Args,
    tidegate: PathBuf,
    certificate: Certificate,
    scratch: TempDir,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    if let Some(folder) = &args.parse {
        return sections::check::parse(folder);
    }
    let scratch = TempDir::new()?;
    let bench = Bench {
        args,
        tidegate: env::current_exe()?.with_file_name("tidegate"),
        certificate: Authority::default().issue(&scratch.path().join("tls")),
        scratch,
    };
    let chosen = if bench.args.sections.is_empty() {
        Section::value_variants()
    } else {
        &bench.args.sections
    };
    chosen.iter().try_for_each(|section| match section {
        Section::Throughput => sections::throughput::run(&bench),
        Section::Latency => sections::latency::run(&bench),
        Section::Run => sections::run::run(&bench),
        Section::Policies => sections::policies::run(&bench),
        Section::Context => sections::context::run(&bench),
        Section::Check => sections::check::run(&bench),
    })
}

impl Bench {
    /// Writes a new scratch file whose name ends in `suffix`.
    fn file(&self, suffix: &str, contents: impl AsRef<[u8]>) -> anyhow::Result<PathBuf> {
        let (_, path) =
            tempfile::Builder::new().suffix(suffix).tempfile_in(&self.scratch)?.keep()?;
        std::fs::write(&path, contents)?;
        Ok(path)
    }

    /// Takes each measurement in turn, round after round, so that drift hits them all alike.
    fn interleave<T>(
        &self,
        subjects: &[T],
        measure: impl Fn(&T) -> anyhow::Result<f64>,
    ) -> anyhow::Result<Vec<figures::Sample>> {
        let mut samples = vec![figures::Sample::default(); subjects.len()];
        for _ in 0..self.args.rounds {
            for (subject, sample) in subjects.iter().zip(&mut samples) {
                sample.0.push(measure(subject)?);
            }
        }
        Ok(samples)
    }
}
