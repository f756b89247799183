//! The keywords that choose what is checked. A word that is not known here chooses nothing.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(from = "String")]
pub enum Type {
    #[default]
    Any,
    Array,
    Boolean,
    Integer,
    Number,
    Object,
    String,
}

impl From<String> for Type {
    fn from(word: String) -> Self {
        match &*word {
            "array" => Self::Array,
            "boolean" => Self::Boolean,
            "integer" => Self::Integer,
            "number" => Self::Number,
            "object" => Self::Object,
            "string" => Self::String,
            _ => Self::Any,
        }
    }
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(from = "String")]
pub enum Format {
    #[default]
    Unchecked,
    DateTime,
    Int32,
}

impl From<String> for Format {
    fn from(word: String) -> Self {
        match &*word {
            "date-time" => Self::DateTime,
            "int32" => Self::Int32,
            _ => Self::Unchecked,
        }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(from = "String")]
pub enum ListType {
    #[default]
    Atomic,
    Map,
    Set,
}

impl From<String> for ListType {
    fn from(word: String) -> Self {
        match &*word {
            "map" => Self::Map,
            "set" => Self::Set,
            _ => Self::Atomic,
        }
    }
}
