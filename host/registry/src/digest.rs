//! The names that content gives itself.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use crate::Error;

const PREFIX: &str = "sha256:";

/// A SHA-256 digest. Being only bytes, it is safe in a path or a URL whoever sent it.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Digest([u8; 32]);

impl Digest {
    pub fn of(content: &[u8]) -> Self {
        Self(Sha256::digest(content).into())
    }

    pub fn hex(self) -> String {
        hex::encode(self.0)
    }

    pub fn verify(self, what: &'static str, content: &[u8]) -> Result<(), Error> {
        let actual = Self::of(content);
        if actual == self {
            return Ok(());
        }
        Err(Error::Damaged { what, expected: self.into(), actual: actual.into() })
    }
}

impl TryFrom<String> for Digest {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let bytes = text.strip_prefix(PREFIX).and_then(|hex| hex::FromHex::from_hex(hex).ok());
        bytes.map(Self).ok_or_else(|| format!("{text:?} is not a SHA-256 digest"))
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        digest.to_string()
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{PREFIX}{}", self.hex())
    }
}
