//! Selectors as they are written in a URL's query.

use tidegate_kit::selector::{Operator, Requirement, Selector};

use super::LookupError;

/// Reads `a=b,c!=d,e in (f,g),h,!i`.
pub fn label_selector(text: &str) -> Result<Selector<'_>, LookupError> {
    parse(text, |term| {
        label_term(term).filter(|requirement| Selector(vec![requirement.clone()]).is_valid())
    })
}

/// Reads `a.b=c,d!=e`, whose keys are dotted paths.
pub fn field_selector(text: &str) -> Result<Selector<'_>, LookupError> {
    parse(text, comparison)
}

fn parse<'a>(
    text: &'a str,
    term: fn(&'a str) -> Option<Requirement<'a>>,
) -> Result<Selector<'a>, LookupError> {
    let mut in_set = false;
    let ends_term = |letter| {
        in_set = letter == '(' || in_set && letter != ')';
        letter == ',' && !in_set
    };
    let terms = text.split(ends_term).map(str::trim).filter(|written| !written.is_empty());
    terms
        .map(|written| term(written).ok_or_else(|| LookupError::InvalidSelector(written.into())))
        .collect::<Result<_, _>>()
        .map(Selector)
}

fn label_term(term: &str) -> Option<Requirement<'_>> {
    if let Some((subject, set)) = term.split_once('(') {
        let (key, operator) = match subject.split_whitespace().collect::<Vec<_>>()[..] {
            [key, "in"] => (key, Operator::In),
            [key, "notin"] => (key, Operator::NotIn),
            _ => return None,
        };
        return Some(Requirement {
            key,
            operator,
            values: set.strip_suffix(')')?.split(',').map(str::trim).collect(),
        });
    }
    comparison(term).or_else(|| {
        let (key, operator) = term
            .strip_prefix('!')
            .map_or((term, Operator::Exists), |key| (key.trim(), Operator::DoesNotExist));
        Some(Requirement { key, operator, values: Vec::new() })
    })
}

fn comparison(term: &str) -> Option<Requirement<'_>> {
    [("!=", Operator::NotIn), ("==", Operator::In), ("=", Operator::In)].into_iter().find_map(
        |(sign, operator)| {
            term.split_once(sign).map(|(key, value)| Requirement {
                key: key.trim(),
                operator,
                values: vec![value.trim()],
            })
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_label_term() {
        let matches =
            |text| label_selector(text).unwrap().matches(|key| (key == "app").then_some("web"));
        for text in [
            "",
            "app",
            "!tier",
            "app=web",
            "app == web",
            "tier!=db",
            "app in (db, web),tier notin (a,b)",
        ] {
            assert!(matches(text), "{text}");
        }
        for text in ["!app", "app=db", "app,tier", "app notin (web)", "tier="] {
            assert!(!matches(text), "{text}");
        }
        for text in ["app in (web", "app within (web)", "a b", "=web"] {
            assert!(label_selector(text).is_err(), "{text}");
        }
    }
}
