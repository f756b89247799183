//! What the Karmada policies share.

pub mod address;
pub mod cluster;
pub mod failover;
pub mod load_balancer;
pub mod permanent_id;
pub mod reference;
pub mod require;
pub mod resource_name;
pub mod resource_selectors;
