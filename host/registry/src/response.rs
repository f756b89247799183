//! Reads a registry's answers, and never more of one than it can need.

use futures_util::TryStreamExt;
use reqwest::{Response, Url, header};
use serde_json::Value;

use crate::Error;

/// Room for a token, or for the reason of a refusal.
pub const MAX_MESSAGE_BYTES: u64 = 256 << 10;

pub async fn body(response: Response, what: &'static str, limit: u64) -> Result<Vec<u8>, Error> {
    let within_limit =
        |length| if length > limit { Err(Error::TooLarge { what, limit }) } else { Ok(()) };
    within_limit(response.content_length().unwrap_or_default())?;
    let (mut chunks, mut body) = (response.bytes_stream(), Vec::new());
    while let Some(chunk) = chunks.try_next().await.map_err(|it| Error::Interrupted(it.into()))? {
        within_limit((body.len() + chunk.len()) as u64)?;
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

/// The registry's own reason for a refusal, quoted after a colon, if it gives one.
pub async fn reason(response: Response) -> String {
    let body = body(response, "answer", MAX_MESSAGE_BYTES).await.unwrap_or_default();
    let answer: Value = serde_json::from_slice(&body).unwrap_or_default();
    answer["errors"][0]["message"].as_str().map(|said| format!(": {said:?}")).unwrap_or_default()
}

pub fn text_header(response: &Response, name: impl header::AsHeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}

pub fn location(response: &Response) -> Result<Url, Error> {
    text_header(response, header::LOCATION)
        .and_then(|location| response.url().join(location).ok())
        .ok_or_else(|| Error::Protocol(format!("{} came without a location", response.status())))
}
