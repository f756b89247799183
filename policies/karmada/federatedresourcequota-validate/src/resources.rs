//! A quota's map from resource names to amounts.

use karmada_common::resource_name::{REQUESTS, is_compute, is_extended, is_huge_pages};
use tidegate_kit::{
    Field, Verdict,
    names::{LABEL_KEY, Syntax},
};

const OBJECT_COUNTS: [&str; 9] = [
    "configmaps",
    "persistentvolumeclaims",
    "pods",
    "replicationcontrollers",
    "resourcequotas",
    "secrets",
    "services",
    "services.loadbalancers",
    "services.nodeports",
];

const QUOTA_RESOURCE: Syntax = Syntax {
    accepts: |name| (LABEL_KEY.accepts)(name) && (name.contains('/') || is_standard(name)),
    description: "a standard quota resource such as cpu, limits.memory or pods, or a qualified name such as example.com/gpu",
};

pub fn check(resources: Field<'_>, verdict: &mut Verdict<'_>) {
    for (name, field) in resources.entries() {
        QUOTA_RESOURCE.check_key(name, field, verdict);
        let amount = field.quantity().unwrap_or_default();
        verdict.require(!amount.is_negative(), field, "must not be negative");
        if OBJECT_COUNTS.contains(&name) || is_extended(name) {
            // Kubernetes rounds up to thousandths first, so 0.9999 is whole.
            verdict.require(amount.milli() % 1000 == 0, field, "must be a whole number");
        }
    }
}

fn is_standard(name: &str) -> bool {
    if let Some(requested) = name.strip_prefix(REQUESTS) {
        is_compute(requested) || is_huge_pages(requested) || requested == "storage"
    } else if let Some(limited) = name.strip_prefix("limits.") {
        is_compute(limited)
    } else {
        is_compute(name) || is_huge_pages(name) || OBJECT_COUNTS.contains(&name)
    }
}
