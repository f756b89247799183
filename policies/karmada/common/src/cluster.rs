//! How objects name and select member clusters.

use tidegate_kit::{
    Field, Verdict,
    names::{DNS_LABEL, Syntax},
};

use crate::require;

/// A member cluster's name.
pub const NAME: Syntax = Syntax {
    accepts: |text| text.len() <= 48 && (DNS_LABEL.accepts)(text),
    description: "a cluster name: 1 to 48 lowercase letters, digits and dashes, with no dash at either end",
};

/// Checks a ClusterAffinity's field selector. Upstream checks neither its label selector nor its names.
pub fn check_affinity(affinity: Field<'_>, verdict: &mut Verdict<'_>) {
    for expression in affinity.at("fieldSelector").at("matchExpressions").items() {
        require::one_of(expression.at("key"), &["provider", "region", "zone"], verdict);
        require::one_of(expression.at("operator"), &["In", "NotIn"], verdict);
    }
}
