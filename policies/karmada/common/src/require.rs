//! Requirements that recur. As in Go, an absent number is 0 and an absent string is empty.

use std::{fmt, ops::RangeInclusive};

use tidegate_kit::{Field, Verdict};

/// Denies a 32-bit number below `least`.
pub fn at_least(field: Field<'_>, least: i32, verdict: &mut Verdict<'_>) {
    let holds = field.int32().unwrap_or(0) >= least;
    verdict.require(holds, field, format_args!("must be at least {least}"));
}

/// Denies a 32-bit number that is set and is not above zero.
pub fn positive_if_set(field: Field<'_>, verdict: &mut Verdict<'_>) {
    if field.is_set() {
        at_least(field, 1, verdict);
    }
}

/// Denies a 32-bit number outside `range`.
pub fn within(field: Field<'_>, range: RangeInclusive<i32>, verdict: &mut Verdict<'_>) {
    let holds = range.contains(&field.int32().unwrap_or(0));
    verdict.require(
        holds,
        field,
        format_args!("must be from {} to {}", range.start(), range.end()),
    );
}

/// Denies a number that is no TCP or UDP port.
pub fn port_number(field: Field<'_>, verdict: &mut Verdict<'_>) {
    within(field, 1..=65535, verdict);
}

/// Denies an upper limit below the lower one, if both are set.
pub fn ordered_limits(parent: Field<'_>, lower: &str, upper: &str, verdict: &mut Verdict<'_>) {
    let upper = parent.at(upper);
    if let (Some(least), Some(most)) = (parent.at(lower).int(), upper.int()) {
        verdict.require(least <= most, upper, format_args!("must be at least {lower} ({least})"));
    }
}

/// Denies a string that is none of `choices`.
pub fn one_of(field: Field<'_>, choices: &[&str], verdict: &mut Verdict<'_>) {
    let listed = fmt::from_fn(|f| {
        choices.iter().enumerate().try_for_each(|(position, choice)| match position {
            0 => f.write_str(choice),
            _ if position + 1 == choices.len() => write!(f, " or {choice}"),
            _ => write!(f, ", {choice}"),
        })
    });
    verdict.require(choices.contains(&field.str()), field, format_args!("must be {listed}"));
}

/// Denies an object unless exactly one of two members `is_given`.
pub fn either<'a>(
    object: Field<'a>,
    [first, second]: [&str; 2],
    is_given: fn(Field<'a>) -> bool,
    verdict: &mut Verdict<'_>,
) {
    let found = match (is_given(object.at(first)), is_given(object.at(second))) {
        (true, true) => "both",
        (false, false) => "neither",
        _ => return,
    };
    verdict.refuse(object, format_args!("must have either {first} or {second}, but has {found}"));
}
