//! With a real API server as the client, and as the source of the cluster view.

use std::{fs, iter};

use serde_json::{Value, json};
use tidegate_test_apiserver::{ApiServer, Authority, eventually};
use tidegate_test_support::{guests, run};

use crate::{
    objects::{
        POD_PROBES, POD_VALIDATE, WORK_MUTATE, config_map, marker, markers_of, namespace, object,
        parent_quota, pod, pod_in_quota, work,
    },
    server::{Server, Setup, entries},
};

const FIVE: [&str; 5] = [
    WORK_MUTATE,
    "kruise-nodeimage-mutate",
    "kruise-imagepulljob-validate",
    POD_PROBES,
    POD_VALIDATE,
];

/// A cluster with the namespaces that the generated objects go into, and a server's setup for it.
fn cluster_and_setup(policies: &Value) -> (ApiServer, Setup) {
    let cluster = ApiServer::start();
    cluster.apply(namespace("tidegate"));
    cluster.apply(namespace("koordinator-system"));
    let kubeconfig = cluster.kubeconfig_of("tidegate", "tidegate");
    (cluster, Setup::with_policies(policies).flag("--kubeconfig", kubeconfig))
}

/// A cluster with a PodProbeMarker for `app: game`, and a server that may read anything there.
fn cluster_with_a_marker(policies: &Value) -> (ApiServer, Server) {
    let cluster = ApiServer::start();
    cluster.install_crds(&["kruise/apps.kruise.io_podprobemarkers.yaml"]);
    cluster.apply(marker("game"));
    let server = Setup::with_policies(policies).flag("--kubeconfig", cluster.kubeconfig()).start();
    (cluster, server)
}

#[track_caller]
fn await_reply(server: &Server, pod: &Value, status: u16, words: &str) {
    eventually(|| match server.validate(POD_PROBES, pod) {
        reply if reply.status == status && reply.body.contains(words) => Ok(()),
        reply => Err(format!("{reply:?}")),
    });
}

fn grant(cluster: &ApiServer, verb: &str, resource: &str) {
    let name = format!("{verb}-{resource}");
    cluster.must(&["create", "clusterrole", &name, "--verb", verb, "--resource", resource], "");
    cluster.must(
        &[
            "create",
            "clusterrolebinding",
            &name,
            "--clusterrole",
            &name,
            "--serviceaccount=tidegate:tidegate",
        ],
        "",
    );
}

#[track_caller]
fn await_denial(cluster: &ApiServer, object: &Value, words: &str) {
    eventually(|| match cluster.dry_run(object) {
        Err(refusal) if refusal.contains("denied the request") && refusal.contains(words) => Ok(()),
        other => Err(format!("{other:?}")),
    });
}

#[track_caller]
fn await_change(cluster: &ApiServer, object: &Value, pointer: &str) {
    eventually(|| {
        cluster.dry_run(object)?.pointer(pointer).map(drop).ok_or(format!("there is no {pointer}"))
    });
}

fn markers_given(cluster: &ApiServer, namespace: &str, app: &str) -> Option<String> {
    markers_of(&cluster.dry_run(pod(namespace, json!({"app": app}))).unwrap()).map(str::to_owned)
}

#[test]
#[ignore = "needs etcd, kube-apiserver, kubectl and ../shared/crds"]
fn five_policies_work_through_the_api_server_on_the_generated_rbac() {
    let mut policies = entries(&FIVE);
    policies[POD_VALIDATE]["settings"] =
        json!({"featureGates": {"EnablePodEnhancedValidator": true}});
    let (mut cluster, setup) = cluster_and_setup(&policies);
    cluster.install_crds(&["kruise", "koordinator", "karmada/work.karmada.io_works.yaml"]);
    let certificate = Authority::default().issue(&cluster.folder().join("webhook"));
    let server = setup.tls(&certificate).start_unready();
    let (url, ca_file) = (
        format!("--url=https://{}", server.address),
        format!("--ca-file={}", certificate.ca_file.display()),
    );
    cluster.apply(run([&["manifests", "webhooks", &url, &ca_file][..], &FIVE].concat(), "").stdout);
    server.await_readiness(200, "ready");

    let tags = json!({"images": {"nginx": {"tags": [{"tag": "1.27"}]}}});
    let node_image = object("apps.kruise.io/v1beta1", "NodeImage", "", "node-1", tags);
    let job =
        json!({"image": "nginx", "parallelism": "50%", "completionPolicy": {"type": "Always"}});
    let job = object("apps.kruise.io/v1beta1", "ImagePullJob", "default", "warm", job);
    let without_priority = |namespace| pod(namespace, json!({"koordinator.sh/qosClass": "LSR"}));
    await_change(&cluster, &work("a"), "/metadata/labels/work.karmada.io~1permanent-id");
    await_change(&cluster, &node_image, "/spec/images/nginx/tags/0/pullPolicy");
    await_denial(&cluster, &job, "spec.parallelism");
    await_denial(&cluster, &without_priority("default"), "LSR");
    for exempt in ["kube-system", "tidegate"] {
        cluster.dry_run(without_priority(exempt)).unwrap();
    }

    // From here on nothing is tried twice: the very next pod must see each change.
    assert_eq!(markers_given(&cluster, "default", "game"), None);
    cluster.apply(marker("game"));
    assert_eq!(markers_given(&cluster, "default", "game").as_deref(), Some("game"));
    cluster.must(&["delete", "podprobemarker", "game"], "");
    assert_eq!(markers_given(&cluster, "default", "game"), None);

    cluster.dry_run(pod_in_quota("parent")).unwrap();
    cluster.apply(parent_quota("parent"));
    assert!(cluster.dry_run(pod_in_quota("parent")).unwrap_err().contains("denied the request"));

    let rules =
        json!({"enable": "true", "rules": r#"[{"name": "owned", "requiredLabels": ["owner"]}]"#});
    cluster.apply(config_map("koordinator-system", "another", &rules));
    cluster.apply(config_map("koordinator-system", "pod-enhanced-validator-config", &rules));
    assert!(cluster.dry_run(pod("default", json!({}))).unwrap_err().contains("owner"));
    assert_eq!(server.metric(&["watch_objects", "ConfigMap"]), 1);

    cluster.restart();
    cluster.apply(parent_quota("later"));
    let mut owned = pod_in_quota("later");
    owned["metadata"]["labels"]["owner"] = "games".into();
    await_denial(&cluster, &owned, "later");
    server.await_metric(&["watch_up"], 3);
    assert_eq!(server.metric(&["evaluations_total", "fault"]), 0);

    // With the server gone, the generated failure policy decides.
    drop(server);
    assert!(cluster.dry_run(work("a")).unwrap_err().contains("failed calling webhook"));
}

#[test]
#[ignore = "needs etcd, kube-apiserver, kubectl and ../shared/crds"]
fn the_view_follows_a_crd_and_names_the_rbac_that_it_lacks() {
    let (cluster, setup) = cluster_and_setup(&entries(&[POD_PROBES]));
    let (server, pod) = (setup.start(), pod("default", json!({"app": "game"})));
    let unchanged = r#""allowed":true}"#;
    server.validate(POD_PROBES, &pod).assert(200, unchanged);

    let markers = "podprobemarkers.apps.kruise.io";
    cluster.install_crds(&["kruise/apps.kruise.io_podprobemarkers.yaml"]);
    cluster.apply(marker("game"));
    await_reply(&server, &pod, 500, "cannot list apps.kruise.io/v1alpha1/PodProbeMarker");

    let kubeconfig = cluster.kubeconfig_of("tidegate", "tidegate");
    let newcomer = Setup::with_policies(&entries(&[POD_PROBES]))
        .flag("--kubeconfig", &kubeconfig)
        .start_unready();
    newcomer.await_readiness(503, "cannot list apps.kruise.io/v1alpha1/PodProbeMarker");
    // Without a file nobody chose the policies, so those that RBAC shuts out are taken to be unused.
    let mut general =
        Setup::new().flag("--kubeconfig", &kubeconfig).flag("--shutdown-delay", "0").start();
    general.validate(POD_PROBES, &pod).assert(500, "forbidden");
    general.terminate();
    assert!(general.daemon.child.wait().unwrap().success());
    assert!(!general.daemon.log().contains("panicked"));

    grant(&cluster, "list", markers);
    newcomer.await_readiness(503, "cannot watch apps.kruise.io/v1alpha1/PodProbeMarker");
    grant(&cluster, "watch", markers);
    newcomer.await_readiness(200, "ready");
    await_reply(&server, &pod, 200, "JSONPatch");

    cluster.must(&["delete", "crd", markers], "");
    await_reply(&server, &pod, 200, unchanged);
    cluster.install_crds(&["kruise/apps.kruise.io_podprobemarkers.yaml"]);
    cluster.apply(marker("game"));
    await_reply(&server, &pod, 200, "JSONPatch");
}

#[test]
#[ignore = "needs etcd, kube-apiserver and kubectl"]
fn other_modules_get_whole_kinds_and_access_reviews() {
    let entry = |module| json!({"module": module, "hostCapabilities": ["kubernetes/*"], "contextAwareResources": [{"apiVersion": "v1", "kind": "Namespace"}]});
    let question = json!({"subject_access_review": {"user": "someone", "resource_attributes": {"verb": "get", "resource": "pods"}}});
    let selected = json!({"api_version": "v1", "kind": "Namespace", "label_selector": "a=b"});
    let (cluster, setup) = cluster_and_setup(
        &json!({"asking": entry("asking.wasm"), "listing": entry("listing.wasm")}),
    );
    grant(&cluster, "list", "namespaces");
    grant(&cluster, "watch", "namespaces");
    let server = (setup
        .file("asking.wasm", guests::calling("kubernetes", "can_i", &question.to_string())))
    .file(
        "listing.wasm",
        guests::calling("kubernetes", "list_resources_all", &selected.to_string()),
    )
    .start();

    assert_eq!(server.validate("listing", &work(1)).response()["allowed"], true);
    assert_eq!(server.metric(&["watch_up"]), 1);
    server.await_metric(
        &["watch_objects"],
        cluster.must(&["get", "namespaces", "-oname"], "").lines().count() as u64,
    );

    server.validate("asking", &work(1)).assert(500, "cannot create a SubjectAccessReview");
    grant(&cluster, "create", "subjectaccessreviews.authorization.k8s.io");
    eventually(|| {
        (server.validate("asking", &work(1)).status == 200).then_some(()).ok_or("it still fails")
    });
}

#[test]
#[ignore = "needs etcd, kube-apiserver, kubectl and ../shared/crds"]
fn a_policy_that_an_edit_adds_is_served_with_its_view_synced() {
    let (_cluster, server) = cluster_with_a_marker(&json!({}));
    let edit =
        |policies: Value| fs::write(server.path("policies.yml"), policies.to_string()).unwrap();

    edit(entries(&[POD_PROBES]));
    let pod = pod("default", json!({"app": "game"}));
    let first = iter::repeat_with(|| server.validate(POD_PROBES, &pod))
        .take(100_000)
        .find(|reply| reply.status != 404);
    assert_eq!(markers_of(&first.unwrap().patched(pod)), Some("game"));

    edit(json!({}));
    server.await_metric(&["watch_up"], 0);
}

#[test]
#[ignore = "needs etcd, kube-apiserver and kubectl"]
fn an_edit_that_would_break_a_working_look_up_is_held_back() {
    let mut policies = entries(&[POD_VALIDATE]);
    policies[POD_VALIDATE]["settings"] =
        json!({"featureGates": {"EnablePodEnhancedValidator": true}});
    let (cluster, setup) = cluster_and_setup(&policies);
    let manifests = run(["manifests", "webhooks", "--url=https://127.0.0.1:1", POD_VALIDATE], "");
    cluster.apply(manifests.stdout);
    let server = setup.start();

    let all_config_maps = json!([{"apiVersion": "v1", "kind": "ConfigMap"}]);
    policies["wide"] = json!({"module": WORK_MUTATE, "contextAwareResources": all_config_maps});
    fs::write(server.path("policies.yml"), policies.to_string()).unwrap();
    server.await_metric(&["reloads_total", "refused"], 1);
    server.validate(POD_VALIDATE, &pod("default", json!({}))).assert(200, r#""allowed":true"#);
}

#[test]
#[ignore = "needs etcd, kube-apiserver, kubectl and ../shared/crds"]
fn the_last_known_objects_stand_in_only_for_a_while() {
    let (cluster, server) = cluster_with_a_marker(&entries(&[POD_PROBES]));
    let pod = pod("default", json!({"app": "game"}));
    drop(cluster);
    server.await_metric(&["watch_up"], 0);
    server.validate(POD_PROBES, &pod).assert(200, "JSONPatch");
    await_reply(&server, &pod, 500, "cannot list apps.kruise.io/v1alpha1/PodProbeMarker");
    server.await_readiness(200, "ready");
}
