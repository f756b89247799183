//! Decides on which thread a request is judged.
//!
//! Handing a request to another thread costs more than judging it usually does, so small ones are
//! tried where they arrive. An instance has no side effects, so one that takes long simply starts
//! again on a worker.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use tidegate_engine::TICK;
use tokio::{sync::Semaphore, task, time};

use crate::{
    http::{Body, Refusal, SMALL_BODY},
    judge::{Answer, Case, Judge, Route},
};

/// How long an attempt may hold up the other connections of its thread.
const INLINE_BUDGET: Duration = TICK;
/// A policy whose last small request took longer is not tried inline, until one has been quicker.
const QUICK: Duration = Duration::from_millis(1);
/// How many requests may be in one lane, and how long they may wait there.
const QUEUE: usize = 256;
const LONGEST_WAIT: Duration = Duration::from_secs(1);

/// The threads for evaluations that take long.
pub struct Workers(Arc<Semaphore>);

/// One policy's queues for the workers.
pub struct Lanes {
    is_slow: AtomicBool,
    /// For small requests while the policy is slow.
    light: Lane,
    /// For large requests, and those that have proved slow.
    heavy: Lane,
}

struct Lane {
    places: Semaphore,
    turns: Arc<Semaphore>,
}

impl Lanes {
    pub fn new(workers: usize) -> Self {
        let lane = || Lane {
            places: Semaphore::new(workers + QUEUE),
            turns: Semaphore::new(workers).into(),
        };
        Self { is_slow: false.into(), light: lane(), heavy: lane() }
    }

    fn note_small_request(&self, started: Instant) {
        let is_slow = started.elapsed() > QUICK;
        // Reading first keeps the flag's cache line shared between cores.
        if self.is_slow.load(Relaxed) != is_slow {
            self.is_slow.store(is_slow, Relaxed);
        }
    }
}

impl Workers {
    /// How many threads there can be, when one lane may occupy `workers`.
    ///
    /// A policy that hangs fills both its lanes, so it takes four of those to leave none for the rest.
    pub fn threads(workers: usize) -> usize {
        8 * workers
    }

    pub fn new(workers: usize) -> Self {
        Self(Semaphore::new(Self::threads(workers)).into())
    }

    /// Has a policy answer a request, and gives the body back with the answer.
    pub async fn judge(
        &self,
        judge: Arc<Judge>,
        route: Route,
        body: Body,
    ) -> Result<(Answer, Body), Refusal> {
        let (received, lanes) = (Instant::now(), &judge.lanes);
        let is_small = body.bytes.len() <= SMALL_BODY;
        let lane = if !is_small {
            &lanes.heavy
        } else if lanes.is_slow.load(Relaxed) {
            &lanes.light
        } else {
            let attempt =
                judge.answer_within(INLINE_BUDGET, Case { route, body: &body.bytes, received });
            lanes.note_small_request(received);
            match attempt? {
                Some(answer) => return Ok((answer, body)),
                None => &lanes.heavy,
            }
        };

        let busy = || Refusal::overloaded("too many requests are waiting for this policy");
        let _place = lane.places.try_acquire().map_err(|_| busy())?;
        let turn = async {
            (
                Arc::clone(&lane.turns).acquire_owned().await,
                Arc::clone(&self.0).acquire_owned().await,
            )
        };
        let turn = time::timeout(LONGEST_WAIT, turn).await.map_err(|_| busy())?;
        let judge = Arc::clone(&judge);
        // The turn goes with the work, which carries on if the connection breaks.
        let work = task::spawn_blocking(move || {
            let (_turn, started) = (turn, Instant::now());
            let answer = judge.answer(Case { route, body: &body.bytes, received });
            if is_small {
                judge.lanes.note_small_request(started);
            }
            Ok((answer?, body))
        });
        work.await.expect("an evaluation does not panic")
    }
}
