//! The report as SARIF 2.1.0, for code scanning.

use std::{collections::BTreeSet, fmt::Write as _, path::MAIN_SEPARATOR};

use serde_json::{Value, json};
use tidegate_admission::check::{API_SERVER, Report};
use tidegate_modules::BuiltIn;

use super::entries::{Entry, INPUT};

pub fn log(report: &Report) -> Value {
    let entries: Vec<_> = Entry::all(report).collect();
    let rules: BTreeSet<_> = entries.iter().map(|entry| entry.rule).collect();
    let notes = report
        .summary
        .notes
        .iter()
        .map(|note| json!({"level": "warning", "message": message(note)}));
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "tidegate",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.into_iter().map(rule).collect::<Value>(),
            }},
            "invocations": [{
                "executionSuccessful": report.errors.is_empty() && report.summary.undecided == 0,
                "toolExecutionNotifications": notes.collect::<Value>(),
            }],
            "columnKind": "unicodeCodePoints",
            "results": entries.iter().map(result).collect::<Value>(),
        }],
    })
}

fn rule(name: &str) -> Value {
    let description = match (name, BuiltIn::named(name)) {
        (_, Ok(policy)) => policy.declaration().description,
        (API_SERVER, _) => "The API server's own checks of schema, metadata and priority.".into(),
        (INPUT, _) => "A manifest must be readable.".into(),
        _ => format!("The policy {name}."),
    };
    json!({"id": name, "shortDescription": message(&description)})
}

fn result(entry: &Entry<'_>) -> Value {
    let mut place = json!({"artifactLocation": {"uri": uri(entry.file)}});
    if let Some(at) = entry.location {
        place["region"] = json!({
            "startLine": at.line, "startColumn": at.column, "endLine": at.end_line, "endColumn": at.end_column,
        });
    }
    json!({
        "ruleId": entry.rule,
        "level": entry.level(),
        "message": message(&entry.sentence()),
        "locations": [{"physicalLocation": place}],
    })
}

/// Even in SARIF's plain text, `[a](b)` is a link.
fn message(text: &str) -> Value {
    let escaped = || text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    json!({"text": if text.contains("](") { escaped() } else { text.into() }})
}

fn uri(file: &str) -> String {
    let mut uri = String::from(if file.starts_with('/') { "file://" } else { "" });
    for byte in file.replace(MAIN_SEPARATOR, "/").bytes() {
        if byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte) {
            uri.push(byte.into());
        } else {
            _ = write!(uri, "%{byte:02X}");
        }
    }
    uri
}
