//! Pulls from registries that redirect, want tokens or misbehave, as the real one cannot be made to.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::TcpListener,
    sync::{Arc, Mutex},
    thread,
};

use rustls::{
    ServerConfig, ServerConnection, StreamOwned,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};
use serde_json::json;
use tidegate_test_apiserver::{Authority, Certificate};
use tidegate_test_support::Finished;

use crate::{assert_fails, desk::Desk, digest_of, succeeded};

const MODULE: &[u8] = b"\0asm\x01\0\0\0";
const WASM: &str = "application/vnd.wasm.content.layer.v1+wasm";
const LOGIN: &str = "ada:sesame";
const BASIC: &str = "authorization: Basic YWRhOnNlc2FtZQ==";

/// A server that answers each request's head with some bytes, and remembers the heads.
struct StandIn {
    address: String,
    seen: Arc<Mutex<Vec<String>>>,
}

impl StandIn {
    fn plain(answer: impl Fn(&str) -> Vec<u8> + Send + 'static) -> Self {
        Self::start(None, answer)
    }

    fn start(tls: Option<&Certificate>, answer: impl Fn(&str) -> Vec<u8> + Send + 'static) -> Self {
        let tls = tls.map(|files| {
            let certificate = CertificateDer::from_pem_file(&files.cert_file).unwrap();
            let key = PrivateKeyDer::from_pem_file(&files.key_file).unwrap();
            let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
            let config = ServerConfig::builder_with_provider(provider)
                .with_safe_default_protocol_versions()
                .unwrap()
                .with_no_client_auth();
            Arc::new(config.with_single_cert(vec![certificate], key).unwrap())
        });
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let stand_in =
            Self { address: listener.local_addr().unwrap().to_string(), seen: Arc::default() };
        let seen = Arc::clone(&stand_in.seen);
        thread::spawn(move || {
            let answer = |head: &str| {
                seen.lock().unwrap().push(head.to_owned());
                answer(head)
            };
            for stream in listener.incoming().flatten() {
                // A client may hang up at any point.
                let _ = match tls.clone().map(|config| ServerConnection::new(config).unwrap()) {
                    Some(connection) => converse(StreamOwned::new(connection, stream), answer),
                    None => converse(stream, answer),
                };
            }
        });
        stand_in
    }

    fn seen(&self) -> String {
        self.seen.lock().unwrap().join("\n\n")
    }

    fn pull(&self, version: &str) -> (Finished, Desk) {
        let desk = Desk::trusting(&self.address);
        desk.log_in(&self.address, LOGIN);
        (desk.tidegate(&["pull", &format!("{}/policy{version}", self.address)]), desk)
    }
}

fn converse(stream: impl Read + Write, answer: impl Fn(&str) -> Vec<u8>) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    if stream.fill_buf()?.starts_with(b"GET") {
        let lines = (&mut stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let head = lines.collect::<Vec<_>>().join("\n");
        stream.get_mut().write_all(&answer(&head))?;
    }
    stream.get_mut().flush()
}

/// A response, from its status and headers. Its body ends with the connection.
fn response(head: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    [format!("HTTP/1.1 {head}\r\nconnection: close\r\n\r\n").as_bytes(), body.as_ref()].concat()
}

fn manifest(media_type: &str, digest: &str, size: usize) -> String {
    json!({"layers": [{"mediaType": media_type, "digest": digest, "size": size}]}).to_string()
}

fn well_behaved(head: &str) -> Vec<u8> {
    if head.contains("/manifests/") {
        response("200 OK", manifest(WASM, &digest_of(MODULE), MODULE.len()))
    } else {
        response("200 OK", MODULE)
    }
}

fn challenge(value: &str) -> Vec<u8> {
    response(&format!("401 Unauthorized\r\nwww-authenticate: {value}"), "")
}

fn redirect(location: &str) -> Vec<u8> {
    response(&format!("307 Temporary Redirect\r\nlocation: {location}"), "")
}

/// A registry that wants a password, and sends downloads on to another server.
fn redirecting_to(storage: &StandIn) -> StandIn {
    let location = format!("http://{}/first", storage.address);
    StandIn::plain(move |head| match head {
        _ if !head.contains(BASIC) => challenge(r#"Basic realm="test""#),
        _ if head.contains("/blobs/") => redirect(&location),
        _ => well_behaved(head),
    })
}

#[test]
fn a_password_does_not_follow_redirects() {
    let storage = StandIn::plain(|head| {
        if head.starts_with("GET /first") { redirect("/second") } else { well_behaved(head) }
    });
    succeeded(redirecting_to(&storage).pull(":v1").0);
    assert!(storage.seen().contains("GET /second"));
    assert!(!storage.seen().contains("authorization"), "{}", storage.seen());
}

#[test]
fn only_the_registry_itself_can_ask_for_a_login() {
    let tokens = StandIn::plain(|_| response("200 OK", r#"{"token": "ticket"}"#));
    let realm = format!(r#"Bearer realm="http://{}/""#, tokens.address);
    let storage = StandIn::plain(move |_| challenge(&realm));
    assert_fails(&redirecting_to(&storage).pull(":v1").0, &["401"]);
    assert_eq!(tokens.seen(), "");
    assert!(!storage.seen().contains("authorization"), "{}", storage.seen());
}

#[test]
fn a_password_is_traded_for_a_token_to_one_repository() {
    let tokens = StandIn::plain(|_| response("200 OK", r#"{"access_token": "ticket"}"#));
    let realm = format!(r#"Bearer realm="http://{}/token",service="hub""#, tokens.address);
    let registry = StandIn::plain(move |head| {
        if head.contains("authorization: Bearer ticket") {
            well_behaved(head)
        } else {
            challenge(&realm)
        }
    });
    succeeded(registry.pull(":v1").0);
    assert!(tokens.seen().starts_with("GET /token?scope=repository%3Apolicy%3Apull&service=hub "));
    assert!(tokens.seen().contains(BASIC) && !registry.seen().contains(BASIC));
}

#[test]
fn a_trusted_registry_cannot_lead_to_plain_http() {
    let (desk, plain) = (Desk::new(), StandIn::plain(well_behaved));
    let certificate = Authority::default().issue(&desk.path("tls"));
    let url = format!("http://{}/", plain.address);
    for answer in [challenge(&format!(r#"Bearer realm="{url}""#)), redirect(&url)] {
        let registry = StandIn::start(Some(&certificate), move |_| answer.clone());
        let authorities =
            json!({&registry.address: [{"type": "Path", "path": certificate.ca_file}]});
        desk.write("sources.yaml", json!({"source_authorities": authorities}).to_string());
        desk.log_in(&registry.address, LOGIN);
        let pulled = desk.tidegate(&["pull", &format!("{}/policy", registry.address)]);
        assert_fails(&pulled, &[&plain.address, "not HTTPS"]);
    }
    assert_eq!(plain.seen(), "");
}

#[test]
fn a_manifest_must_have_the_digest_that_was_asked_for() {
    let (pulled, desk) = StandIn::plain(well_behaved).pull(&format!("@{}", digest_of(b"other")));
    assert_fails(&pulled, &["the manifest is damaged"]);
    assert!(desk.stored().is_empty());
}

#[test]
fn bad_answers_are_named_and_nothing_is_kept() {
    let (digest, ok) = (digest_of(MODULE), |body: String| response("200 OK", body));
    let announced = format!("200 OK\r\ndocker-content-digest: {digest}");
    for (answer, problem) in [
        (ok(manifest("application/wasm", &digest, 8)), r#"a layer of type "application/wasm""#),
        (ok(manifest(WASM, "sha256:../../../escape", 8)), "is not a SHA-256 digest"),
        (ok(manifest(WASM, &digest, 65 << 20)), "the module is larger than the limit"),
        (ok(manifest(WASM, &digest_of(b"text"), 4)), "not a WebAssembly module"),
        (ok(r#"{"manifests": []}"#.into()), "it has no layer"),
        (ok("<html>".into()), "the manifest is invalid"),
        (ok(" ".repeat(5 << 20)), "the manifest is larger than the limit"),
        (response(&announced, "{}"), "the manifest is damaged"),
        (response("200 OK\r\ncontent-length: 100", "{"), "broke off"),
        (redirect("/v2/policy/manifests/v1"), "redirects without end"),
        (response("503 Busy", r#"{"errors": [{"message": "\u001b[2J"}]}"#), r#": "\u{1b}[2J""#),
    ] {
        let registry = StandIn::plain(move |head| {
            if head.contains("/manifests/") { answer.clone() } else { response("200 OK", "text") }
        });
        let (pulled, desk) = registry.pull(":v1");
        assert_fails(&pulled, &[problem]);
        assert!(desk.stored().is_empty());
    }
}

#[test]
fn sources_yaml_can_name_a_proxy() {
    let (desk, proxy) = (Desk::new(), StandIn::plain(well_behaved));
    let proxies = json!({"http_proxy": format!("http://{}", proxy.address)});
    let sources = json!({"insecure_sources": ["127.0.0.1:1"], "proxies": proxies});
    desk.write("sources.yaml", sources.to_string());
    succeeded(desk.tidegate(&["pull", "127.0.0.1:1/policy"]));
    assert!(proxy.seen().starts_with("GET http://127.0.0.1:1/v2/policy/manifests/latest "));
}
