//! Which pods a marker is for.

use foldhash::HashMap;

use tidegate_kit::{Field, Verdict};

pub fn check(selector: Field<'_>, verdict: &mut Verdict<'_>) {
    if selector.at("matchLabels").has_no_entries() && selector.at("matchExpressions").has_no_items()
    {
        verdict.refuse(
            selector,
            "must have matchLabels or matchExpressions, but has no entry in either",
        );
    }
    tidegate_kit::selector::check(selector, verdict);
}

/// Upstream compares structure and not meaning: a list's order counts, and empty is not absent.
pub fn check_unchanged(new: Field<'_>, old: Field<'_>, verdict: &mut Verdict<'_>) {
    let same = new.raw() == old.raw()
        || same_labels(new.at("matchLabels"), old.at("matchLabels"))
            && same_list(new.at("matchExpressions"), old.at("matchExpressions"), same_expression);
    if !same {
        verdict.refuse(
            new,
            format_args!(
                "must stay {} once the marker exists, but is {}",
                old.to_value(),
                new.to_value()
            ),
        );
    }
}

fn same_labels(new: Field<'_>, old: Field<'_>) -> bool {
    fn read(labels: Field<'_>) -> Option<HashMap<&str, &str>> {
        Some(labels.if_set()?.entries().map(|(key, value)| (key, value.str())).collect())
    }
    read(new) == read(old)
}

fn same_expression(new: Field<'_>, old: Field<'_>) -> bool {
    same_text(new.at("key"), old.at("key"))
        && same_text(new.at("operator"), old.at("operator"))
        && same_list(new.at("values"), old.at("values"), same_text)
}

fn same_list(new: Field<'_>, old: Field<'_>, same_item: fn(Field<'_>, Field<'_>) -> bool) -> bool {
    new.is_set() == old.is_set()
        && new.items().count() == old.items().count()
        && new.items().zip(old.items()).all(|(new, old)| same_item(new, old))
}

fn same_text(new: Field<'_>, old: Field<'_>) -> bool {
    new.str() == old.str()
}
