//! Image references, in the grammar of docker/distribution 2.8.2.
//!
//! Newer libraries differ: they know IPv6 hosts, take a first part with capitals for a host, and
//! leave the host out of the length limit.

use tidegate_kit::{Field, Verdict};

const DEFAULT_HOST: &str = "docker.io";
const DEFAULT_FOLDER: &str = "library/";
const MAX_NAME_BYTES: usize = 255;
const MAX_TAG_BYTES: usize = 128;

/// Denies a field that is not an image reference, once for each part of it that is wrong.
pub fn check(image: Field<'_>, verdict: &mut Verdict<'_>) {
    for requirement in unmet(image.str()) {
        verdict.deny(image, requirement);
    }
}

fn unmet(text: &str) -> impl Iterator<Item = &'static str> {
    let reference = Reference::split(text);
    [
        (!is_hex(text, 64), "must name a repository and not be a bare image ID"),
        (
            // What is no host may still pass as the start of the path.
            is_host(reference.host) || is_path_part(reference.host),
            "must have a registry host of letters, digits, inner dashes and dots, with an optional numeric port",
        ),
        (
            reference.path.split('/').all(is_path_part),
            "must have a repository such as shop/web: lowercase letters and digits, joined by a slash, a dot, one or two underscores, or dashes",
        ),
        (
            reference.expanded_name_bytes() <= MAX_NAME_BYTES,
            "must have a host and repository of at most 255 bytes, counting an implied docker.io/ and library/",
        ),
        (
            reference.tag.is_none_or(is_tag),
            "must have a tag of 1 to 128 letters, digits, underscores, dots and dashes that starts with neither dot nor dash",
        ),
        (
            reference.digest.is_none_or(is_digest),
            "must have a digest of sha256:, sha384: or sha512: and then 64, 96 or 128 lowercase hex digits",
        ),
    ]
    .into_iter()
    .filter_map(|(met, requirement)| (!met).then_some(requirement))
}

/// `[host/]path[:tag][@digest]`
struct Reference<'a> {
    host: &'a str,
    path: &'a str,
    tag: Option<&'a str>,
    digest: Option<&'a str>,
}

impl<'a> Reference<'a> {
    fn split(text: &'a str) -> Self {
        let (host, rest) = match text.split_once('/') {
            Some(("index.docker.io", rest)) => (DEFAULT_HOST, rest),
            Some((host, rest)) if host == "localhost" || host.contains(['.', ':']) => (host, rest),
            _ => (DEFAULT_HOST, text),
        };
        let (rest, digest) = cut(rest, '@');
        let (path, tag) = cut(rest, ':');
        Self { host, path, tag, digest }
    }

    fn expanded_name_bytes(&self) -> usize {
        let is_official = self.host == DEFAULT_HOST && !self.path.contains('/');
        let folder = if is_official { DEFAULT_FOLDER } else { "" };
        self.host.len() + "/".len() + folder.len() + self.path.len()
    }
}

fn cut(text: &str, separator: char) -> (&str, Option<&str>) {
    text.split_once(separator).map_or((text, None), |(head, tail)| (head, Some(tail)))
}

fn is_host(text: &str) -> bool {
    let (name, port) = cut(text, ':');
    let is_label = |label: &str| {
        !label.starts_with('-')
            && !label.ends_with('-')
            && is_run_of(label, |byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    name.split('.').all(is_label)
        && port.is_none_or(|port| is_run_of(port, |byte| byte.is_ascii_digit()))
}

fn is_path_part(text: &str) -> bool {
    let is_letter = |byte: &u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    let bytes = text.as_bytes();
    bytes.first().is_some_and(is_letter)
        && bytes.last().is_some_and(is_letter)
        && bytes.split(is_letter).all(|joint| {
            matches!(joint, b"." | b"_" | b"__") || joint.iter().all(|&byte| byte == b'-')
        })
}

fn is_tag(text: &str) -> bool {
    text.len() <= MAX_TAG_BYTES
        && !text.starts_with(['.', '-'])
        && is_run_of(text, |byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
}

fn is_digest(text: &str) -> bool {
    match text.split_once(':') {
        Some(("sha256", hex)) => is_hex(hex, 64),
        Some(("sha384", hex)) => is_hex(hex, 96),
        Some(("sha512", hex)) => is_hex(hex, 128),
        _ => false,
    }
}

fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && is_run_of(text, |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

fn is_run_of(text: &str, allowed: impl Fn(u8) -> bool) -> bool {
    !text.is_empty() && text.bytes().all(allowed)
}

#[cfg(test)]
mod tests {
    use super::unmet;

    #[test]
    fn every_wrong_part_is_named() {
        let unmet: Vec<_> = unmet("é.example:x/Web:-1@md5:00").collect();
        assert_eq!(unmet.len(), 4, "{unmet:?}");
        for (requirement, part) in unmet.iter().zip(["host", "repository", "tag", "digest"]) {
            assert!(requirement.contains(part), "{requirement}");
        }
    }

    #[test]
    fn a_digest_has_the_length_of_its_algorithm() {
        for (algorithm, digits) in [("sha256", 64), ("sha384", 96), ("sha512", 128)] {
            let faults = |digits| unmet(&format!("web@{algorithm}:{}", "0".repeat(digits))).count();
            assert_eq!([digits - 1, digits, digits + 1].map(faults), [1, 0, 1], "{algorithm}");
        }
    }
}
