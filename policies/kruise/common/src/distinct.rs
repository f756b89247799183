//! Strings that may occur only once.

use foldhash::{HashSet, HashSetExt};
use tidegate_kit::{Field, Verdict};

/// Denies each string that an earlier one equals. `among` completes "must be unique among …".
pub fn check<'a>(
    strings: impl Iterator<Item = Field<'a>> + Clone,
    among: &str,
    verdict: &mut Verdict<'_>,
) {
    let count = strings.clone().count();
    // Strings that are made to collide cost only their own request, which has a deadline.
    let mut seen = HashSet::with_capacity(if count > 1 { count } else { 0 });
    for string in strings {
        // A lone string is still read, so that one of the wrong type is denied.
        let text = string.str();
        if count > 1 && !seen.insert(text) {
            verdict
                .refuse(string, format_args!("must be unique among {among}, but repeats {string}"));
        }
    }
}
