//! An admission request, checked in one pass and kept as the text that it came in.

use std::ops::Range;

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};

/// The largest request, as for controller-runtime's webhooks: two objects of 3 MiB, and room around them.
pub const MAX_REQUEST_BYTES: usize = 7 << 20;
/// How many lists and objects may be nested in any one member of a request, such as `object`.
pub const MAX_REQUEST_DEPTH: usize = 200;

/// The members of a request that the kit shows to no rule.
const UNREAD: [&str; 7] =
    ["dryRun", "name", "options", "requestKind", "requestResource", "requestSubResource", "uid"];

/// Why bytes are not an admission request. It never quotes them.
#[derive(Debug, thiserror::Error)]
pub enum RequestError {
    /// There are no bytes.
    #[error("the request is empty")]
    Empty,
    /// There are too many.
    #[error("the request is larger than {} MiB", MAX_REQUEST_BYTES >> 20)]
    TooLarge,
    /// They are not text.
    #[error("the request is not UTF-8: {0}")]
    NotText(#[from] std::str::Utf8Error),
    /// They are not JSON.
    #[error("the request is not JSON: {0}")]
    NotJson(JiterError),
    /// They nest too deeply.
    #[error("the request is nested more than {MAX_REQUEST_DEPTH} levels deep")]
    TooDeep,
    /// They are JSON, but a member that every request has is missing or of the wrong type.
    #[error("this is neither an AdmissionReview nor its request: {0}")]
    WrongShape(&'static str),
}

impl From<JiterError> for RequestError {
    fn from(error: JiterError) -> Self {
        match error.error_type {
            JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded) => Self::TooDeep,
            _ => Self::NotJson(error),
        }
    }
}

/// An `AdmissionRequest`.
#[derive(Debug)]
pub struct Request<'a> {
    uid: String,
    members: Members<'a>,
}

impl<'a> Request<'a> {
    /// Reads an `AdmissionReview`, or the bare request from inside one.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, RequestError> {
        if bytes.len() > MAX_REQUEST_BYTES {
            return Err(RequestError::TooLarge);
        }
        if bytes.trim_ascii().is_empty() {
            return Err(RequestError::Empty);
        }
        let (text, mut tokens) = (str::from_utf8(bytes)?, Jiter::new(bytes));
        let members = Members::read(text, &mut tokens, true)?;
        tokens.finish()?;

        if members.get("metadata").is_some() && members.get("uid").is_none() {
            return Err(RequestError::WrongShape("it is a manifest, which `check` takes"));
        }
        let uid = members.get("uid").and_then(|uid| serde_json::from_str(uid).ok());
        let uid = uid.ok_or(RequestError::WrongShape("uid must be a string"))?;
        for (key, opening, problem) in [
            ("operation", '"', "operation must be a string"),
            ("kind", '{', "kind must be an object"),
            ("resource", '{', "resource must be an object"),
        ] {
            members
                .get(key)
                .filter(|value| value.starts_with(opening))
                .ok_or(RequestError::WrongShape(problem))?;
        }
        Ok(Self { uid, members })
    }

    /// A request of members whose values are known to be JSON, and none of them null.
    pub(crate) fn of(members: Vec<(&'a str, &'a str)>) -> Self {
        Self { uid: String::new(), members: Members(members) }
    }

    /// What the response must echo.
    pub fn uid(&self) -> &str {
        &self.uid
    }

    /// The JSON text of a member, such as `object`, unless it is absent or null.
    pub fn member(&self, key: &str) -> Option<&'a str> {
        self.members.get(key)
    }

    /// Writes what `validate` takes. Null members are left out, as Kubewarden's SDK cannot read them.
    ///
    /// A module made with the kit is told who its host is, and spared the [`UNREAD`] members and the
    /// objects' managed fields. Those are often half of the text, and its patch leaves them as they are.
    pub(crate) fn payload(&self, settings: &str, made_with_kit: bool) -> String {
        let size: usize =
            self.members.0.iter().map(|(key, value)| key.len() + value.len() + 4).sum();
        let mut payload = String::with_capacity(size + settings.len() + 48);
        payload
            .extend([if made_with_kit { r#"{"tidegate":true,"# } else { "{" }, r#""request":{"#]);
        let members = self.members.0.iter();
        for &(key, value) in members.filter(|(key, _)| !(made_with_kit && UNREAD.contains(key))) {
            payload.extend(["\"", key, "\":"]);
            match (made_with_kit && matches!(key, "object" | "oldObject"))
                .then(|| managed_fields(value))
                .flatten()
            {
                Some(Range { start, end }) => {
                    payload.extend([&value[..start], "null", &value[end..], ","]);
                }
                None => payload.extend([value, ","]),
            }
        }
        payload.pop();
        payload.extend([r#"},"settings":"#, settings, "}"]);
        payload
    }
}

/// Where an object's `metadata.managedFields` stands in its text.
fn managed_fields(object: &str) -> Option<Range<usize>> {
    // A search for the word is much quicker than the walk, and most manifests lack it.
    let mut tokens = object.contains("managedFields").then(|| Jiter::new(object.as_bytes()))?;
    for wanted in [&b"metadata"[..], b"managedFields"] {
        let mut found = tokens.next_object_bytes().ok()?? == wanted;
        while !found {
            tokens.next_skip().ok()?;
            found = tokens.next_key_bytes().ok()?? == wanted;
        }
    }
    let start = tokens.current_index();
    tokens.next_skip().ok()?;
    Some(start..tokens.current_index())
}

/// An object's members that are not null, each as its key and its value's text.
#[derive(Debug)]
struct Members<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Members<'a> {
    /// Reads the next object. For an `envelope` that has a `request`, the result is that request.
    fn read(text: &'a str, tokens: &mut Jiter<'a>, envelope: bool) -> Result<Self, RequestError> {
        let first = tokens.peek()?;
        if first != Peek::Object {
            tokens.known_skip(first)?;
            return Err(RequestError::WrongShape("it must be an object"));
        }
        let in_text = |key: &[u8]| &text[key.as_ptr().addr() - text.as_ptr().addr()..][..key.len()];
        let (mut members, mut inner) = (Vec::with_capacity(16), None);
        let mut next = tokens.next_object_bytes()?.map(in_text);
        while let Some(key) = next {
            let (first, start) = (tokens.peek()?, tokens.current_index());
            if envelope && key == "request" {
                inner = Some(Self::read(text, tokens, false)?);
            } else {
                tokens.known_skip(first)?;
                members.extend(
                    (first != Peek::Null).then(|| (key, &text[start..tokens.current_index()])),
                );
            }
            next = tokens.next_key_bytes()?.map(in_text);
        }
        Ok(inner.unwrap_or(Self(members)))
    }

    fn get(&self, key: &str) -> Option<&'a str> {
        self.0.iter().find_map(|&(found, value)| (found == key).then_some(value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bare(object: &str) -> String {
        format!(
            r#"{{"uid":"1","operation":"CREATE","kind":{{}},"resource":{{}},"options":null,"object":{object}}}"#
        )
    }

    #[test]
    fn a_review_and_its_request_give_the_same_payload_without_nulls() {
        let request = bare(r#"{"n": 18446744073709551616, "gone": null}"#);
        let review = format!(r#"{{"request": {request}, "kind": "AdmissionReview"}}"#);
        let expected = format!(
            r#"{{"request":{},"settings":{{}}}}"#,
            request.replace(r#""options":null,"#, "")
        );
        for text in [&request, &review] {
            assert_eq!(Request::parse(text.as_bytes()).unwrap().payload("{}", false), expected);
        }
    }

    #[test]
    fn only_the_kits_modules_are_spared_the_objects_own_managed_fields() {
        let request = bare(
            r#"{"spec":{"metadata":{"managedFields":[1]}},"metadata":{"a":2,"managedFields": [3],"b":4}}"#,
        );
        let payload = |made_with_kit| {
            Request::parse(request.as_bytes()).unwrap().payload("{}", made_with_kit)
        };
        assert!(payload(true).contains(r#"[1]}},"metadata":{"a":2,"managedFields":null,"b":4}}"#));
        assert!(payload(false).contains("[3]"));
        assert!(payload(false).contains("uid") && !payload(true).contains("uid"));
    }

    #[test]
    fn the_stated_depth_is_the_limit() {
        let nested = |depth| bare(&format!("{}0{}", "[".repeat(depth), "]".repeat(depth)));
        assert!(Request::parse(nested(MAX_REQUEST_DEPTH).as_bytes()).is_ok());
        assert!(matches!(
            Request::parse(nested(MAX_REQUEST_DEPTH + 1).as_bytes()),
            Err(RequestError::TooDeep)
        ));
    }

    #[test]
    fn each_refusal_names_its_cause() {
        for (bytes, cause) in [
            (&b" \n"[..], "empty"),
            (b"{\"uid\":\"\xff\"}", "not UTF-8"),
            (br#"{"request":{"uid":"#, "not JSON"),
            (b"[]", "must be an object"),
            (br#"{"kind":"Pod"}"#, "uid must be a string"),
            (br#"{"kind":"Pod","metadata":{}}"#, "it is a manifest"),
            (br#"{"uid":"1","operation":"CREATE","kind":"Pod"}"#, "kind must be an object"),
        ] {
            let error = Request::parse(bytes).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
