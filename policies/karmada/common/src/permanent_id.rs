//! The label by which Karmada knows an object, whatever it is called.

use std::borrow::Cow;

use tidegate_kit::{Request, Verdict};

/// The label's key for the request's kind.
pub fn key(request: &Request<'_>) -> String {
    request.kind().to_ascii_lowercase() + ".karmada.io/permanent-id"
}

/// The object's ID. One that has none, or an empty one, gets a new one.
pub fn ensure<'a>(request: &Request<'a>, verdict: &mut Verdict<'_>) -> Cow<'a, str> {
    let label = request.object.labels().at(&key(request));
    if label.str().is_empty() {
        let id = request.new_uuid();
        verdict.set(label, id.as_str());
        id.into()
    } else {
        label.str().into()
    }
}
