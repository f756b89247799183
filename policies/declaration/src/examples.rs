//! The examples in a policy's README.
