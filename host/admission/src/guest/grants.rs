//! Kubewarden's two allow-lists.

use tidegate_declaration::KindRef;

/// What a policy may ask of its host.
#[derive(Clone, Debug)]
pub struct Grants {
    /// `contextAwareResources`: the kinds that it may read, or `None` for all.
    pub kinds: Option<Vec<KindRef>>,
    /// `hostCapabilities`: paths such as `kubernetes/get_resource`, which may end in `*`.
    pub capabilities: Vec<String>,
}

impl Grants {
    /// Every kind and every call.
    pub fn everything() -> Self {
        Self { kinds: None, capabilities: vec!["*".into()] }
    }

    /// Whether the host call `namespace/operation` is allowed.
    pub fn allows_call(&self, capability: &str) -> bool {
        (self.capabilities.iter()).any(|granted| {
            granted
                .strip_suffix('*')
                .map_or(granted == capability, |prefix| capability.starts_with(prefix))
        })
    }

    /// Whether objects of a kind may be read.
    pub fn allows_kind(&self, api_version: &str, kind: &str) -> bool {
        (self.kinds.as_ref()).is_none_or(|kinds| {
            kinds.iter().any(|granted| granted.api_version == api_version && granted.kind == kind)
        })
    }
}
