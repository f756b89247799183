//! The families of Kubernetes' resource names.

/// What a quota puts before a resource's name to limit the requests for it.
pub const REQUESTS: &str = "requests.";

/// Whether a name is that of processor time, memory or local storage.
pub fn is_compute(name: &str) -> bool {
    matches!(name, "cpu" | "memory" | "ephemeral-storage")
}

/// Whether a name is that of huge pages of some size.
pub fn is_huge_pages(name: &str) -> bool {
    name.starts_with("hugepages-")
}

/// Whether a name has one of Kubernetes' own domains.
pub fn has_kubernetes_domain(name: &str) -> bool {
    name.contains("kubernetes.io/")
}

/// Whether a qualified name is that of an extended resource, such as `nvidia.com/gpu`.
pub fn is_extended(name: &str) -> bool {
    // Its domain must still be a DNS name with `requests.` in front.
    name.split_once('/').is_some_and(|(domain, _)| REQUESTS.len() + domain.len() <= 253)
        && !has_kubernetes_domain(name)
        && !name.starts_with(REQUESTS)
}
