//! Throw-away certificates for loopback.

use std::{
    fs,
    path::{Path, PathBuf},
};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

/// A new certificate authority.
pub struct Authority(CertifiedIssuer<'static, KeyPair>);

/// The files of a certificate for 127.0.0.1 and localhost, which serves for clients too.
#[derive(Clone, Debug)]
pub struct Certificate {
    /// `tls.crt`
    pub cert_file: PathBuf,
    /// `tls.key`
    pub key_file: PathBuf,
    /// `ca.crt`, the authority's own certificate.
    pub ca_file: PathBuf,
}

impl Default for Authority {
    fn default() -> Self {
        let mut parameters = CertificateParams::default();
        parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        parameters.distinguished_name.push(DnType::CommonName, "test authority");
        Self(CertifiedIssuer::self_signed(parameters, new_key()).expect("it can be signed"))
    }
}

impl Authority {
    /// Writes a new certificate into a folder, named as in a Secret volume.
    pub fn issue(&self, folder: &Path) -> Certificate {
        let key = new_key();
        let certificate = CertificateParams::new(["127.0.0.1".into(), "localhost".into()])
            .and_then(|parameters| parameters.signed_by(&key, &self.0))
            .expect("it can be signed");
        fs::create_dir_all(folder).expect("the folder can be made");
        let write = |name: &str, pem: String| {
            let path = folder.join(name);
            fs::write(&path, pem).expect("the folder is writable");
            path
        };
        Certificate {
            cert_file: write("tls.crt", certificate.pem()),
            key_file: write("tls.key", key.serialize_pem()),
            ca_file: write("ca.crt", self.0.pem()),
        }
    }
}

fn new_key() -> KeyPair {
    KeyPair::generate().expect("there is randomness")
}
