//! The labels that the enhanced validator's ConfigMap requires.

use koordinator_common::{
    embedded::{member, shaped, strings},
    is_flagged,
};
use tidegate_kit::{Document, Field, Request, Shape, Verdict};

use crate::reads;

const OPT_OUT: &str = "pod.koordinator.sh/skip-enhanced-validation";

struct Rule<'a> {
    name: Field<'a>,
    required_labels: Vec<&'a str>,
    exempt_namespaces: Vec<&'a str>,
}

pub fn check(request: &Request<'_>, verdict: &mut Verdict<'_>) {
    if is_flagged(request.object, OPT_OUT) {
        return;
    }
    let Some(data) = request.get(reads::CONFIG_MAP).map(|config| config.at("data")) else { return };
    if !data.at("enable").str().trim().eq_ignore_ascii_case("true") {
        return;
    }
    // As on a freshly started upstream, rules that cannot be read require nothing.
    let Ok(document) = Document::parse(data.at("rules").str()) else { return };
    let (labels, namespace) = (request.object.labels(), request.object_namespace());

    for rule in read(document.root()).unwrap_or_default() {
        if !namespace.is_empty() && rule.exempt_namespaces.contains(&namespace) {
            continue;
        }
        for key in rule.required_labels.iter().filter(|key| labels.get(key).is_none()) {
            if rule.name.is_set() {
                verdict
                    .deny(labels.at(key), format_args!("must be set for the rule {}", rule.name));
            } else {
                verdict.deny(labels.at(key), "must be set for a rule of the enhanced validator");
            }
        }
    }
}

fn read(list: Field<'_>) -> Option<Vec<Rule<'_>>> {
    let mut rules = Vec::new();
    for rule in shaped(list, Shape::List)?.items() {
        let rule = shaped(rule, Shape::Object)?;
        rules.push(Rule {
            name: shaped(member(rule, "name"), Shape::Text)?,
            required_labels: strings(member(rule, "requiredLabels"))?,
            exempt_namespaces: strings(member(rule, "namespaceWhitelist"))?,
        });
    }
    Some(rules)
}
