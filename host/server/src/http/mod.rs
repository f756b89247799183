//! HTTP/1.1 with limits on connections, time and memory.

mod body;
mod listener;
mod pace;

use std::fmt::Display;

pub use body::{Body, BodyBudget, SMALL_BODY};
use bytes::Bytes;
use http_body_util::Full;
use hyper::{
    StatusCode,
    body::Incoming,
    header::{CONTENT_TYPE, HeaderValue},
};
pub use listener::{Listener, bind};
pub use pace::{Pace, Phase};

pub type Request = hyper::Request<Incoming>;
pub type Response = hyper::Response<Full<Bytes>>;

/// What a port answers.
pub trait Routes: Send + Sync + 'static {
    /// Answers a request, or says why not.
    fn answer(
        &self,
        request: Request,
        pace: &Pace,
    ) -> impl Future<Output = Result<Response, Refusal>> + Send;

    /// Hears of every refusal on the port.
    fn refused(&self, _refusal: &Refusal) {}
}

/// Why a request is not served.
#[derive(Debug)]
pub struct Refusal {
    pub status: StatusCode,
    pub reason: String,
}

impl Refusal {
    pub fn new(status: StatusCode, reason: impl Display) -> Self {
        Self { status, reason: reason.to_string() }
    }

    pub fn overloaded(limit: &str) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, format!("the server is overloaded: {limit}"))
    }
}

pub fn response(content_type: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(body.into()));
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

/// The API server passes a failed call's body on to its client only if it is plain text.
pub fn text(status: StatusCode, line: &str) -> Response {
    let mut response = response("text/plain; charset=utf-8", format!("{line}\n"));
    *response.status_mut() = status;
    response
}
