//! YAML and JSON as kubectl reads them, with the place of every field.

mod heading;
mod json;
mod scalar;
mod spans;
mod write;
mod yaml;

use std::ops::Range;

pub(crate) use heading::heading;
pub(crate) use json::{decode_json, quoted};
use serde_json::Value;
pub(crate) use spans::Spans;
pub use write::to_yaml;

/// How many lists and mappings may be nested in a document.
pub const MAX_DEPTH: usize = 100;

/// One document, and where its parts are in the text.
pub(crate) struct Document {
    pub value: Value,
    pub spans: Spans,
}

/// Why some text is no document. It never quotes the text.
#[derive(Debug)]
pub(crate) struct SyntaxError {
    pub offset: usize,
    pub message: String,
}

impl SyntaxError {
    fn new(offset: usize, message: impl Into<String>) -> Self {
        Self { offset, message: message.into() }
    }

    fn too_deep(offset: usize) -> Self {
        Self::new(offset, format!("the document is nested more than {MAX_DEPTH} levels deep"))
    }
}

/// Cuts a text at its `---` lines, as kubectl does before it parses.
///
/// A mistake in one part then leaves the others readable, and each can have its own thread.
pub(crate) fn parts(text: &str) -> Vec<Range<usize>> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (dashes, _) in text.match_indices("---") {
        if dashes > 0 && text.as_bytes()[dashes - 1] != b'\n' {
            continue;
        }
        let rest = text[dashes + 3..].split_inclusive('\n').next().unwrap_or_default();
        if matches!(rest.trim_start().chars().next(), None | Some('#')) {
            parts.push(start..dashes);
            start = dashes + 3 + rest.len();
        }
    }
    parts.push(start..text.len());
    parts
}

/// The documents in one of a text's [`parts`], without the empty ones.
pub(crate) fn parse(text: &str, part: Range<usize>) -> Result<Vec<Document>, SyntaxError> {
    let (base, text) = (part.start, &text[part]);
    let inside_brace = text.trim_start().strip_prefix('{').unwrap_or_default();
    let documents = if inside_brace.trim_start().starts_with('"') {
        // YAML's flow style starts alike. The reader that got further knows what was meant.
        json::parse(text, base).or_else(|as_json| {
            yaml::parse(text, base)
                .map_err(|as_yaml| std::cmp::max_by_key(as_yaml, as_json, |error| error.offset))
        })
    } else {
        yaml::parse(text, base)
    };
    Ok(documents?.into_iter().filter(|document| !document.value.is_null()).collect())
}

#[cfg(test)]
pub(crate) mod tests {
    use serde_json::json;

    use super::*;

    #[track_caller]
    pub fn read(text: &str) -> Value {
        parse(text, 0..text.len()).unwrap().remove(0).value
    }

    fn refusal(text: &str) -> String {
        parse(text, 0..text.len()).err().expect("it is refused").message
    }

    #[test]
    fn a_merge_overrides_what_precedes_it_and_its_first_source_wins() {
        assert_eq!(read("{a: 1, <<: {a: 2, b: 1}}"), json!({"a": 2, "b": 1}));
        assert_eq!(read("{<<: [{a: 2}, {a: 3, b: 1}], b: 2}"), json!({"a": 2, "b": 2}));
        assert_eq!(read("{'<<': {a: 1}}"), json!({"<<": {"a": 1}}));
    }

    #[test]
    fn keys_become_strings_and_the_last_of_a_kind_wins() {
        assert_eq!(
            read("{1: a, 1.50: b, y: c, 010: d, e: 1, e: 2}"),
            json!({"1": "a", "1.5": "b", "true": "c", "8": "d", "e": 2})
        );
    }

    #[test]
    fn a_lone_dash_in_flow_style_is_a_string() {
        assert_eq!(read("{a: [-, -f, -], d: -}"), json!({"a": ["-", "-f", "-"], "d": "-"}));
    }

    #[test]
    fn json_may_follow_json() {
        let text = "{\"a\": 1.0}\n{\"a\":\t\"\\ud83d\\ude00\"}";
        let values: Vec<_> =
            parse(text, 0..text.len()).unwrap().into_iter().map(|it| it.value).collect();
        assert_eq!(values, [json!({"a": 1}), json!({"a": "😀"})]);
    }

    #[test]
    fn only_a_bare_line_of_dashes_cuts() {
        let text = "a: ---\n--- # b\nb: |\n  ---\n---";
        let parts: Vec<_> = parts(text).into_iter().map(|part| &text[part]).collect();
        assert_eq!(parts, ["a: ---\n", "b: |\n  ---\n", ""]);
    }

    #[test]
    fn each_refusal_names_its_cause() {
        let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
        let doubling = (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1));
        assert!(read(&nested(MAX_DEPTH)).is_array());
        for (text, cause) in [
            (nested(MAX_DEPTH + 1), "levels deep"),
            (nested(5000), "levels deep"),
            (format!("{{\"a\": {}}}", nested(5000)), "levels deep"),
            (format!("a: &a {}\nb: [[*a]]", nested(MAX_DEPTH - 1)), "levels deep"),
            (format!("a0: &a0 x\n{}", doubling.collect::<String>()), "aliases"),
            ("a: &a [*a]".into(), "contains itself"),
            ("{~: a}".into(), "a key must be"),
            ("a: {<<: 1}".into(), "merge"),
            ("a: .inf".into(), "infinite"),
            ("a: !!int b".into(), "tag"),
        ] {
            let message = refusal(&text);
            assert!(message.contains(cause), "{text:.40}: {message}");
        }
    }
}
