//! Applies colocation profiles to a new pod, and fills in its batch, GPU and quota tree details.

mod colocation;
mod draft;
mod extended_spec;
mod gpu;
mod matching;
mod profile;
mod quota_tree;
mod resources;
mod schema;
mod strategic_merge;
#[cfg(test)]
mod tests;

use tidegate_kit::{Document, Request, Verdict};

use crate::{draft::Draft, resources::Resources};

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, Settings { gates }: &Settings, verdict: &mut Verdict<'_>) {
    if !request.creates("Pod") {
        return;
    }
    let mut draft = Draft::new(request.object);
    let profiles = matching::profiles(request);
    for &profile in &profiles {
        profile::apply(profile, request, &mut draft, verdict);
    }

    // The other steps read the pod as the profiles left it, and pass on only its resources.
    let snapshot = draft.snapshot();
    let pod = snapshot.as_ref().map_or(request.object, Document::root);
    let before = Resources::read(pod);
    let mut resources = before.clone();

    if !gates.colocation_profile_skip_mutating_resources && colocation::is_wanted(&profiles) {
        colocation::convert(pod, &mut resources);
    }
    extended_spec::record(pod, &resources, &mut draft, verdict);
    if gates.multi_quota_tree {
        quota_tree::confine(pod, request, &mut draft);
    }
    resources.containers.iter_mut().for_each(gpu::complete);

    resources.write(&before, &mut draft);
    draft.finish(verdict);
}
