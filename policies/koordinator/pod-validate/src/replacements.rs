//! The resources that a pod asks to have erased or renamed before it is counted.

use koordinator_common::ResourceList;
use tidegate_kit::Field;

const REPLACE_RESOURCES: &str = "pod.koordinator.sh/replace-resources";

#[derive(Default)]
pub struct Replacements<'a> {
    erased: Vec<&'a str>,
    /// Old and new names, in the order of the old ones.
    renamed: Vec<(&'a str, &'a str)>,
}

impl<'a> Replacements<'a> {
    /// Reads `from:to,erased:`. Other entries are ignored, and the last rename of a resource wins.
    pub fn of(pod: Field<'a>) -> Self {
        let Self { mut erased, mut renamed } = Self::default();
        let entries = pod.annotations().get(REPLACE_RESOURCES).unwrap_or_default().split(',');
        for (from, to) in entries.filter_map(|entry| entry.split_once(':')) {
            match (from.trim(), to.trim()) {
                (_, to) if to.contains(':') => {}
                (from, "") => erased.push(from),
                (from, to) => match renamed.binary_search_by_key(&from, |&(from, _)| from) {
                    Ok(position) => renamed[position].1 = to,
                    Err(position) => renamed.insert(position, (from, to)),
                },
            }
        }
        Self { erased, renamed }
    }

    pub fn apply(&self, mut list: ResourceList<'a>) -> ResourceList<'a> {
        for name in &self.erased {
            list.remove(name);
        }
        for &(from, to) in &self.renamed {
            if !list.has(to) {
                list.rename(from, to);
            }
        }
        list
    }
}
