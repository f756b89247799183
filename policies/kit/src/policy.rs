//! A rule behind Kubewarden's two operations, `validate` and `validate_settings`.

use crate::{
    Document, Field, Finding, Host, Operation, Request, SyntaxError, Verdict, json::push_json,
    spelling, verdict::describe_mistyped,
};

const GATES: &str = "featureGates";
const DENIED: u16 = 400;
const FAULT: u16 = 500;

/// A rule and the names of its settings. `policy!` makes one.
pub struct Policy {
    /// The API groups of its match rules, where `*` is any. Requests for others pass untouched.
    pub groups: &'static [&'static str],
    /// The keys that its settings may have, beside `featureGates`.
    pub settings: &'static [&'static str],
    /// The keys that `featureGates` may have.
    pub gates: &'static [&'static str],
    /// The rule, given valid settings.
    pub review: fn(&Request<'_>, Field<'_>, &mut Verdict<'_>),
}

impl Policy {
    /// Answers `{request, settings}`.
    ///
    /// Kubewarden gets a message or the changed object. A host that adds `"tidegate": true` gets the findings or
    /// a JSON Patch, which spares it two parses and a diff.
    pub fn validate(&self, document: &Document<'_>, host: &dyn Host) -> Vec<u8> {
        let (settings, for_tidegate) =
            (document.root().at("settings"), document.root().at("tidegate").is_set());
        if let Some(problems) = self.problems_with(settings) {
            return fault(&format!("the policy's settings are invalid: {problems}"));
        }

        let request = Request::new(document.root().at("request"), host, for_tidegate);
        let mut verdict = Verdict::new(request.object);
        if matches!(request.operation, Operation::Create | Operation::Update)
            && !request.object.is_set()
        {
            verdict.refuse(
                request.object,
                "a CREATE or UPDATE request must have an object, but has none",
            );
        } else if self.groups.iter().any(|&group| group == "*" || group == request.group()) {
            (self.review)(&request, settings, &mut verdict);
        }
        if let Some(failure) = request.cluster.failure() {
            return fault(&failure);
        }
        verdict.add_mistyped(document.mistyped());
        verdict.findings.extend(request.cluster.mistyped());
        answer(&verdict, request.object, for_tidegate)
    }

    /// Answers whether settings are valid, and if not, why.
    pub fn validate_settings(&self, settings: &str) -> Result<Vec<u8>, SyntaxError> {
        let problems = self.problems_with(Document::parse(settings)?.root());
        let mut out = format!(r#"{{"valid":{}"#, problems.is_none()).into_bytes();
        member(&mut out, "message", &problems);
        out.push(b'}');
        Ok(out)
    }

    fn problems_with(&self, settings: Field<'_>) -> Option<String> {
        if settings.raw() == Some("{}") {
            return None;
        }
        let mut problems = Vec::new();
        let settings = settings.lenient();
        for (what, parent, switches) in
            [("setting", settings, self.settings), ("feature gate", settings.at(GATES), self.gates)]
        {
            if parent.is_set() && parent.shape() != Some(crate::Shape::Object) {
                problems.push(format!("the {what}s {}", describe_mistyped(parent, "an object")));
            }
            let others: &[&str] = if what == "setting" { &[GATES] } else { &[] };
            for (key, value) in parent.entries().filter(|(key, _)| !others.contains(key)) {
                if !switches.contains(&key) {
                    let others = if self.gates.is_empty() { &[] } else { others };
                    problems.push(spelling::unknown(
                        what,
                        key,
                        switches.iter().chain(others).copied(),
                    ));
                } else if value.is_set() && value.flag().is_none() {
                    problems
                        .push(format!("the {what} {key} must be true or false, but is {value}"));
                }
            }
        }
        (!problems.is_empty()).then(|| problems.join("; "))
    }
}

fn answer(verdict: &Verdict<'_>, object: Field<'_>, for_tidegate: bool) -> Vec<u8> {
    let mut out =
        if verdict.findings.is_empty() { br#"{"accepted":true"#.into() } else { denial(DENIED) };
    if !verdict.findings.is_empty() {
        if for_tidegate {
            member(&mut out, "findings", &verdict.findings);
        } else {
            member(&mut out, "message", &Finding::join(&verdict.findings));
        }
    } else if !verdict.edits.is_empty() {
        if for_tidegate {
            out.extend(br#","patch":"#);
            verdict.edits.write_patch(object, &mut out);
        } else {
            out.extend(br#","mutated_object":"#);
            verdict.edits.write_object(object, &mut out);
        }
    }
    if !verdict.warnings.is_empty() {
        member(&mut out, "warnings", &verdict.warnings);
    }
    out.push(b'}');
    out
}

fn fault(message: &str) -> Vec<u8> {
    let mut out = denial(FAULT);
    member(&mut out, "message", &message);
    out.push(b'}');
    out
}

/// The start of a denying answer, left open for more members.
fn denial(code: u16) -> Vec<u8> {
    let mut out = br#"{"accepted":false"#.to_vec();
    member(&mut out, "code", &code);
    out
}

fn member(out: &mut Vec<u8>, key: &str, value: &impl serde::Serialize) {
    out.push(b',');
    push_json(out, key);
    out.push(b':');
    push_json(out, value);
}
