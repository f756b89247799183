//! A manifest's type, where its text shows that without being parsed.

use std::iter::once;

use super::scalar;

const KEYS: [&str; 2] = ["apiVersion", "kind"];

/// The `apiVersion` and `kind` that the parser will find in a text, unless it finds none.
///
/// This knows one document in block style with bare keys, which is how nearly all are written. Only
/// the parser can tell what any other text means.
pub fn heading(text: &str) -> Option<[&str; 2]> {
    let mut found = [None; 2];
    let mut starts = member_starts(text).peekable();
    while let Some(start) = starts.next() {
        let member = &text[start..starts.peek().copied().unwrap_or(text.len())];
        let (key, value) = member.split_once(':')?;
        let is_bare =
            key.bytes().all(|byte| byte.is_ascii_alphanumeric()) && value.starts_with([' ', '\n']);
        // A List has other objects in it.
        if !is_bare || key == "items" {
            return None;
        }
        if let Some(position) = KEYS.iter().position(|&it| it == key)
            && found[position].replace(word(value)?).is_some()
        {
            return None;
        }
    }
    Some([found[0]?, found[1]?])
}

/// Where the first line with content starts, and each later one that is not inside a member.
fn member_starts(text: &str) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    let lines = once(0).chain(memchr::memchr_iter(b'\n', bytes).map(|end| end + 1));
    let mut filled = lines.filter(|&start| !matches!(bytes[start..], [] | [b'#' | b'\n', ..]));
    let first = filled.next();
    first
        .into_iter()
        .chain(filled.filter(|&start| !matches!(bytes[start..], [b' ', ..] | [b'-', b' ', ..])))
}

/// A value that is a string of letters, digits, dots, dashes and slashes.
fn word(value: &str) -> Option<&str> {
    let value = value.trim_matches([' ', '\n']);
    let unquoted = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    let plain = || (scalar::resolve(value) == Ok(None)).then_some(value);
    let text = unquoted('"').or_else(|| unquoted('\'')).or_else(plain)?;
    let is_word = text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-./".contains(&byte));
    is_word.then_some(text)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    use super::*;
    use crate::syntax::parse;

    const USUAL: &str =
        "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  a: b\n";
    const ODD_LINES: &str = r#"kind: Pod|"kind": Pod|? kind|: Pod|kind : Pod|&k kind: Pod|kind: &k Pod|kind: !!binary UG9k|kind: "P\x6fd"|kind:|kind: y|<<: {kind: Pod}|  List|  kind: Pod|a: "|  a: "|  "|b: "|a: >|a: [|  ]| {|{|}| }| ,|- kind: Pod|  - a|-|...|--- a|%YAML 1.2|# a||	a: b| a: b|apiVersion: v1|items: []"#;

    #[test]
    fn usual_manifests_have_one() {
        let rendered = "# Source: web.yaml\n\nrules:\n- kind: Pod\nkind: 'Deployment'\napiVersion: \"apps/v1\"";
        for text in [USUAL, rendered] {
            assert_eq!(heading(text), Some(["apps/v1", "Deployment"]));
        }
    }

    #[test]
    fn the_parser_never_finds_another() {
        let odd: Vec<_> = ODD_LINES.split('|').collect();
        let (mut random, mut compared) = (ChaCha8Rng::seed_from_u64(1), 0);
        for round in 0..50_000 {
            let mut lines: Vec<_> = USUAL.lines().collect();
            for _ in 0..=round % 5 {
                let mut pick = |count: usize| usize::from(random.random::<u16>()) % count;
                let place = pick(lines.len() + 1);
                lines.splice(place..(place + pick(2)).min(lines.len()), [odd[pick(odd.len())]]);
            }
            let text = lines.join("\n");
            let Some(seen) = heading(&text) else { continue };
            let Ok(documents) = parse(&text, 0..text.len()) else { continue };
            let [document] = &documents[..] else { panic!("not one document: {text}") };
            // A line that only looks like a key stands in a string, and the real key is then missing.
            for (key, seen) in KEYS.into_iter().zip(seen) {
                assert!(document.value.get(key).is_none_or(|it| it == seen), "{text}");
            }
            assert!(document.value.get("items").is_none(), "{text}");
            compared += 1;
        }
        assert!(compared > 1000, "{compared}");
    }
}
