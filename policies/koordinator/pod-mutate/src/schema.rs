//! What this policy knows of a Pod: how its lists merge, and the types of the fields that it reads.

use Schema::{Any, Int32, Keyed, List, Map, Object, Quantity, Set, Text};
use tidegate_kit::{Field, Path, Segment, Shape, quantity};

#[derive(Clone, Copy)]
pub enum Schema {
    Any,
    Text,
    Int32,
    Quantity,
    /// An object with these members, among others.
    Object(&'static [(&'static str, Schema)]),
    /// An object whose members are all alike.
    Map(&'static Schema),
    /// A list that a patch replaces.
    List(&'static Schema),
    /// A list that a patch merges into, pairing items by this key.
    Keyed(&'static str, &'static Schema),
    /// A list of strings that a patch adds to.
    Set,
}

/// The status' lists are left out, as the API server discards a new pod's status.
pub const POD: Schema =
    Object(&[("metadata", METADATA), ("spec", SPEC), ("status", Object(&[("qosClass", Text)]))]);

pub const RESOURCES: Schema = Object(&[("limits", Map(&Quantity)), ("requests", Map(&Quantity))]);

const METADATA: Schema = Object(&[
    ("annotations", Map(&Text)),
    ("finalizers", Set),
    ("labels", Map(&Text)),
    ("namespace", Text),
    ("ownerReferences", Keyed("uid", &Any)),
]);

const SPEC: Schema = Object(&[
    ("affinity", Object(&[("nodeAffinity", NODE_AFFINITY)])),
    ("containers", CONTAINERS),
    ("ephemeralContainers", CONTAINERS),
    ("hostAliases", Keyed("ip", &Any)),
    ("imagePullSecrets", Keyed("name", &Any)),
    ("initContainers", CONTAINERS),
    ("nodeSelector", Map(&Text)),
    ("overhead", Map(&Quantity)),
    ("priority", Int32),
    ("resourceClaims", Keyed("name", &Any)),
    ("resources", RESOURCES),
    ("schedulingGates", Keyed("name", &Any)),
    ("topologySpreadConstraints", Keyed("topologyKey", &Any)),
    ("volumes", Keyed("name", &VOLUME)),
]);

const CONTAINERS: Schema = Keyed(
    "name",
    &Object(&[
        ("env", Keyed("name", &Any)),
        ("name", Text),
        ("ports", Keyed("containerPort", &Any)),
        ("resources", RESOURCES),
        ("volumeDevices", Keyed("devicePath", &Any)),
        ("volumeMounts", Keyed("mountPath", &Any)),
    ]),
);

const NODE_AFFINITY: Schema = Object(&[(
    "requiredDuringSchedulingIgnoredDuringExecution",
    Object(&[("nodeSelectorTerms", List(&Object(&[("matchExpressions", List(&Any))])))]),
)]);

const VOLUME: Schema =
    Object(&[("ephemeral", Object(&[("volumeClaimTemplate", Object(&[("metadata", METADATA)]))]))]);

/// A field of the wrong type.
pub struct Misfit<'a> {
    pub path: Path,
    pub field: Field<'a>,
    pub wanted: &'static str,
}

impl Schema {
    pub fn member(self, key: &str) -> Self {
        match self {
            Object(members) => {
                members.iter().find(|(known, _)| *known == key).map_or(Any, |it| it.1)
            }
            Map(member) => *member,
            _ => Any,
        }
    }

    pub fn item(self) -> Self {
        match self {
            List(item) | Keyed(_, item) => *item,
            Set => Text,
            _ => Any,
        }
    }

    /// The first field that does not fit. In the request, finding one also has it denied.
    pub fn misfit(self, field: Field<'_>) -> Option<Misfit<'_>> {
        let shape = field.if_set()?.shape()?;
        let (fits, wanted) = match self {
            Any => return None,
            Text => (shape == Shape::Text, "a string"),
            Int32 => (field.lenient().int32().is_some(), "a whole number of at most 32 bits"),
            Quantity => (field.lenient().quantity().is_some(), quantity::DESCRIPTION),
            Object(_) | Map(_) => (shape == Shape::Object, "an object"),
            List(_) | Keyed(..) | Set => (shape == Shape::List, "a list"),
        };
        if !fits {
            field.mistyped(wanted);
            return Some(Misfit { path: Path::default(), field, wanted });
        }
        let (step, mut misfit) = match shape {
            Shape::Object => field.entries().find_map(|(key, member)| {
                self.member(key).misfit(member).map(|it| (key.into(), it))
            }),
            Shape::List => (field.items().enumerate())
                .find_map(|(index, item)| Some((Segment::Index(index), self.item().misfit(item)?))),
            _ => None,
        }?;
        misfit.path.0.insert(0, step);
        Some(misfit)
    }
}
