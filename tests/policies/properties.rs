//! What holds for every policy on any object. The objects are seeded variations of the recorded ones.

use fastrand::Rng;
use serde_json::{Value, json};
use tidegate_test_support::cases::Case;

use crate::harness::{Style, Subject, for_every_policy, require, require_equal};

const UNKNOWN: &str = "fieldOfALaterRelease";
/// Objects whose keys are data, so that no key in them is an unknown field.
const MAPS: [&str; 13] = [
    "allocatable",
    "annotations",
    "capacity",
    "images",
    "imageStatuses",
    "labels",
    "limits",
    "matchLabels",
    "max",
    "min",
    "nodeSelector",
    "overhead",
    "requests",
];

/// Tries a property on `runs` cases of every policy that is `wanted`, each with its own seed.
#[track_caller]
fn holds(
    runs: u64,
    wanted: fn(&Subject) -> bool,
    property: fn(&Subject, Case, &mut Rng) -> Result<(), String>,
) {
    for_every_policy(|subject| {
        let run = |seed| {
            let mut random = Rng::with_seed(seed);
            let case = &subject.cases[random.usize(..subject.cases.len())];
            property(subject, case.clone(), &mut random)
                .err()
                .map(|problem| format!("seed {seed}, {}: {problem}", case.name))
        };
        (0..runs).filter(|_| wanted(subject)).filter_map(run).collect()
    });
}

fn mutates(subject: &Subject) -> bool {
    subject.module.metadata.mutating
}

#[test]
fn a_damaged_object_gets_the_same_verdict_in_both_styles_and_never_a_fault() {
    holds(
        600,
        |_| true,
        |subject, mut case, random| {
            for _ in 0..random.u8(1..4) {
                match random.u8(..6) {
                    // An API server never serves an object without its identity.
                    0 if !case.cluster.is_empty() => {
                        let chosen = random.usize(..case.cluster.len());
                        case.cluster[chosen]
                            .get_mut("spec")
                            .into_iter()
                            .for_each(|spec| damage(spec, random));
                    }
                    1 => damage(&mut case.request["oldObject"], random),
                    _ if case.request["object"].is_null() => {
                        damage(&mut case.request["oldObject"], random);
                    }
                    _ => damage(&mut case.request["object"], random),
                }
            }
            let evaluate = |style| {
                subject
                    .evaluate(&case, style, 0)
                    .map_err(|problem| format!("{problem}: {}", case.request["object"]))
            };
            let ((ours, our_object), (theirs, their_object)) =
                (evaluate(Style::Tidegate)?, evaluate(Style::Kubewarden)?);
            require(ours.message == theirs.message, || {
                format!("{:?}, but under Kubewarden {:?}", ours.message, theirs.message)
            })?;
            require(ours.patch.is_none() || mutates(subject), || {
                "a validating policy gave a patch".into()
            })?;
            require_equal(&our_object, &their_object)
        },
    );
}

#[test]
fn unknown_fields_survive_and_change_nothing() {
    holds(200, mutates, |subject, mut case, random| {
        let (original, (verdict, plain)) =
            (case.request["object"].clone(), subject.evaluate(&case, Style::Tidegate, 0)?);
        // A profile's patch may say in so many words that an object is to be replaced.
        if !verdict.allowed || Value::from(case.cluster.clone()).to_string().contains("\"$") {
            return Ok(());
        }
        let mut planted = Vec::new();
        plant(&mut case.request["object"], "", &mut planted, random);
        for style in [Style::Tidegate, Style::Kubewarden] {
            let (mut found, (verdict, mut object)) =
                (Vec::new(), subject.evaluate(&case, style, 0)?);
            require(verdict.allowed, || format!("{:?}", verdict.message))?;
            harvest(&mut object, &mut found);
            require_equal(&plain, &object)?;
            for (pointer, value) in &planted {
                require(found.contains(value) || is_removed(pointer, &original, &plain), || {
                    format!("{pointer}/{UNKNOWN} is lost")
                })?;
            }
        }
        Ok(())
    });
}

#[test]
fn a_second_pass_changes_nothing() {
    holds(400, mutates, |subject, mut case, random| {
        if random.bool() {
            damage(&mut case.request["object"], random);
        }
        let (first, object) = subject.evaluate(&case, Style::Tidegate, 0)?;
        if !first.allowed || upstream_does_not_repeat(subject, &case) {
            return Ok(());
        }
        // This rule goes by what differs from the stored node, so its second pass is the next update.
        if subject.name == "koordinator-node-mutate" {
            case.request["oldObject"] = object.clone();
        }
        case.request["object"] = object;
        let (second, _) = subject.evaluate(&case, Style::Tidegate, 1)?;
        require(second.allowed && second.patch.is_none(), || format!("{second:?}"))
    });
}

/// The inputs for which a policy's README says that a second pass may differ, as it does upstream.
fn upstream_does_not_repeat(subject: &Subject, case: &Case) -> bool {
    match subject.name {
        "karmada-propagationpolicy-mutate" => case.request["operation"] == "CREATE",
        "kruise-pod-launch-priority-mutate" => true,
        "kruise-pod-probes-mutate" => {
            let list =
                case.request["object"]["metadata"]["annotations"]["kruise.io/podprobemarker-list"]
                    .as_str();
            !list.unwrap_or_default().split(',').is_sorted()
        }
        "koordinator-node-mutate" => ["cpu", "memory"]
            .iter()
            .any(|name| case.request["object"]["status"]["allocatable"][name].is_null()),
        "koordinator-pod-mutate" => {
            let profiles = Value::from(case.cluster.clone()).to_string();
            case.settings["featureGates"]["MultiQuotaTree"] == true
                || ["labelSuffixes", "KeysMapping"].iter().any(|key| profiles.contains(key))
        }
        _ => false,
    }
}

/// Removes one value, or puts something unlikely in its place.
fn damage(value: &mut Value, random: &mut Rng) {
    let mut pointers = Vec::new();
    collect_pointers(value, String::new(), &mut pointers);
    let pointer = &pointers[random.usize(..pointers.len())];
    let victim = value.pointer_mut(pointer).unwrap();
    let text: Vec<char> = victim.as_str().unwrap_or("1").chars().collect();
    let (head, tail) = text.split_at(random.usize(..=text.len()));
    let (head, tail) = (String::from_iter(head), String::from_iter(tail));
    let insert =
        ["", "é", "🌊", "-", "/", "%", "\0", "e999", "99999999999999999999999999", "\"", ","]
            [random.usize(..11)];

    *victim = match random.u8(..12) {
        0 => Value::Null,
        1 => {
            [json!(true), json!(-1), json!(0), json!(1.5), json!(1e300)][random.usize(..5)].clone()
        }
        2 => [json!(i64::MAX), json!(i64::MIN), json!(u64::MAX), json!(i32::MAX), json!(i32::MIN)]
            [random.usize(..5)]
        .clone(),
        3 => [json!([]), json!({}), json!([null]), json!([{}]), json!({"": null})]
            [random.usize(..5)]
        .clone(),
        4 => json!([victim, victim]),
        5 => json!({"a/b~": victim}),
        6 => head.into(),
        7..=9 if victim.is_string() => format!("{head}{insert}{tail}").into(),
        _ => match victim.take() {
            Value::Object(mut members) => {
                members.retain(|_, _| random.u8(..3) > 0);
                members.into()
            }
            Value::Array(items) => [&items[..], &items[..]].concat().into(),
            _ => insert.into(),
        },
    };
}

fn collect_pointers(value: &Value, pointer: String, pointers: &mut Vec<String>) {
    match value {
        Value::Object(members) => members
            .iter()
            .for_each(|(key, member)| collect_pointers(member, below(&pointer, key), pointers)),
        Value::Array(items) => items.iter().enumerate().for_each(|(index, item)| {
            collect_pointers(item, format!("{pointer}/{index}"), pointers);
        }),
        _ => {}
    }
    pointers.push(pointer);
}

/// Gives about half of all objects an unknown field, each with its own value that a float would spoil.
fn plant(value: &mut Value, pointer: &str, planted: &mut Vec<(String, Value)>, random: &mut Rng) {
    match value {
        Value::Object(members) => {
            members
                .iter_mut()
                .for_each(|(key, member)| plant(member, &below(pointer, key), planted, random));
            if random.bool() && !MAPS.iter().any(|map| pointer.ends_with(&format!("/{map}"))) {
                let unknown =
                    json!([random.i64(..), random.u64(..), random.f64(), "<é\u{2028}>", null, {}]);
                planted.push((pointer.to_owned(), unknown.clone()));
                members.insert(UNKNOWN.into(), unknown);
            }
        }
        Value::Array(items) => items
            .iter_mut()
            .enumerate()
            .for_each(|(index, item)| plant(item, &format!("{pointer}/{index}"), planted, random)),
        _ => {}
    }
}

fn harvest(value: &mut Value, found: &mut Vec<Value>) {
    match value {
        Value::Object(members) => {
            found.extend(members.remove(UNKNOWN));
            members.values_mut().for_each(|member| harvest(member, found));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| harvest(item, found)),
        _ => {}
    }
}

/// Whether the rule removes the object at a pointer, or an item of a list on the way to it.
fn is_removed(pointer: &str, before: &Value, after: &Value) -> bool {
    let length =
        |object: &Value, list: &str| object.pointer(list).and_then(Value::as_array).map(Vec::len);
    !after.pointer(pointer).is_some_and(Value::is_object)
        || pointer
            .match_indices('/')
            .any(|(end, _)| length(after, &pointer[..end]) < length(before, &pointer[..end]))
}

fn below(pointer: &str, key: &str) -> String {
    format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"))
}
