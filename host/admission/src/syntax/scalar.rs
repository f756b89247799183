//! What an unquoted scalar means to kubectl: YAML 1.1, with Go's integers and without base 60.

use serde_json::{Number, Value};

/// The value of a scalar that is not a string.
pub fn resolve(text: &str) -> Result<Option<Value>, &'static str> {
    Ok(match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            Some(true.into())
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Some(false.into())
        }
        _ if !text.starts_with(|first| matches!(first, '0'..='9' | '+' | '-' | '.')) => None,
        _ if matches!(text, ".nan" | ".NaN" | ".NAN")
            || matches!(unsigned(text), ".inf" | ".Inf" | ".INF") =>
        {
            return Err("an infinite or undefined number has no JSON form; quote it");
        }
        _ if text.starts_with("._") => None,
        _ => number(&text.replace('_', "")).map(Value::Number),
    })
}

/// A number in any of YAML's spellings, which include JSON's.
pub fn number(text: &str) -> Option<Number> {
    let is_numeral = |byte| matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E');
    integer(text).or_else(|| {
        let float: f64 = text.bytes().all(is_numeral).then(|| text.parse().ok())??;
        // kubectl sends a whole float as an integer.
        #[expect(clippy::cast_possible_truncation, reason = "it is whole and in range")]
        let whole = (float.fract() == 0.0 && float.abs() < 9e18).then_some(float as i64);
        whole.map(Number::from).or_else(|| Number::from_f64(float))
    })
}

fn integer(text: &str) -> Option<Number> {
    let (radix, digits) = match unsigned(text).split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0o" | "0O", digits)) => (8, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        Some((first, _)) if first.starts_with('0') => (8, unsigned(text)),
        _ => (10, unsigned(text)),
    };
    let size = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    if text.starts_with('-') {
        0_i64.checked_sub_unsigned(size).map(Number::from)
    } else {
        Some(size.into())
    }
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::syntax::tests::read;

    #[test]
    fn scalars_mean_what_they_mean_to_kubectl() {
        assert_eq!(
            read("[010, 0o10, 08, 0x1F, -0b11, 1_000, +5, .5, 5., 1e3, 1.0, 9223372036854775807]"),
            json!([8, 8, 8, 31, -3, 1000, 5, 0.5, 5, 1000, 1, i64::MAX])
        );
        assert_eq!(read("[y, N, on, OFF, ~, Null]"), json!([true, false, true, false, null, null]));
        assert_eq!(
            read("[!!str 1, !!int '1', !!binary aGk=, !mine 1, 'yes']"),
            json!(["1", 1, "hi", "1", "yes"])
        );
        for text in ["1:30", "2001-01-01", "yEs", "1e999", "_1", "._5", "0x", "1.2.3", "-inf", "+"]
        {
            assert_eq!(read(text), text);
        }
    }
}
