//! `tidegate snapshot`

use std::fs;

use serde_json::{Value, json};
use tidegate_test_apiserver::ApiServer;
use tidegate_test_support::run;

use crate::{
    objects::{POD_VALIDATE, config_map, namespace, object, parent_quota, pod, pod_in_quota},
    server::{Setup, entries},
};

#[test]
#[ignore = "needs etcd, kube-apiserver, kubectl and ../shared/crds"]
fn a_snapshot_holds_what_the_policies_need_and_no_more() {
    let cluster = ApiServer::start();
    cluster.install_crds(&["kruise", "koordinator"]);
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "password"}});
    let [read, unread] = ["pod-enhanced-validator-config", "another"]
        .map(|name| config_map("koordinator-system", name, &json!({"enable": "no"})));
    // More than fit on one page of a list.
    let quotas = (0..501).map(|number| parent_quota(&format!("quota-{number}")));
    let items: Vec<_> =
        [namespace("koordinator-system"), secret, read, unread].into_iter().chain(quotas).collect();
    cluster.must(
        &["create", "--save-config", "--validate=false", "-f-"],
        &json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string(),
    );

    let mut policies = entries(&[POD_VALIDATE, "kruise-nodeimage-mutate"]);
    let kinds = policies[POD_VALIDATE]["contextAwareResources"].as_array_mut().unwrap();
    kinds.push(json!({"apiVersion": "v1", "kind": "Secret"}));
    let file = cluster.folder().join("policies.yml");
    fs::write(&file, policies.to_string()).unwrap();
    let snapshot = |kubeconfig: &std::path::Path| {
        run(
            [
                "snapshot".as_ref(),
                "--policies".as_ref(),
                &*file,
                "--kubeconfig".as_ref(),
                kubeconfig,
            ],
            "",
        )
    };

    let taken = snapshot(&cluster.kubeconfig());
    let list = taken.json();
    let of = |kind: &str| -> Vec<&Value> {
        list["items"].as_array().unwrap().iter().filter(|it| it["kind"] == kind).collect()
    };
    let names = |kind| -> Vec<_> {
        of(kind).iter().map(|it| it["metadata"]["name"].as_str().unwrap()).collect()
    };
    assert_eq!(
        names("CustomResourceDefinition"),
        ["elasticquotas.scheduling.sigs.k8s.io", "nodeimages.apps.kruise.io"]
    );
    assert_eq!(names("ConfigMap"), ["pod-enhanced-validator-config"]);
    assert!(names("Namespace").contains(&"koordinator-system"));
    assert!(of("Secret").is_empty() && taken.stderr.contains("reads Secrets"));
    assert_eq!(of("ElasticQuota").len(), 501);
    assert_eq!(of("ElasticQuota")[0]["spec"], parent_quota("")["spec"]);
    assert!(!of("ConfigMap")[0].to_string().contains("last-applied"));
    assert!(!taken.stdout.contains(r#""managedFields""#));

    let server = Setup::with_policies(&policies)
        .file("cluster.json", taken.stdout)
        .flag("--context", "cluster.json")
        .start();
    assert_eq!(
        server.validate(POD_VALIDATE, &pod_in_quota("quota-7")).response()["allowed"],
        false
    );

    let refused = snapshot(&cluster.kubeconfig_of("default", "nobody"));
    assert!(refused.status == 2 && refused.stdout.is_empty(), "{refused:?}");
    assert!(
        refused.stderr.contains("cannot list apiextensions.k8s.io/v1/CustomResourceDefinition")
    );
}

#[test]
#[ignore = "needs etcd, kube-apiserver, kubectl and ../shared/crds"]
fn manifests_that_were_applied_can_be_checked_against_a_snapshot() {
    let cluster = ApiServer::start();
    cluster.install_crds(&["koordinator"]);
    let mut limits = object("v1", "LimitRange", "default", "usual", Value::Null);
    limits["spec"]["limits"] = json!([{"type": "Container", "default": {"cpu": "2"}}]);
    let mut class = object("scheduling.k8s.io/v1", "PriorityClass", "", "koord-prod", Value::Null);
    class["value"] = 9000.into();
    let mut pinned = pod("default", json!({"koordinator.sh/qosClass": "LSR"}));
    pinned["spec"]["priorityClassName"] = "koord-prod".into();
    let mut quota = parent_quota("team");
    for applied in [&limits, &class, &pinned, &quota] {
        cluster.must(&["apply", "--validate=false", "-f-"], &applied.to_string());
    }
    let file = cluster.folder().join("cluster.json");
    let taken = run(["snapshot".as_ref(), "--kubeconfig".as_ref(), &*cluster.kubeconfig()], "");
    fs::write(&file, taken.stdout).unwrap();
    let check = |manifest: &Value| {
        run(["check", "-", "--context", file.to_str().unwrap()], manifest.to_string())
    };

    for unchanged in [&pinned, &quota] {
        let finished = check(unchanged);
        assert_eq!(finished.status, 0, "{finished:?}");
    }
    quota["spec"]["max"] = json!({"memory": "1Gi"});
    assert!(check(&quota).stdout.contains("denied[koordinator-elasticquota-validate]"));

    let mut plain = pod("default", json!({}));
    plain["spec"]["priorityClassName"] = "koord-prd".into();
    assert!(check(&plain).stdout.contains("did you mean koord-prod?"));
}
