use fastrand::Rng;
use serde_json::{Value, json};

use super::{Document, Edits, Field, Path, Shape};

/// What edits make of a text. The patch and the written object must agree on it.
#[track_caller]
fn edited(text: &str, edit: impl FnOnce(Field<'_>, &mut Edits)) -> Value {
    let (document, mut edits) = (Document::parse(text).unwrap(), Edits::default());
    edit(document.root(), &mut edits);
    let (mut patch, mut object) = (Vec::new(), Vec::new());
    edits.write_patch(document.root(), &mut patch);
    edits.write_object(document.root(), &mut object);

    let mut patched: Value = serde_json::from_str(text).unwrap();
    json_patch::patch(&mut patched, &serde_json::from_slice::<json_patch::Patch>(&patch).unwrap())
        .unwrap();
    assert_eq!(patched, serde_json::from_slice::<Value>(&object).unwrap(), "{text}");
    patched
}

fn random_value(random: &mut Rng, depth: u8) -> Value {
    let words = ["a", "b", "", "a/b~c", "\"\\\n", "é🌊", "-", "0"];
    let word = words[random.usize(..words.len())];
    match random.u8(..if depth == 0 { 4 } else { 8 }) {
        0 => Value::Null,
        1 => [json!(true), json!(u64::MAX), json!(i64::MIN), json!(0.1)][random.usize(..4)].clone(),
        2 | 3 => word.into(),
        4 | 5 => (0..random.u8(..4)).map(|_| random_value(random, depth - 1)).collect(),
        _ => (0..random.u8(..4))
            .map(|_| (words[random.usize(..words.len())], random_value(random, depth - 1)))
            .collect(),
    }
}

#[test]
fn an_update_reaches_any_value_from_any_other() {
    for seed in 0..2000 {
        let mut random = Rng::with_seed(seed);
        let (from, to) = (random_value(&mut random, 4), random_value(&mut random, 4));
        assert_eq!(Document::parse(format!("{from:#}")).unwrap().root().to_value(), from);
        assert_eq!(edited(&format!("{from:#}"), |root, edits| edits.update(root, &to)), to);
        edited(&from.to_string(), |root, edits| {
            edits.update(root, &from);
            edits.set(root, from.clone());
            assert!(edits.is_empty(), "{from}");
        });
    }
}

#[test]
fn any_mix_of_edits_gives_a_patch_that_applies() {
    fn meddle(field: Field<'_>, edits: &mut Edits, random: &mut Rng) {
        let mut items: Vec<_> = field.items().collect();
        random.shuffle(&mut items);
        for child in field.entries().map(|(_, member)| member).chain(items.iter().copied()) {
            if random.u8(..4) == 0 {
                edits.remove(child);
            }
            meddle(child, edits, random);
        }
        match (random.u8(..6), field.shape()) {
            (0, _) => edits.set(field, random_value(random, 1)),
            (1, Some(Shape::Object | Shape::Null)) => {
                edits.set(field.at("new").at("~"), random_value(random, 1));
            }
            (2, Some(Shape::List | Shape::Null)) => edits.push(field, random_value(random, 1)),
            (3, Some(Shape::List)) => edits.reorder(field, &items),
            _ => {}
        }
    }
    for seed in 0..2000 {
        let mut random = Rng::with_seed(seed);
        edited(&random_value(&mut random, 4).to_string(), |root, edits| {
            meddle(root, edits, &mut random);
        });
    }
}

#[test]
fn missing_and_null_parents_are_made_once() {
    let object = edited(r#"{"spec": null}"#, |root, edits| {
        edits.set(root.at("spec").at("retry").at("limit"), 3.into());
        edits.set(root.at("spec").at("retry").at("delay"), 1.into());
        edits.push(root.at("metadata").at("finalizers"), "a".into());
        edits.push(root.at("metadata").at("finalizers"), "b".into());
    });
    assert_eq!(
        object,
        json!({"spec": {"retry": {"limit": 3, "delay": 1}}, "metadata": {"finalizers": ["a", "b"]}})
    );
}

#[test]
fn escaped_keys_are_found_by_their_meaning() {
    let document = Document::parse(r#"{"\u0061": 1, "b\u003c": 2, "c\\n": 3}"#).unwrap();
    assert_eq!(
        ["a", "b<", "c\\n", "c\\\\n"].map(|key| document.root().at(key).int()),
        [Some(1), Some(2), Some(3), None]
    );
}

#[test]
fn only_strict_reads_of_the_wrong_type_are_remembered() {
    let document =
        Document::parse(r#"{"list": [{"a.b": 1.5}], "other": 1, "null": null}"#).unwrap();
    let root = document.root();
    assert_eq!(root.at("list").items().next().unwrap().at("a.b").int(), None);
    assert_eq!(
        (root.lenient().at("other").text(), root.at("null").at("deep").text()),
        (None, None)
    );
    let paths: Vec<_> =
        document.mistyped().iter().map(|(field, _)| Path(field.segments()).to_string()).collect();
    assert_eq!(paths, [r#"list[0]["a.b"]"#]);
}
