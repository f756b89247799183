//! The verdict that a cluster would give on manifests.
//!
//! ```
//! use tidegate_admission::{OneThread, check::{Inputs, Options}, manifest::Source};
//!
//! let text = "{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {name: a}}";
//! let sources = vec![Source::new("policy.yaml", text.into())?];
//! let inputs = Inputs::read(sources, Vec::new(), "default", &OneThread);
//! // Load each module whose metadata `inputs.needs`, and make a `Stage` of it.
//! let report = inputs.check(&[], &Options::default(), &OneThread);
//! assert_eq!(report.results[0].findings[0].path, "spec");
//! # Ok::<(), tidegate_admission::manifest::Problem>(())
//! ```

mod api_server;
mod apply;
mod case;
mod changes;
mod inputs;
mod judge;
mod lookout;
mod object;
mod pods;
mod report;
mod rounds;
mod slot;
mod stage;
mod subject;
mod unknown_class;
mod view;

use std::time::Duration;

pub use inputs::Inputs;
pub use report::{API_SERVER, Change, Decision, Diagnostic, Outcome, Report, Severity, Summary};
pub use stage::Stage;
pub use view::READ_BY_API_SERVER;

/// How a check judges, and which of a report's costlier parts are wanted.
#[derive(Clone, Debug)]
pub struct Options {
    /// The time since 1970.
    pub now: Duration,
    /// What all randomness follows from. Each object and policy gets its own share of it.
    pub seed: u64,
    /// Whether an unknown field denies its object, as under `kubectl --validate=strict`.
    pub strict: bool,
    /// Whether to work out [`Outcome::patch`].
    pub patches: bool,
    /// Whether to work out [`Change::diff`].
    pub diffs: bool,
    /// Whether to keep [`Outcome::stored`].
    pub objects: bool,
}

impl Default for Options {
    /// What `tidegate check -o json` prints.
    fn default() -> Self {
        Self {
            now: Duration::ZERO,
            seed: 0,
            strict: false,
            patches: true,
            diffs: false,
            objects: false,
        }
    }
}
