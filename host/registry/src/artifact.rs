//! A policy as Kubewarden lays it out in a registry: an empty configuration and one layer.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};
use tidegate_declaration::Metadata;

use crate::{Error, MAX_MODULE_BYTES, digest::Digest};

pub const MANIFEST_TYPE: &str = "application/vnd.oci.image.manifest.v1+json";
pub const CONFIG: &[u8] = b"{}";
const CONFIG_TYPE: &str = "application/vnd.wasm.config.v1+json";
const LAYER_TYPE: &str = "application/vnd.wasm.content.layer.v1+wasm";

/// What a manifest says of the module.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Layer {
    media_type: String,
    pub digest: Digest,
    size: u64,
}

/// A module's manifest. It holds no time, so the same module always has the same digest.
pub fn manifest(wasm: &[u8], metadata: &Metadata) -> Vec<u8> {
    let mut annotations: BTreeMap<&str, &str> = (metadata.annotations.iter())
        .filter(|(_, value)| value.lines().count() <= 1)
        .map(|(key, value)| (&**key, value.trim()))
        .collect();
    if let Some(&source) = annotations.get("io.kubewarden.policy.source") {
        annotations.entry("org.opencontainers.image.source").or_insert(source);
    }
    let manifest = json!({
        "schemaVersion": 2,
        "mediaType": MANIFEST_TYPE,
        "config": descriptor(CONFIG_TYPE, CONFIG),
        "layers": [descriptor(LAYER_TYPE, wasm)],
        "annotations": annotations,
    });
    manifest.to_string().into()
}

fn descriptor(media_type: &str, content: &[u8]) -> Value {
    json!({"mediaType": media_type, "digest": Digest::of(content), "size": content.len()})
}

/// The layer that holds a manifest's module. As under Kubewarden, no other sort may be beside it.
pub fn module_layer(manifest: &[u8]) -> Result<Layer, Error> {
    #[derive(Deserialize)]
    struct Manifest {
        #[serde(default)]
        layers: Vec<Layer>,
    }
    let Manifest { layers } = serde_json::from_slice(manifest)
        .map_err(|error| Error::Protocol(format!("the manifest is invalid: {error}")))?;
    if let Some(other) = layers.iter().find(|layer| layer.media_type != LAYER_TYPE) {
        return Err(Error::NotPolicy(format!("it has a layer of type {:?}", other.media_type)));
    }
    match layers.into_iter().next() {
        None => Err(Error::NotPolicy("it has no layer".into())),
        Some(layer) if layer.size > MAX_MODULE_BYTES => {
            Err(Error::TooLarge { what: "module", limit: MAX_MODULE_BYTES })
        }
        Some(layer) => Ok(layer),
    }
}
