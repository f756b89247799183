//! Denies the deletion of any object that is labelled as protected.

use tidegate_kit::{Operation, Request, Verdict};

const PROTECTED: &str = "resourcetemplate.karmada.io/deletion-protected";

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, verdict: &mut Verdict<'_>) {
    if request.operation != Operation::Delete || !request.subresource().is_empty() {
        return;
    }
    let stored = request.old_object;
    verdict.require(stored.is_set(), stored, "must be the object that is to be deleted");

    let label = stored.labels().at(PROTECTED);
    verdict.require(
        label.str() != "Always",
        label,
        "must be removed before the object can be deleted",
    );
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use tidegate_kit::trial::Trial;

    use super::{POLICY, PROTECTED};

    fn deletion() -> Trial {
        let labels = json!({PROTECTED: "Always"});
        Trial::delete(
            &POLICY,
            json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"labels": labels}}),
        )
    }

    #[test]
    fn a_denial_says_how_to_lift_the_protection() {
        let expected = r#"oldObject.metadata.labels["resourcetemplate.karmada.io/deletion-protected"]: must be removed before the object can be deleted, but is "Always""#;
        assert_eq!(deletion().run().denial(), Some(expected));
    }

    #[test]
    fn a_deletion_that_does_not_show_its_object_is_denied() {
        assert_eq!(
            deletion().with("oldObject", Value::Null).run().denial(),
            Some("oldObject: must be the object that is to be deleted, but is not set")
        );
    }
}
