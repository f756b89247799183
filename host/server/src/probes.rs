//! The routes of the port that the kubelet and Prometheus call.

use std::sync::{Arc, Mutex, PoisonError};

use arc_swap::ArcSwap;
use hyper::StatusCode;

use crate::{
    http::{Pace, Refusal, Request, Response, Routes, response, text},
    metrics::Metrics,
    policies::PolicySet,
};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// Where the server is in its life.
#[derive(Clone, Copy, Default)]
pub enum Stage {
    #[default]
    Loading,
    Syncing,
    /// It stays so if a watch breaks later. That hits all replicas at once, and only some policies.
    Ready,
    Leaving,
}

#[derive(Clone)]
pub struct Probes {
    pub policies: Arc<ArcSwap<PolicySet>>,
    pub metrics: Arc<Metrics>,
    /// Whether a kind that RBAC forbids belongs to a policy that is simply not in use.
    pub excuse_forbidden: bool,
    pub stage: Arc<Mutex<Stage>>,
}

impl Probes {
    pub fn enter(&self, stage: Stage) {
        *self.stage.lock().unwrap_or_else(PoisonError::into_inner) = stage;
    }

    fn readiness(&self) -> Result<(), String> {
        let mut stage = self.stage.lock().unwrap_or_else(PoisonError::into_inner);
        match *stage {
            Stage::Loading => return Err("loading the policies".into()),
            Stage::Leaving => return Err("shutting down".into()),
            Stage::Ready => {}
            Stage::Syncing => match &self.policies.load().view.gaps(self.excuse_forbidden)[..] {
                [] => *stage = Stage::Ready,
                gaps => return Err(gaps.join("\n")),
            },
        }
        Ok(())
    }
}

impl Routes for Probes {
    async fn answer(&self, request: Request, _: &Pace) -> Result<Response, Refusal> {
        match request.uri().path() {
            "/readiness" => match self.readiness() {
                Ok(()) => Ok(text(StatusCode::OK, "ready")),
                Err(reason) => Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, reason)),
            },
            "/metrics" => Ok(response(OPEN_METRICS, self.metrics.render(&self.policies.load()))),
            _ => Err(Refusal::new(StatusCode::NOT_FOUND, "the routes are /readiness and /metrics")),
        }
    }
}
