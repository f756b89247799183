//! The admission request, and the world around it.

use crate::{Field, Host, Lookup, cluster::Cluster};

/// What a request does to its object.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[expect(missing_docs, reason = "these are Kubernetes' own names")]
pub enum Operation {
    Create,
    Update,
    Delete,
    Connect,
}

/// Everything that a rule may read, apart from its settings.
pub struct Request<'a> {
    /// The object as it is to be stored. DELETE has none.
    pub object: Field<'a>,
    /// The object as it is stored. CREATE has none.
    pub old_object: Field<'a>,
    /// What the request does.
    pub operation: Operation,
    fields: Field<'a>,
    host: &'a dyn Host,
    pub(crate) cluster: Cluster<'a>,
}

impl<'a> Request<'a> {
    pub(crate) fn new(fields: Field<'a>, host: &'a dyn Host, host_is_tidegate: bool) -> Self {
        let operation = match fields.at("operation").str() {
            "CREATE" => Operation::Create,
            "UPDATE" => Operation::Update,
            "DELETE" => Operation::Delete,
            "CONNECT" => Operation::Connect,
            _ => {
                fields.at("operation").mistyped("CREATE, UPDATE, DELETE or CONNECT");
                Operation::Connect
            }
        };
        let (object, old_object) = (fields.at("object"), fields.at("oldObject"));
        Self {
            object,
            old_object,
            operation,
            fields,
            host,
            cluster: Cluster::new(host, host_is_tidegate),
        }
    }

    /// The object's kind. Rules go by this and not by the resource, which the audit scanner misspells.
    pub fn kind(&self) -> &'a str {
        self.fields.at("kind").at("kind").str()
    }

    /// The resource's API group, empty for the core group.
    pub fn group(&self) -> &'a str {
        self.fields.at("resource").at("group").str()
    }

    /// The resource's API version, without the group.
    pub fn version(&self) -> &'a str {
        self.fields.at("resource").at("version").str()
    }

    /// The subresource, or the empty string.
    pub fn subresource(&self) -> &'a str {
        self.fields.at("subResource").str()
    }

    /// The namespace in the request's URL, or the empty string.
    pub fn namespace(&self) -> &'a str {
        self.fields.at("namespace").str()
    }

    /// The object's own namespace, or else the request's.
    pub fn object_namespace(&self) -> &'a str {
        Some(self.object.namespace())
            .filter(|own| !own.is_empty())
            .unwrap_or_else(|| self.namespace())
    }

    /// Whether this creates an object of `kind`, and not a subresource of one.
    pub fn creates(&self, kind: &str) -> bool {
        self.operation == Operation::Create && self.writes(kind)
    }

    /// Whether this creates or updates an object of `kind`, and not a subresource of one.
    pub fn writes(&self, kind: &str) -> bool {
        matches!(self.operation, Operation::Create | Operation::Update)
            && self.kind() == kind
            && self.subresource().is_empty()
    }

    /// Whether this is Kubewarden's audit, which sends a stored object as a CREATE.
    ///
    /// Only the lack of a user tells: through server-side apply, a new object can claim a
    /// `resourceVersion` too.
    pub fn is_audit(&self) -> bool {
        self.fields.at("userInfo").at("username").str().is_empty() && self.object.is_stored()
    }

    /// The stored object, if this is an UPDATE.
    pub fn updated(&self) -> Option<Field<'a>> {
        (self.operation == Operation::Update).then_some(self.old_object)
    }

    /// The cluster's objects that fit a look-up, by name and then by namespace.
    ///
    /// A kind that is not installed has none. If the look-up fails, the request is denied for that.
    pub fn list(&self, lookup: Lookup<'_>) -> Vec<Field<'_>> {
        self.cluster.list(lookup)
    }

    /// The one object with the look-up's name and, for a namespaced kind, its namespace.
    ///
    /// If the look-up fails, the request is denied for that.
    pub fn get(&self, lookup: Lookup<'_>) -> Option<Field<'_>> {
        self.cluster.get(lookup)
    }

    /// The current time as Kubernetes writes it: in UTC, in whole seconds.
    pub fn now(&self) -> String {
        humantime::format_rfc3339_seconds(self.host.now()).to_string()
    }

    /// A random number below `bound`.
    pub fn random_below(&self, bound: usize) -> usize {
        usize::try_from(u128::from_le_bytes(self.host.random()) % bound as u128)
            .expect("it is below a usize")
    }

    /// A new random UUID.
    pub fn new_uuid(&self) -> String {
        let uuid = uuid::Builder::from_random_bytes(self.host.random()).into_uuid();
        uuid.hyphenated().encode_lower(&mut uuid::Uuid::encode_buffer()).to_owned()
    }
}
