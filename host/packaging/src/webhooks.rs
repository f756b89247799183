//! What connects an API server to `tidegate serve`.

use std::str::FromStr;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use url::Url;

use crate::{Mode, Policy, ServiceAccount, object_metadata, rbac::Permissions};

/// A running `tidegate serve`.
#[derive(Clone, Debug)]
pub struct Server {
    /// What the names of its cluster-wide objects start with.
    pub name: String,
    /// Who it is. Its pods and its Service are in this account's namespace.
    pub account: ServiceAccount,
    /// How the API server reaches it.
    pub address: Address,
    /// Who signed its certificate, unless the API server trusts that already.
    pub authorities: Option<CaBundle>,
}

/// How the API server reaches a webhook.
#[derive(Clone, Debug)]
pub enum Address {
    /// Directly.
    Url(BaseUrl),
    /// Through a Service of its own cluster.
    Service {
        /// The Service's name.
        name: String,
        /// Its port.
        port: u16,
    },
}

/// A URL that the API server will call, less the route.
#[derive(Clone, Debug)]
pub struct BaseUrl(Url);

/// Certificates in PEM form.
#[derive(Clone, Debug)]
pub struct CaBundle(String);

/// Why the API server could not use an address or a CA bundle.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it all")]
pub enum ClientConfigError {
    #[error("it is not a URL such as https://HOST:PORT ({0})")]
    NotUrl(#[from] url::ParseError),
    #[error("the API server calls webhooks only at https:// URLs")]
    NotHttps,
    #[error("a webhook's URL cannot have a user, a query or a fragment")]
    Decorated,
    #[error("it holds no PEM certificate")]
    NoCertificate,
    #[error("it holds a private key, which the configuration would show to all who can read it")]
    PrivateKey,
}

impl FromStr for BaseUrl {
    type Err = ClientConfigError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let url = Url::parse(text)?;
        if url.scheme() != "https" {
            Err(ClientConfigError::NotHttps)
        } else if url.authority().contains('@') || url.query().or(url.fragment()).is_some() {
            Err(ClientConfigError::Decorated)
        } else {
            Ok(Self(url))
        }
    }
}

impl FromStr for CaBundle {
    type Err = ClientConfigError;

    fn from_str(pem: &str) -> Result<Self, Self::Err> {
        if pem.contains("PRIVATE KEY-----") {
            Err(ClientConfigError::PrivateKey)
        } else if pem.contains("-----BEGIN CERTIFICATE-----") {
            Ok(Self(pem.trim_start_matches('\u{feff}').into()))
        } else {
            Err(ClientConfigError::NoCertificate)
        }
    }
}

impl Server {
    /// The roles that a policy needs, and then the configuration that puts it to work.
    ///
    /// Each policy has objects of its own, so that one can be added or removed without touching the
    /// others. The API server runs mutators in the order of these names, which is upstream's.
    pub fn manifests(&self, policy: &Policy, mode: Mode) -> Vec<Value> {
        let name = format!("{}-{}", self.name, policy.name);
        let mut webhook = policy.webhook(mode);
        webhook["clientConfig"] = self.client_config(policy);
        policy.exempt_pods(&mut webhook, &self.account.namespace);
        let mut objects =
            Permissions::of_serve(&policy.declaration.reads).grant(&name, &self.account);
        objects.push(json!({
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": policy.configuration_kind(),
            "metadata": object_metadata(&name, None),
            "webhooks": [webhook],
        }));
        objects
    }

    fn client_config(&self, policy: &Policy) -> Value {
        let path = format!("/validate/{}", policy.name);
        let mut config = match &self.address {
            Address::Url(BaseUrl(url)) => {
                json!({"url": format!("{}{path}", url.as_str().trim_end_matches('/'))})
            }
            Address::Service { name, port } => json!({
                "service": {"namespace": self.account.namespace, "name": name, "port": port, "path": path},
            }),
        };
        if let Some(CaBundle(pem)) = &self.authorities {
            config["caBundle"] = BASE64_STANDARD.encode(pem).into();
        }
        config
    }
}

impl Policy {
    /// The policy's webhook, as far as it is the same for every server.
    pub(crate) fn webhook(&self, mode: Mode) -> Value {
        let mut webhook = self.registration(mode);
        // A webhook's name must look like a host's. Nobody can own a name under `.internal`.
        webhook["name"] = format!("{}.tidegate.internal", self.name).into();
        webhook["admissionReviewVersions"] = json!(["v1"]);
        webhook
    }

    pub(crate) fn configuration_kind(&self) -> &'static str {
        if self.declaration.mutating {
            "MutatingWebhookConfiguration"
        } else {
            "ValidatingWebhookConfiguration"
        }
    }
}
