//! Findings and unreadable files as one list, and the words that all printers use.

use std::borrow::Cow;

use tidegate_admission::{
    check::{Diagnostic, Outcome, Report, Severity, Summary},
    manifest::{Location, Problem},
};

/// What stands in for a policy's name where a file cannot be read.
pub const INPUT: &str = "input";
/// How many kinds a summary names.
const MAX_KINDS: usize = 6;

/// Something to show at a place in a file.
pub struct Entry<'a> {
    pub file: &'a str,
    pub location: Option<&'a Location>,
    pub severity: Severity,
    /// The policy, or the step that stands in for one.
    pub rule: &'a str,
    /// The object that it is about, if that could be read.
    pub object: Option<&'a Outcome>,
    pub message: String,
}

impl<'a> Entry<'a> {
    pub fn all(report: &'a Report) -> impl Iterator<Item = Self> {
        let findings = (report.results.iter()).flat_map(|object| {
            object.findings.iter().map(move |finding| Self::of_finding(object, finding))
        });
        findings.chain(report.errors.iter().map(Self::of_problem))
    }

    pub fn of_finding(object: &'a Outcome, finding: &'a Diagnostic) -> Self {
        Self {
            file: &object.file,
            location: Some(&finding.location),
            severity: finding.severity,
            rule: &finding.policy,
            object: Some(object),
            message: finding.to_string(),
        }
    }

    pub fn of_problem(problem: &'a Problem) -> Self {
        Self {
            file: &problem.file,
            location: problem.location.as_ref(),
            severity: Severity::Error,
            rule: INPUT,
            object: None,
            message: problem.message.clone(),
        }
    }

    /// What it means for its object.
    pub fn label(&self) -> &'static str {
        match self.severity {
            Severity::Error if self.object.is_some() => "denied",
            Severity::Error => "error",
            Severity::Undecided => "undecided",
            Severity::Warning => "warning",
        }
    }

    /// Its level where there are only two. Whatever fails the check is an error.
    pub fn level(&self) -> &'static str {
        if self.severity == Severity::Warning { "warning" } else { "error" }
    }

    /// The message, after the object that it is about.
    pub fn sentence(&self) -> String {
        match self.object {
            Some(object) if self.severity == Severity::Warning => {
                format!("{object}: {}", self.message)
            }
            Some(object) => format!("{object} is {}: {}", self.label(), self.message),
            None => self.message.clone(),
        }
    }
}

/// The whole report in one line.
pub fn summary(report: &Report) -> String {
    let Summary {
        admitted,
        denied,
        undecided,
        changed,
        without_policy,
        skipped_files,
        assumed_gates,
        ..
    } = &report.summary;
    let mut counts = vec![format!("{admitted} admitted"), format!("{denied} denied")];
    if *changed > 0 {
        counts[0] = format!("{admitted} admitted ({changed} changed)");
    }
    counts.extend((*undecided > 0).then(|| format!("{undecided} undecided")));
    let mut parts =
        vec![format!("{}: {}", count(report.results.len(), "object"), counts.join(", "))];

    if !without_policy.is_empty() {
        let mut kinds: Vec<_> = without_policy.keys().take(MAX_KINDS).map(String::as_str).collect();
        kinds.extend((without_policy.len() > MAX_KINDS).then_some("…"));
        let objects: usize = without_policy.values().sum();
        parts.push(format!("no policy applied to {objects} ({})", kinds.join(", ")));
    }
    parts.extend((!report.errors.is_empty()).then(|| count(report.errors.len(), "input error")));
    parts.extend(
        (*skipped_files > 0).then(|| format!("{} skipped", count(*skipped_files, "other file"))),
    );
    if !assumed_gates.is_empty() {
        let gates: Vec<_> = assumed_gates.iter().map(String::as_str).collect();
        parts.push(format!("assumed on, though off upstream: {}", gates.join(", ")));
    }
    parts.join("; ")
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Spells out the characters that would break a line, steer a terminal or be illegal in XML.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unprintable = |letter: char| {
        letter.is_control() && letter != '\t'
            || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let spell = |letter: char| {
        if is_unprintable(letter) { letter.escape_default().to_string() } else { letter.into() }
    };
    text.chars().map(spell).collect::<String>().into()
}
