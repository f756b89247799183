//! Finds slow clients with one coarse timer for each connection, and none for a request.

use std::{
    io,
    pin::Pin,
    sync::atomic::{AtomicU8, AtomicU32, Ordering::Relaxed},
    task::{Context, Poll, ready},
    time::Duration,
};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

/// How long a client may take to send a request, or to read its answer.
const TRANSFER_SECONDS: u32 = 10;
/// Longer than the API server's 90 seconds, so that it never sends on a connection that we are closing.
const IDLE_SECONDS: u32 = 120;

/// What a connection waits for.
#[derive(Clone, Copy, Default)]
pub enum Phase {
    /// The rest of the handshake or of a request.
    #[default]
    Receiving,
    /// The server itself, which has its own deadlines.
    Working,
    /// A client that has an answer to read.
    Sending,
    /// The first byte of another request.
    Idle,
}

/// A connection's phase, and for how many seconds it has been in it.
#[derive(Default)]
pub struct Pace {
    phase: AtomicU8,
    seconds: AtomicU32,
}

impl Pace {
    /// How often [`is_overdue`](Self::is_overdue) must be asked.
    pub const TICK: Duration = Duration::from_secs(1);

    pub fn is(&self, phase: Phase) -> bool {
        self.phase.load(Relaxed) == phase as u8
    }

    pub fn enter(&self, phase: Phase) {
        if !self.is(phase) {
            self.phase.store(phase as u8, Relaxed);
            self.seconds.store(0, Relaxed);
        }
    }

    /// Counts a tick, and says whether the client has had its time.
    pub fn is_overdue(&self) -> bool {
        let limit = if self.is(Phase::Idle) { IDLE_SECONDS } else { TRANSFER_SECONDS };
        !self.is(Phase::Working) && self.seconds.fetch_add(1, Relaxed) >= limit
    }
}

/// A stream that tells its [`Pace`] what only it can see: when idling begins and ends.
pub struct Paced<'a, S> {
    pub stream: S,
    pub pace: &'a Pace,
}

impl<S: AsyncRead + Unpin> AsyncRead for Paced<'_, S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        ready!(Pin::new(&mut self.stream).poll_read(context, buffer))?;
        if self.pace.is(Phase::Idle) {
            self.pace.enter(Phase::Receiving);
        }
        Poll::Ready(Ok(()))
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Paced<'_, S> {
    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(Pin::new(&mut self.stream).poll_flush(context))?;
        if self.pace.is(Phase::Sending) {
            self.pace.enter(Phase::Idle);
        }
        Poll::Ready(Ok(()))
    }

    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        parts: &[io::IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write_vectored(context, parts)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_phase_has_its_own_patience() {
        let ticks_in = |phase| {
            let pace = Pace::default();
            pace.enter(phase);
            (0..1000).position(|_| pace.is_overdue())
        };
        assert_eq!(ticks_in(Phase::Receiving), Some(10));
        assert_eq!(ticks_in(Phase::Sending), Some(10));
        assert_eq!(ticks_in(Phase::Idle), Some(120));
        assert_eq!(ticks_in(Phase::Working), None);
    }
}
