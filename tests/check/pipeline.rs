//! What the API server does around the policies.

use tidegate_admission::to_yaml;

use super::*;

#[track_caller]
fn stored(arguments: &str, given: &[Value]) -> Vec<Value> {
    let finished = check(&format!("-o yaml {arguments}"), stream(given));
    assert_eq!(finished.status, 0, "{}", finished.stderr);
    objects(&finished.stdout)
}

#[test]
fn an_object_gets_the_namespace_if_its_kind_has_one() {
    let class = object(
        "scheduling.k8s.io/v1",
        "PriorityClass",
        "a",
        json!({"metadata": {"namespace": "x"}}),
    );
    let stored = stored("-n shop", &[propagation_policy(json!({})), class]);
    assert_eq!(stored[0]["spec"]["resourceSelectors"][0]["namespace"], "shop");
    assert_eq!(stored[1]["metadata"], json!({"name": "a"}));
}

#[test]
fn a_pod_gets_requests_quantities_and_a_priority() {
    let container =
        json!({"name": "app", "resources": {"limits": {"cpu": 0.5, "memory": "1024Mi"}}});
    let spec = json!({"containers": [container], "priorityClassName": "koord-mid"});
    let spec = &stored("", &[pod("web", json!({"spec": spec}))])[0]["spec"];
    assert_eq!(
        spec["containers"][0]["resources"]["requests"],
        json!({"cpu": "500m", "memory": "1Gi"})
    );
    assert_eq!(spec["priority"], 7000);
}

#[test]
fn a_limit_range_and_a_default_class_can_make_a_pod_valid() {
    let limits = json!({"spec": {"limits": [{"type": "Container", "default": {"cpu": 2}}]}});
    let class = json!({"value": 9500, "globalDefault": true});
    let pinned = with(pod_of("LSR", ""), json!({"spec": {"containers": [{"name": "app"}]}}));
    let all = [
        object("v1", "LimitRange", "cpu", limits),
        object("scheduling.k8s.io/v1", "PriorityClass", "usual", class),
        pinned,
    ];
    assert_eq!(last_result("", &all)["verdict"], "admitted");
    assert_eq!(last_result("", &all[1..])["verdict"], "denied");
}

#[test]
fn an_unknown_priority_class_is_undecided_only_where_it_matters() {
    let finished = check("-o json", pod_of("BE", "mine").to_string());
    let result = &finished.json()["results"][0];
    assert_eq!((finished.status, &result["verdict"]), (2, &json!("undecided")));
    assert_eq!(column(&result["findings"], "missing"), [r#"PriorityClass "mine""#]);

    let reserved =
        json!({"metadata": {"annotations": {"scheduling.koordinator.sh/reserve-pod": ""}}});
    for (pod, verdict) in [
        (pod("plain", json!({"spec": {"priorityClassName": "mine"}})), "admitted"),
        (with(pod_of("BE", "mine"), reserved), "denied"),
        (with(pod_of("BE", "mine"), json!({"spec": {"priority": 5500}})), "admitted"),
        (with(pod_of("BE", "koord-batch"), json!({"spec": {"priority": 5500}})), "denied"),
    ] {
        assert_eq!(last_result("", &[pod])["verdict"], verdict);
    }
}

#[test]
fn a_missing_parent_is_undecided() {
    let result = last_result("", &[quota("team", &[("parent", "division")])]);
    assert_eq!(result["verdict"], "undecided");
    assert_eq!(column(&result["findings"], "missing"), [r#"ElasticQuota "division""#]);
}

#[test]
fn findings_point_into_every_sort_of_template() {
    let wrong = pod_of("LSR", "koord-batch");
    for (api_version, kind, path) in [
        ("apps/v1", "Deployment", "spec.template"),
        ("apps/v1", "StatefulSet", "spec.template"),
        ("batch/v1", "CronJob", "spec.jobTemplate.spec.template"),
        ("apps.kruise.io/v1alpha1", "CloneSet", "spec.template"),
        (
            "apps.kruise.io/v1alpha1",
            "AdvancedCronJob",
            "spec.template.broadcastJobTemplate.spec.template",
        ),
        (
            "apps.kruise.io/v1alpha1",
            "UnitedDeployment",
            "spec.template.cloneSetTemplate.spec.template",
        ),
    ] {
        let nested = path.rsplit('.').fold(wrong.clone(), |inner, key| json!({key: inner}));
        let result = last_result("", &[object(api_version, kind, "web", nested)]);
        assert_eq!(
            column(&result["findings"], "path"),
            [&format!("{path}.spec.priority")],
            "{kind}"
        );
    }
}

#[test]
fn a_workload_is_stored_as_it_is_and_its_patch_is_for_its_template() {
    let template =
        json!({"metadata": {"labels": {"tier": "nightly"}}, "spec": pod("", json!({}))["spec"]});
    let given = [
        nightly_profile(),
        object("batch/v1", "Job", "report", json!({"spec": {"template": template}})),
    ];
    assert_eq!(stored("", &given)[1]["spec"], given[1]["spec"]);

    let (mut job, patch) = (given[1].clone(), last_result("", &given)["patch"].take());
    json_patch::patch(&mut job, &serde_json::from_value::<json_patch::Patch>(patch).unwrap())
        .unwrap();
    let template = &job["spec"]["template"];
    assert_eq!(template["metadata"]["labels"][QOS], "BE");
    assert_eq!(
        template["spec"]["containers"][0]["resources"]["limits"],
        json!({"kubernetes.io/batch-cpu": "1k"})
    );
}

#[test]
fn a_namespace_that_is_given_can_exempt_its_pods() {
    let labels = json!({"metadata": {"labels": {"control-plane": "yes"}}});
    let given = [object("v1", "Namespace", "default", labels), pod_of("LSR", "koord-batch")];
    assert_eq!(last_result("", &given)["policies"], json!([]));
}

#[test]
fn a_namespace_that_is_not_given_has_its_name_label() {
    let selector = json!({"matchLabels": {"kubernetes.io/metadata.name": "night"}});
    let profile = with(nightly_profile(), json!({"spec": {"namespaceSelector": selector}}));
    let given = [profile, pod("web", json!({"metadata": {"labels": {"tier": "nightly"}}}))];
    let class = |arguments| stored(arguments, &given)[1]["spec"]["priorityClassName"].clone();
    assert_eq!([class("-n night"), class("-n day")], [json!("koord-batch"), Value::Null]);
}

#[test]
fn validating_policies_see_the_pods_of_the_input() {
    let member = pod(
        "web",
        json!({"metadata": {"labels": {"quota.scheduling.koordinator.sh/name": "team"}}}),
    );
    let verdict = |given: &[Value]| {
        let finished = check_against(&[quota("team", &[])], "-o json", given);
        finished.json()["results"][0]["verdict"].clone()
    };
    let parent = quota("team", &[("is-parent", "true")]);
    assert_eq!(verdict(std::slice::from_ref(&parent)), "admitted");
    assert_eq!(verdict(&[parent, member]), "denied");
}

#[test]
fn quotas_inherit_through_one_another_in_any_order() {
    let mut tree = vec![
        quota("leaf", &[("parent", "team")]),
        quota("team", &[("parent", "division"), ("is-parent", "true")]),
        quota("division", &[("tree-id", "gpu"), ("is-parent", "true")]),
    ];
    for _ in 0..2 {
        for quota in stored("", &tree) {
            assert_eq!(
                quota["metadata"]["labels"]["quota.scheduling.koordinator.sh/tree-id"],
                "gpu"
            );
        }
        tree.reverse();
    }
}

#[test]
fn objects_conflict_with_one_another_but_not_with_themselves() {
    let elsewhere = with(quota("team", &[]), json!({"metadata": {"namespace": "other"}}));
    assert_eq!(last_result("", &[quota("team", &[])])["verdict"], "admitted");
    assert_eq!(last_result("", &[elsewhere, quota("team", &[])])["verdict"], "denied");
}

#[test]
fn an_update_finds_itself_in_the_cluster_as_it_was() {
    let in_tree = |tree| [quota("team", &[("tree-id", tree)])];
    assert_eq!(check_against(&in_tree("gpu"), "", &in_tree("gpu")).status, 0);
    let moved = check_against(&in_tree("gpu"), "", &in_tree("cpu"));
    assert!(moved.status == 1 && moved.stdout.contains("tree-id"), "{moved:?}");
}

#[test]
fn an_object_that_the_cluster_holds_is_updated_and_keeps_its_id() {
    let held =
        [propagation_policy(json!({"metadata": {"uid": "1", "labels": {PERMANENT_ID: "kept"}}}))];
    let updated =
        check_against(&held, "-o yaml", &[propagation_policy(json!({"spec": {"priority": 3}}))]);
    let updated = &objects(&updated.stdout)[0];
    assert_eq!(
        (&updated["metadata"]["labels"][PERMANENT_ID], &updated["spec"]["priority"]),
        (&json!("kept"), &json!(3))
    );

    let renamed = [propagation_policy(json!({"spec": {"schedulerName": "mine"}}))];
    let result = &check_against(&held, "-o json", &renamed).json()["results"][0];
    assert_eq!(result["operation"], "UPDATE");
    assert_eq!(column(&result["findings"], "path"), ["spec.schedulerName"]);
}

#[test]
fn an_earlier_revision_of_the_manifests_can_be_the_context() {
    let manifests =
        [propagation_policy(json!({})), quota("team", &[]), pod_of("BE", "koord-batch")];
    let finished = check_against(&manifests, "", &manifests);
    assert_eq!(finished.status, 0, "{}", finished.stdout);
}

#[test]
fn a_field_that_only_the_earlier_revision_has_is_removed() {
    let placed = |placement: Value| propagation_policy(json!({"spec": {"placement": placement}}));
    let earlier = placed(json!({"clusterAffinity": {"clusterNames": ["east"]}}));
    let later = placed(json!({"clusterAffinities": [{"affinityName": "first"}]}));
    let finished = check_against(&[earlier], "", &[later]);
    assert_eq!(finished.status, 0, "{}", finished.stdout);
}

#[test]
fn a_slip_in_a_judged_kind_or_its_group_is_denied() {
    for (api_version, kind, meant) in [
        ("apps.kruise.io/v1beta1", "ImagepullJob", "ImagePullJob of apps.kruise.io"),
        ("apps.kruise.io/v1alpha1", "ClonSet", "CloneSet of apps.kruise.io"),
        ("v1beta1", "ImagePullJob", "ImagePullJob of apps.kruise.io"),
        ("v1", "Deployment", "Deployment of apps"),
        ("v1", "pod", "Pod of the core group"),
    ] {
        let finished = check("", object(api_version, kind, "web", json!({})).to_string());
        assert!(finished.status == 1 && finished.stdout.contains(meant), "{finished:?}");
    }
    for (api_version, kind, namespace) in [
        ("apps.kruise.io/v1alpha1", "SidecarSet", Value::Null),
        ("apps.kruise.io/v1beta1", "StatefulSet", "default".into()),
        ("example.com/v1", "Deployment", Value::Null),
    ] {
        let result = last_result("", &[object(api_version, kind, "web", json!({}))]);
        assert_eq!((&result["verdict"], &result["namespace"]), (&"admitted".into(), &namespace));
    }
}

#[test]
fn a_review_is_judged_as_the_request_that_it_is() {
    let labels = json!({"resourcetemplate.karmada.io/deletion-protected": "Always"});
    let request = json!({
        "operation": "DELETE",
        "kind": {"group": "", "version": "v1", "kind": "Pod"},
        "resource": {"group": "", "version": "v1", "resource": "pods"},
        "oldObject": pod("web", json!({"metadata": {"labels": labels}})),
    });
    let review =
        json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request});
    let result = last_result("", &[review]);
    assert_eq!([&result["kind"], &result["name"], &result["verdict"]], ["Pod", "web", "denied"]);
}

#[test]
fn an_unknown_field_is_a_warning_with_the_nearest_name_unless_the_check_is_strict() {
    let slips =
        [propagation_policy(json!({"spec": {"clusterAffinity": {}, "propogateDeps": true}}))];
    let result = last_result("", &slips);
    assert_eq!(result["verdict"], "admitted");
    let hints = column(&result["findings"], "message")
        .into_iter()
        .map(|it| it.as_str().unwrap().rsplit(' ').next().unwrap());
    assert_eq!(hints.collect::<Vec<_>>(), ["placement.clusterAffinity?", "propagateDeps?"]);
    assert_eq!(last_result("--strict", &slips)["verdict"], "denied");
}

#[test]
fn metadata_and_versions_are_part_of_the_verdict() {
    for (slip, path) in [
        (json!({"metadata": {"name": "Web"}}), "metadata.name"),
        (json!({"metadata": {"name": null}}), "metadata.name"),
        (json!({"metadata": {"name": null, "generateName": "_"}}), "metadata.generateName"),
        (json!({"metadata": {"namespace": "a.b"}}), "metadata.namespace"),
        (json!({"metadata": {"labels": {"version": 2}}}), "metadata.labels.version"),
        (json!({"metadata": {"labels": {"a": "b c"}}}), "metadata.labels.a"),
        (json!({"metadata": {"annotations": {"a b": ""}}}), r#"metadata.annotations["a b"]"#),
        (json!({"apiVersion": "policy.karmada.io/v1"}), "apiVersion"),
    ] {
        let result = last_result("", &[propagation_policy(slip)]);
        assert_eq!(result["verdict"], "denied");
        assert_eq!(column(&result["findings"], "path"), [path]);
    }
}

fn definition(group: &str, kind: &str, version: &str, spec: &Value) -> Value {
    let (plural, schema) =
        (kind.to_lowercase() + "s", json!({"type": "object", "properties": {"spec": spec}}));
    let spec = json!({
        "group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural},
        "versions": [{"name": version, "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}],
    });
    object(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        &format!("{plural}.{group}"),
        json!({"spec": spec}),
    )
}

#[test]
fn a_given_crd_is_applied_wherever_it_stands() {
    let schema = json!({"type": "object", "required": ["size"], "properties": {
        "size": {"type": "integer", "maximum": 9, "default": 1},
        "code": {"type": "string", "pattern": "^[a-z]+$"},
        "tags": {"type": "array", "items": {"type": "string"}, "x-kubernetes-list-type": "set"},
    }});
    let crd = definition("example.com", "Widget", "v1", &schema);
    let widget = |spec| object("example.com/v1", "Widget", "a", json!({"spec": spec}));
    assert_eq!(
        stored("", &[widget(json!({"other": 1})), crd.clone()])[0]["spec"],
        json!({"size": 1})
    );
    let in_block_style = stream(&[widget(json!({})), crd.clone()].each_ref().map(to_yaml));
    assert_eq!(objects(&check("-o yaml", in_block_style).stdout)[0]["spec"], json!({"size": 1}));

    let result =
        last_result("", &[crd, widget(json!({"code": "A", "size": 10, "tags": ["a", "a"]}))]);
    assert_eq!(column(&result["findings"], "path"), ["spec.code", "spec.size", "spec.tags[1]"]);
}

#[test]
fn what_a_given_crd_has_beyond_our_knowledge_is_named() {
    let schema = json!({"type": "object", "x-kubernetes-validations": [{"rule": "false"}]});
    let crd = definition("apps.kruise.io", "ImagePullJob", "v2", &schema);
    let finished =
        check_against(&[crd], "", &[object("apps.kruise.io/v2", "ImagePullJob", "a", json!({}))]);
    assert_eq!(finished.status, 2);
    for words in ["apps.kruise.io/v2, which no policy knows", "CEL rules", "1 undecided"] {
        assert!(finished.stdout.contains(words), "{}", finished.stdout);
    }
}

#[test]
fn a_skipped_template_brings_no_note_on_its_crd() {
    let rules = json!({"type": "object", "x-kubernetes-validations": [{"rule": "true"}]});
    let crd = definition("example.com", "Widget", "v1", &rules).to_string();
    let notes = |name: &str| {
        let widget = to_yaml(&object("example.com/v1", "Widget", name, json!({})));
        let files = folder(&[("crd.json", &crd), ("widget.yaml", &widget)]);
        check_in(files, ". -o json", "").json()["summary"]["notes"].as_array().unwrap().len()
    };
    assert_eq!([notes("a"), notes("{{ name }}")], [1, 0]);
}

#[test]
fn no_damage_to_an_object_ends_the_check() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut damaged = generated::manifests(&mut random, 300);
    damaged.extend(generated::context());
    for object in &mut damaged {
        generated::damage(object, &mut random);
    }
    let report = check_against(&damaged[250..], "-o json --diff", &damaged).json();
    assert_eq!(report["results"].as_array().unwrap().len(), damaged.len());
}
