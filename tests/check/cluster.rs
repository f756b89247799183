//! `check` against a real API server that has `tidegate serve` as its webhook.

use std::collections::BTreeMap;

use regex::Regex;
use tidegate_modules::BUILT_IN;
use tidegate_test_apiserver::{ApiServer, Authority, Daemon, eventually, free_port};
use tidegate_test_support::run;

use super::*;

/// kubectl takes a stream that starts with a brace for JSON, and then refuses `---`.
fn for_kubectl(objects: &[Value]) -> String {
    objects.iter().map(Value::to_string).collect()
}

/// A cluster with upstream's CRDs, every policy, and the generated manifests' context.
fn start() -> (Daemon, ApiServer) {
    let cluster = ApiServer::start();
    cluster.install_crds(&["karmada", "koordinator", "kruise"]);
    let (tls, port) = (Authority::default().issue(&cluster.folder().join("webhook")), free_port());
    let mut serve = tidegate();
    serve.args([
        "serve",
        &format!("--port={port}"),
        &format!("--readiness-probe-port={}", free_port()),
    ]);
    serve.arg("--cert-file").arg(tls.cert_file).arg("--key-file").arg(tls.key_file);
    let server = Daemon::start(
        serve.arg("--kubeconfig").arg(cluster.kubeconfig()),
        cluster.folder().join("serve.log"),
    );

    let options =
        [format!("--url=https://127.0.0.1:{port}"), format!("--ca-file={}", tls.ca_file.display())];
    let names = BUILT_IN.iter().map(|policy| policy.name);
    let arguments = ["manifests", "webhooks"].into_iter().chain(options.iter().map(String::as_str));
    let mut webhooks = objects(&run(arguments.chain(names), "").stdout);
    webhooks.retain(|object| object["kind"].as_str().unwrap().ends_with("WebhookConfiguration"));
    cluster.apply(for_kubectl(&webhooks));
    // Once the last of them is in force, so are the others.
    let pinned = pod_of("LSR", "system-node-critical");
    let marker = object(
        "apps.kruise.io/v1alpha1",
        "PodProbeMarker",
        "empty",
        json!({"spec": {"selector": {}, "probes": []}}),
    );
    for refused in [pinned, marker] {
        eventually(|| match cluster.dry_run(&refused) {
            Err(refusal) if refusal.contains("denied the request") => Ok(()),
            other => Err(format!("{other:?}")),
        });
    }
    cluster.apply(for_kubectl(&generated::context()));
    eventually(|| cluster.dry_run(quota("team", &[("parent", "division")])));
    (server, cluster)
}

/// Objects by name, without what is new on every run and what `check` leaves to the API server.
fn comparable(text: &str) -> BTreeMap<String, Value> {
    let fresh =
        Regex::new(r#"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|"createdAt":"[^"]*""#).unwrap();
    let reduce = |object: Value| {
        let mut object = with(object, json!({"status": null}));
        let kept = ["annotations", "finalizers", "labels", "name", "namespace", "ownerReferences"];
        object["metadata"].as_object_mut().unwrap().retain(|key, _| kept.contains(&key.as_str()));
        if let Some(record) = object
            .pointer_mut("/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration")
        {
            record.take();
        }
        if object["kind"] == "Pod" {
            let annotations = json!({"kubernetes.io/limit-ranger": null});
            object = with(
                object,
                json!({"metadata": {"annotations": annotations}, "spec": {"tolerations": null}}),
            );
            for container in object["spec"]["containers"].as_array_mut().unwrap() {
                container["imagePullPolicy"] = Value::Null;
            }
        }
        let text = object.to_string();
        let text = fresh.replace_all(&text, |found: &regex::Captures<'_>| {
            if found[0].starts_with('"') { r#""createdAt":"""# } else { "" }
        });
        (object["metadata"]["name"].as_str().unwrap().into(), text.parse().unwrap())
    };
    objects(text).into_iter().map(reduce).collect()
}

/// Holds `check` against a kubectl command, and returns how many objects both admit.
#[track_caller]
fn compare(cluster: &ApiServer, verb: &str, context: &[Value], manifests: &[Value]) -> usize {
    let arguments = [verb, "--dry-run=server", "--validate=false", "--output=json", "--filename=-"];
    let theirs = cluster.kubectl(&arguments, &for_kubectl(manifests));
    let (stored, refusals) = (comparable(&theirs.stdout), theirs.stderr);
    let ours = comparable(&check_against(context, "-o yaml", manifests).stdout);
    let report = check_against(context, "-o json", manifests).json();

    let mut differences = Vec::new();
    for (manifest, result) in manifests.iter().zip(report["results"].as_array().unwrap()) {
        let (name, findings) = (result["name"].as_str().unwrap(), result["findings"].to_string());
        let difference = match (stored.get(name), ours.get(name)) {
            (Some(theirs), Some(ours)) if theirs == ours => continue,
            (Some(theirs), Some(ours)) => json_patch::diff(ours, theirs).to_string(),
            (Some(_), None) => format!("only the cluster admits it: {findings}"),
            // Here `check` gives upstream's verdict, and says that it does.
            (None, Some(_)) if findings.contains("but tidegate's does not") => continue,
            (None, None) if result["verdict"] == "denied" => continue,
            (None, _) => format!("the cluster refuses it, but it is {}", result["verdict"]),
        };
        differences.push(format!("{manifest}\n  {difference}"));
    }
    assert!(differences.is_empty(), "{}\n\n{refusals}", differences.join("\n"));
    stored.len()
}

#[test]
#[ignore = "needs etcd, kube-apiserver, kubectl and ../shared/crds"]
fn check_and_the_cluster_give_the_same_verdicts_and_objects() {
    let (_server, cluster) = start();
    let manifests = generated::manifests(&mut fastrand::Rng::with_seed(3), 1000);
    let admitted = compare(&cluster, "create", &generated::context(), &manifests);
    assert!((300..700).contains(&admitted), "{admitted} admitted is no fair mix");

    let first = json!({"metadata": {"labels": {"team": "a"}}, "spec": {"priority": 3, "association": true}});
    let updates = [
        first.clone(),
        with(first.clone(), json!({"spec": {"association": null, "priority": 4}})),
        with(first.clone(), json!({"spec": {"schedulerName": "mine"}})),
        with(first.clone(), json!({"metadata": {"labels": {"team": null, "owner": "b"}}})),
        with(first.clone(), json!({"metadata": null})),
    ];
    let named = |(number, rest): (usize, Value)| {
        with(propagation_policy(rest), json!({"metadata": {"name": format!("web-{number}")}}))
    };
    let firsts: Vec<_> = std::iter::repeat_n(first, updates.len()).enumerate().map(named).collect();
    let held =
        objects(&cluster.must(&["apply", "--output=json", "--filename=-"], &for_kubectl(&firsts)));
    let updates: Vec<_> = updates.into_iter().enumerate().map(named).collect();
    // If one of several fails, `apply` prints none.
    let admitted = updates.chunks(1).map(|update| compare(&cluster, "apply", &held, update));
    assert_eq!(admitted.collect::<Vec<_>>(), [1, 1, 0, 1, 0]);
}
