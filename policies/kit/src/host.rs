//! All that a rule can learn from outside its request.

use std::time::SystemTime;

/// The cluster, the clock and randomness.
pub trait Host {
    /// Makes one of Kubewarden's `kubernetes` host calls. Errors are untyped text.
    fn kubernetes(&self, operation: &str, payload: &[u8]) -> Result<Vec<u8>, String>;

    /// The current time.
    fn now(&self) -> SystemTime;

    /// Sixteen random bytes.
    fn random(&self) -> [u8; 16];
}
