//! YAML that kubectl reads back as the same value, which a YAML 1.2 writer does not promise.

use std::fmt::Write;

use serde_json::Value;

use super::scalar;

/// A value in block style, ending in a line feed.
pub fn to_yaml(value: &Value) -> String {
    let mut out = String::new();
    write(value, 0, &mut out);
    out
}

/// Writes a value whose first line is already indented.
fn write(value: &Value, indent: usize, out: &mut String) {
    let start_line = |position: usize, out: &mut String| {
        out.extend(std::iter::repeat_n(' ', if position == 0 { 0 } else { indent }));
    };
    match value {
        Value::Object(members) if is_block(value) => {
            for (position, (key, member)) in members.iter().enumerate() {
                start_line(position, out);
                write_text(key, out);
                let inner = if member.is_array() { indent } else { indent + 2 };
                if is_block(member) {
                    out.push_str(":\n");
                    out.extend(std::iter::repeat_n(' ', inner));
                } else {
                    out.push_str(": ");
                }
                write(member, inner, out);
            }
        }
        Value::Array(items) if is_block(value) => {
            for (position, item) in items.iter().enumerate() {
                start_line(position, out);
                out.push_str("- ");
                write(item, indent + 2, out);
            }
        }
        Value::String(text) => {
            write_text(text, out);
            out.push('\n');
        }
        other => _ = writeln!(out, "{other}"),
    }
}

fn is_block(value: &Value) -> bool {
    match value {
        Value::Object(members) => !members.is_empty(),
        Value::Array(items) => !items.is_empty(),
        _ => false,
    }
}

fn write_text(text: &str, out: &mut String) {
    if is_plain(text) {
        return out.push_str(text);
    }
    let needs_escape = |letter: char| {
        letter.is_control()
            || matches!(letter, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
    };
    if text.contains(['"', '\\']) && !text.contains(needs_escape) {
        _ = write!(out, "'{}'", text.replace('\'', "''"));
        return;
    }
    for letter in Value::from(text).to_string().chars() {
        if needs_escape(letter) {
            _ = write!(out, "\\u{:04x}", u32::from(letter));
        } else {
            out.push(letter);
        }
    }
}

fn is_plain(text: &str) -> bool {
    // Other readers take these for dates and numbers in base 60.
    let is_clocklike = text.bytes().all(|byte| b"0123456789-:.TZ+ ".contains(&byte));
    text.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '/')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./:,=@+() ".contains(&byte))
        && !text.ends_with([':', ' '])
        && !text.contains(": ")
        && !is_clocklike
        && scalar::resolve(text) == Ok(None)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::syntax::tests::read;

    #[test]
    fn it_looks_like_kubectl_output() {
        let value =
            json!({"spec": {"items": [{"a": "web:1", "b": []}, ["y"]], "json": "{\"a\":1}"}});
        assert_eq!(
            to_yaml(&value),
            "spec:\n  items:\n  - a: web:1\n    b: []\n  - - \"y\"\n  json: '{\"a\":1}'\n"
        );
    }

    #[test]
    fn any_text_reads_back_as_a_key_and_as_a_value() {
        let pieces = [
            "", "a", "y", "0", "1_", "0o7", "e3", ":", " ", "#", "-", "'", "\"", "\\", "\n",
            "\u{85}", "é", "<<", "~",
        ];
        for first in pieces {
            for (second, third) in pieces.iter().flat_map(|second| pieces.map(|it| (second, it))) {
                let text = [first, second, third].concat();
                let value = json!({&text: [&text]});
                assert_eq!(read(&to_yaml(&value)), value);
            }
        }
    }
}
