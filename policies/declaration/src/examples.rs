//! The examples in a policy's README.
//!
//! Under `## Examples`, each `###` heading starts with an outcome and is followed by a `yaml` block
//! of manifests and, if need be, a `yaml settings` block.

use std::{error, fmt};

use serde::Serialize;

const SECTION: &str = "## Examples";
const FENCE: &str = "```";

/// Some manifests, and what the policy makes of the last one.
#[derive(Clone, Debug, Eq, PartialEq, Serialize)]
pub struct Example<'a> {
    /// What the heading promises.
    pub outcome: Outcome,
    /// The rest of the heading.
    pub title: &'a str,
    /// A YAML stream. The last document is the subject, and the others are the cluster.
    pub manifests: &'a str,
    /// The policy's settings as YAML, unless the defaults will do.
    pub settings: Option<&'a str>,
}

/// What becomes of an example's subject.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// It is admitted as it is.
    Admitted,
    /// It is admitted with changes.
    Changed,
    /// It is refused.
    Denied,
}

/// An example that does not keep to the format.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Malformed {
    heading: String,
    problem: &'static str,
}

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the example {:?} {}", self.heading, self.problem)
    }
}

impl error::Error for Malformed {}

/// The examples of a README, in their order.
pub fn parse(readme: &str) -> Result<Vec<Example<'_>>, Malformed> {
    let sections = sections(readme);
    (sections.iter().skip_while(|section| section.heading != SECTION).skip(1))
        .map_while(|section| Some(example(section.heading.strip_prefix("### ")?, &section.blocks)))
        .collect()
}

fn example<'a>(heading: &'a str, blocks: &[Block<'a>]) -> Result<Example<'a>, Malformed> {
    let malformed = |problem| Malformed { heading: heading.into(), problem };
    let (outcome, title) = match heading.split_once(':') {
        Some(("Admitted", title)) => (Outcome::Admitted, title),
        Some(("Changed", title)) => (Outcome::Changed, title),
        Some(("Denied", title)) => (Outcome::Denied, title),
        _ => return Err(malformed("must start with Admitted:, Changed: or Denied:")),
    };
    let marked = |marker| {
        let mut found = blocks.iter().filter(|block| block.marker == marker);
        match (found.next(), found.next()) {
            (first, None) => Ok(first.map(|block| block.text)),
            _ => Err(malformed("has two blocks of one sort")),
        }
    };
    Ok(Example {
        outcome,
        title: title.trim(),
        manifests: marked("yaml")?.ok_or_else(|| malformed("has no yaml block"))?,
        settings: marked("yaml settings")?,
    })
}

/// A heading, and the fenced blocks up to the next one.
struct Section<'a> {
    heading: &'a str,
    blocks: Vec<Block<'a>>,
}

struct Block<'a> {
    marker: &'a str,
    text: &'a str,
}

fn sections(markdown: &str) -> Vec<Section<'_>> {
    let (mut sections, mut open, mut offset) = (Vec::<Section<'_>>::new(), None, 0);
    for line in markdown.split_inclusive('\n') {
        let (start, end, line) = (offset, offset + line.len(), line.trim_end());
        offset = end;
        match (open, line.strip_prefix(FENCE)) {
            (None, Some(marker)) => open = Some((marker.trim(), end)),
            (None, None) if line.starts_with('#') => {
                sections.push(Section { heading: line, blocks: Vec::new() });
            }
            (Some((marker, from)), Some("")) => {
                open = None;
                if let Some(section) = sections.last_mut() {
                    section.blocks.push(Block { marker, text: &markdown[from..start] });
                }
            }
            _ => {}
        }
    }
    sections
}

#[cfg(test)]
mod tests {
    use super::*;

    const README: &str = "\
# widget-validate

### Denied: not under Examples

## Examples

### Denied: a Widget: too large

Prose may come between.

```yaml
## a comment, not a heading
kind: Widget
```

```yaml settings
strict: true
```

### Admitted: a Gadget

```yaml
kind: Gadget
```

## Afterwards

### Notes
";

    #[test]
    fn examples_are_the_headings_under_their_section() {
        let denied = Example {
            outcome: Outcome::Denied,
            title: "a Widget: too large",
            manifests: "## a comment, not a heading\nkind: Widget\n",
            settings: Some("strict: true\n"),
        };
        let admitted = Example {
            outcome: Outcome::Admitted,
            title: "a Gadget",
            manifests: "kind: Gadget\n",
            settings: None,
        };
        assert_eq!(parse(README), Ok(vec![denied, admitted]));
    }

    #[test]
    fn windows_line_ends_change_nothing() {
        let readme = README.replace('\n', "\r\n");
        assert_eq!(parse(&readme).unwrap()[1].manifests, "kind: Gadget\r\n");
    }

    #[test]
    fn a_malformed_example_is_named() {
        let error = |from, to| parse(&README.replace(from, to)).unwrap_err().to_string();
        assert_eq!(
            error("Admitted:", "Allowed:"),
            r#"the example "Allowed: a Gadget" must start with Admitted:, Changed: or Denied:"#
        );
        assert!(error("yaml\nkind: Gadget", "json\n{}").ends_with("has no yaml block"));
        assert!(error("yaml settings", "yaml").ends_with("has two blocks of one sort"));
    }
}
