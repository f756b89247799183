//! Probes as Go's `encoding/json` writes them, byte for byte.

use std::fmt::{self, Write};

use tidegate_kit::{Field, IntOrString};

use self::Presence::{Always, IfSet, UnlessEmpty};

/// A Go type. An absent value is written as the type's zero.
#[expect(missing_docs, reason = "these are Go's and Kubernetes' own names")]
pub enum Type {
    String,
    /// A `*string`, whose zero is `null`.
    StringPointer,
    Int32,
    Int64,
    IntOrString,
    Slice(&'static Type),
    /// The members in their declared order. All others are left out.
    Struct(&'static [(&'static str, Presence, Type)]),
}

/// When a struct's member is written.
pub enum Presence {
    /// Even when it is absent.
    Always,
    /// Unless it is `0`, `""` or `[]`: a value with `omitempty`.
    UnlessEmpty,
    /// Unless it is absent: a pointer with `omitempty`.
    IfSet,
}

/// Kubernetes' `Probe`.
pub const PROBE: Type = Type::Struct(&[
    ("exec", IfSet, Type::Struct(&[("command", UnlessEmpty, Type::Slice(&Type::String))])),
    ("httpGet", IfSet, HTTP_GET),
    ("tcpSocket", IfSet, TCP_SOCKET),
    ("grpc", IfSet, GRPC),
    ("initialDelaySeconds", UnlessEmpty, Type::Int32),
    ("timeoutSeconds", UnlessEmpty, Type::Int32),
    ("periodSeconds", UnlessEmpty, Type::Int32),
    ("successThreshold", UnlessEmpty, Type::Int32),
    ("failureThreshold", UnlessEmpty, Type::Int32),
    ("terminationGracePeriodSeconds", IfSet, Type::Int64),
]);
const HTTP_GET: Type = Type::Struct(&[
    ("path", UnlessEmpty, Type::String),
    ("port", Always, Type::IntOrString),
    ("host", UnlessEmpty, Type::String),
    ("scheme", UnlessEmpty, Type::String),
    ("httpHeaders", UnlessEmpty, Type::Slice(&HEADER)),
]);
const HEADER: Type =
    Type::Struct(&[("name", Always, Type::String), ("value", Always, Type::String)]);
const TCP_SOCKET: Type =
    Type::Struct(&[("port", Always, Type::IntOrString), ("host", UnlessEmpty, Type::String)]);
const GRPC: Type =
    Type::Struct(&[("port", Always, Type::Int32), ("service", Always, Type::StringPointer)]);

/// The JSON array of `items`, each written as the given type.
pub fn encode_list(item_type: &Type, items: &[Field<'_>]) -> String {
    let mut out = String::with_capacity(256 * items.len());
    write_list(&mut out, item_type, items.iter().copied()).expect("a String takes any write");
    out
}

fn write_value(out: &mut String, of_type: &Type, value: Field<'_>) -> fmt::Result {
    match of_type {
        Type::StringPointer if !value.is_set() => out.write_str("null"),
        Type::String | Type::StringPointer => write_string(out, value.str()),
        Type::Int32 => write!(out, "{}", value.int32().unwrap_or(0)),
        Type::Int64 => write!(out, "{}", value.int().unwrap_or(0)),
        Type::IntOrString => match value.int_or_string().unwrap_or(IntOrString::Int(0)) {
            IntOrString::Int(number) => write!(out, "{number}"),
            IntOrString::Text(text) => write_string(out, text),
        },
        Type::Slice(item_type) => write_list(out, item_type, value.items()),
        Type::Struct(members) => write_struct(out, members, value),
    }
}

fn write_list<'a>(
    out: &mut String,
    item_type: &Type,
    items: impl Iterator<Item = Field<'a>>,
) -> fmt::Result {
    out.push('[');
    for (index, item) in items.enumerate() {
        if index > 0 {
            out.push(',');
        }
        write_value(out, item_type, item)?;
    }
    out.write_char(']')
}

fn write_struct(
    out: &mut String,
    members: &[(&str, Presence, Type)],
    object: Field<'_>,
) -> fmt::Result {
    out.push('{');
    let first_member = out.len();
    for (key, presence, of_type) in members {
        let member = object.at(key);
        if !matches!(presence, Always) && !member.is_set() {
            continue;
        }
        let member_start = out.len();
        out.extend([if member_start == first_member { "\"" } else { ",\"" }, key, "\":"]);
        let value_start = out.len();
        write_value(out, of_type, member)?;
        if matches!((presence, &out[value_start..]), (UnlessEmpty, "0" | "\"\"" | "[]")) {
            out.truncate(member_start);
        }
    }
    out.write_char('}')
}

fn write_string(out: &mut String, text: &str) -> fmt::Result {
    out.push('"');
    for letter in text.chars() {
        match letter {
            '"' => out.push_str(r#"\""#),
            '\\' => out.push_str(r"\\"),
            '\u{8}' => out.push_str(r"\b"),
            '\u{c}' => out.push_str(r"\f"),
            '\n' => out.push_str(r"\n"),
            '\r' => out.push_str(r"\r"),
            '\t' => out.push_str(r"\t"),
            // Go keeps its JSON safe to embed in HTML and JavaScript.
            ..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                write!(out, r"\u{:04x}", u32::from(letter))?;
            }
            _ => out.push(letter),
        }
    }
    out.write_char('"')
}
