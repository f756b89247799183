//! Kubewarden's `sources.yaml`: whom to trust, and through which proxy.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use reqwest::{Certificate, ClientBuilder, NoProxy, Proxy};
use serde::Deserialize;

use crate::Error;

/// How registries are reached. By default that is by HTTPS, with the system's authorities.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    insecure: Vec<String>,
    authorities: BTreeMap<String, Vec<Certificate>>,
    /// Without any, the usual environment variables count.
    proxies: Option<Vec<Proxy>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    insecure_sources: Option<Vec<String>>,
    source_authorities: Option<BTreeMap<String, Vec<Authority>>>,
    proxies: Option<Proxies>,
}

#[derive(Deserialize)]
#[serde(tag = "type", deny_unknown_fields)]
enum Authority {
    Path { path: PathBuf },
    Data { data: String },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Proxies {
    #[serde(rename = "http_proxy")]
    http: Option<String>,
    #[serde(rename = "https_proxy")]
    https: Option<String>,
    #[serde(rename = "no_proxy")]
    except: Option<String>,
}

type Problem = Box<dyn std::error::Error>;

impl Sources {
    /// Reads a `sources.yaml`, and the certificates that it names.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::from_file(path).map_err(|problem| Error::Configuration {
            path: path.into(),
            problem: problem.to_string(),
        })
    }

    fn from_file(path: &Path) -> Result<Self, Problem> {
        // A snippet could show a proxy's password.
        let file: Option<File> = serde_saphyr::from_slice(&fs::read(path)?)
            .map_err(|error| error.without_snippet().to_string())?;
        let file = file.unwrap_or_default();
        let mut authorities = BTreeMap::<_, Vec<_>>::new();
        for (host, listed) in file.source_authorities.unwrap_or_default() {
            for authority in listed {
                let certificates = (authority.certificates())
                    .map_err(|problem| format!("an authority of {host}: {problem}"))?;
                authorities.entry(host.clone()).or_default().extend(certificates);
            }
        }
        Ok(Self {
            insecure: file.insecure_sources.unwrap_or_default(),
            authorities,
            proxies: file.proxies.map(Proxies::parse).transpose()?,
        })
    }

    pub(crate) fn is_insecure(&self, registry: &str) -> bool {
        self.insecure.iter().any(|listed| listed == registry)
    }

    /// A client for one registry. What is said of the others has no bearing on it.
    pub(crate) fn client(&self, registry: &str) -> ClientBuilder {
        let client = ClientBuilder::new()
            .tls_danger_accept_invalid_certs(self.is_insecure(registry))
            .tls_certs_merge(self.authorities.get(registry).into_iter().flatten().cloned());
        match &self.proxies {
            Some(proxies) => proxies.iter().cloned().fold(client.no_proxy(), ClientBuilder::proxy),
            None => client,
        }
    }
}

impl Authority {
    fn certificates(self) -> Result<Vec<Certificate>, Problem> {
        /// How every certificate in DER form starts.
        const LONG_SEQUENCE: [u8; 2] = [0x30, 0x82];
        let bytes = match self {
            Self::Data { data } => data.into(),
            Self::Path { path } => {
                fs::read(&path).map_err(|error| format!("{}: {error}", path.display()))?
            }
        };
        if bytes.starts_with(&LONG_SEQUENCE) {
            return Ok(vec![Certificate::from_der(&bytes)?]);
        }
        let certificates = Certificate::from_pem_bundle(&bytes).ok().filter(|it| !it.is_empty());
        Ok(certificates.ok_or("it holds no certificate in PEM or DER form")?)
    }
}

impl Proxies {
    fn parse(self) -> Result<Vec<Proxy>, Problem> {
        let except = self.except.as_deref().and_then(NoProxy::from_string);
        let proxies = [self.http.map(Proxy::http), self.https.map(Proxy::https)];
        (proxies.into_iter().flatten())
            .map(|proxy| Ok(proxy.or(Err("a proxy is not a URL"))?.no_proxy(except.clone())))
            .collect()
    }
}
