//! Spells out a container's GPU request in the resources that the scheduler allocates.

use koordinator_common::resource::{GPU, GPU_CORE, GPU_MEMORY, GPU_MEMORY_RATIO, GPU_SHARED};
use tidegate_kit::quantity::{Format, Quantity};

use crate::resources::Container;

const GPU_RESOURCES: [&str; 5] = [GPU, GPU_CORE, GPU_MEMORY, GPU_MEMORY_RATIO, GPU_SHARED];

pub fn complete(container: &mut Container<'_>) {
    if !GPU_RESOURCES.iter().any(|name| container.requests.has(name) || container.limits.has(name))
    {
        return;
    }
    if let Some(percent) = container.requests.remove(GPU) {
        container.limits.remove(GPU);
        set(container, GPU_CORE, percent.units());
        set(container, GPU_MEMORY_RATIO, percent.units());
    }
    if !container.requests.has(GPU_SHARED) {
        let percent = container.requests.get(GPU_MEMORY_RATIO).or(container.requests.get(GPU_CORE));
        let whole_gpus =
            percent.map(Quantity::units).filter(|&percent| percent > 100 && percent % 100 == 0);
        set(container, GPU_SHARED, whole_gpus.map_or(1, |percent| percent / 100));
    }
}

fn set(container: &mut Container<'_>, name: &'static str, units: i128) {
    let amount = Quantity::from_units(units, Format::Decimal);
    container.requests.insert(name, amount);
    container.limits.insert(name, amount);
}
