//! Checks an ElasticQuota's amounts and its place in the quota tree, and guards its deletion.

mod amounts;
mod family;
mod guarantee;
mod identity;
mod nesting;
mod occupants;
#[cfg(test)]
mod tests;
mod update;

use koordinator_common::{
    is_flagged,
    quota::{self, Quota, Quotas},
};
use tidegate_kit::{Operation, Request, Verdict};

use crate::family::Family;

/// Either label waives the sums and the guarantee.
const WAIVERS: [&str; 2] = [
    "quota.scheduling.koordinator.sh/allow-force-update",
    "quota.scheduling.koordinator.sh/is-root",
];

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, Settings { gates }: &Settings, verdict: &mut Verdict<'_>) {
    if request.kind() != quota::KIND || !request.subresource().is_empty() {
        return;
    }
    let (quota, old) = (Quota(request.object), Quota(request.old_object));
    let quotas = Quotas::new(request, reads::ELASTIC_QUOTA);
    let stored = match request.operation {
        Operation::Create => {
            identity::check_name_is_free(quota, quotas, verdict);
            None
        }
        Operation::Update if update::matters(quota, old) => {
            update::check_not_frozen(quota, verdict);
            identity::stored(quota, quotas, "to be updated", verdict)
        }
        Operation::Delete => return occupants::check_deletion(old, request, quotas, verdict),
        Operation::Update | Operation::Connect => return,
    };
    identity::check_namespaces_are_free(quota, quotas, verdict);
    amounts::check(quota, verdict);
    if quota.name() == quota::ROOT {
        return;
    }

    let family = Family::find(quota, quotas, verdict);
    if let Some(stored) = stored {
        update::check_tree_stays(quota, stored, verdict);
        occupants::check_role_change(&family, stored, request, verdict);
    }
    family.check_tree(verdict);
    if quota.parent() == quota::ROOT && !quota.is_parent() {
        return;
    }

    family.check_parent(verdict);
    if stored.is_none_or(|stored| stored.parent() != quota.parent()) {
        family.check_no_cycle(verdict);
    }
    nesting::check_resources(&family, gates.elastic_quota_enable_update_resource_key, verdict);
    if WAIVERS.iter().any(|label| is_flagged(quota.0, label)) {
        return;
    }
    nesting::check_sums(&family, verdict);
    if gates.elastic_quota_guarantee_usage && !quota.tree().is_empty() {
        guarantee::check(&family, verdict);
    }
}
