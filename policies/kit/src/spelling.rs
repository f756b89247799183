//! Help with misspelt names.

use serde_json::Value;

/// The candidate that is the fewest typing slips away from `given`.
pub fn nearest<'a>(given: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    candidates.into_iter().min_by_key(|candidate| slips(given, candidate))
}

/// How many letters are wrong, missing, extra or swapped, whatever their case.
pub fn slips(given: &str, right: &str) -> usize {
    // The distance is quadratic, and no right name is longer than this.
    let given: String = given.chars().take(100).map(|letter| letter.to_ascii_lowercase()).collect();
    strsim::osa_distance(&given, &right.to_ascii_lowercase())
}

/// Says that there is no `what` called `given`, and names the nearest one that there is.
pub fn unknown<'a>(
    what: &str,
    given: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> String {
    let unknown = format!("there is no {what} {}", Value::from(given));
    match nearest(given, candidates) {
        Some(nearest) => format!("{unknown}; did you mean {nearest}?"),
        None => format!("{unknown}, nor any other"),
    }
}
