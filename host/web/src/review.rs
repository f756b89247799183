//! `review`: one policy's answer to one admission request.

use std::{sync::Arc, time::Duration};

use tidegate_admission::{
    Environment, OneThread, Policy, Request, Verdict,
    cluster::{Cluster, LookupError, Query, Snapshot},
    manifest::{Problem, Reading, Source},
};
use wasm_bindgen::prelude::*;

use crate::{
    Catalogue,
    input::{self, File, Refusal},
};

const REQUEST: &str = "request";

/// The AdmissionReview that a webhook would send back, as JSON. `now` is in milliseconds since 1970.
#[wasm_bindgen]
pub fn review(
    catalogue: &Catalogue,
    name: &str,
    request: String,
    settings: String,
    context: Option<Vec<File>>,
    now: u64,
    seed: u64,
) -> Result<String, Refusal> {
    let policy = Policy::new(catalogue.module("policy", name)?, &input::settings(settings)?);
    input::validate_settings(name, &policy)?;

    let json = Source::new(REQUEST, request)?.into_request()?;
    let request = Request::parse(json.as_bytes())
        .map_err(|error| Refusal::new(REQUEST, error.to_string()))?;

    let mut environment = Environment {
        cluster: Some(cluster(context)?),
        now: Duration::from_millis(now),
        seed: [0; 32],
    };
    environment.seed[..8].copy_from_slice(&seed.to_le_bytes());
    let verdict = policy.evaluate(&request, environment);
    Ok(verdict.unwrap_or_else(|fault| Verdict::of_fault(&fault)).to_review(request.uid()))
}

fn cluster(context: Option<Vec<File>>) -> Result<Arc<dyn Cluster>, Problem> {
    let Some(files) = context else { return Ok(Arc::new(NoContext)) };
    let reading = Reading::of(input::sources(files)?, &OneThread);
    match reading.problems.first() {
        Some(problem) => Err(problem.clone()),
        None => Ok(Arc::new(Snapshot::from_iter(reading.into_objects("default")))),
    }
}

/// Fails every look-up, since an empty cluster might admit what the real one refuses.
struct NoContext;

impl Cluster for NoContext {
    fn get(&self, query: &Query<'_>) -> Result<String, LookupError> {
        self.list(query)
    }

    fn list(&self, _: &Query<'_>) -> Result<String, LookupError> {
        Err(LookupError::Unavailable("there is no cluster view; give one as `context`".into()))
    }
}
