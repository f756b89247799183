//! Checks a MultiClusterIngress's hosts, paths, backends, TLS entries and load-balancer status.

use karmada_common::{load_balancer, reference, require};
use tidegate_kit::{
    Field, Operation, Request, Verdict,
    names::{DNS_1035_LABEL, DNS_SUBDOMAIN, PORT_NAME, Syntax},
};

const HOST: Syntax = Syntax {
    accepts: |host| {
        host.len() <= 253 && (DNS_SUBDOMAIN.accepts)(host.strip_prefix("*.").unwrap_or(host))
    },
    description: "a lowercase DNS name of at most 253 characters, such as example.com or *.example.com",
};

/// A path that is matched segment by segment.
const NORMAL_PATH: Syntax = Syntax {
    accepts: |path| {
        path.starts_with('/')
            && !["//", "%2f", "%2F"].iter().any(|slash| path.contains(slash))
            && !path.split('/').any(|segment| matches!(segment, "." | ".."))
    },
    description: r#"a path that starts with "/" and has no "//", no "%2F" and no segment "." or "..""#,
};

/// A path that the ingress controller interprets.
const FREE_PATH: Syntax = Syntax {
    accepts: |path| path.is_empty() || path.starts_with('/'),
    description: r#"empty or a path that starts with "/""#,
};

tidegate_kit::policy!(review);

fn review(request: &Request<'_>, verdict: &mut Verdict<'_>) {
    if !request.writes("MultiClusterIngress") {
        return;
    }
    let spec = request.object.at("spec");
    let rules = spec.at("rules");
    if let Some(backend) = spec.at("defaultBackend").if_set() {
        check_backend(backend, verdict);
    } else if rules.has_no_items() {
        verdict.refuse(spec, "must have rules or a defaultBackend, but has neither");
    }
    rules.items().for_each(|rule| check_rule(rule, verdict));
    spec.at("tls").items().for_each(|tls| check_tls(tls, verdict));
    if let Some(class) = spec.at("ingressClassName").if_set() {
        DNS_SUBDOMAIN.check(class, verdict);
    }
    if request.operation == Operation::Update {
        load_balancer::check_status(request.object, verdict);
    }
}

fn check_rule(rule: Field<'_>, verdict: &mut Verdict<'_>) {
    load_balancer::check_host(rule.at("host"), HOST, verdict);
    let Some(http) = rule.at("http").if_set() else { return };
    let routes = http.at("paths");
    verdict.require(!routes.has_no_items(), routes, "must hold a path");
    for route in routes.items() {
        let (path, path_type) = (route.at("path"), route.at("pathType"));
        match path_type.str() {
            "Exact" | "Prefix" => NORMAL_PATH.check(path, verdict),
            "ImplementationSpecific" => FREE_PATH.check(path, verdict),
            _ => verdict.deny(path_type, "must be Exact, Prefix or ImplementationSpecific"),
        }
        check_backend(route.at("backend"), verdict);
    }
}

fn check_backend(backend: Field<'_>, verdict: &mut Verdict<'_>) {
    require::either(backend, ["service", "resource"], Field::is_set, verdict);
    if let Some(service) = backend.at("service").if_set() {
        DNS_1035_LABEL.check(service.at("name"), verdict);
        check_port(service.at("port"), verdict);
    }
    if let Some(resource) = backend.at("resource").if_set() {
        if let Some(group) = resource.at("apiGroup").if_set() {
            DNS_SUBDOMAIN.check(group, verdict);
        }
        reference::check(resource, verdict);
    }
}

fn check_port(port: Field<'_>, verdict: &mut Verdict<'_>) {
    let (name, number) = (port.at("name"), port.at("number"));
    match (name.str(), number.int32().unwrap_or(0)) {
        ("", 0) => verdict.refuse(port, "must have a name or a number above 0, but has neither"),
        ("", _) => require::port_number(number, verdict),
        (_, 0) => PORT_NAME.check(name, verdict),
        _ => verdict.deny(number, format_args!("must be left out beside the name {name}")),
    }
}

fn check_tls(tls: Field<'_>, verdict: &mut Verdict<'_>) {
    // Unlike a rule's host, these may be IPv4 addresses, which pass for DNS names.
    tls.at("hosts").items().for_each(|host| HOST.check(host, verdict));
    let secret = tls.at("secretName");
    if !secret.str().is_empty() {
        DNS_SUBDOMAIN.check(secret, verdict);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tidegate_kit::trial::Trial;

    use super::POLICY;

    #[test]
    fn a_denial_lists_every_violation() {
        let ingress = json!({
            "apiVersion": "networking.karmada.io/v1alpha1",
            "kind": "MultiClusterIngress",
            "spec": {
                "defaultBackend": {},
                "rules": [{"host": "10.0.0.1", "http": {"paths": [{
                    "path": "/shop/..",
                    "pathType": "Prefix",
                    "backend": {"service": {"name": "web", "port": {"name": "http", "number": 80}}},
                }]}}],
            },
        });
        let expected = [
            "spec.defaultBackend: must have either service or resource, but has neither",
            r#"spec.rules[0].host: must be a host name and no IP address, but is "10.0.0.1""#,
            r#"spec.rules[0].http.paths[0].path: must be a path that starts with "/" and has no "//", no "%2F" and no segment "." or "..", but is "/shop/..""#,
            r#"spec.rules[0].http.paths[0].backend.service.port.number: must be left out beside the name "http", but is 80"#,
        ];
        assert_eq!(Trial::create(&POLICY, ingress).run().denial(), Some(&*expected.join("; ")));
    }
}
