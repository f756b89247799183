//! Kubernetes' grammars for names, labels and annotations.

use serde_json::Value;

use crate::{Field, Verdict};

const MAX_ANNOTATION_BYTES: usize = 256 * 1024;

/// A grammar, and how to put it to a user.
#[derive(Clone, Copy)]
pub struct Syntax {
    /// Whether a text follows the grammar.
    pub accepts: fn(&str) -> bool,
    /// What completes "must be …".
    pub description: &'static str,
}

impl Syntax {
    /// Denies a string field that does not follow the grammar. An absent one is the empty string.
    pub fn check(self, field: Field<'_>, verdict: &mut Verdict<'_>) {
        verdict.require(
            (self.accepts)(field.str()),
            field,
            format_args!("must be {}", self.description),
        );
    }

    /// Denies a map's member whose key does not follow the grammar.
    pub fn check_key(self, key: &str, member: Field<'_>, verdict: &mut Verdict<'_>) {
        if !(self.accepts)(key) {
            verdict.refuse(
                member,
                format_args!("the key must be {}, but is {}", self.description, Value::from(key)),
            );
        }
    }
}

/// An RFC 1123 label, such as a namespace's name.
pub const DNS_LABEL: Syntax = Syntax {
    accepts: |text| text.len() <= 63 && is_dns_part(text),
    description: "1 to 63 lowercase letters, digits and dashes, with no dash at either end",
};

/// An RFC 1035 label, such as a Service's name.
pub const DNS_1035_LABEL: Syntax = Syntax {
    accepts: |text| {
        (DNS_LABEL.accepts)(text) && text.starts_with(|first: char| first.is_ascii_lowercase())
    },
    description: "1 to 63 lowercase letters, digits and dashes, starting with a letter and not ending in a dash",
};

/// An RFC 1123 subdomain, such as most objects' names.
pub const DNS_SUBDOMAIN: Syntax = Syntax {
    accepts: |text| text.len() <= 253 && text.split('.').all(is_dns_part),
    description: "a DNS name of at most 253 lowercase letters, digits, dashes and dots, each part starting and ending with a letter or digit",
};

/// A qualified name, such as a label's key.
pub const LABEL_KEY: Syntax = Syntax {
    accepts: |text| match text.split_once('/') {
        Some((prefix, name)) => (DNS_SUBDOMAIN.accepts)(prefix) && is_label_word(name),
        None => is_label_word(text),
    },
    description: "1 to 63 letters, digits, dashes, underscores and dots, starting and ending with a letter or digit, after an optional DNS name and slash",
};

/// An annotation's key: as a label's, but its prefix may have capitals.
pub const ANNOTATION_KEY: Syntax =
    Syntax { accepts: |text| (LABEL_KEY.accepts)(&text.to_ascii_lowercase()), ..LABEL_KEY };

/// A label's value.
pub const LABEL_VALUE: Syntax = Syntax {
    accepts: |text| text.is_empty() || is_label_word(text),
    description: "at most 63 letters, digits, dashes, underscores and dots, starting and ending with a letter or digit",
};

/// An IANA service name, which names a port.
pub const PORT_NAME: Syntax = Syntax {
    accepts: |text| {
        text.len() <= 15
            && is_dns_part(text)
            && !text.contains("--")
            && text.bytes().any(|byte| byte.is_ascii_lowercase())
    },
    description: "a port name: 1 to 15 lowercase letters, digits and single inner dashes, with at least one letter",
};

/// Checks a map as an object's labels.
pub fn check_labels(labels: Field<'_>, verdict: &mut Verdict<'_>) {
    for (key, value) in labels.entries() {
        LABEL_KEY.check_key(key, value, verdict);
        LABEL_VALUE.check(value, verdict);
    }
}

/// Checks a map as an object's annotations.
pub fn check_annotations(annotations: Field<'_>, verdict: &mut Verdict<'_>) {
    let mut bytes = 0;
    for (key, value) in annotations.entries() {
        ANNOTATION_KEY.check_key(key, value, verdict);
        bytes += key.len() + value.str().len();
    }
    if bytes > MAX_ANNOTATION_BYTES {
        verdict.refuse(
            annotations,
            format_args!("may hold at most {MAX_ANNOTATION_BYTES} bytes in all, but holds {bytes}"),
        );
    }
}

fn is_dns_part(text: &str) -> bool {
    is_word(text, |byte| byte.is_ascii_lowercase() || byte.is_ascii_digit(), b"-")
}

fn is_label_word(text: &str) -> bool {
    text.len() <= 63 && is_word(text, |byte| byte.is_ascii_alphanumeric(), b"-_.")
}

/// Whether a text is made of `letter`s, with `joiners` allowed anywhere but at its ends.
fn is_word(text: &str, letter: fn(u8) -> bool, joiners: &[u8]) -> bool {
    let mut ends = [text.bytes().next(), text.bytes().next_back()].into_iter();
    ends.all(|end| end.is_some_and(letter))
        && text.bytes().all(|byte| letter(byte) || joiners.contains(&byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn tells_apart(syntax: Syntax, good: &[&str], bad: &[&str]) {
        for text in good {
            assert!((syntax.accepts)(text), "{text:?} should pass");
        }
        for text in bad {
            assert!(!(syntax.accepts)(text), "{text:?} should fail");
        }
    }

    #[test]
    fn grammars() {
        let (longest, too_long) = ("a".repeat(63), "a".repeat(64));
        tells_apart(
            DNS_LABEL,
            &["a", "0-a", &longest],
            &["", "-a", "a-", "A", "a.b", "é", &too_long],
        );
        tells_apart(DNS_1035_LABEL, &["a0"], &["0a"]);
        tells_apart(
            DNS_SUBDOMAIN,
            &["a.b-c", &too_long],
            &["", "a..b", ".a", "a.-b", &"a".repeat(254)],
        );
        tells_apart(
            LABEL_KEY,
            &["App_1", "example.com/A.b"],
            &["", "/a", "a/", "a/b/c", "Example.com/a", &too_long],
        );
        tells_apart(ANNOTATION_KEY, &["Example.com/a"], &["a b"]);
        tells_apart(LABEL_VALUE, &["", "A.b_c"], &["_a", "a/b", &too_long]);
        tells_apart(PORT_NAME, &["http", "8-a"], &["8080", "a--b", "HTTP", "sixteen-letters1"]);
    }
}
