//! Keeps a pod on the nodes of its quota's tree.

use koordinator_common::quota::{self, Quota, Quotas};
use serde_json::{Value, json};
use tidegate_kit::{Field, Request};

use crate::{
    draft::{Draft, list_at, object_at},
    reads,
};

const REQUIRED: &[&str] =
    &["spec", "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution"];

pub fn confine(pod: Field<'_>, request: &Request<'_>, draft: &mut Draft<'_>) {
    let requirements = node_selector(pod, request).map(requirements).unwrap_or_default();
    if requirements.is_empty() {
        return;
    }
    let terms = list_at(draft.object(REQUIRED), "nodeSelectorTerms");
    if terms.is_empty() {
        terms.push(Value::Null);
    }
    for term in terms {
        list_at(object_at(term, &[]), "matchExpressions").extend_from_slice(&requirements);
    }
}

fn node_selector<'a>(pod: Field<'_>, request: &'a Request<'a>) -> Option<Field<'a>> {
    let tree = quota_of(pod, request).map(Quota::tree).filter(|tree| !tree.is_empty())?;
    let profiles = request.list(reads::ELASTIC_QUOTA_PROFILE.labelled(quota::TREE_ID, tree));
    profiles.first().map(|profile| profile.at("spec").at("nodeSelector"))
}

/// Unlike in validation, the namespace's namesake may be anywhere and an unknown label falls back.
fn quota_of<'a>(pod: Field<'_>, request: &'a Request<'a>) -> Option<Quota<'a>> {
    let quotas = Quotas::new(request, reads::ELASTIC_QUOTA);
    let namespace =
        Some(pod.namespace()).filter(|own| !own.is_empty()).unwrap_or(request.namespace());
    let name = pod.labels().get(quota::NAME).filter(|name| !name.is_empty()).unwrap_or(namespace);
    quotas.find(name).or_else(|| quotas.listing(namespace).first().copied())
}

fn requirements(selector: Field<'_>) -> Vec<Value> {
    let requirement = |key: &str, operator: &str, values: Vec<&str>| {
        if values.is_empty() {
            json!({"key": key, "operator": operator})
        } else {
            json!({"key": key, "operator": operator, "values": values})
        }
    };
    let labels = selector.at("matchLabels").entries();
    let expressions = selector.at("matchExpressions").items().map(|expression| {
        let values = expression.at("values").items().map(Field::str).collect();
        requirement(expression.at("key").str(), expression.at("operator").str(), values)
    });
    labels
        .map(|(key, value)| requirement(key, "In", vec![value.str()]))
        .chain(expressions)
        .collect()
}
