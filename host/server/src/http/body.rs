//! Reads bodies, within a bound on the memory that they hold together.

use std::sync::Arc;

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::{
    StatusCode,
    body::{Body as _, Incoming},
};
use tidegate_admission::{MAX_REQUEST_BYTES, RequestError};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Refusal;

/// Up to this size only the number of connections bounds bodies, so large ones cannot crowd them out.
pub const SMALL_BODY: usize = 64 << 10;
/// How many bytes all larger ones may have together.
const LARGE_BODIES: usize = 64 << 20;

/// The room for large bodies.
pub struct BodyBudget(Arc<Semaphore>);

/// A whole body, with the room that it takes.
pub struct Body {
    pub bytes: Bytes,
    room: Option<OwnedSemaphorePermit>,
}

impl Default for BodyBudget {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(LARGE_BODIES)))
    }
}

impl BodyBudget {
    /// Reads a body. One that announces a length for which there is no room is refused unread.
    pub async fn read(&self, mut incoming: Incoming) -> Result<Body, Refusal> {
        let announced = incoming.size_hint().lower().try_into().unwrap_or(usize::MAX);
        let (mut room, mut buffer) = (None, Vec::new());
        self.reserve(&mut room, announced)?;
        while let Some(frame) = incoming.frame().await {
            let cut_off =
                |_| Refusal::new(StatusCode::BAD_REQUEST, "the request's body is cut off");
            let Ok(bytes) = frame.map_err(cut_off)?.into_data() else { continue };
            if buffer.is_empty() && bytes.len() == announced {
                return Ok(Body { bytes, room });
            }
            self.reserve(&mut room, buffer.len() + bytes.len())?;
            buffer.reserve_exact(announced.saturating_sub(buffer.len()));
            buffer.extend_from_slice(&bytes);
        }
        Ok(Body { bytes: buffer.into(), room })
    }

    fn reserve(
        &self,
        room: &mut Option<OwnedSemaphorePermit>,
        total: usize,
    ) -> Result<(), Refusal> {
        if total > MAX_REQUEST_BYTES {
            return Err(RequestError::TooLarge.into());
        }
        let held = room.as_ref().map_or(0, OwnedSemaphorePermit::num_permits);
        if total > SMALL_BODY.max(held) {
            let more = u32::try_from(total - held).expect("the limit on requests fits");
            let more = (Arc::clone(&self.0).try_acquire_many_owned(more))
                .map_err(|_| Refusal::overloaded("too many large requests are in flight"))?;
            match room {
                Some(room) => room.merge(more),
                None => *room = Some(more),
            }
        }
        Ok(())
    }
}

impl Body {
    /// Hands the body's room on to its answer, which may be as large, until the client has read that.
    pub fn replace_with(self, answer: String) -> Bytes {
        struct Held(String, #[expect(dead_code, reason = "it is only held")] OwnedSemaphorePermit);
        impl AsRef<[u8]> for Held {
            fn as_ref(&self) -> &[u8] {
                self.0.as_bytes()
            }
        }
        match self.room {
            Some(room) => Bytes::from_owner(Held(answer, room)),
            None => answer.into(),
        }
    }
}

impl From<RequestError> for Refusal {
    /// The statuses are policy-server's.
    fn from(error: RequestError) -> Self {
        let status = match error {
            RequestError::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            RequestError::WrongShape(_) => StatusCode::UNPROCESSABLE_ENTITY,
            _ => StatusCode::BAD_REQUEST,
        };
        Self::new(status, error)
    }
}
