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
