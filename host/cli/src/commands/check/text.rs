//! The report for people, in the manner of a compiler.

use std::io::{self, Write};

use annotate_snippets::{
    AnnotationKind, Group, Level, Origin, Renderer, Snippet,
    renderer::{AnsiColor, Style},
};
use tidegate_admission::{
    Workers,
    check::{Decision, Outcome, Report, Severity},
    manifest::{Excerpt, Location},
};

use super::{
    entries::{self, Entry, printable},
    threads::Threads,
};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const CHANGED: Style = AnsiColor::Cyan.on_default().bold();
const ADDED: Style = AnsiColor::Green.on_default();
const REMOVED: Style = AnsiColor::Red.on_default();

/// Changes come first, so that what needs mending is next to the summary.
pub fn write(report: &Report, out: &mut impl Write, coloured: bool) -> io::Result<()> {
    let style = |style: Style| if coloured { style } else { Style::new() };
    let changed = report.results.iter().filter(|object| !object.changes.is_empty());
    let parts = Threads("Printing").batches(changed.collect(), |objects| {
        let mut part = Vec::new();
        let written = objects.iter().try_for_each(|object| write_changes(object, &mut part, style));
        vec![written.map(|()| part)]
    });
    for part in parts {
        out.write_all(&part?)?;
    }
    if report.results.iter().any(|object| is_listed(object)) {
        writeln!(out)?;
    }

    let renderer = if coloured { Renderer::styled() } else { Renderer::plain() };
    for text in Threads("Printing").map(Entry::all(report).collect(), |it| render(&it, &renderer)) {
        writeln!(out, "{text}\n")?;
    }
    let bold = style(BOLD);
    for note in &report.summary.notes {
        writeln!(out, "{bold}note{bold:#}: {}", printable(note))?;
    }
    writeln!(out, "{bold}{}{bold:#}", printable(&entries::summary(report)))
}

/// What a denied object had become by then may be the reason for its denial, so its diffs are shown too.
fn write_changes(
    object: &Outcome,
    out: &mut impl Write,
    style: impl Fn(Style) -> Style + Copy,
) -> io::Result<()> {
    if has_diffs(object) {
        write_diffs(object, out, style)
    } else if is_listed(object) {
        let policies: Vec<_> = object.changes.iter().map(|change| &*change.policy).collect();
        write_heading(object, &policies.join(", "), out, style)
    } else {
        Ok(())
    }
}

fn has_diffs(object: &Outcome) -> bool {
    object.changes.iter().any(|change| change.diff.is_some())
}

/// Whether one line says which policies changed it.
fn is_listed(object: &Outcome) -> bool {
    object.verdict == Decision::Admitted && !object.changes.is_empty() && !has_diffs(object)
}

fn write_heading(
    object: &Outcome,
    policies: &str,
    out: &mut impl Write,
    style: impl Fn(Style) -> Style,
) -> io::Result<()> {
    let (changed, dim) = (style(CHANGED), style(DIM));
    let whose = if object.has_template { "pods of " } else { "" };
    let (name, file, line) = (object.to_string(), printable(&object.file), object.line);
    writeln!(
        out,
        "{changed}changed[{policies}]{changed:#}: {whose}{} {dim}at {file}:{line}{dim:#}",
        printable(&name)
    )
}

fn write_diffs(
    object: &Outcome,
    out: &mut impl Write,
    style: impl Fn(Style) -> Style + Copy,
) -> io::Result<()> {
    for change in &object.changes {
        write_heading(object, &change.policy, out, style)?;
        for line in change.diff.iter().flat_map(|diff| diff.lines()) {
            let style = style(match line.as_bytes().first() {
                Some(b'+') => ADDED,
                Some(b'-') => REMOVED,
                Some(b'@') => DIM,
                _ => Style::new(),
            });
            writeln!(out, "{style}{}{style:#}", printable(line))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn render(entry: &Entry<'_>, renderer: &Renderer) -> String {
    let level = if entry.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let mut title = level.with_name(entry.label()).primary_title(printable(&entry.message));
    if entry.object.is_some() {
        title = title.id(entry.rule);
    }
    let object = entry.object.map(|object| format!("in {}", printable(&object.to_string())));
    let (group, file) = (Group::with_title(title), printable(entry.file));

    let group = match entry.location {
        // The renderer counts columns in the excerpt, so that has to start where its line does.
        Some(Location { line, column, excerpt: Some(Excerpt { text, highlight }), .. })
            if text[..highlight.start].chars().count() + 1 == *column =>
        {
            let [before, marked, after] =
                [0..highlight.start, highlight.clone(), highlight.end..text.len()]
                    .map(|part| printable(&text[part]));
            let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
            let snippet = Snippet::source(format!("{before}{marked}{after}")).line_start(*line);
            group.element(snippet.path(file).annotation(mark.label(object)))
        }
        Some(Location { line, column, excerpt, .. }) => {
            let marked = excerpt.iter().map(|it| printable(&it.text[it.highlight.clone()]).into());
            let notes = marked.filter(|marked: &String| !marked.is_empty()).chain(object);
            group
                .element(Origin::path(file).line(*line).char_column(*column))
                .elements(notes.map(|note| Level::NOTE.no_name().message(note)))
        }
        None => group.element(Origin::path(file)),
    };
    renderer.render(&[group])
}
