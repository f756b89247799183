//! The ratios, and the amounts that they give.

use koordinator_common::{ResourceList, embedded};
use tidegate_kit::{Document, Field, Shape, Verdict, quantity::Quantity};

use crate::AMPLIFIED;

pub const ANNOTATION: &str = "node.koordinator.sh/resource-amplification-ratio";

pub fn amplify(node: Field<'_>, raw: &ResourceList<'_>, verdict: &mut Verdict<'_>) {
    let annotation = node.annotations().at(ANNOTATION);
    let Some(ratios) = parse(annotation.str()) else {
        return verdict
            .deny(annotation, r#"must be a JSON object of numbers, such as {"cpu":1.5}"#);
    };
    for (name, ratio) in AMPLIFIED.into_iter().zip(ratios).filter(|&(_, ratio)| ratio > 1.0) {
        let Some(raw) = raw.get(name) else { continue };
        let allocatable = node.at("status").at("allocatable").at(name);
        match multiply(raw, ratio).map(|amount| amount.to_string()) {
            None => verdict.deny(
                annotation,
                format_args!("must keep the {name} of {raw} below 2^63 thousandths"),
            ),
            Some(amount) if allocatable.quantity().is_some_and(|now| now.to_string() == amount) => {
            }
            Some(amount) => verdict.set(allocatable, amount),
        }
    }
}

/// The ratio of each amplified resource, or 0. Those of other resources must be numbers too.
fn parse(json: &str) -> Option<[f64; AMPLIFIED.len()]> {
    let (document, mut ratios) = (Document::parse(json).ok()?, [0.0; AMPLIFIED.len()]);
    for (name, written) in embedded::shaped(document.root(), Shape::Object)?.entries() {
        let ratio = written.if_set().map_or(Some(0.0), |ratio| ratio.to_value().as_f64())?;
        if let Some(position) = AMPLIFIED.iter().position(|&amplified| amplified == name) {
            ratios[position] = ratio;
        }
    }
    Some(ratios)
}

/// The product, if its milli value fits the 64 bits that the scheduler has for it.
#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_precision_loss,
    reason = "upstream truncates a product of floats, and must get the same amount"
)]
fn multiply(amount: Quantity, ratio: f64) -> Option<Quantity> {
    let milli = i64::try_from((amount.milli() as f64 * ratio) as i128).ok()?;
    Some(Quantity::from_milli(milli.into(), amount.format()))
}
