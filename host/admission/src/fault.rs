//! The ways in which an evaluation ends without a verdict.

use std::time::Duration;

/// Why a policy gave no verdict.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    /// The module cannot be compiled, linked or started.
    #[error("the module cannot be run: {0}")]
    Unusable(String),
    /// It ran past its deadline.
    #[error("the policy timed out after {0:?}")]
    Timeout(Duration),
    /// It asked for more memory than its cap, in bytes.
    #[error("the policy ran out of memory: its limit is {} MiB", .0 >> 20)]
    OutOfMemory(usize),
    /// It executed an instruction that traps, or exited.
    #[error("the policy trapped: {0}")]
    Trap(String),
    /// It gave the host a pointer or length outside its memory.
    #[error("the policy passed a pointer that is out of bounds")]
    OutOfBounds,
    /// It returned an error. The text is the module's own, and may quote the request.
    #[error("the policy failed: {0}")]
    Failed(String),
    /// Its answer is not one that the protocol allows. The text may quote that answer.
    #[error("the policy's answer is invalid: {0}")]
    InvalidAnswer(String),
    /// It needed a cluster view or a capability that the host could not give.
    #[error("{0}")]
    Unavailable(String),
}

impl Fault {
    /// The fault without any text that came from the module, and so safe for logs.
    pub fn redacted(&self) -> String {
        match self {
            Self::Failed(_) => "the policy failed".into(),
            Self::InvalidAnswer(_) => "the policy's answer is invalid".into(),
            other => other.to_string(),
        }
    }
}
