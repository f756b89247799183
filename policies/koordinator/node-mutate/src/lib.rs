//! Multiplies a node's allocatable cpu and memory by its amplification ratios.

mod ratios;
mod raw;

use koordinator_common::resource::{CPU, MEMORY};
use tidegate_kit::{Operation, Request, Verdict};

const AMPLIFIED: [&str; 2] = [CPU, MEMORY];

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, verdict: &mut Verdict<'_>) {
    if (request.operation, request.kind(), request.subresource())
        != (Operation::Update, "Node", "status")
    {
        return;
    }
    let node = request.object;
    if node.annotations().at(ratios::ANNOTATION).str().is_empty() {
        raw::forget(node, verdict);
    } else if node.at("status").at("allocatable").is_set()
        && let Some(raw) = raw::save_or_recall(node, request.old_object, verdict)
    {
        ratios::amplify(node, &raw, verdict);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tidegate_kit::trial::{Outcome, Trial};

    use super::{POLICY, ratios, raw};

    fn steady_update(ratios: &str, raw: &str) -> Outcome {
        let node = json!({
            "apiVersion": "v1", "kind": "Node",
            "metadata": {"annotations": {ratios::ANNOTATION: ratios, raw::ANNOTATION: raw}},
            "status": {"allocatable": {"cpu": "8000m"}},
        });
        Trial::update(&POLICY, node.clone(), node).with("subResource", "status").run()
    }

    #[test]
    fn a_denial_lists_every_violation() {
        let expected = [
            r#"metadata.annotations["node.koordinator.sh/raw-allocatable"]: must be a JSON object of quantities, such as {"cpu":"2"}, but is "4""#,
            r#"metadata.annotations["node.koordinator.sh/resource-amplification-ratio"]: must be a JSON object of numbers, such as {"cpu":1.5}, but is "2""#,
        ];
        assert_eq!(steady_update("2", "4").denial(), Some(&*expected.join("; ")));
    }

    #[test]
    fn an_amount_that_is_already_amplified_keeps_its_spelling() {
        assert_eq!(steady_update(r#"{"cpu":2}"#, r#"{"cpu":"4"}"#).changed(), None);
    }

    #[test]
    fn a_result_beyond_64_bits_is_denied() {
        let outcome = steady_update(r#"{"cpu":1e300}"#, r#"{"cpu":"4"}"#);
        assert!(
            outcome.denial().unwrap().contains("must keep the cpu of 4 below 2^63 thousandths")
        );
    }
}
