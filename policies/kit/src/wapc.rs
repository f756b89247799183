//! The module's side of Kubewarden's waPC protocol. Only `policy!` calls this.

use std::time::SystemTime;

use wapc_guest::{CallResult, host_call, register_function};

use crate::{Document, Host, Policy, direct};

type Handler = fn(&[u8]) -> CallResult;

pub fn register(validate: Handler, validate_settings: Handler) {
    register_function("validate", validate);
    register_function("validate_settings", validate_settings);
    register_function("protocol_version", |_| Ok(br#""v1""#.into()));
}

pub fn validate(policy: &Policy, payload: &[u8]) -> CallResult {
    Ok(policy.validate(&Document::parse(str::from_utf8(payload)?)?, &Wasi))
}

/// The [`direct`] entry. Says whether it has answered.
pub fn validate_directly(policy: &Policy, length: usize) -> bool {
    let call =
        |operation, given: &[u8]| host_call("kubewarden", direct::NAMESPACE, operation, given).ok();
    let validate = || {
        let request = call(direct::REQUEST, &[])?;
        let (payload, index) = request.split_at_checked(length)?;
        let payload = str::from_utf8(payload).ok()?;
        let document = match index {
            [] => Document::parse(payload).ok()?,
            index => Document::with_index(payload, index),
        };
        call(direct::ANSWER, &policy.validate(&document, &Wasi))
    };
    validate().is_some()
}

pub fn validate_settings(policy: &Policy, payload: &[u8]) -> CallResult {
    Ok(policy.validate_settings(str::from_utf8(payload)?)?)
}

struct Wasi;

impl Host for Wasi {
    fn kubernetes(&self, operation: &str, payload: &[u8]) -> Result<Vec<u8>, String> {
        host_call("kubewarden", "kubernetes", operation, payload).map_err(|error| error.to_string())
    }

    fn now(&self) -> SystemTime {
        SystemTime::now()
    }

    fn random(&self) -> [u8; 16] {
        let mut bytes = [0; 16];
        assert!(getrandom::fill(&mut bytes).is_ok(), "every host has randomness");
        bytes
    }
}
