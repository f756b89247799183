//! policy-server's other flags, so that a Deployment that sets them either works or is told why not.

use std::path::PathBuf;

use anyhow::bail;
use clap::builder::FalseyValueParser;

#[derive(clap::Args)]
pub struct Compatibility {
    #[arg(long, hide = true, env = "KUBEWARDEN_VERIFICATION_CONFIG_PATH")]
    verification_path: Option<PathBuf>,
    #[arg(long, hide = true, env = "KUBEWARDEN_SIGSTORE_TRUST_CONFIG_PATH")]
    sigstore_trust_config: Option<PathBuf>,
    #[arg(long, hide = true, env = "KUBEWARDEN_DISABLE_TIMEOUT_PROTECTION", value_parser = FalseyValueParser::new())]
    disable_timeout_protection: bool,
    #[arg(long, hide = true, env = "KUBEWARDEN_DAEMON", value_parser = FalseyValueParser::new())]
    daemon: bool,
    #[arg(long, hide = true, env = "KUBEWARDEN_ENABLE_PPROF", value_parser = FalseyValueParser::new())]
    enable_pprof: bool,
    #[arg(long, hide = true, env = "KUBEWARDEN_ENABLE_METRICS", value_parser = FalseyValueParser::new())]
    enable_metrics: bool,
    #[arg(long, hide = true, env = "KUBEWARDEN_POLICIES_DOWNLOAD_DIR")]
    policies_download_dir: Option<PathBuf>,
    #[arg(long, hide = true)]
    sigstore_cache_dir: Option<PathBuf>,
    // These ask for what tidegate always does.
    #[arg(long, hide = true)]
    continue_on_errors: bool,
    #[arg(long, hide = true)]
    ignore_kubernetes_connection_failure: bool,
    #[arg(long, hide = true)]
    log_no_color: bool,
}

impl Compatibility {
    pub fn refuse_unsupported(&self) -> anyhow::Result<()> {
        for (is_given, feature) in [
            (self.verification_path.is_some(), "Sigstore verification (--verification-path)"),
            (
                self.sigstore_trust_config.is_some(),
                "Sigstore verification (--sigstore-trust-config)",
            ),
            (
                self.disable_timeout_protection,
                "--disable-timeout-protection; raise --policy-timeout",
            ),
            (self.daemon, "--daemon"),
            (self.enable_pprof, "--enable-pprof"),
        ] {
            if is_given {
                bail!("tidegate does not support {feature}");
            }
        }
        if self.enable_metrics {
            tracing::warn!(
                "metrics are not pushed over OTLP; scrape /metrics on the readiness port"
            );
        }
        if self.policies_download_dir.is_some() {
            tracing::warn!(
                "--policies-download-dir has no effect; modules go to $TIDEGATE_CACHE_DIR"
            );
        }
        Ok(())
    }
}
