//! Kubewarden's host calls, answered from a cluster view.
//!
//! The protocol has no error codes, so policies tell errors apart by phrases in their text. The
//! phrases here are those that they look for.

use std::{borrow::Cow, sync::Arc, time::Instant};

use serde::Deserialize;
use tidegate_kit::Narrowing;

use super::Grants;
use crate::{
    cluster::{Cluster, LookupError, Query},
    syntax,
};

/// The payload of a get or a list.
#[derive(Deserialize)]
struct Call<'a> {
    #[serde(borrow)]
    api_version: Cow<'a, str>,
    #[serde(borrow)]
    kind: Cow<'a, str>,
    name: Option<String>,
    namespace: Option<String>,
    label_selector: Option<String>,
    field_selector: Option<String>,
    field_masks: Option<Vec<String>>,
    narrowing: Option<Narrowing<'a>>,
}

pub struct HostCalls {
    cluster: Option<Arc<dyn Cluster>>,
    grants: Arc<Grants>,
    pub deadline: Option<Instant>,
    /// Why the first call that could not be served was not.
    pub unavailable: Option<String>,
}

impl HostCalls {
    pub fn new(cluster: Option<Arc<dyn Cluster>>, grants: Arc<Grants>) -> Self {
        Self { cluster, grants, deadline: None, unavailable: None }
    }

    pub fn answer(
        &mut self,
        binding: &[u8],
        namespace: &[u8],
        operation: &[u8],
        payload: &[u8],
    ) -> Result<Vec<u8>, String> {
        let capability = [namespace, operation].join(&b'/');
        let capability = String::from_utf8_lossy(&capability);
        match &*capability {
            _ if binding != b"kubewarden" => Err(self.fail("the policy made a host call that is not Kubewarden's".into())),
            "tracing/log" => {
                log(payload);
                Ok(Vec::new())
            }
            _ if !self.grants.allows_call(&capability) => {
                Err(format!("Policy has not been granted access to the '{capability}' host capability."))
            }
            "kubernetes/get_resource" => self.read(payload, true),
            "kubernetes/list_resources_all" | "kubernetes/list_resources_by_namespace" => self.read(payload, false),
            "kubernetes/can_i" => {
                let answer = self.view().and_then(|cluster| cluster.can_i(payload, self.deadline));
                answer.map(String::into_bytes).map_err(|error| self.fail(format!("the access review failed: {error}")))
            }
            _ => Err(self.fail(format!("the policy needs the host capability {capability:.80}, which tidegate does not provide"))),
        }
    }

    fn read(&mut self, payload: &[u8], single: bool) -> Result<Vec<u8>, String> {
        let call: Call<'_> = syntax::decode_json(payload)
            .map_err(|error| format!("the call's payload is invalid: {error}"))?;
        let (api_version, kind) = (&*call.api_version, &*call.kind);
        if !self.grants.allows_kind(api_version, kind) {
            return Err(format!(
                "Policy has not been granted access to Kubernetes {api_version}/{kind} resources."
            ));
        }
        let narrowing = call.narrowing.unwrap_or_default();
        let query = Query {
            api_version,
            kind,
            namespace: call.namespace.as_deref().or(narrowing.namespace.as_deref()),
            name: call.name.as_deref().or(narrowing.name.as_deref()),
            label: narrowing.label.as_ref().map(|(key, value)| (&**key, &**value)),
            listed: narrowing.listed.as_ref().map(|(key, item)| (&**key, &**item)),
            label_selector: call.label_selector.as_deref().unwrap_or_default(),
            field_selector: call.field_selector.as_deref().unwrap_or_default(),
            field_masks: call.field_masks.as_deref().unwrap_or_default(),
            except: None,
            beside: None,
            deadline: self.deadline,
        };
        let answer = self
            .view()
            .and_then(|cluster| if single { cluster.get(&query) } else { cluster.list(&query) });
        answer.map(String::into_bytes).map_err(|error| {
            let cause = match error {
                LookupError::NoObject => {
                    let name = query.name.unwrap_or_default();
                    format!("Cannot find {api_version}/{kind} named '{name}' inside of namespace '{:?}'", query.namespace)
                }
                LookupError::NoKind => format!("Cannot find resource {api_version}/{kind}"),
                LookupError::ClusterScoped => format!("{api_version}/{kind} is cluster wide. It cannot be listed by namespace"),
                LookupError::Namespaced => format!("{api_version}/{kind} is namespaced, but no namespace was provided"),
                LookupError::InvalidSelector(_) => error.to_string(),
                LookupError::Unavailable(_) => self.fail(format!("the look-up of {kind} objects failed: {error}")),
            };
            format!("Callback evaluation failure: {cause}")
        })
    }

    fn view(&self) -> Result<&dyn Cluster, LookupError> {
        let missing =
            || LookupError::Unavailable("there is no cluster view; give one with --context".into());
        self.cluster.as_deref().ok_or_else(missing)
    }

    fn fail(&mut self, reason: String) -> String {
        self.unavailable.get_or_insert_with(|| reason.clone());
        reason
    }
}

/// A module's own log lines may quote objects, so they show only at the finest level.
pub fn log(line: &[u8]) {
    tracing::trace!(target: "policy", line = %String::from_utf8_lossy(line));
}
