//! A propagation policy's application failover.

use tidegate_kit::Field;

/// Whether the failed application stays for a grace period. `Graciously` is the older spelling.
pub fn is_graceful(application: Field<'_>) -> bool {
    matches!(application.at("purgeMode").str(), "Gracefully" | "Graciously")
}
