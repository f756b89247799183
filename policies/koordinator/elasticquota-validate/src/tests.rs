use koordinator_common::quota::{IS_PARENT, KIND, NAME, NAMESPACES, PARENT, TREE_ID};
use serde_json::{Value, json};
use tidegate_kit::trial::Trial;

use crate::POLICY;

/// A stored quota that may have children, with a min of so many CPUs.
fn quota(name: &str, parent: &str, min: &str) -> Value {
    json!({
        "apiVersion": "scheduling.sigs.k8s.io/v1alpha1", "kind": KIND,
        "metadata": {
            "name": name, "namespace": "quotas", "uid": name, "resourceVersion": "4711",
            "labels": {PARENT: parent, IS_PARENT: "true", TREE_ID: "north"},
            "annotations": {NAMESPACES: json!([name]).to_string()},
        },
        "spec": {"min": {"cpu": min}, "max": {"cpu": "100"}},
    })
}

fn create(quota: Value) -> Trial {
    Trial::create(&POLICY, quota)
}

#[test]
fn a_denial_lists_every_violation() {
    let mut new = quota("blue", "org", "6");
    new["metadata"]["labels"][TREE_ID] = "south".into();
    new["metadata"]["annotations"][NAMESPACES] = r#"["red"]"#.into();
    new["spec"]["max"] = json!({"cpu": "5", "memory": "1Gi"});
    let expected = [
        r#"metadata.annotations["quota.scheduling.koordinator.sh/namespaces"]: must not overlap that of ElasticQuota "red", but both list red"#,
        r#"spec.min.cpu: must be at most its max (5), but is "6""#,
        r#"metadata.labels["quota.scheduling.koordinator.sh/tree-id"]: must equal that of the parent ElasticQuota "org" ("north"), but is "south""#,
        r#"spec.max.memory: must be absent, as in the parent ElasticQuota "org", but is "1Gi""#,
        r#"spec.min.cpu: must fit the min of the parent ElasticQuota "org", where others take 5 of 10, but is "6""#,
    ];
    let outcome = create(new).cluster([quota("org", "", "10"), quota("red", "org", "5")]).run();
    assert_eq!(outcome.denial(), Some(&*expected.join("; ")));
}

#[test]
fn an_audited_quota_is_not_counted_against_itself() {
    let red = quota("red", "org", "10");
    assert_eq!(create(red.clone()).cluster([quota("org", "", "10"), red]).run().denial(), None);
}

#[test]
fn a_manifest_is_not_counted_against_itself() {
    let mut red = quota("red", "", "10");
    red["metadata"] = json!({"name": "red", "namespace": "quotas"});
    assert_eq!(create(red.clone()).cluster([red]).run().denial(), None);
}

#[test]
fn a_new_quota_may_not_take_a_stored_ones_name() {
    for (key, value) in [("uid", "fresh"), ("resourceVersion", ""), ("namespace", "shop")] {
        let mut new = quota("red", "", "1");
        new["metadata"][key] = value.into();
        let outcome = create(new).cluster([quota("red", "", "1")]).run();
        assert!(outcome.denial().unwrap().starts_with("metadata.name: must differ"), "{key}");
    }
}

#[test]
fn the_gates_are_off_by_default() {
    let trial = |quota| create(quota).cluster([self::quota("org", "", "10")]);
    let with = |gate: &str| json!({"featureGates": {gate: true}});

    let unguaranteed = || trial(quota("red", "org", "5"));
    assert_eq!(unguaranteed().run().denial(), None);
    assert!(unguaranteed().settings(with("ElasticQuotaGuaranteeUsage")).run().denial().is_some());

    let mut fewer = quota("red", "org", "0");
    fewer["spec"] = json!({});
    assert!(trial(fewer.clone()).run().denial().is_some());
    assert_eq!(
        trial(fewer).settings(with("ElasticQuotaEnableUpdateResourceKey")).run().denial(),
        None
    );
}

#[test]
fn a_new_quota_may_not_close_a_cycle() {
    for parent in ["org", "orphan"] {
        let outcome =
            create(quota("org", parent, "0")).cluster([quota("orphan", "org", "0")]).run();
        assert!(outcome.denial().unwrap().contains("neither the quota itself nor one below it"));
    }
}

#[test]
fn a_stored_cycle_guarantees_nothing() {
    let outcome = create(quota("red", "a", "1"))
        .cluster([quota("a", "b", "1"), quota("b", "a", "1")])
        .settings(json!({"featureGates": {"ElasticQuotaGuaranteeUsage": true}}))
        .run();
    assert!(outcome.denial().unwrap().contains("would need 1 and is guaranteed 0"));
}

#[test]
fn a_refused_deletion_names_what_is_left() {
    let pod = |name| json!({"kind": "Pod", "metadata": {"name": name, "namespace": "shop", "labels": {NAME: "org"}}});
    let cluster = [quota("org", "", "0"), quota("red", "org", "0"), pod("web"), pod("db")];
    let expected = [
        r#"ElasticQuota "org" must be empty to be deleted, but has the child ElasticQuota "red""#,
        r#"ElasticQuota "org" must be empty to be deleted, but has the pod shop/db and 1 more"#,
    ];
    let outcome = Trial::delete(&POLICY, quota("org", "", "0")).cluster(cluster).run();
    assert_eq!(outcome.denial(), Some(&*expected.join("; ")));
}

#[test]
fn a_failed_look_up_is_a_fault_but_a_missing_crd_is_not() {
    let red = || quota("red", "", "1");
    assert!(create(red()).failing_cluster("timed out").run().is_fault());
    assert!(Trial::delete(&POLICY, red()).failing_cluster("timed out").run().is_fault());

    let no_crd = "Cannot find resource scheduling.sigs.k8s.io/v1alpha1/ElasticQuota";
    assert_eq!(create(red()).failing_cluster(no_crd).run().denial(), None);
}
