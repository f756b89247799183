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
        let of_object = declaration.and_then(|it| it.object_selector.as_ref()).map(Test::of);
        let of_namespace = declaration.and_then(|it| it.namespace_selector.as_ref()).map(Test::of);
        move |case| {
            of_object.as_ref().is_none_or(|test| test.passes_object(case))
                && of_namespace.as_ref().is_none_or(|test| test.passes_namespace(case, view))
        }
    }
}

/// A selector, ready for many requests. With an unknown operator there is none, and no labels pass.
struct Test<'a>(Option<Selector<'a>>);

impl<'a> Test<'a> {
    fn of(selector: &'a LabelSelector) -> Self {
        let requirements = selector.match_expressions.iter().map(|expression| {
            Some(Requirement {
                key: &expression.key,
                operator: Operator::named(&expression.operator)?,
                values: expression.values.iter().map(String::as_str).collect(),
            })
        });
        Self(requirements.collect::<Option<_>>().map(Selector))
    }

    fn passes_object(&self, case: &Case) -> bool {
        [&case.object, &case.old].into_iter().any(|it| !it.is_null() && self.passes(labels(it)))
    }

    fn passes_namespace(&self, case: &Case, view: &View) -> bool {
        if case.target.kind.is("", "Namespace") {
            self.passes(labels(if case.operation == Operation::Delete {
                &case.old
            } else {
                &case.object
            }))
        } else {
            case.namespace.is_empty() || self.passes(view.namespace_labels(&case.namespace))
        }
    }

    fn passes<'l>(&self, label: impl Fn(&str) -> Option<&'l str>) -> bool {
        self.0.as_ref().is_some_and(|selector| selector.matches(label))
    }
}

fn labels<'a>(object: &'a Value) -> impl Fn(&str) -> Option<&'a str> {
    let labels = &object["metadata"]["labels"];
    move |key| labels[key].as_str()
}
