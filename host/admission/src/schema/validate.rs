//! Holds a pruned and defaulted object against its schema.

use std::{cmp::Ordering, fmt::Display};

use foldhash::HashSet;
use serde_json::{Map, Number, Value};

use super::{Format, ListType, Schema, Trail, Type, compact};
use crate::Finding;

/// How many characters of a value a message quotes.
const QUOTED_CHARS: usize = 80;

/// A value that is being validated, and where its findings go.
struct Subject<'a> {
    value: &'a Value,
    at: Trail<'a>,
    findings: &'a mut Vec<Finding>,
}

impl Subject<'_> {
    fn refuse(&mut self, message: String) {
        self.findings.push(Finding::new(self.at.path(), message));
    }

    fn require(&mut self, holds: bool, requirement: impl Display) {
        if !holds {
            self.refuse(format!("must {requirement}, but is {}", describe(self.value)));
        }
    }

    fn require_count(&mut self, count: usize, bounds: [Option<usize>; 2], what: &str) {
        let (relation, bound) = match bounds {
            [Some(least), _] if count < least => ("at least", least),
            [_, Some(most)] if count > most => ("at most", most),
            _ => return,
        };
        let plural = if bound == 1 { "" } else { "s" };
        self.refuse(format!("must have {relation} {bound} {what}{plural}, but has {count}"));
    }
}

impl Schema {
    /// All that is wrong with an object, the types in its metadata included.
    pub fn validate(&self, object: &Value) -> Vec<Finding> {
        let mut findings = Vec::new();
        if let Some(metadata) = object.get("metadata") {
            let at = Trail::Key(&Trail::Root, "metadata");
            compact::object_meta().check(metadata, at, &mut findings);
        }
        self.check(object, Trail::Root, &mut findings);
        findings.dedup();
        findings
    }

    fn accepts(&self, value: &Value) -> bool {
        let mut findings = Vec::new();
        self.check(value, Trail::Root, &mut findings);
        findings.is_empty()
    }

    fn check(&self, value: &Value, at: Trail<'_>, findings: &mut Vec<Finding>) {
        let subject = &mut Subject { value, at, findings };
        if value.is_null() && self.nullable || !self.check_type(subject) {
            return;
        }
        if !self.r#enum.is_empty() && !self.r#enum.contains(value) {
            let allowed: Vec<_> = self.r#enum.iter().map(Value::to_string).collect();
            subject.require(false, format_args!("be one of {}", allowed.join(", ")));
        }
        match value {
            Value::Number(number) => self.check_number(number, subject),
            Value::String(text) => self.check_text(text, subject),
            Value::Array(items) => self.check_items(items, subject),
            Value::Object(members) => self.check_members(members, subject),
            Value::Null | Value::Bool(_) => {}
        }
        self.check_alternatives(subject);
    }

    fn check_type(&self, subject: &mut Subject<'_>) -> bool {
        let value = subject.value;
        let (fits, wanted) = match self.r#type {
            _ if self.int_or_string => {
                (value.is_i64() || value.is_string(), "an integer or a string")
            }
            Type::String => (value.is_string(), "a string"),
            Type::Integer => (value.is_i64(), "an integer"),
            Type::Number => (value.is_number(), "a number"),
            Type::Boolean => (value.is_boolean(), "true or false"),
            Type::Array => (value.is_array(), "a list"),
            Type::Object => (value.is_object(), "an object"),
            Type::Any => return true,
        };
        match value {
            _ if fits => {}
            // A string in place of an object or list may be that object in JSON, Secret and all.
            Value::String(_) if matches!(self.r#type, Type::Array | Type::Object) => {
                subject.refuse(format!("must be {wanted}, but is a string"));
            }
            Value::Bool(_) | Value::Number(_) if wanted.ends_with("string") => {
                subject.refuse(format!("must be {wanted}, but is read as {value}; quote it"));
            }
            _ => subject.require(false, format_args!("be {wanted}")),
        }
        fits
    }

    fn check_number(&self, number: &Number, subject: &mut Subject<'_>) {
        for (bound, exclusive, inside, [or_equal, strictly]) in [
            (&self.minimum, self.exclusive_minimum, Ordering::Greater, ["at least", "above"]),
            (&self.maximum, self.exclusive_maximum, Ordering::Less, ["at most", "below"]),
        ] {
            let Some(bound) = bound else { continue };
            let (side, relation) =
                (compare(number, bound), if exclusive { strictly } else { or_equal });
            let holds = side == inside || side.is_eq() && !exclusive;
            subject.require(holds, format_args!("be {relation} {bound}"));
        }
        if let Some((factor, number)) = self.multiple_of.zip(number.as_f64()) {
            let times = number / factor;
            let holds = (times - times.round()).abs() < 1e-9;
            subject.require(holds, format_args!("be a multiple of {factor}"));
        }
        if let Some(integer) = number.as_i64().filter(|_| self.format == Format::Int32) {
            subject.require(i32::try_from(integer).is_ok(), "fit 32 bits");
        }
    }

    fn check_text(&self, text: &str, subject: &mut Subject<'_>) {
        let bounds = [self.min_length, self.max_length];
        if bounds != [None; 2] {
            subject.require_count(text.chars().count(), bounds, "character");
        }
        if let Some(regex) = self.pattern.as_ref().and_then(|pattern| pattern.regex()) {
            subject.require(regex.is_match(text), format_args!("match {regex}"));
        }
        if self.format == Format::DateTime {
            let has_seconds =
                text.get(10..17).is_some_and(|it| it.starts_with(['T', 't']) && it.ends_with(':'));
            let holds = has_seconds && text.parse::<jiff::Timestamp>().is_ok();
            subject.require(holds, "be a time such as 2026-01-31T09:30:00Z");
        }
    }

    fn check_items(&self, items: &[Value], subject: &mut Subject<'_>) {
        subject.require_count(items.len(), [self.min_items, self.max_items], "item");
        let mut seen = HashSet::default();
        for (index, item) in items.iter().enumerate() {
            let at = Trail::Index(&subject.at, index);
            if let Some(schema) = &self.items {
                schema.check(item, at, subject.findings);
            }
            let keys = &self.list_map_keys;
            let identity = match self.list_type {
                _ if items.len() == 1 => continue,
                ListType::Atomic => continue,
                ListType::Set => vec![item],
                ListType::Map => keys.iter().map(|key| &item[key]).collect(),
            };
            if !seen.insert(identity) {
                let is_set = matches!(self.list_type, ListType::Set);
                let what = if is_set { "value".into() } else { keys.join(" and ") };
                let message = format!("must not have the same {what} as an earlier item");
                subject.findings.push(Finding::new(at.path(), message));
            }
        }
    }

    fn check_members(&self, members: &Map<String, Value>, subject: &mut Subject<'_>) {
        subject.require_count(members.len(), [self.min_properties, self.max_properties], "field");
        for key in self.required.iter().filter(|&key| !members.contains_key(key)) {
            let path = Trail::Key(&subject.at, key).path();
            subject.findings.push(Finding::new(path, "is required, but is missing"));
        }
        for (key, member) in members {
            if let Some(schema) = self.member(key) {
                schema.check(member, Trail::Key(&subject.at, key), subject.findings);
            }
        }
    }

    fn check_alternatives(&self, subject: &mut Subject<'_>) {
        let value = subject.value;
        self.all_of.iter().for_each(|schema| schema.check(value, subject.at, subject.findings));
        let fitting = |schemas: &[Self]| schemas.iter().filter(|it| it.accepts(value)).count();
        if !self.any_of.is_empty() && fitting(&self.any_of) == 0 {
            subject.refuse("must fit one of its schema's anyOf, but fits none".into());
        }
        let count = fitting(&self.one_of);
        if !self.one_of.is_empty() && count != 1 {
            subject.refuse(format!("must fit exactly one of its schema's oneOf, but fits {count}"));
        }
        if self.not.as_ref().is_some_and(|schema| schema.accepts(value)) {
            subject.refuse("has a form that its schema forbids".into());
        }
    }
}

fn compare(left: &Number, right: &Number) -> Ordering {
    match left.as_i64().zip(right.as_i64()) {
        Some((left, right)) => left.cmp(&right),
        None => left.as_f64().partial_cmp(&right.as_f64()).unwrap_or(Ordering::Equal),
    }
}

/// A value as a message shows it.
pub fn describe(value: &Value) -> String {
    match value {
        Value::Array(_) => "a list".into(),
        Value::Object(_) => "an object".into(),
        Value::String(text) if text.chars().nth(QUOTED_CHARS).is_some() => {
            format!("{}…", Value::from(text.chars().take(QUOTED_CHARS).collect::<String>()))
        }
        scalar => scalar.to_string(),
    }
}
