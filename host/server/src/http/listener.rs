//! A port's connections, from the first accept to the drain.

use std::{
    convert::Infallible,
    io,
    net::SocketAddr,
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use anyhow::Context;
use hyper::{
    header::{CONNECTION, HeaderValue},
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::TokioIo;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpSocket, TcpStream},
    sync::{OwnedSemaphorePermit, Semaphore},
    task::JoinHandle,
    time::{self, Instant, MissedTickBehavior},
};
use tokio_rustls::TlsAcceptor;

use super::{Pace, Phase, Refusal, Request, Response, Routes, pace::Paced, text};
use crate::tls;

/// How many connections a port serves at once.
const CONNECTIONS: u32 = 4096;
/// How many more it takes just to refuse their requests. Any beyond those are closed at once.
const SURPLUS: u32 = 256;
/// Bounds a request's head, and how much of its body is read at a time.
const READ_BUFFER: usize = 64 << 10;
/// How long a client may go on sending a request that was refused unread.
const LINGER: Duration = Duration::from_secs(5);
/// How long a lack of descriptors or memory is given to pass.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// Takes a port, inside the runtime that is to serve it.
pub fn bind(address: SocketAddr) -> anyhow::Result<TcpListener> {
    let bind = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        socket.listen(CONNECTIONS)
    };
    bind().with_context(|| format!("cannot listen on {address}"))
}

/// A port that is being served.
pub struct Listener<R> {
    port: Arc<Port<R>>,
    accepting: JoinHandle<()>,
}

struct Port<R> {
    routes: R,
    tls: Option<tls::Current>,
    connections: Arc<Semaphore>,
    leaving: AtomicBool,
    closed: AtomicBool,
}

impl<R: Routes> Listener<R> {
    /// Serves a socket on the current runtime.
    pub fn spawn(socket: TcpListener, tls: Option<tls::Current>, routes: R) -> Self {
        let connections = Arc::new(Semaphore::new((CONNECTIONS + SURPLUS) as usize));
        let port = Arc::new(Port {
            routes,
            tls,
            connections,
            leaving: false.into(),
            closed: false.into(),
        });
        Self { accepting: tokio::spawn(Arc::clone(&port).accept(socket)), port }
    }

    /// Serves for `delay` while asking clients to go elsewhere, and then finishes what is in flight.
    ///
    /// Closing a connection that seems idle loses any request that is on its way, so that comes last.
    pub async fn drain(self, delay: Duration) {
        self.port.leaving.store(true, Relaxed);
        time::sleep(delay).await;
        self.accepting.abort();
        self.port.closed.store(true, Relaxed);
        drop(self.port.connections.acquire_many(CONNECTIONS + SURPLUS).await);
    }
}

impl<R: Routes> Port<R> {
    async fn accept(self: Arc<Self>, socket: TcpListener) {
        loop {
            match socket.accept().await {
                Ok((stream, peer)) => {
                    if let Ok(place) = Arc::clone(&self.connections).try_acquire_owned() {
                        tokio::spawn(Arc::clone(&self).supervise(stream, peer, place));
                    }
                }
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    time::sleep(ACCEPT_PAUSE).await;
                }
            }
        }
    }

    fn is_full(&self) -> bool {
        self.connections.available_permits() < SURPLUS as usize
    }

    async fn supervise(
        self: Arc<Self>,
        stream: TcpStream,
        peer: SocketAddr,
        _place: OwnedSemaphorePermit,
    ) {
        let pace = Pace::default();
        let mut conversation = pin!(self.converse(stream, &pace));
        let mut ticks = time::interval_at(Instant::now() + Pace::TICK, Pace::TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let ended = loop {
            tokio::select! {
                biased;
                ended = &mut conversation => break ended,
                _ = ticks.tick() => {}
            }
            if pace.is_overdue() {
                break Err(io::ErrorKind::TimedOut.into());
            }
            if pace.is(Phase::Idle) && (self.closed.load(Relaxed) || self.is_full()) {
                break Ok(());
            }
        };
        match ended {
            Ok(()) => {}
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                tracing::warn!(%peer, %error, "a TLS handshake failed");
            }
            Err(error) => tracing::debug!(%peer, %error, "a connection broke"),
        }
    }

    async fn converse(&self, mut stream: TcpStream, pace: &Pace) -> io::Result<()> {
        let is_surplus = self.is_full();
        stream.set_nodelay(true)?;
        match &self.tls {
            Some(current) => {
                let stream = TlsAcceptor::from(current.load_full()).accept(&mut stream).await?;
                self.speak_http(stream, pace, is_surplus).await?;
            }
            None => self.speak_http(&mut stream, pace, is_surplus).await?,
        }
        // Closing with bytes unread resets the connection, and the client would never see the refusal.
        time::timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await??;
        Ok(())
    }

    async fn speak_http(
        &self,
        stream: impl AsyncRead + AsyncWrite + Unpin,
        pace: &Pace,
        is_surplus: bool,
    ) -> io::Result<()> {
        let service = service_fn(|request| self.respond(request, pace, is_surplus));
        http1::Builder::new()
            .header_read_timeout(None)
            .auto_date_header(false)
            .half_close(true)
            .max_buf_size(READ_BUFFER)
            .serve_connection(TokioIo::new(Paced { stream, pace }), service)
            .await
            .map_err(io::Error::other)
    }

    async fn respond(
        &self,
        request: Request,
        pace: &Pace,
        is_surplus: bool,
    ) -> Result<Response, Infallible> {
        pace.enter(Phase::Receiving);
        let answer = if is_surplus {
            Err(Refusal::overloaded("it has too many connections"))
        } else {
            self.routes.answer(request, pace).await
        };
        let is_last = answer.is_err() || self.leaving.load(Relaxed);
        let mut response = answer.unwrap_or_else(|refusal| {
            self.routes.refused(&refusal);
            text(refusal.status, &refusal.reason)
        });
        if is_last {
            response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        }
        pace.enter(Phase::Sending);
        Ok(response)
    }
}
