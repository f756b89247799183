//! What can go wrong between here and a registry.

use std::{io, iter, path::PathBuf};

use reqwest::StatusCode;

/// Why a module was not pulled or pushed. The caller names the reference.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it all")]
pub enum Error {
    #[error("it is not a reference such as registry://HOST/NAME:TAG ({0})")]
    Reference(String),
    #[error("{}: {problem}", path.display())]
    Configuration { path: PathBuf, problem: String },
    #[error("the registry client cannot start")]
    Runtime(#[source] io::Error),
    #[error("the registry client cannot be set up: {0}")]
    Client(Cause),
    #[error("{0} cannot be reached: {1}")]
    Unreachable(String, Cause),
    #[error(
        "{0} offers no TLS that can be trusted ({1}); --sources-path can name its authority or \
         allow plain HTTP"
    )]
    Untrusted(String, Cause),
    #[error("the connection to the registry broke off: {0}")]
    Interrupted(Cause),
    #[error("the registry sends the request on to {0}, which is not HTTPS")]
    Downgrade(String),
    #[error("{registry} refused access ({status}){said}; {login}")]
    Denied { registry: String, status: StatusCode, said: String, login: String },
    #[error("the registry answered {status}{said}")]
    Refused { status: StatusCode, said: String },
    #[error("the registry's answer is unusable: {0}")]
    Protocol(String),
    #[error("the {what} is larger than the limit of {limit} bytes")]
    TooLarge { what: &'static str, limit: u64 },
    #[error("the {what} is damaged: its digest should be {expected}, but is {actual}")]
    Damaged { what: &'static str, expected: String, actual: String },
    #[error("it is not a Kubewarden policy: {0}")]
    NotPolicy(String),
}

/// What lies at the bottom of a failed request, as mere text.
///
/// A download's URL may be a secret, and a socket's broken pipe must not pass for that of stdout.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Cause(String);

impl From<reqwest::Error> for Cause {
    fn from(error: reqwest::Error) -> Self {
        let error: &dyn std::error::Error = &error.without_url();
        let root = iter::successors(Some(error), |error| error.source()).last();
        Self(root.unwrap_or(error).to_string())
    }
}
