//! The `pullPolicy` of an image job or of a NodeImage's tag.

use tidegate_kit::{Field, Verdict};

/// How long one pull may take, unless `timeoutSeconds` says otherwise.
pub const DEFAULT_TIMEOUT_SECONDS: i32 = 600;
const DEFAULT_BACKOFF_LIMIT: i32 = 3;

/// Fills in the timeout and the number of retries, and says whether either was missing.
pub fn fill(policy: Field<'_>, verdict: &mut Verdict<'_>) -> bool {
    let mut filled = false;
    for (key, default) in
        [("timeoutSeconds", DEFAULT_TIMEOUT_SECONDS), ("backoffLimit", DEFAULT_BACKOFF_LIMIT)]
    {
        let number = policy.at(key);
        if number.int32().is_none() {
            verdict.set(number, default);
            filled = true;
        }
    }
    filled
}
