//! `tidegate check`

mod entries;
mod github;
mod junit;
mod policies;
mod sarif;
mod text;
mod threads;

use std::{
    io::{self, BufWriter, Write},
    mem::ManuallyDrop,
    path::PathBuf,
    process::ExitCode,
    time::{Duration, SystemTime},
};

use anstream::{AutoStream, ColorChoice, stream::RawStream};
use anyhow::ensure;
use jiff::Timestamp;
use rayon::prelude::*;
use tidegate_admission::{
    check::{Inputs, Options, Report, Stage},
    to_yaml,
};
use tidegate_kit::names::DNS_LABEL;

use self::{entries::printable, policies::Selection, threads::Threads};
use crate::{
    TROUBLE,
    input::{self, Files},
};

/// Give the verdict that a cluster would give on manifests, without a cluster
///
/// Exits 0 if all objects are admitted, 1 if some are denied, and 2 if some could not be checked.
#[derive(clap::Args)]
pub struct Args {
    /// Files and folders with manifests; - reads standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A file or folder with the CRDs and objects that exist in the cluster; may be repeated
    #[arg(long, value_name = "PATH")]
    context: Vec<PathBuf>,
    /// The namespace of objects that name none
    #[arg(short, long, default_value = "default", value_parser = parse_namespace)]
    namespace: String,
    /// The form of the report
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    /// Show what each policy changed, with Secrets' data masked
    #[arg(long)]
    diff: bool,
    /// Deny objects with unknown fields, as kubectl's default validation does
    #[arg(long)]
    strict: bool,
    /// The time that policies see, such as 2026-01-31T09:30:00Z
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    now: Option<Duration>,
    /// The number from which generated IDs, names and draws follow
    #[arg(long, value_name = "NUMBER")]
    seed: Option<u64>,
    #[command(flatten)]
    policies: Selection,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// Findings with their source lines, and a summary
    Text,
    /// Every object's verdict, findings and patch
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// JUnit XML, with a test for each object
    Junit,
    /// The admitted objects as the cluster would store them; findings go to standard error
    Yaml,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        input::ensure_one_stdin(self.paths.iter().chain(&self.context))?;
        let (stages, notes) = self.policies.load(rayon::current_num_threads())?;
        // The process ends with this command, which is sooner than a large report is freed.
        let mut report = ManuallyDrop::new(self.check(&stages)?);
        report.summary.notes.extend(notes);

        // The verdict stands even if a reader such as `head` has seen enough.
        match self.print(&report) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
            printed => printed?,
        }
        ensure!(
            !report.results.is_empty() || !report.errors.is_empty(),
            "found no manifest to check"
        );
        Ok(if !report.errors.is_empty() || report.summary.undecided > 0 {
            TROUBLE.into()
        } else if report.summary.denied > 0 {
            ExitCode::FAILURE
        } else {
            ExitCode::SUCCESS
        })
    }

    fn check(&self, stages: &[Stage]) -> anyhow::Result<Report> {
        let (files, context) =
            (Files::read(&self.paths, &self.context), Files::read(&self.context, &[]));
        let inputs =
            Inputs::read(files.sources, context.sources, &self.namespace, &Threads("Reading"));

        // The compiler shares rayon's threads, so a module that a worker compiled on first use could
        // wait for itself. One that cannot be compiled says so for each object.
        let needed = stages.par_iter().map(|stage| &stage.policy.module);
        needed
            .filter(|module| inputs.needs(&module.metadata))
            .for_each(|module| _ = module.sandbox.prepare());

        let options = Options {
            now: self.now.map_or_else(|| SystemTime::UNIX_EPOCH.elapsed(), Ok)?,
            seed: self.seed.unwrap_or_else(rand::random),
            strict: self.strict,
            patches: self.output == Format::Json,
            diffs: self.diff,
            objects: self.output == Format::Yaml,
        };
        let mut report = inputs.check(stages, &options, &Threads("Checking"));
        report.errors.splice(..0, context.problems.into_iter().chain(files.problems));
        report.summary.skipped_files += files.templates;
        Ok(report)
    }

    fn print(&self, report: &Report) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        match self.output {
            Format::Text => return print_text(report, io::stdout().lock()),
            Format::Json => write_json(report, &mut out)?,
            Format::Sarif => write_json(&sarif::log(report), &mut out)?,
            Format::Github => github::write(report, &mut out)?,
            Format::Junit => junit::write(report, &mut out)?,
            Format::Yaml => {
                for object in report.results.iter().filter_map(|object| object.stored.as_ref()) {
                    write!(out, "---\n{}", to_yaml(object))?;
                }
                return out.flush().and_then(|()| print_text(report, io::stderr()));
            }
        }
        // A report for a program is often redirected, and its reader still has to learn of these.
        for problem in &report.errors {
            eprintln!("tidegate: {}", printable(&problem.to_string()));
        }
        out.flush()
    }
}

fn print_text(report: &Report, stream: impl RawStream) -> io::Result<()> {
    let coloured = AutoStream::choice(&stream) != ColorChoice::Never;
    let mut out = BufWriter::with_capacity(1 << 16, stream);
    text::write(report, &mut out, coloured)?;
    out.flush()
}

fn write_json(value: &impl serde::Serialize, out: &mut impl Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}

fn parse_namespace(name: &str) -> Result<String, String> {
    (DNS_LABEL.accepts)(name)
        .then(|| name.into())
        .ok_or_else(|| format!("it must be {}", DNS_LABEL.description))
}

fn parse_time(written: &str) -> Result<Duration, &'static str> {
    let since_1970 =
        written.parse::<Timestamp>().ok().and_then(|time| time.as_duration().try_into().ok());
    since_1970.ok_or("it must be a time after 1970 with its zone, such as 2026-01-31T09:30:00Z")
}
