//! What the Kruise policies share.
