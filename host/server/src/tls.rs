//! The server's certificate, and the authorities of its clients.

use std::{path::PathBuf, sync::Arc};

use anyhow::{Context, ensure};
use arc_swap::ArcSwap;
use rustls::{
    RootCertStore, ServerConfig,
    crypto::aws_lc_rs,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::WebPkiClientVerifier,
};

use crate::{files::Files, metrics::Metrics};

/// The PEM files for HTTPS.
#[derive(Clone, Debug)]
pub struct TlsFiles {
    /// The certificate, followed by its chain.
    pub certificate: PathBuf,
    /// Its private key.
    pub key: PathBuf,
    /// If there are any, every client needs a certificate from one of these.
    pub client_authorities: Vec<PathBuf>,
}

/// What new connections use.
pub type Current = Arc<ArcSwap<ServerConfig>>;

/// Keeps a configuration in step with its files.
pub struct Tls {
    files: Files,
    pub current: Current,
}

impl Tls {
    pub fn load(files: TlsFiles) -> anyhow::Result<Self> {
        let files =
            Files::new([vec![files.certificate, files.key], files.client_authorities].concat());
        Ok(Self { current: Arc::new(ArcSwap::from_pointee(configuration(&files)?)), files })
    }

    pub fn follow(mut self, metrics: &Metrics) -> ! {
        loop {
            if self.files.poll() {
                let outcome = configuration(&self.files).map(|new| self.current.store(new.into()));
                metrics.report_reload("certificates", outcome);
            }
        }
    }
}

fn configuration(files: &Files) -> anyhow::Result<ServerConfig> {
    let contents = files.contents()?;
    let name = |file: usize| files.paths()[file].display();
    let pem =
        |file: usize| contents[file].strip_prefix("\u{feff}".as_bytes()).unwrap_or(&contents[file]);
    let certificates = |file| {
        let found: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem(file)).collect();
        let found = found.with_context(|| name(file).to_string())?;
        ensure!(!found.is_empty(), "{}: it holds no PEM certificate", name(file));
        Ok(found)
    };
    let chain = certificates(0)?;
    // The parser's own errors may quote the key.
    let key = (PrivateKeyDer::from_pem_slice(pem(1)).ok())
        .with_context(|| format!("{}: it holds no unencrypted PEM private key", name(1)))?;

    let provider = Arc::new(aws_lc_rs::default_provider());
    let mut authorities = RootCertStore::empty();
    for file in 2..contents.len() {
        for authority in certificates(file)? {
            authorities.add(authority).with_context(|| name(file).to_string())?;
        }
    }
    let clients = if authorities.is_empty() {
        WebPkiClientVerifier::no_client_auth()
    } else {
        WebPkiClientVerifier::builder_with_provider(authorities.into(), Arc::clone(&provider))
            .build()?
    };
    let mut configuration = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(clients)
        .with_single_cert(chain, key)
        .with_context(|| {
            format!("{} and {} are not a certificate and its key", name(0), name(1))
        })?;
    configuration.alpn_protocols = vec![b"http/1.1".into()];
    Ok(configuration)
}
