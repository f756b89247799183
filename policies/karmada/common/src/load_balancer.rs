//! The load-balancer status of a MultiClusterService or MultiClusterIngress.

use tidegate_kit::{
    Field, Verdict,
    names::{DNS_SUBDOMAIN, Syntax},
};

use crate::address::is_ip;

/// Checks the addresses in an object's status.
pub fn check_status(object: Field<'_>, verdict: &mut Verdict<'_>) {
    for ingress in object.at("status").at("loadBalancer").at("ingress").items() {
        let ip = ingress.at("ip");
        verdict.require(ip.str().is_empty() || is_ip(ip.str()), ip, "must be an IP address");
        check_host(ingress.at("hostname"), DNS_SUBDOMAIN, verdict);
    }
}

/// Checks that a host is empty, or a name of the given syntax that is not an IP address.
pub fn check_host(host: Field<'_>, syntax: Syntax, verdict: &mut Verdict<'_>) {
    if is_ip(host.str()) {
        verdict.deny(host, "must be a host name and no IP address");
    } else if !host.str().is_empty() {
        syntax.check(host, verdict);
    }
}
