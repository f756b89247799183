//! A pod's QoS and priority classes, as Koordinator derives them.

use std::fmt;

use tidegate_kit::Field;

/// The label that gives a pod's [`Qos`].
pub const QOS: &str = "koordinator.sh/qosClass";
/// The label that gives a pod's [`Priority`], in place of `spec.priority`.
pub const PRIORITY_CLASS: &str = "koordinator.sh/priority-class";
/// The label that ranks pods within one priority class.
pub const SUB_PRIORITY: &str = "koordinator.sh/priority";

/// A QoS class.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Qos {
    /// Latency-sensitive, on CPUs of its own.
    Lse,
    /// Latency-sensitive, on reserved CPUs.
    Lsr,
    /// Latency-sensitive.
    Ls,
    /// Best effort.
    Be,
    /// A system process.
    System,
    /// No label, or an unknown value.
    None,
}

impl Qos {
    /// The class that a pod's label gives.
    pub fn of(pod: Field<'_>) -> Self {
        let label = pod.labels().get(QOS);
        [Self::Lse, Self::Lsr, Self::Ls, Self::Be, Self::System]
            .into_iter()
            .find(|class| label == Some(class.name()))
            .unwrap_or(Self::None)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Lse => "LSE",
            Self::Lsr => "LSR",
            Self::Ls => "LS",
            Self::Be => "BE",
            Self::System => "SYSTEM",
            Self::None => "none",
        }
    }
}

/// A priority class.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Priority {
    /// 9000 to 9999.
    Prod,
    /// 7000 to 7999.
    Mid,
    /// 5000 to 5999.
    Batch,
    /// 3000 to 3999.
    Free,
    /// Any other priority, or an unknown label.
    None,
}

impl Priority {
    /// The class that a pod's label gives, or else its `spec.priority`.
    pub fn of(pod: Field<'_>) -> Self {
        match (pod.labels().get(PRIORITY_CLASS), pod.at("spec").at("priority").int32()) {
            (Some(label), _) => [Self::Prod, Self::Mid, Self::Batch, Self::Free]
                .into_iter()
                .find(|class| label == class.name())
                .unwrap_or(Self::None),
            (None, Some(9000..=9999)) => Self::Prod,
            (None, Some(7000..=7999)) => Self::Mid,
            (None, Some(5000..=5999)) => Self::Batch,
            (None, Some(3000..=3999)) => Self::Free,
            (None, _) => Self::None,
        }
    }

    /// The field that decides a pod's class.
    pub fn source(pod: Field<'_>) -> Field<'_> {
        let label = pod.labels().at(PRIORITY_CLASS);
        if label.exists() { label } else { pod.at("spec").at("priority") }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Prod => "koord-prod",
            Self::Mid => "koord-mid",
            Self::Batch => "koord-batch",
            Self::Free => "koord-free",
            Self::None => "none",
        }
    }
}

impl fmt::Display for Qos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Display for Priority {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
