//! What a probe runs, and when.

use tidegate_kit::{Field, IntOrString, Verdict, names, names::Syntax};

use crate::url;

const TIMINGS: [&str; 5] = [
    "initialDelaySeconds",
    "timeoutSeconds",
    "periodSeconds",
    "successThreshold",
    "failureThreshold",
];
const PATH: Syntax = Syntax {
    accepts: |text| !text.is_empty() && url::parses(text),
    description: "a URL path such as /healthz, with no control characters and two hex digits after each %",
};
const HEADER_NAME: Syntax = Syntax {
    accepts: |text| {
        !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    },
    description: "a header name of letters, digits and dashes",
};

pub fn check(probe: Field<'_>, verdict: &mut Verdict<'_>) {
    // Upstream does not know `grpc`: it neither counts as a handler nor clashes with one.
    let handlers @ [exec, http, tcp] =
        ["exec", "httpGet", "tcpSocket"].map(|key| probe.at(key).if_set());
    let count = handlers.iter().flatten().count();
    if count != 1 {
        verdict.refuse(
            probe,
            format_args!("must have exactly one of exec, httpGet and tcpSocket, but has {count}"),
        );
    }
    if let Some(command) = exec.map(|exec| exec.at("command")) {
        verdict.require(!command.has_no_items(), command, "must hold a command");
    }
    if let Some(http) = http {
        check_http(http, verdict);
    }
    for handler in [http, tcp].into_iter().flatten() {
        check_address(handler, verdict);
    }
    for timing in TIMINGS.map(|key| probe.at(key)) {
        verdict.require(timing.int32().unwrap_or(0) >= 0, timing, "must be 0 or more");
    }
}

fn check_http(http: Field<'_>, verdict: &mut Verdict<'_>) {
    PATH.check(http.at("path"), verdict);
    let scheme = http.at("scheme");
    verdict.require(matches!(scheme.str(), "HTTP" | "HTTPS"), scheme, "must be HTTP or HTTPS");
    for header in http.at("httpHeaders").items() {
        HEADER_NAME.check(header.at("name"), verdict);
    }
}

fn check_address(handler: Field<'_>, verdict: &mut Verdict<'_>) {
    let (host, port) = (handler.at("host"), handler.at("port"));
    verdict.require(
        host.str().is_empty(),
        host,
        "must be left out, as a probe may reach only its own pod",
    );
    match port.int_or_string() {
        Some(IntOrString::Int(1..=65535)) => {}
        Some(IntOrString::Text(_)) => names::PORT_NAME.check(port, verdict),
        _ => verdict.deny(port, "must be a port name or a number from 1 to 65535"),
    }
}
