//! A policy's place in the pipeline.

use serde_json::Value;
use tidegate_declaration::{KindRef, LabelSelector, Operation};
use tidegate_kit::selector::{Operator, Requirement, Selector};

use super::{case::Case, view::View};
use crate::{Module, Policy, Verdict};

/// A policy as a cluster has it registered.
pub struct Stage {
    /// Its name in findings. Mutating policies run in the order of their names.
    pub name: String,
    /// The policy.
    pub policy: Policy,
    /// Whether it runs before the schema is applied, and may change objects.
    pub mutating: bool,
    /// What its server makes of its verdict. A denial that is overruled shows as a warning.
    pub enforce: Box<dyn Fn(Verdict) -> Verdict + Send + Sync>,
    /// Its gates that are on only because that is our default, and not upstream's.
    pub(super) assumed_gates: Vec<String>,
}

impl Stage {
    /// A module with its settings, which the caller [validates](Policy::validate_settings).
    pub fn new(name: impl Into<String>, module: Module, settings: &Value) -> Self {
        let gates = module.declaration().into_iter().flat_map(|it| &it.feature_gates);
        let assumed_gates = gates
            .filter(|(_, gate)| gate.default && gate.upstream_default == Some(false))
            .filter(|(name, _)| settings["featureGates"][name].is_null())
            .map(|(name, _)| name.clone());
        Self {
            name: name.into(),
            mutating: module.metadata.mutating,
            assumed_gates: assumed_gates.collect(),
            policy: Policy::new(module, settings),
            enforce: Box::new(|verdict| verdict),
        }
    }

    /// The kinds that it may look up.
    pub(super) fn reads(&self) -> &[KindRef] {
        let declared = &self.policy.module.metadata.context_aware_resources;
        self.policy.grants.kinds.as_ref().unwrap_or(declared)
    }

    pub(super) fn covers(&self, case: &Case) -> bool {
        case.target.is_covered_by(&self.policy.module.metadata, case.operation)
    }

    /// Whether the API server would send it a request.
    pub(super) fn applies_to(&self, case: &Case, view: &View) -> bool {
        self.covers(case) && self.selects_object(case) && self.selects_namespace(case, view)
    }

    fn selects_object(&self, case: &Case) -> bool {
        let selector = self.policy.module.declaration().and_then(|it| it.object_selector.as_ref());
        let mut objects = [&case.object, &case.old].into_iter().filter(|it| !it.is_null());
        selector.is_none_or(|selector| objects.any(|object| selects(selector, object)))
    }

    fn selects_namespace(&self, case: &Case, view: &View) -> bool {
        let declaration = self.policy.module.declaration();
        let Some(selector) = declaration.and_then(|it| it.namespace_selector.as_ref()) else {
            return true;
        };
        if case.target.kind.is("", "Namespace") {
            return selects(
                selector,
                if case.operation == Operation::Delete { &case.old } else { &case.object },
            );
        }
        view.namespace(&case.namespace).is_none_or(|namespace| selects(selector, namespace))
    }
}

fn selects(selector: &LabelSelector, object: &Value) -> bool {
    let requirements = selector.match_expressions.iter().map(|expression| {
        Some(Requirement {
            key: &expression.key,
            operator: Operator::named(&expression.operator)?,
            values: expression.values.iter().map(String::as_str).collect(),
        })
    });
    let labels = &object["metadata"]["labels"];
    (requirements.collect::<Option<_>>())
        .is_some_and(|requirements| Selector(requirements).matches(|key| labels[key].as_str()))
}
