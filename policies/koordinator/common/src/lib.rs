//! What the Koordinator policies share.

pub mod class;
pub mod embedded;
pub mod quota;
pub mod resource;
mod resource_list;

pub use resource_list::ResourceList;
use tidegate_kit::Field;

/// Whether an object's label is exactly `true`.
pub fn is_flagged(object: Field<'_>, label: &str) -> bool {
    object.labels().get(label) == Some("true")
}

/// Whether the object of a CREATE is already stored, as those that the audit scanner sends are.
///
/// Nobody can create an object with this claim: the API server refuses a CREATE whose
/// `resourceVersion` is a positive 64-bit number. It ignores any other text, and so does this.
pub fn is_stored(object: Field<'_>) -> bool {
    let version = object.at("metadata").at("resourceVersion").str();
    !version.starts_with('+') && version.parse::<u64>().is_ok_and(|version| version > 0)
}
