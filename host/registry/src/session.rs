//! Requests to one repository, by the OCI distribution protocol.
//!
//! Redirects are followed here, and not by the HTTP client, so that one rule decides who sees
//! credentials: the registry's own origin, and the token service that this origin names.

use std::{error::Error as _, io, iter, time::Duration};

use http_auth::ChallengeRef;
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode, Url, header, redirect};
use serde_json::Value;

use crate::{
    Error, Reference, Registries,
    artifact::MANIFEST_TYPE,
    digest::Digest,
    login::Login,
    response::{self, MAX_MESSAGE_BYTES},
};

const MAX_MANIFEST_BYTES: u64 = 4 << 20;
const MAX_HOPS: usize = 10;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const REQUEST_TIMEOUT: Duration = Duration::from_mins(5);
const SILENCE_TIMEOUT: Duration = Duration::from_secs(30);
/// Images and indexes are asked for too, so that they are refused as such and not as missing.
const ACCEPTED: &str = "application/vnd.oci.image.manifest.v1+json, \
    application/vnd.oci.image.index.v1+json, application/vnd.docker.distribution.manifest.v2+json";

pub struct Session<'a> {
    registries: &'a Registries,
    reference: &'a Reference,
    /// The actions that a token must allow.
    actions: &'static str,
    client: Client,
    /// `…/v2/REPOSITORY/`
    base: Url,
    /// Looked up only when the registry asks.
    login: Option<Login>,
    token: Option<String>,
}

impl<'a> Session<'a> {
    pub async fn open(
        registries: &'a Registries,
        reference: &'a Reference,
        actions: &'static str,
    ) -> Result<Self, Error> {
        let client = (registries.sources.client(reference.registry()))
            .user_agent(concat!("tidegate/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(SILENCE_TIMEOUT)
            .timeout(REQUEST_TIMEOUT)
            .build()
            .map_err(|error| Error::Client(error.into()))?;
        let url = |scheme: &str, path: &str| {
            Url::parse(&format!("{scheme}://{}/v2/{path}", reference.endpoint()))
                .map_err(|error| Error::Reference(error.to_string()))
        };
        let is_plain = registries.sources.is_insecure(reference.registry())
            && client.get(url("https", "")?).send().await.is_err_and(|error| error.is_connect());
        let scheme = if is_plain { "http" } else { "https" };
        let base = url(scheme, &format!("{}/", reference.repository()))?;
        Ok(Self { registries, reference, actions, client, base, login: None, token: None })
    }

    pub async fn get_manifest(&mut self) -> Result<Vec<u8>, Error> {
        let response = (self.send(Method::GET, self.manifest_url(), |request| {
            request.header(header::ACCEPT, ACCEPTED)
        }))
        .await?;
        let announced = response::text_header(&response, "docker-content-digest")
            .and_then(|digest| Digest::try_from(digest.to_owned()).ok());
        let manifest = response::body(response, "manifest", MAX_MANIFEST_BYTES).await?;
        if let Some(digest) = self.reference.digest().or(announced) {
            digest.verify("manifest", &manifest)?;
        }
        Ok(manifest)
    }

    pub async fn get_module(&mut self, digest: Digest) -> Result<Vec<u8>, Error> {
        let response =
            self.send(Method::GET, self.url(&format!("blobs/{digest}")), |it| it).await?;
        let wasm = response::body(response, "module", crate::MAX_MODULE_BYTES).await?;
        digest.verify("module", &wasm)?;
        Ok(wasm)
    }

    pub async fn put_blob(&mut self, content: &[u8]) -> Result<(), Error> {
        let start = |request: RequestBuilder| request.header(header::CONTENT_LENGTH, 0);
        let upload = self.send(Method::POST, self.url("blobs/uploads/"), start).await?;
        let mut url = response::location(&upload)?;
        url.query_pairs_mut().append_pair("digest", &Digest::of(content).to_string());
        self.put(url, "application/octet-stream", content).await
    }

    pub async fn put_manifest(&mut self, manifest: &[u8]) -> Result<(), Error> {
        self.put(self.manifest_url(), MANIFEST_TYPE, manifest).await
    }

    async fn put(&mut self, url: Url, media_type: &str, content: &[u8]) -> Result<(), Error> {
        let fill = |request: RequestBuilder| {
            request.header(header::CONTENT_TYPE, media_type).body(content.to_vec())
        };
        self.send(Method::PUT, url, fill).await.map(drop)
    }

    fn manifest_url(&self) -> Url {
        self.url(&format!("manifests/{}", self.reference.version()))
    }

    fn url(&self, path: &str) -> Url {
        self.base.join(path).expect("tags and digests are fit for a path")
    }

    /// Makes a request until it succeeds, following redirects and logging in when asked to.
    async fn send(
        &mut self,
        method: Method,
        mut url: Url,
        fill: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<Response, Error> {
        let mut has_logged_in = false;
        for _ in 0..MAX_HOPS {
            let is_registry = url.origin() == self.base.origin();
            let prepare = |request| match (is_registry, &self.token, &self.login) {
                (true, Some(token), _) => fill(request).bearer_auth(token),
                (true, None, Some(login)) => login.sign(fill(request)),
                _ => fill(request),
            };
            let response = self.send_once(method.clone(), &url, prepare).await?;
            match response.status() {
                status if status.is_success() => return Ok(response),
                status if status.is_redirection() => url = response::location(&response)?,
                StatusCode::UNAUTHORIZED if is_registry && !has_logged_in => {
                    self.log_in(&response).await?;
                    has_logged_in = true;
                }
                _ => return Err(self.refusal(response).await),
            }
        }
        Err(Error::Protocol("it redirects without end".into()))
    }

    async fn send_once(
        &self,
        method: Method,
        url: &Url,
        prepare: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Result<Response, Error> {
        let origin = url.origin().ascii_serialization();
        if url.scheme() != "https"
            && !self.registries.sources.is_insecure(self.reference.registry())
        {
            return Err(Error::Downgrade(origin));
        }
        let request = prepare(self.client.request(method, url.clone()));
        request.send().await.map_err(|error| match (error.is_connect(), is_about_tls(&error)) {
            (true, true) => Error::Untrusted(origin, error.into()),
            (true, false) => Error::Unreachable(origin, error.into()),
            (false, _) => Error::Interrupted(error.into()),
        })
    }

    async fn log_in(&mut self, challenge: &Response) -> Result<(), Error> {
        if self.login.is_none() {
            let config = self.registries.docker_config.as_deref();
            self.login = Some(Login::find(config, self.reference.registry())?);
        }
        let bearer = (challenge.headers().get_all(header::WWW_AUTHENTICATE).iter())
            .filter_map(|value| http_auth::parse_challenges(value.to_str().ok()?).ok())
            .flatten()
            .find(|challenge| challenge.scheme.eq_ignore_ascii_case("bearer"));
        if let Some(bearer) = bearer {
            self.token = Some(self.fetch_token(&bearer).await?);
        }
        Ok(())
    }

    async fn fetch_token(&self, challenge: &ChallengeRef<'_>) -> Result<String, Error> {
        let parameter = |name: &str| {
            let found = challenge.params.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
            found.map(|(_, value)| value.to_unescaped())
        };
        let mut realm = (parameter("realm").and_then(|realm| Url::parse(&realm).ok()))
            .ok_or_else(|| Error::Protocol("it names no token service".into()))?;
        let scope = format!("repository:{}:{}", self.reference.repository(), self.actions);
        (realm.query_pairs_mut().append_pair("scope", &scope))
            .extend_pairs(parameter("service").map(|service| ("service", service)));

        let sign = |request| self.login.iter().fold(request, |request, login| login.sign(request));
        let response = self.send_once(Method::GET, &realm, sign).await?;
        if !response.status().is_success() {
            return Err(self.refusal(response).await);
        }
        let answer = response::body(response, "token", MAX_MESSAGE_BYTES).await?;
        let answer: Value = serde_json::from_slice(&answer).unwrap_or_default();
        let token = answer["token"].as_str().or(answer["access_token"].as_str());
        Ok(token.ok_or_else(|| Error::Protocol("its token service gave no token".into()))?.into())
    }

    async fn refusal(&self, response: Response) -> Error {
        let (status, said) = (response.status(), response::reason(response).await);
        match (status, &self.login) {
            (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, Some(login)) => {
                let registry = self.reference.registry().into();
                Error::Denied { registry, status, said, login: login.to_string() }
            }
            _ => Error::Refused { status, said },
        }
    }
}

/// rustls reports a handshake that failed as invalid data, which the connector wraps once more.
fn is_about_tls(error: &reqwest::Error) -> bool {
    iter::successors(error.source(), |&cause| cause.source())
        .filter_map(|cause| {
            cause.downcast_ref::<io::Error>()?.get_ref()?.downcast_ref::<io::Error>()
        })
        .any(|cause| cause.kind() == io::ErrorKind::InvalidData)
}
