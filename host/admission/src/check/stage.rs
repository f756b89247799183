//! A policy's place in the pipeline.

use serde_json::Value;
use tidegate_declaration::{KindRef, LabelSelector, Operation};
use tidegate_kit::selector::{Operator, Requirement, Selector};

use super::{
    case::{Case, Target},
    view::View,
};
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

    pub(super) fn covers(&self, target: &Target, operation: Operation) -> bool {
        target.is_covered_by(&self.policy.module.metadata, operation)
    }

    /// Tells whether its selectors let a request through.
    pub(super) fn selection(&self, view: &View) -> impl Fn(&Case) -> bool {
        let declaration = self.policy.module.declaration();
        let of_object = declaration.and_then(|it| it.object_selector.as_ref()).map(requirements);
        let of_namespace =
            declaration.and_then(|it| it.namespace_selector.as_ref()).map(requirements);
        move |case| {
            let holds = |selector: &Option<Option<_>>, test: &dyn Fn(&Selector<'_>) -> bool| {
                selector.as_ref().is_none_or(|known| known.as_ref().is_some_and(test))
            };
            holds(&of_object, &|it| selects_object(it, case))
                && holds(&of_namespace, &|it| selects_namespace(it, case, view))
        }
    }
}

fn selects_object(selector: &Selector<'_>, case: &Case) -> bool {
    [&case.object, &case.old].into_iter().any(|it| !it.is_null() && selects(selector, it))
}

fn selects_namespace(selector: &Selector<'_>, case: &Case, view: &View) -> bool {
    if case.target.kind.is("", "Namespace") {
        selects(
            selector,
            if case.operation == Operation::Delete { &case.old } else { &case.object },
        )
    } else {
        case.namespace.is_empty() || selector.matches(view.namespace_labels(&case.namespace))
    }
}

fn selects(selector: &Selector<'_>, object: &Value) -> bool {
    let labels = &object["metadata"]["labels"];
    selector.matches(|key| labels[key].as_str())
}

/// A selector with an unknown operator has none, and matches nothing.
fn requirements(selector: &LabelSelector) -> Option<Selector<'_>> {
    let requirements = selector.match_expressions.iter().map(|expression| {
        Some(Requirement {
            key: &expression.key,
            operator: Operator::named(&expression.operator)?,
            values: expression.values.iter().map(String::as_str).collect(),
        })
    });
    requirements.collect::<Option<_>>().map(Selector)
}
