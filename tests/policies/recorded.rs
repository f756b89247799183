//! The answers that upstream's handlers gave.

use std::{fs, sync::LazyLock};

use regex::{Captures, Regex};
use serde_json::Value;
use tidegate_modules::BUILT_IN;
use tidegate_test_support::{cases::Case, in_repository};

use crate::harness::{NOW, Style, Subject, for_every_policy, require, require_equal};

/// Recordings that contradict upstream's source, which appends one barrier to each container. Here two
/// containers with equal `env` lists each got both of theirs, as if the patch had met one shared list.
const MISRECORDED: (&str, [&str; 6]) = (
    "kruise-pod-launch-priority-mutate",
    ["random/0003", "random/0004", "random/0030", "random/0037", "random/0043", "random/0060"],
);

#[test]
fn cases_pass_with_edits() {
    pass(Style::Tidegate, false);
}

#[test]
fn cases_pass_with_mutated_object() {
    pass(Style::Kubewarden, false);
}

#[test]
#[ignore = "fails until these six cases are recorded again"]
fn misrecorded_cases_pass() {
    pass(Style::Tidegate, true);
}

#[test]
fn every_file_of_cases_has_its_policy() {
    let files = fs::read_dir(in_repository("tests/recorded"))
        .unwrap()
        .map(|file| file.unwrap().file_name().into_string().unwrap());
    let mut recorded: Vec<_> =
        files.filter_map(|file| file.strip_suffix(".jsonl.gz").map(str::to_owned)).collect();
    recorded.sort();
    assert_eq!(recorded, BUILT_IN.iter().map(|policy| policy.name).collect::<Vec<_>>());
}

fn pass(style: Style, misrecorded: bool) {
    for_every_policy(|subject| {
        (subject.cases.iter())
            .filter(|case| {
                misrecorded
                    == (subject.name == MISRECORDED.0 && MISRECORDED.1.contains(&&*case.name))
            })
            .filter_map(|case| {
                judge(subject, case, style).err().map(|problem| format!("{}: {problem}", case.name))
            })
            .collect()
    });
}

fn judge(subject: &Subject, case: &Case, style: Style) -> Result<(), String> {
    let (verdict, object) = subject.evaluate(case, style, 0)?;
    let message = verdict.message.unwrap_or_default();
    require(verdict.allowed == case.expect.allowed, || {
        format!("allowed is {}: {message}", verdict.allowed)
    })?;
    for word in &case.expect.mentions {
        require(message.to_lowercase().contains(&word.to_lowercase()), || {
            format!("{word} is not in: {message}")
        })?;
    }
    match &case.expect.object {
        Some(expected) => require_equal(expected, &mask_fresh_values(&object, case)),
        None => {
            require(verdict.patch.is_none(), || format!("there is a patch: {:?}", verdict.patch))
        }
    }
}

/// Spells the clock's reading as `<now>` and the first new UUID as `<uuid>`.
fn mask_fresh_values(object: &Value, case: &Case) -> Value {
    static UUID: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}").unwrap()
    });
    let (given, text) = (
        serde_json::to_string(&(&case.request, &case.cluster)).unwrap(),
        object.to_string().replace(NOW, "<now>"),
    );
    let mut fresh = None;
    let masked = UUID.replace_all(&text, |found: &Captures<'_>| {
        let is_first_fresh = !given.contains(&found[0])
            && *fresh.get_or_insert_with(|| found[0].to_owned()) == found[0];
        if is_first_fresh { "<uuid>".to_owned() } else { found[0].to_owned() }
    });
    serde_json::from_str(&masked).unwrap()
}
