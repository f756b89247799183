//! What policies see of a cluster, whether that comes from files or from watches.

mod mask;
mod objects;
mod selectors;
mod snapshot;

use std::time::Instant;

pub use mask::{LAST_APPLIED, PARTIAL, drop_bookkeeping, keep_fields};
pub(crate) use objects::Entry;
pub use objects::Objects;
pub use snapshot::Snapshot;

/// A read-only view of a cluster. Answers are JSON, as the host calls return it.
pub trait Cluster: Send + Sync {
    /// The object with the query's name and namespace.
    fn get(&self, query: &Query<'_>) -> Result<String, LookupError>;

    /// The list of all objects that fit the query.
    fn list(&self, query: &Query<'_>) -> Result<String, LookupError>;

    /// Answers the payload of Kubewarden's `can_i` with a `SubjectAccessReviewStatus`.
    fn can_i(&self, _payload: &[u8], _deadline: Option<Instant>) -> Result<String, LookupError> {
        Err(LookupError::Unavailable("kubernetes/can_i needs a live cluster".into()))
    }
}

/// What a policy asks for. An object must fit every part that is given.
#[derive(Clone, Copy, Debug, Default)]
pub struct Query<'a> {
    /// The kind's group and version.
    pub api_version: &'a str,
    /// The kind.
    pub kind: &'a str,
    /// The object's namespace.
    pub namespace: Option<&'a str>,
    /// The object's name.
    pub name: Option<&'a str>,
    /// A label's key and value.
    pub label: Option<(&'a str, &'a str)>,
    /// An annotation's key, and a string in the JSON list that it holds.
    pub listed: Option<(&'a str, &'a str)>,
    /// A label selector as a URL's query has it.
    pub label_selector: &'a str,
    /// A field selector as a URL's query has it.
    pub field_selector: &'a str,
    /// The dotted paths to answer with, beside the metadata. None means all.
    pub field_masks: &'a [String],
    /// The namespace and name of an object to treat as absent.
    pub except: Option<(&'a str, &'a str)>,
    /// Further objects of the kind, which `except` does not hide.
    pub beside: Option<&'a Objects>,
    /// When a view that has to wait must give up.
    pub deadline: Option<Instant>,
}

/// Why a look-up has no answer.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
pub enum LookupError {
    /// There is no such object.
    #[error("there is no such object")]
    NoObject,
    /// The cluster does not serve the kind.
    #[error("there is no such kind")]
    NoKind,
    /// A kind without namespaces was listed by namespace.
    #[error("the kind has no namespaces")]
    ClusterScoped,
    /// An object of a namespaced kind was asked for without a namespace.
    #[error("the kind is namespaced")]
    Namespaced,
    /// A selector cannot be read.
    #[error("invalid selector term {0:?}")]
    InvalidSelector(String),
    /// The view cannot say. This makes the evaluation a fault, and the text reaches the logs.
    #[error("{0}")]
    Unavailable(String),
}
