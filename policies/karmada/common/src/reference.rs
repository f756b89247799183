//! References to other objects.

use tidegate_kit::{Field, Verdict, names::Syntax};

/// A name that can stand between two slashes of a URL.
pub const PATH_SEGMENT: Syntax = Syntax {
    accepts: |text| !matches!(text, "" | "." | "..") && !text.contains(['/', '%']),
    description: r#"a name without "/" or "%", other than "." and "..""#,
};

/// Checks the `kind` and `name` of a reference.
pub fn check(reference: Field<'_>, verdict: &mut Verdict<'_>) {
    PATH_SEGMENT.check(reference.at("kind"), verdict);
    PATH_SEGMENT.check(reference.at("name"), verdict);
}
