//! Marks a manifest as its Work's, and records which of its keys Karmada manages.

use tidegate_kit::{Field, Verdict};

const CONFLICT_RESOLUTION: &str = "work.karmada.io/conflict-resolution";
const TEMPLATE_UID: &str = "resourcetemplate.karmada.io/uid";
const MANAGED_LABELS: &str = "resourcetemplate.karmada.io/managed-labels";
const MANAGED_ANNOTATIONS: &str = "resourcetemplate.karmada.io/managed-annotations";

type Entry<'a> = (&'a str, &'a str);

/// What every manifest of one Work gets.
pub struct Stamp<'a> {
    labels: Vec<Entry<'a>>,
    annotations: Vec<Entry<'a>>,
    ownership: bool,
}

impl<'a> Stamp<'a> {
    pub fn new(work: Field<'a>, id: Entry<'a>, ownership: bool) -> Self {
        let (mut labels, mut annotations) = (vec![id], Vec::new());
        if ownership {
            labels.push(("karmada.io/managed", "true"));
            annotations.extend([
                ("work.karmada.io/name", work.name()),
                ("work.karmada.io/namespace", work.namespace()),
            ]);
            annotations.extend(
                work.annotations()
                    .get(CONFLICT_RESOLUTION)
                    .map(|value| (CONFLICT_RESOLUTION, value)),
            );
        }
        Self { labels, annotations, ownership }
    }

    pub fn apply(
        &self,
        manifest: Field<'_>,
        pruned_annotations: &[&str],
        verdict: &mut Verdict<'_>,
    ) {
        let uid = manifest.lenient().at("metadata").at("uid").str();
        let template_uid = (self.ownership && !uid.is_empty()).then_some((TEMPLATE_UID, uid));
        let (labels, annotations) = (manifest.labels(), manifest.annotations());

        let label_keys = write(labels, self.labels.iter().copied(), &[], verdict);
        let mut annotation_keys = write(
            annotations,
            self.annotations.iter().copied().chain(template_uid),
            pruned_annotations,
            verdict,
        );
        annotation_keys.extend([MANAGED_LABELS, MANAGED_ANNOTATIONS]);
        verdict.set(annotations.at(MANAGED_LABELS), record(label_keys));
        verdict.set(annotations.at(MANAGED_ANNOTATIONS), record(annotation_keys));
    }
}

/// Writes entries over a map of strings, and returns the keys that it then has.
fn write<'a>(
    map: Field<'a>,
    entries: impl Iterator<Item = Entry<'a>>,
    pruned: &[&str],
    verdict: &mut Verdict<'_>,
) -> Vec<&'a str> {
    let mut keys = Vec::with_capacity(16);
    for (key, value) in map.entries().filter(|(key, _)| !pruned.contains(key)) {
        if value.text().is_none() {
            verdict.set(value, "");
        }
        keys.push(key);
    }
    for (key, value) in entries {
        verdict.set(map.at(key), value);
        keys.push(key);
    }
    keys
}

fn record(mut keys: Vec<&str>) -> String {
    keys.sort_unstable();
    keys.dedup();
    keys.join(",")
}
