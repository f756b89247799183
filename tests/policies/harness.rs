//! Evaluates a case through a built-in module, in either answer style.

use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use serde_json::Value;
use tidegate_admission::{Environment, Fault, Module, Policy, Request, Verdict, cluster::Snapshot};
use tidegate_declaration::Metadata;
use tidegate_engine::{Engine, Options};
use tidegate_modules::{BUILT_IN, Loader};
use tidegate_test_support::{cache_folder, cases, cases::Case};

/// What the clock reads in every evaluation.
pub const NOW: &str = "2031-02-03T04:05:06Z";

/// How a module answers.
#[derive(Clone, Copy, Debug)]
pub enum Style {
    /// With findings and a patch, after narrow look-ups.
    Tidegate,
    /// With `mutated_object`, after look-ups of whole kinds.
    Kubewarden,
}

pub struct Subject {
    pub name: &'static str,
    pub module: Module,
    pub cases: Vec<Case>,
}

static SUBJECTS: LazyLock<Vec<Subject>> = LazyLock::new(|| {
    let loader = Loader::new(
        Engine::new(Options { cache: Some(cache_folder().join("compiled")), ..Options::default() })
            .unwrap(),
    );
    let subject = |name| {
        let module = loader.load(name).unwrap();
        module.sandbox.prepare().unwrap();
        Subject { name, module, cases: cases::of(name) }
    };
    BUILT_IN.iter().map(|policy| subject(policy.name)).collect()
});

/// Runs a test for every policy, and fails with the first few problems of each.
#[track_caller]
pub fn for_every_policy(test: impl Fn(&Subject) -> Vec<String> + Sync) {
    let problems: Vec<_> = (SUBJECTS.par_iter())
        .flat_map_iter(|subject| {
            test(subject)
                .into_iter()
                .take(3)
                .map(|problem| format!("{}: {problem:.1500}", subject.name))
        })
        .collect();
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

impl Subject {
    /// The verdict, and the request's object after its patch.
    pub fn evaluate(
        &self,
        case: &Case,
        style: Style,
        seed: u8,
    ) -> Result<(Verdict, Value), String> {
        let mut module = self.module.clone();
        if let Style::Kubewarden = style {
            module.metadata = Arc::new(Metadata::default());
        }
        let now = NOW.parse::<jiff::Timestamp>().unwrap().as_duration().unsigned_abs();
        let environment = Environment {
            cluster: Some(Arc::new(Snapshot::from_iter(case.cluster.clone()))),
            now,
            seed: [seed; 32],
        };
        let (policy, request) = (Policy::new(module, &case.settings), case.request.to_string());

        let verdict = policy
            .evaluate(&Request::parse(request.as_bytes()).unwrap(), environment)
            .map_err(|fault: Fault| fault.to_string())?;
        if verdict.code == Some(500) {
            return Err(format!("a fault, not a verdict: {:?}", verdict.message));
        }
        let mut object = case.request["object"].clone();
        if let Some(patch) = &verdict.patch {
            let operations: json_patch::Patch =
                serde_json::from_str(patch).map_err(|error| format!("{error}: {patch}"))?;
            json_patch::patch(&mut object, &operations)
                .map_err(|error| format!("{error}: {patch}"))?;
        }
        Ok((verdict, object))
    }
}

pub fn require(holds: bool, problem: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(problem()) }
}

pub fn require_equal(wanted: &Value, found: &Value) -> Result<(), String> {
    require(wanted == found, || format!("it differs by {}", json_patch::diff(wanted, found)))
}
