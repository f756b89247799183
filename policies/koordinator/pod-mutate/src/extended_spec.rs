//! Repeats the containers' batch amounts in an annotation, where the container runtime sees them.

use koordinator_common::{
    embedded,
    resource::{BATCH_CPU, BATCH_MEMORY},
};
use serde_json::{Value, json};
use tidegate_kit::{Document, Field, Shape, Verdict};

use crate::{
    draft::{ANNOTATIONS, Draft, object_at},
    resources::Resources,
    schema::{RESOURCES, Schema},
};

const SPEC: &str = "node.koordinator.sh/extended-resource-spec";

pub fn record(
    pod: Field<'_>,
    resources: &Resources<'_>,
    draft: &mut Draft<'_>,
    verdict: &mut Verdict<'_>,
) {
    let Some(recorded) = pod.annotations().get(SPEC).map_or(Some(Value::Null), containers_in)
    else {
        return verdict.refuse(
            draft.original.annotations().at(SPEC),
            format_args!(
                "must be absent, or a JSON object with the limits and requests of containers, \
                 but is {}",
                pod.annotations().at(SPEC)
            ),
        );
    };
    let containers = batch_amounts(resources);
    if containers != recorded {
        let spec = if containers.is_null() { json!({}) } else { json!({"containers": containers}) };
        draft.set(ANNOTATIONS, SPEC, spec.to_string());
    }
}

/// The annotation's `containers`, unless it is broken.
fn containers_in(annotation: &str) -> Option<Value> {
    let document = Document::parse(annotation).ok()?;
    let containers =
        embedded::member(embedded::shaped(document.root(), Shape::Object)?, "containers");
    Schema::Map(&RESOURCES).misfit(containers).is_none().then(|| containers.to_value())
}

/// The amounts by container, side and resource, or `null` if there are none.
fn batch_amounts(resources: &Resources<'_>) -> Value {
    let mut containers = Value::Null;
    for container in &resources.containers {
        for (side, amounts) in container.sides() {
            for name in [BATCH_CPU, BATCH_MEMORY] {
                if let Some(amount) = amounts.get(name) {
                    object_at(&mut containers, &[container.name, side])
                        .insert(name.to_owned(), amount.to_string().into());
                }
            }
        }
    }
    containers
}
