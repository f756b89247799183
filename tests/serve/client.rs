//! An HTTP client that can also misbehave.

use std::{
    collections::HashMap,
    io::{self, BufRead, BufReader, Read, Write},
    net::{SocketAddr, TcpStream},
    sync::Arc,
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use rustls::{
    ClientConfig, ClientConnection, RootCertStore, StreamOwned,
    crypto::aws_lc_rs,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};
use serde_json::{Value, json};
use tidegate_test_apiserver::Certificate;

trait Stream: Read + Write + Send {}
impl<S: Read + Write + Send> Stream for S {}

/// One connection.
pub struct Client {
    stream: BufReader<Box<dyn Stream>>,
    pub socket: TcpStream,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub body: String,
    /// Whether the server asked for the connection to be closed.
    pub is_last: bool,
}

impl Client {
    pub fn connect(address: SocketAddr, tls: Option<&Arc<ClientConfig>>) -> io::Result<Self> {
        let socket = TcpStream::connect(address)?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(Duration::from_mins(1)))?;
        let stream: Box<dyn Stream> = match tls {
            Some(tls) => {
                let session = ClientConnection::new(Arc::clone(tls), address.ip().into());
                Box::new(StreamOwned::new(session.unwrap(), socket.try_clone()?))
            }
            None => Box::new(socket.try_clone()?),
        };
        Ok(Self { stream: BufReader::new(stream), socket })
    }

    pub fn post(&mut self, path: &str, body: impl AsRef<[u8]>) -> io::Result<Reply> {
        let body = body.as_ref();
        self.exchange([head(path, body.len()).as_bytes(), body].concat())
    }

    pub fn exchange(&mut self, bytes: impl AsRef<[u8]>) -> io::Result<Reply> {
        self.send(bytes)?;
        self.receive()
    }

    pub fn send(&mut self, bytes: impl AsRef<[u8]>) -> io::Result<()> {
        self.stream.get_mut().write_all(bytes.as_ref())
    }

    pub fn receive(&mut self) -> io::Result<Reply> {
        let mut lines = self.stream.by_ref().lines();
        let status = lines.next().ok_or(io::ErrorKind::UnexpectedEof)??;
        let headers: HashMap<_, _> = lines
            .map_while(|line| {
                line.ok()?.split_once(": ").map(|(key, value)| (key.to_owned(), value.to_owned()))
            })
            .collect();
        let mut body = vec![0; headers.get("content-length").map_or(0, |it| it.parse().unwrap())];
        self.stream.read_exact(&mut body)?;
        Ok(Reply {
            status: status.split(' ').nth(1).unwrap().parse().unwrap(),
            body: String::from_utf8(body).unwrap(),
            is_last: headers.contains_key("connection"),
        })
    }
}

impl Reply {
    /// The `AdmissionResponse`, which there must be.
    #[track_caller]
    pub fn response(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        let mut review: Value = serde_json::from_str(&self.body).unwrap();
        assert_eq!(review["apiVersion"], "admission.k8s.io/v1");
        assert_eq!(review["kind"], "AdmissionReview");
        review["response"].take()
    }

    #[track_caller]
    pub fn patched(&self, mut object: Value) -> Value {
        let patch = BASE64_STANDARD.decode(self.response()["patch"].as_str().unwrap()).unwrap();
        json_patch::patch(
            &mut object,
            &serde_json::from_slice::<json_patch::Patch>(&patch).unwrap(),
        )
        .unwrap();
        object
    }

    #[track_caller]
    pub fn assert(&self, status: u16, cause: &str) {
        assert!(self.status == status && self.body.contains(cause), "{self:?}");
    }
}

/// What comes before a body of `length` bytes.
pub fn head(path: &str, length: usize) -> String {
    format!(
        "POST {path} HTTP/1.1\r\nHost: test\r\nContent-Type: application/json\r\nContent-Length: {length}\r\n\r\n"
    )
}

/// Trusts the authority of one certificate, and shows another if it is given.
pub fn trusting(server: &Certificate, own: Option<&Certificate>) -> Arc<ClientConfig> {
    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_file(&server.ca_file).unwrap()).unwrap();
    let builder = ClientConfig::builder_with_provider(aws_lc_rs::default_provider().into());
    let builder =
        builder.with_safe_default_protocol_versions().unwrap().with_root_certificates(roots);
    Arc::new(match own {
        Some(own) => {
            let chain = vec![CertificateDer::from_pem_file(&own.cert_file).unwrap()];
            builder
                .with_client_auth_cert(chain, PrivateKeyDer::from_pem_file(&own.key_file).unwrap())
                .unwrap()
        }
        None => builder.with_no_client_auth(),
    })
}

/// The review of an object's creation. Its uid is `the-uid`.
pub fn creating(object: &Value) -> String {
    let (api_version, kind) =
        (object["apiVersion"].as_str().unwrap(), object["kind"].as_str().unwrap());
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let request = json!({
        "uid": "the-uid",
        "operation": "CREATE",
        "kind": {"group": group, "version": version, "kind": kind},
        "resource": {"group": group, "version": version, "resource": format!("{}s", kind.to_lowercase())},
        "namespace": object["metadata"]["namespace"],
        "name": object["metadata"]["name"],
        "userInfo": {},
        "object": object,
    });
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request})
        .to_string()
}
