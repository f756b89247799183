//! Kubernetes' own treatment of pods, as far as the policies' verdicts hang on it.

use serde_json::{Map, Value};
use tidegate_declaration::Operation;
use tidegate_kit::quantity::{self, Quantity};

use super::{
    api_server::member,
    case::{Case, finding},
    view::View,
};
use crate::{Finding, Path, Segment, kinds::text, schema::describe};

const CONTAINER_LISTS: [&str; 2] = ["containers", "initContainers"];

/// Spells quantities as Kubernetes does, and requests what is only limited.
pub fn default_resources(pod: &mut Value) {
    for resources in container_resources(pod) {
        normalise(resources);
        fill(resources, "requests", &resources["limits"].clone());
    }
    let is_requested = |name: &str| {
        containers(pod)
            .any(|(.., container)| container["resources"]["requests"].get(name).is_some())
    };
    let limits =
        amounts(&pod["spec"]["resources"]["limits"]).filter(|(name, _)| !is_requested(name));
    let unrequested = limits.map(|(name, limit)| (name.clone(), limit.clone())).collect();
    if let Some(resources) = pod.get_mut("spec").and_then(|spec| spec.get_mut("resources")) {
        fill(resources, "requests", &Value::Object(unrequested));
        normalise(resources);
    }
}

/// Refuses amounts that are none, are negative, or ask for more than their limit.
pub fn check_resources(pod: &Value) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (list, index, container) in containers(pod) {
        let resources = &container["resources"];
        for side in ["limits", "requests"] {
            for (name, written) in amounts(&resources[side]) {
                let limit = &resources["limits"][name];
                let requirement = match (read(written), read(limit)) {
                    _ if side == "requests" && written == limit => continue,
                    (None, _) => quantity::DESCRIPTION.into(),
                    (Some(amount), _) if amount.is_negative() => "zero or more".into(),
                    (Some(amount), Some(limit)) if amount > limit => {
                        format!("at most its limit, {limit}")
                    }
                    _ => continue,
                };
                let mut path = vec!["spec".into(), list.into(), Segment::Index(index)];
                path.extend(["resources", side, name].map(Segment::from));
                let message = format!("must be {requirement}, but is {}", describe(written));
                findings.push(Finding::new(Path(path), message));
            }
        }
    }
    findings
}

impl Case {
    /// The built-in admission plugins LimitRanger, as far as it sets defaults, and Priority.
    pub(super) fn admit_pod(&mut self, view: &View) {
        if self.is_new_pod() {
            self.apply_limit_ranges(view);
            self.resolve_priority(view);
        }
    }

    /// The PriorityClass that a new pod names, if nothing says what its value is.
    pub(super) fn find_unknown_class(&self, view: &View) -> Option<&str> {
        let class = self.is_new_pod().then(|| text(&self.object["spec"]["priorityClassName"]));
        class.filter(|class| !class.is_empty() && view.priority_class(class).is_none())
    }

    fn is_new_pod(&self) -> bool {
        self.target.kind.is("", "Pod")
            && self.operation == Operation::Create
            && !self.target.is_review
    }

    fn apply_limit_ranges(&mut self, view: &View) {
        let ranges = view.limit_ranges(&self.namespace);
        let limits = ranges.filter_map(|range| range["spec"]["limits"].as_array()).flatten();
        for limit in limits.filter(|limit| limit["type"] == "Container") {
            for resources in container_resources(self.object.edit()) {
                // A LimitRange's own defaults follow from one another in this order.
                for source in ["default", "max"] {
                    fill(resources, "limits", &limit[source]);
                }
                for source in ["defaultRequest", "default", "max", "min"] {
                    fill(resources, "requests", &limit[source]);
                }
                normalise(resources);
            }
        }
    }

    fn resolve_priority(&mut self, view: &View) {
        let spec = &self.object["spec"];
        let name = text(&spec["priorityClassName"]);
        let class = view.priority_class(name);
        let priority = match class {
            Some(class) => class["value"].clone(),
            None if name.is_empty() => 0.into(),
            // `kubectl get` prints the value that the class had.
            None => spec["priority"].as_i64().unwrap_or(self.assumed_priority).into(),
        };
        let mut fields = vec![("priority", priority)];
        match class {
            Some(class) => fields.extend([
                ("preemptionPolicy", class["preemptionPolicy"].clone()),
                ("priorityClassName", class["metadata"]["name"].clone()),
            ]),
            None if spec["preemptionPolicy"].is_null() => {
                fields.push(("preemptionPolicy", "PreemptLowerPriority".into()));
            }
            None => {}
        }
        for (key, value) in fields {
            let given = &self.object["spec"][key];
            if given.is_null() || given == "" {
                if let Some(field) = member(self.object.edit(), &["spec", key]) {
                    *field = value;
                }
            } else if *given != value {
                let message = format!(
                    "must be left out or be {value}, as it follows from priorityClassName, but is {}",
                    describe(given)
                );
                self.refuse([finding(&["spec", key], message)]);
            }
        }
    }
}

fn containers(pod: &Value) -> impl Iterator<Item = (&'static str, usize, &Value)> {
    CONTAINER_LISTS.into_iter().flat_map(|list| {
        let items = pod["spec"][list].as_array().into_iter().flatten();
        items.enumerate().map(move |(index, container)| (list, index, container))
    })
}

fn container_resources(pod: &mut Value) -> impl Iterator<Item = &mut Value> {
    (pod.get_mut("spec").and_then(Value::as_object_mut).into_iter().flatten())
        .filter(|(key, _)| CONTAINER_LISTS.contains(&key.as_str()))
        .filter_map(|(_, list)| list.as_array_mut())
        .flatten()
        .filter_map(|container| container.get_mut("resources"))
}

fn amounts(list: &Value) -> impl Iterator<Item = (&String, &Value)> {
    list.as_object().into_iter().flatten()
}

/// Gives one side of some resources the amounts that it lacks.
fn fill(resources: &mut Value, side: &str, defaults: &Value) {
    for (name, default) in amounts(defaults) {
        if let Some(amount @ Value::Null) = member(resources, &[side, name]) {
            *amount = default.clone();
        }
    }
}

fn normalise(resources: &mut Value) {
    let sides = resources.as_object_mut().into_iter().flat_map(Map::values_mut);
    for written in sides.filter_map(Value::as_object_mut).flat_map(Map::values_mut) {
        let amount = if written.is_null() { Some(Quantity::ZERO) } else { read(written) };
        // Kubernetes rounds up to thousandths, which no amount near the largest has.
        if let Some(amount) = amount.filter(|amount| i64::try_from(amount.units()).is_ok()) {
            *written = Quantity::from_milli(amount.milli(), amount.format()).to_string().into();
        }
    }
}

fn read(amount: &Value) -> Option<Quantity> {
    match amount {
        Value::String(text) => text.trim().parse().ok(),
        Value::Number(number) => number.to_string().parse().ok(),
        _ => None,
    }
}
