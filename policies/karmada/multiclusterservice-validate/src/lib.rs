//! Checks a MultiClusterService's name, ports, type, clusters and load-balancer status.

use std::{collections::BTreeSet, fmt};

use karmada_common::{cluster, load_balancer, require};
use tidegate_kit::{
    Field, Request, Verdict,
    names::{DNS_1035_LABEL, DNS_LABEL, Syntax},
};

/// A `generateName`. Kubernetes reads a final dash and the byte before it as one letter.
const NAME_PREFIX: Syntax = Syntax {
    accepts: |prefix| match prefix
        .strip_suffix('-')
        .and_then(|stem| stem.get(..stem.len().checked_sub(1)?))
    {
        Some(stem) => (DNS_1035_LABEL.accepts)(&[stem, "a"].concat()),
        None => (DNS_1035_LABEL.accepts)(prefix),
    },
    description: "1 to 63 lowercase letters, digits and dashes, starting with a letter",
};

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, verdict: &mut Verdict<'_>) {
    if !request.writes("MultiClusterService") {
        return;
    }
    let (service, spec) = (request.object, request.object.at("spec"));
    check_name(service.at("metadata"), verdict);
    check_ports(spec.at("ports"), verdict);
    check_types(spec.at("types"), verdict);
    for entry in spec.at("providerClusters").items().chain(spec.at("consumerClusters").items()) {
        cluster::NAME.check(entry.at("name"), verdict);
    }
    if let Some(old) = request.updated() {
        check_types_kept(spec.at("types"), old.at("spec").at("types"), verdict);
        load_balancer::check_status(service, verdict);
    }
}

fn check_name(metadata: Field<'_>, verdict: &mut Verdict<'_>) {
    let (name, prefix) = (metadata.at("name"), metadata.at("generateName"));
    let has_prefix = !prefix.str().is_empty();
    if has_prefix {
        NAME_PREFIX.check(prefix, verdict);
    }
    if !has_prefix || !name.str().is_empty() {
        DNS_1035_LABEL.check(name, verdict);
    }
}

fn check_ports(ports: Field<'_>, verdict: &mut Verdict<'_>) {
    let mut names = BTreeSet::new();
    for port in ports.items() {
        let name = port.at("name");
        if !name.str().is_empty() {
            DNS_LABEL.check(name, verdict);
            verdict.require(
                names.insert(name.str()),
                name,
                "must differ from the earlier ports' names",
            );
        }
        require::port_number(port.at("port"), verdict);
    }
}

fn check_types(types: Field<'_>, verdict: &mut Verdict<'_>) {
    let Some(first) = types.items().next() else { return };
    for exposure in types.items() {
        require::one_of(exposure, &["CrossCluster", "LoadBalancer"], verdict);
    }
    let first_name = first.str();
    if let Some(other) = types.items().find(|exposure| exposure.str() != first_name) {
        verdict
            .refuse(types, format_args!("must hold only one type, but holds {first} and {other}"));
    }
}

fn check_types_kept(types: Field<'_>, old: Field<'_>, verdict: &mut Verdict<'_>) {
    if !types.items().map(Field::str).eq(old.items().map(Field::str)) {
        let (before, now) = (spelt_out(old), spelt_out(types));
        verdict.refuse(types, format_args!("must stay as it was ([{before}]), but is [{now}]"));
    }
}

fn spelt_out(list: Field<'_>) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        (list.items().enumerate()).try_for_each(|(position, item)| {
            write!(f, "{}{item}", if position == 0 { "" } else { ", " })
        })
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use tidegate_kit::trial::Trial;

    use super::POLICY;

    fn service(metadata: &Value, spec: &Value) -> Value {
        json!({"apiVersion": "networking.karmada.io/v1alpha1", "kind": "MultiClusterService", "metadata": metadata, "spec": spec})
    }

    #[test]
    fn a_denial_lists_every_violation() {
        let metadata = json!({"name": "web"});
        let old = service(&metadata, &json!({"types": ["CrossCluster"]}));
        let mut new = service(
            &metadata,
            &json!({"types": ["CrossCluster", "LoadBalancer"], "ports": [{"name": "http", "port": 80}, {"name": "http", "port": 0}]}),
        );
        new["status"] = json!({"loadBalancer": {"ingress": [{"hostname": "010.0.0.1"}]}});
        let expected = [
            r#"spec.ports[1].name: must differ from the earlier ports' names, but is "http""#,
            "spec.ports[1].port: must be from 1 to 65535, but is 0",
            r#"spec.types: must hold only one type, but holds "CrossCluster" and "LoadBalancer""#,
            r#"spec.types: must stay as it was (["CrossCluster"]), but is ["CrossCluster", "LoadBalancer"]"#,
            r#"status.loadBalancer.ingress[0].hostname: must be a host name and no IP address, but is "010.0.0.1""#,
        ];
        assert_eq!(Trial::update(&POLICY, old, new).run().denial(), Some(&*expected.join("; ")));
    }

    #[test]
    fn a_name_prefix_must_be_able_to_start_a_name() {
        for (prefix, admitted) in [
            ("web-", true),
            ("web", true),
            ("1web-", false),
            ("a.web-", false),
            ("-", false),
            ("é-", false),
        ] {
            let service = service(&json!({"generateName": prefix}), &json!({"types": []}));
            assert_eq!(
                Trial::create(&POLICY, service).run().denial().is_none(),
                admitted,
                "{prefix}"
            );
        }
    }
}
