//! What the Karmada policies share.

pub mod permanent_id;
