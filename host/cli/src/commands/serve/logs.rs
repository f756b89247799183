//! The server's log, on standard error.

use std::io;

use clap::ValueEnum;
use tracing::Level;
use tracing_subscriber::{
    Layer, filter::Targets, fmt, layer::SubscriberExt, util::SubscriberInitExt,
};

#[derive(clap::Args)]
pub struct Logs {
    /// error, warn, info, debug (every request) or trace (policies' own lines, which may quote objects)
    #[arg(long, value_name = "LEVEL", env = "KUBEWARDEN_LOG_LEVEL", default_value = "info")]
    log_level: Level,
    /// The format of the log
    #[arg(long, value_name = "FORMAT", env = "KUBEWARDEN_LOG_FMT", default_value = "text")]
    log_fmt: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Logs {
    pub fn start(&self) -> anyhow::Result<()> {
        let lines = fmt::layer().with_writer(io::stderr).with_ansi(false).with_target(false);
        let lines = match self.log_fmt {
            Format::Text => lines.boxed(),
            Format::Json => lines.json().flatten_event(true).boxed(),
        };
        // Libraries stay silent: kube, for one, logs whole answers that it cannot read.
        let ours =
            Targets::new().with_targets([("tidegate", self.log_level), ("policy", self.log_level)]);
        Ok(tracing_subscriber::registry().with(lines).with(ours).try_init()?)
    }
}
