//! The report as GitHub Actions' workflow commands, which become annotations.

use std::io::{self, Write};

use tidegate_admission::{check::Report, manifest::Location};

use super::entries::{self, Entry, printable};

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    for entry in Entry::all(report) {
        write!(out, "::{} file={}", entry.level(), property(entry.file))?;
        if let Some(Location { line, column, end_line, end_column, .. }) = entry.location {
            write!(out, ",line={line},endLine={end_line},col={column},endColumn={end_column}")?;
        }
        writeln!(out, ",title={}::{}", property(entry.rule), data(&entry.sentence()))?;
    }
    for note in &report.summary.notes {
        writeln!(out, "::warning title=tidegate::{}", data(note))?;
    }
    writeln!(out, "::notice title=tidegate::{}", data(&entries::summary(report)))
}

fn data(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
