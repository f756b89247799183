//! A pod's resource lists, which three steps work on in turn.

use koordinator_common::ResourceList;
use serde_json::{Map, Value};
use tidegate_kit::Field;

use crate::draft::{Draft, list_at, object_at};

#[derive(Clone)]
pub struct Resources<'a> {
    pub containers: Vec<Container<'a>>,
    pub init_containers: Vec<Container<'a>>,
    pub overhead: ResourceList<'a>,
}

#[derive(Clone)]
pub struct Container<'a> {
    pub name: &'a str,
    pub requests: ResourceList<'a>,
    pub limits: ResourceList<'a>,
}

impl<'a> Container<'a> {
    /// Reads a container, or the pod's spec for its pod-level resources.
    pub fn read(owner: Field<'a>) -> Self {
        let read = |side| ResourceList::read(owner.at("resources").at(side));
        Self { name: owner.at("name").str(), requests: read("requests"), limits: read("limits") }
    }

    /// The two lists, each with its key.
    pub fn sides(&self) -> [(&'static str, &ResourceList<'a>); 2] {
        [("limits", &self.limits), ("requests", &self.requests)]
    }
}

impl<'a> Resources<'a> {
    pub fn read(pod: Field<'a>) -> Self {
        let spec = pod.at("spec");
        let read = |list| spec.at(list).items().map(Container::read).collect();
        Self {
            containers: read("containers"),
            init_containers: read("initContainers"),
            overhead: ResourceList::read(spec.at("overhead")),
        }
    }

    /// Writes the amounts that have changed. The others keep their spelling.
    pub fn write(&self, before: &Self, draft: &mut Draft<'_>) {
        for (list, containers, before) in [
            ("containers", &self.containers, &before.containers),
            ("initContainers", &self.init_containers, &before.init_containers),
        ] {
            for (index, (container, before)) in containers.iter().zip(before).enumerate() {
                for ((side, amounts), (_, before)) in
                    container.sides().into_iter().zip(before.sides())
                {
                    if amounts != before
                        && let Some(container) =
                            list_at(draft.object(&["spec"]), list).get_mut(index)
                    {
                        write_list(amounts, before, object_at(container, &["resources", side]));
                    }
                }
            }
        }
        if self.overhead != before.overhead {
            write_list(&self.overhead, &before.overhead, draft.object(&["spec", "overhead"]));
        }
    }
}

fn write_list(amounts: &ResourceList<'_>, before: &ResourceList<'_>, map: &mut Map<String, Value>) {
    map.retain(|name, _| amounts.has(name));
    for (name, amount) in amounts.iter() {
        if !before.get(name).is_some_and(|old| old == amount && old.format() == amount.format()) {
            map.insert(name.to_owned(), amount.to_string().into());
        }
    }
}
