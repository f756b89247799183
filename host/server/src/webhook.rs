//! The routes of the port that API servers call.

use std::sync::Arc;

use arc_swap::ArcSwap;
use hyper::{Method, StatusCode, header::CONTENT_TYPE};
use tidegate_kit::spelling;

use crate::{
    http::{BodyBudget, Pace, Phase, Refusal, Request, Response, Routes, response, text},
    judge::{Answer, Judge, Route},
    metrics::Metrics,
    policies::PolicySet,
    workers::Workers,
};

const JSON: &str = "application/json";

pub struct Webhook {
    pub policies: Arc<ArcSwap<PolicySet>>,
    pub metrics: Arc<Metrics>,
    pub workers: Workers,
    pub bodies: BodyBudget,
}

impl Webhook {
    fn route(&self, request: &Request) -> Result<(Route, Arc<Judge>), Refusal> {
        let not_found = |reason: &str| Refusal::new(StatusCode::NOT_FOUND, reason);
        let (route, name) = match request.uri().path().rsplit_once('/') {
            Some(("/validate", name)) => (Route::Validate, name),
            Some(("/audit", name)) => (Route::Audit, name),
            Some(("/validate_raw", _)) => {
                return Err(not_found("tidegate does not support raw policies"));
            }
            _ => return Err(not_found("the routes are /validate/POLICY and /audit/POLICY")),
        };
        let policies = &self.policies.load().by_name;
        let unknown =
            || not_found(&spelling::unknown("policy", name, policies.keys().map(String::as_str)));
        let judge = policies.get(name).ok_or_else(unknown)?;
        if request.method() != Method::POST {
            return Err(Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "the method must be POST"));
        }
        let media_type =
            request.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok()?.split(';').next());
        if !media_type.is_some_and(|it| it.trim().eq_ignore_ascii_case(JSON)) {
            return Err(Refusal::new(
                StatusCode::UNSUPPORTED_MEDIA_TYPE,
                format!("the Content-Type must be {JSON}"),
            ));
        }
        Ok((route, Arc::clone(judge)))
    }
}

impl Routes for Webhook {
    async fn answer(&self, request: Request, pace: &Pace) -> Result<Response, Refusal> {
        let (route, judge) = self.route(&request)?;
        let body = self.bodies.read(request.into_body()).await?;
        pace.enter(Phase::Working);
        Ok(match self.workers.judge(judge, route, body).await? {
            (Answer::Review(review), body) => response(JSON, body.replace_with(review)),
            (Answer::Fault(reason), _) => text(StatusCode::INTERNAL_SERVER_ERROR, &reason),
        })
    }

    fn refused(&self, Refusal { status, reason }: &Refusal) {
        self.metrics.count_refusal(*status);
        // A line for each request that is shed would add to the load.
        if *status == StatusCode::SERVICE_UNAVAILABLE {
            tracing::debug!(reason, "shed a request");
        } else {
            tracing::warn!(status = status.as_u16(), reason, "refused a request");
        }
    }
}
