//! The report as JUnit XML, with a test for each object.

use std::io::{self, Write};

use tidegate_admission::check::{Decision, Outcome, Report, Severity};

use super::entries::{Entry, INPUT, printable};

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let (summary, problems) = (&report.summary, report.errors.len());
    let counts = format!(
        r#"name="tidegate" tests="{}" failures="{}" errors="{}""#,
        report.results.len() + problems,
        summary.denied,
        summary.undecided + problems,
    );
    let skipped: usize = summary.without_policy.values().sum();
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, "<testsuites {counts}>\n  <testsuite {counts} skipped=\"{skipped}\">")?;
    for object in &report.results {
        let (name, file, line) = (escape(&object.to_string()), escape(&object.file), object.line);
        writeln!(
            out,
            r#"    <testcase name="{name}" classname="{file}" file="{file}" line="{line}">"#
        )?;
        write_verdict(object, out)?;
        writeln!(out, "    </testcase>")?;
    }
    for problem in &report.errors {
        let (text, file) = (escape(&problem.to_string()), escape(&problem.file));
        writeln!(out, r#"    <testcase name="{INPUT}" classname="{file}" file="{file}">"#)?;
        writeln!(out, r#"      <error message="{}">{text}</error>"#, escape(&problem.message))?;
        writeln!(out, "    </testcase>")?;
    }
    writeln!(out, "  </testsuite>\n</testsuites>")
}

fn write_verdict(object: &Outcome, out: &mut impl Write) -> io::Result<()> {
    let lines = object.findings.iter().map(|finding| {
        let (entry, at) = (Entry::of_finding(object, finding), &finding.location);
        let (label, Entry { file, rule, message, .. }) = (entry.label(), entry);
        escape(&format!("{file}:{}:{}: {label}[{rule}]: {message}", at.line, at.column))
    });
    let text = lines.collect::<Vec<_>>().join("\n");
    let reason = object.findings.iter().find(|finding| finding.severity != Severity::Warning);
    let reason = reason.map(|finding| escape(&finding.to_string())).unwrap_or_default();
    match object.verdict {
        Decision::Denied => writeln!(out, r#"      <failure message="{reason}">{text}</failure>"#),
        Decision::Undecided => writeln!(out, r#"      <error message="{reason}">{text}</error>"#),
        Decision::Admitted => {
            if object.policies.is_empty() {
                writeln!(out, r#"      <skipped message="no policy applied"/>"#)?;
            }
            if text.is_empty() {
                Ok(())
            } else {
                writeln!(out, "      <system-out>{text}</system-out>")
            }
        }
    }
}

fn escape(text: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;")];
    (entities.into_iter())
        .fold(printable(text).into(), |text, (letter, entity)| text.replace(letter, entity))
}
