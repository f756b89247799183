//! The URLs that Go 1.23's `url.Parse` accepts, which is upstream's test for a probe's path.
//!
//! That is no standard's grammar: spaces pass, and so does anything in a query.

/// Whether `[scheme:][//authority]path[?query][#fragment]` is well-formed.
pub fn parses(text: &str) -> bool {
    let (url, fragment) = text.split_once('#').unwrap_or((text, ""));
    let before_query = url.split_once('?').map_or(url, |(before, _)| before);
    !url.bytes().any(|byte| byte.is_ascii_control())
        && escapes_are(fragment, |_| true)
        && is_location(before_query)
}

fn is_location(text: &str) -> bool {
    let (has_scheme, rest) = match text.split_once(':') {
        Some((scheme, rest)) if !scheme.contains('/') => {
            if !is_scheme(scheme) {
                return false;
            }
            // As in `mailto:…`, what follows is opaque.
            if !rest.starts_with('/') {
                return true;
            }
            (true, rest)
        }
        _ => (false, text),
    };
    match rest.strip_prefix("//").filter(|after| has_scheme || !after.starts_with('/')) {
        Some(after) => {
            let (authority, path) = after.split_once('/').unwrap_or((after, ""));
            is_authority(authority) && escapes_are(path, |_| true)
        }
        None => escapes_are(rest, |_| true),
    }
}

fn is_scheme(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
}

fn is_authority(text: &str) -> bool {
    let (user, host) = text.rsplit_once('@').unwrap_or(("", text));
    user.bytes().all(|byte| is_plain(byte) || b"%@".contains(&byte))
        && escapes_are(user, |_| true)
        && is_host(host)
}

fn is_host(text: &str) -> bool {
    let (name, zone, port) = if text.starts_with('[') {
        let Some((address, port)) = text.rsplit_once(']') else { return false };
        let (address, zone) = address.split_once("%25").unwrap_or((address, ""));
        (address, zone, port)
    } else {
        let (name, port) = text.split_at(text.rfind(':').unwrap_or(text.len()));
        (name, "", port)
    };
    let fits_host = |byte: u8| is_plain(byte) || b"%[]<>\"".contains(&byte);
    let is_number = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit());
    text.bytes().all(|byte| !byte.is_ascii() || fits_host(byte))
        && escapes_are(name, |byte| !byte.is_ascii() || byte == b'%')
        && escapes_are(zone, |byte| fits_host(byte) || byte == b' ')
        && (port.is_empty() || port.strip_prefix(':').is_some_and(is_number))
}

/// Whether a byte needs no escape in any part of an authority.
fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-._~!$&'()*+,;=:".contains(&byte)
}

/// Whether each `%` is followed by two hex digits that stand for an `allowed` byte.
fn escapes_are(text: &str, allowed: impl Fn(u8) -> bool) -> bool {
    text.split('%').skip(1).all(|after| {
        (after.get(..2))
            .filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))
            .and_then(|digits| u8::from_str_radix(digits, 16).ok())
            .is_some_and(&allowed)
    })
}

#[cfg(test)]
mod tests {
    use super::parses;

    #[test]
    fn accepted() {
        for url in [
            "*",
            "/a:b",
            "a?b:c",
            "/a#\n",
            "mailto:%zz",
            "///a b",
            "http://user:p%41@ss@é.example:/",
            "//[fe80::1%25en%200]:80/",
        ] {
            assert!(parses(url), "{url:?}");
        }
    }

    #[test]
    fn refused() {
        for url in [
            "/%é",
            "/%aé",
            "/%+1",
            "/a?\u{7f}",
            "a_b:c",
            "//a b/",
            "//%41/",
            "//é@host/",
            "http://[::1/",
            "http://[::1]x/",
            "http://host/%",
        ] {
            assert!(!parses(url), "{url:?}");
        }
    }
}
