//! `registry://HOST/NAME:TAG` and `registry://HOST/NAME@DIGEST`.

use std::{fmt, str::FromStr};

use oci_spec::distribution;

use crate::{Error, digest::Digest};

const SCHEME: &str = "registry://";

/// Where a module is in a registry. The scheme may be left out, but the host may not.
#[derive(Clone, Debug)]
pub struct Reference {
    image: distribution::Reference,
    digest: Option<Digest>,
}

impl Reference {
    /// The registry's `HOST[:PORT]`, as users write it.
    pub(crate) fn registry(&self) -> &str {
        self.image.registry()
    }

    /// The `HOST[:PORT]` that answers for it, which differs for Docker Hub.
    pub(crate) fn endpoint(&self) -> &str {
        self.image.resolve_registry()
    }

    pub(crate) fn repository(&self) -> &str {
        self.image.repository()
    }

    pub(crate) fn digest(&self) -> Option<Digest> {
        self.digest
    }

    /// What the registry knows the manifest by. A digest overrules a tag.
    pub(crate) fn version(&self) -> &str {
        self.image.digest().or(self.image.tag()).expect("the tag has a default")
    }

    pub(crate) fn pinned(&self, digest: Digest) -> Self {
        Self { image: self.image.clone_with_digest(digest.into()), digest: Some(digest) }
    }
}

impl FromStr for Reference {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.strip_prefix(SCHEME).unwrap_or(text);
        let invalid = |problem: &str| Err(Error::Reference(problem.into()));
        match text.split_once('/') {
            _ if text.contains("://") => return invalid("it has another scheme"),
            Some((host, _)) if host.contains(['.', ':']) || host == "localhost" => {}
            // Docker would take this to Docker Hub, where the name is someone else's.
            _ => return invalid("it does not start with a registry's host"),
        }
        let image = match distribution::Reference::try_from(text) {
            Ok(image) => image,
            Err(error) => return invalid(&error.to_string()),
        };
        let digest = image.digest().map(|digest| Digest::try_from(digest.to_owned()));
        Ok(Self { digest: digest.transpose().map_err(Error::Reference)?, image })
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{SCHEME}{}", self.image)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str) -> String {
        text.parse::<Reference>().map_or_else(|error| error.to_string(), |it| it.to_string())
    }

    #[test]
    fn the_scheme_and_the_tag_have_defaults() {
        assert_eq!(parsed("localhost:5000/a/b"), "registry://localhost:5000/a/b:latest");
        assert_eq!(parsed("registry://example.com/b:v1"), "registry://example.com/b:v1");
    }

    #[test]
    fn no_registry_is_guessed() {
        assert!(parsed("acme/policy:v1").contains("does not start with a registry's host"));
        assert!(parsed("registry://policy").contains("does not start with a registry's host"));
        assert!(parsed("https://example.com/b").contains("another scheme"));
    }

    #[test]
    fn a_digest_must_be_one_that_can_be_verified() {
        let reference = format!("example.com/b@sha512:{}", "0".repeat(128));
        assert!(parsed(&reference).contains("is not a SHA-256 digest"));
    }
}
