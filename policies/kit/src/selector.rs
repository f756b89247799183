//! Label selectors.

use crate::{Field, Verdict, names};

/// How a [`Requirement`] compares.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[expect(missing_docs, reason = "these are Kubernetes' own names")]
pub enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
}

impl Operator {
    /// The operator that `matchExpressions` calls `name`.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "In" => Some(Self::In),
            "NotIn" => Some(Self::NotIn),
            "Exists" => Some(Self::Exists),
            "DoesNotExist" => Some(Self::DoesNotExist),
            _ => None,
        }
    }

    fn takes_values(self) -> bool {
        matches!(self, Self::In | Self::NotIn)
    }
}

/// A condition on one label.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Requirement<'a> {
    /// The label's key.
    pub key: &'a str,
    /// How it compares.
    pub operator: Operator,
    /// What `In` and `NotIn` compare with.
    pub values: Vec<&'a str>,
}

/// Requirements that must all hold. With none, everything matches.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub struct Selector<'a>(pub Vec<Requirement<'a>>);

impl<'a> Selector<'a> {
    /// Reads `matchLabels` and `matchExpressions`, unless an operator is unknown. Nothing else is checked.
    pub fn read(selector: Field<'a>) -> Option<Self> {
        let labels = (selector.at("matchLabels").entries()).map(|(key, value)| {
            Some(Requirement { key, operator: Operator::In, values: vec![value.str()] })
        });
        let expressions = selector.at("matchExpressions").items().map(|expression| {
            Some(Requirement {
                key: expression.at("key").str(),
                operator: Operator::named(expression.at("operator").str())?,
                values: expression.at("values").items().map(Field::str).collect(),
            })
        });
        labels.chain(expressions).collect::<Option<_>>().map(Self)
    }

    /// Whether Kubernetes would accept the selector. [`check`] says why not.
    pub fn is_valid(&self) -> bool {
        self.0.iter().all(|Requirement { key, operator, values }| {
            (names::LABEL_KEY.accepts)(key)
                && operator.takes_values() != values.is_empty()
                && values.iter().all(|value| (names::LABEL_VALUE.accepts)(value))
        })
    }

    /// Whether labels match, given the way to look one up.
    pub fn matches<'l>(&self, label: impl Fn(&str) -> Option<&'l str>) -> bool {
        self.0.iter().all(|Requirement { key, operator, values }| match operator {
            Operator::In => label(key).is_some_and(|value| values.contains(&value)),
            Operator::NotIn => label(key).is_none_or(|value| !values.contains(&value)),
            Operator::Exists => label(key).is_some(),
            Operator::DoesNotExist => label(key).is_none(),
        })
    }
}

/// Denies whatever Kubernetes would refuse in a selector. An absent or empty one is fine.
pub fn check(selector: Field<'_>, verdict: &mut Verdict<'_>) {
    names::check_labels(selector.at("matchLabels"), verdict);
    for expression in selector.at("matchExpressions").items() {
        let (operator, values) = (expression.at("operator"), expression.at("values"));
        names::LABEL_KEY.check(expression.at("key"), verdict);
        match Operator::named(operator.str()).map(Operator::takes_values) {
            None => verdict.deny(operator, "must be In, NotIn, Exists or DoesNotExist"),
            Some(true) => verdict.require(
                !values.has_no_items(),
                values,
                format_args!("must hold a value for {operator}"),
            ),
            Some(false) => verdict.require(
                values.has_no_items(),
                values,
                format_args!("must be empty for {operator}"),
            ),
        }
        values.items().for_each(|value| names::LABEL_VALUE.check(value, verdict));
    }
}
