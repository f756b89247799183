//! The allocatable amounts as the kubelet reported them.

use koordinator_common::ResourceList;
use tidegate_kit::{Field, Verdict};

use crate::AMPLIFIED;

pub const ANNOTATION: &str = "node.koordinator.sh/raw-allocatable";

/// The amounts to amplify: the node's own if they are news, and otherwise the saved ones.
///
/// A saved `null` turns amplification off.
pub fn save_or_recall<'a>(
    node: Field<'a>,
    old: Field<'a>,
    verdict: &mut Verdict<'_>,
) -> Option<ResourceList<'a>> {
    let (saved, reported) = (node.annotations().at(ANNOTATION), allocatable(node));
    if !saved.exists() || reported != allocatable(old) {
        if !reported.is_empty() {
            verdict.set(saved, reported.to_string());
        }
        return Some(reported);
    }
    let recalled = ResourceList::parse(saved.str()).unwrap_or_else(|| {
        verdict.deny(saved, format_args!("must be {}", ResourceList::DESCRIPTION));
        ResourceList::default()
    });
    (saved.str().trim() != "null").then_some(recalled)
}

pub fn forget(node: Field<'_>, verdict: &mut Verdict<'_>) {
    let annotations = node.annotations();
    // Kubernetes writes no empty map.
    let is_last = annotations.entries().map(|(key, _)| key).eq([ANNOTATION]);
    verdict.remove(if is_last { annotations } else { annotations.at(ANNOTATION) });
}

fn allocatable(node: Field<'_>) -> ResourceList<'_> {
    let mut amounts = ResourceList::read(node.at("status").at("allocatable"));
    amounts.retain(|name, _| AMPLIFIED.contains(&name));
    amounts
}
