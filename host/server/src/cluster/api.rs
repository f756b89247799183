//! The few calls that are made to an API server. Objects stay JSON, so no field is lost.

use std::time::Duration;

use futures::Stream;
use k8s_openapi::{
    api::authorization::v1::{ResourceAttributes, SubjectAccessReview, SubjectAccessReviewSpec},
    apimachinery::pkg::apis::meta::v1::ListMeta,
};
use kube::{
    Client,
    api::{ListParams, PostParams, WatchEvent, WatchParams},
    core::Request,
};
use serde::Deserialize;
use serde_json::Value;
use tidegate_admission::cluster::keep_fields;

use super::{Scope, shallow::Shallow};

const PAGE: u32 = 500;
/// How long the API server keeps a watch open. Renewing it often is how a dead connection is noticed.
const WATCH_SECONDS: u32 = 30;
/// How long it may stay silent.
const PATIENCE: Duration = Duration::from_secs(WATCH_SECONDS as u64 + 5);

/// Why a call failed. It never quotes an object.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("cannot {verb} {subject}: {cause}")]
pub struct ApiError {
    verb: &'static str,
    subject: String,
    cause: String,
    /// The HTTP status, if the API server gave one.
    pub status: Option<u16>,
}

impl ApiError {
    pub const FORBIDDEN: Option<u16> = Some(403);
    pub const NOT_FOUND: Option<u16> = Some(404);
    pub const EXPIRED: Option<u16> = Some(410);
}

/// Awaits one call, and puts what it was for into its error.
pub async fn call<T>(
    verb: &'static str,
    subject: &impl ToString,
    call: impl Future<Output = kube::Result<T>>,
) -> Result<T, ApiError> {
    let (status, cause) = match tokio::time::timeout(PATIENCE, call).await {
        Ok(Ok(answer)) => return Ok(answer),
        Ok(Err(kube::Error::Api(status))) => (Some(status.code), status.message),
        Ok(Err(kube::Error::SerdeError(_))) => {
            (None, "the API server's answer cannot be read".into())
        }
        Ok(Err(error)) => (None, anyhow::Error::new(error).root_cause().to_string()),
        Err(_) => (None, format!("the API server was silent for {PATIENCE:?}")),
    };
    Err(ApiError { verb, subject: subject.to_string(), cause, status })
}

/// A scope whose kind the API server serves.
pub struct Collection {
    client: Client,
    scope: Scope,
    path: Request,
    pub is_namespaced: bool,
}

impl Collection {
    /// Finds a kind by discovery, which needs no permission.
    pub async fn discover(client: &Client, scope: &Scope) -> Result<Option<Self>, ApiError> {
        let Scope { api_version, kind, .. } = scope;
        let (root, resources) = if api_version.contains('/') {
            ("apis", call("discover", scope, client.list_api_group_resources(api_version)).await)
        } else {
            ("api", call("discover", scope, client.list_core_api_resources(api_version)).await)
        };
        let resources = match resources {
            Err(error) if error.status == ApiError::NOT_FOUND => return Ok(None),
            resources => resources?.resources,
        };
        let resource = resources.into_iter().find(|it| it.kind == *kind && !it.name.contains('/'));
        Ok(resource.map(|resource| {
            let namespace = scope.namespace.as_ref().map(|name| format!("namespaces/{name}/"));
            let path =
                format!("/{root}/{api_version}/{}{}", namespace.unwrap_or_default(), resource.name);
            Self {
                client: client.clone(),
                scope: scope.clone(),
                path: Request::new(path),
                is_namespaced: resource.namespaced,
            }
        }))
    }

    /// Passes on every object, a page at a time, and returns the version from which to watch.
    pub async fn list(&self, mut each: impl FnMut(Value)) -> Result<String, ApiError> {
        #[derive(Deserialize)]
        struct Page {
            metadata: ListMeta,
            items: Option<Vec<Shallow>>,
        }
        let mut parameters =
            ListParams { field_selector: self.field_selector(), ..ListParams::default() }
                .limit(PAGE);
        loop {
            let page = async {
                self.client
                    .request(self.path.list(&parameters).map_err(kube::Error::BuildRequest)?)
                    .await
            };
            let Page { metadata, items } = call("list", &self.scope, page).await?;
            items.into_iter().flatten().for_each(|object| each(self.tailor(object)));
            parameters.continue_token = metadata.continue_.filter(|token| !token.is_empty());
            if parameters.continue_token.is_none() {
                return Ok(metadata.resource_version.unwrap_or_default());
            }
        }
    }

    /// The changes since a version, for a while.
    pub async fn watch(
        &self,
        version: &str,
    ) -> Result<impl Stream<Item = kube::Result<WatchEvent<Shallow>>> + use<>, ApiError> {
        let parameters =
            WatchParams { field_selector: self.field_selector(), ..WatchParams::default() };
        let open = async {
            let request = self.path.watch(&parameters.timeout(WATCH_SECONDS), version);
            self.client.request_events(request.map_err(kube::Error::BuildRequest)?).await
        };
        call("watch", &self.scope, open).await
    }

    /// Cuts an object down to the scope's fields, and gives it the type that lists leave out.
    pub fn tailor(&self, Shallow(mut object): Shallow) -> Value {
        keep_fields(&mut object, &self.scope.fields);
        if let Some(members) = object.as_object_mut() {
            members.insert("apiVersion".into(), self.scope.api_version.as_str().into());
            members.insert("kind".into(), self.scope.kind.as_str().into());
        }
        object
    }

    /// RBAC that names an object allows only lists and watches that select it in just this way.
    fn field_selector(&self) -> Option<String> {
        self.scope.name.as_ref().map(|name| format!("metadata.name={name}"))
    }
}

/// Answers the payload of Kubewarden's `can_i`.
pub async fn review_access(client: Client, payload: &[u8]) -> anyhow::Result<String> {
    #[derive(Deserialize)]
    struct Payload {
        subject_access_review: Question,
    }
    #[derive(Deserialize)]
    struct Question {
        user: String,
        groups: Option<Vec<String>>,
        resource_attributes: ResourceAttributes,
    }
    let Ok(Payload { subject_access_review: asked }) = serde_json::from_slice(payload) else {
        anyhow::bail!("the call's payload is invalid");
    };
    let spec = SubjectAccessReviewSpec {
        user: Some(asked.user),
        groups: asked.groups,
        resource_attributes: Some(asked.resource_attributes),
        ..Default::default()
    };
    let (reviews, review) =
        (kube::Api::all(client), SubjectAccessReview { spec, ..Default::default() });
    let answer =
        call("create", &"a SubjectAccessReview", reviews.create(&PostParams::default(), &review))
            .await?;
    Ok(serde_json::to_string(&answer.status.unwrap_or_default())?)
}
