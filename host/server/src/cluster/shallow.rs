//! Reads objects however deeply they nest.
//!
//! An API server stores objects 10,000 levels deep, and `Value` refuses all beyond 128. So one
//! tenant's object would end the watch of its whole kind.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor},
};
use serde_json::{Map, Value};

/// Deeper than any field that a policy reads, and shallow enough for a snapshot to be read again.
const MAX_DEPTH: usize = 90;

/// An object with null in the place of all that lies too deep.
#[derive(Clone)]
pub struct Shallow(pub Value);

impl<'de> Deserialize<'de> for Shallow {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Levels(MAX_DEPTH).deserialize(from).map(Self)
    }
}

/// Reads a value to so many levels.
struct Levels(usize);

impl<'de> DeserializeSeed<'de> for Levels {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Value, D::Error> {
        match self.0.checked_sub(1) {
            Some(below) => from.deserialize_any(Inside(below)),
            None => IgnoredAny::deserialize(from).map(|_| Value::Null),
        }
    }
}

/// Builds a value whose parts may have so many levels.
struct Inside(usize);

impl<'de> Visitor<'de> for Inside {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut written: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| written.next_element_seed(Levels(self.0)).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut written: A) -> Result<Value, A::Error> {
        let mut members = Map::new();
        while let Some(key) = written.next_key()? {
            members.insert(key, written.next_value_seed(Levels(self.0))?);
        }
        Ok(members.into())
    }
}

#[cfg(test)]
mod tests {
    use kube::api::WatchEvent;

    use super::*;

    #[test]
    fn only_what_lies_too_deep_is_lost() {
        let object = |depth: usize, inmost: &str| {
            let deep = format!("{}{inmost}{}", "[".repeat(depth), "]".repeat(depth));
            format!(
                r#"{{"deep": {deep}, "rest": [null, true, -1, 18446744073709551615, 0.5, "\n"]}}"#
            )
        };
        let event = format!(r#"{{"type": "ADDED", "object": {}}}"#, object(10_000, "1"));
        let Ok(WatchEvent::Added(Shallow(read))) = serde_json::from_str(&event) else {
            panic!("the event was not read");
        };
        assert_eq!(read, object(MAX_DEPTH - 1, "null").parse::<Value>().unwrap());
    }
}
