//! Reads the files that users name.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::Context;
use serde_json::Value;

/// The bytes of a file, or of standard input for `-`.
pub fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    let bytes = if path == "-" {
        io::read_to_string(io::stdin()).map(String::into_bytes)
    } else {
        fs::read(path)
    };
    bytes.with_context(|| path.display().to_string())
}

/// The one YAML or JSON document of a file.
pub fn read_value(path: &Path) -> anyhow::Result<Value> {
    serde_json::from_slice(&read(path)?).with_context(|| path.display().to_string())
}

/// The Kubernetes objects in files and folders.
pub fn read_objects(paths: &[PathBuf]) -> anyhow::Result<Vec<Value>> {
    let mut objects = Vec::new();
    for path in paths {
        match read_value(path)? {
            Value::Object(mut list) if list.contains_key("items") => {
                objects.extend(serde_json::from_value::<Vec<Value>>(list["items"].take())?)
            }
            object => objects.push(object),
        }
    }
    Ok(objects)
}
