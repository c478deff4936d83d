//! The starter's text. Most projects keep it as it is, so `build.rs` has read its YAML in advance.

use serde::de::DeserializeOwned;

pub(crate) const YAML: &str = include_str!("../../presets/standard.yaml");
const JSON: &str = include_str!(concat!(env!("OUT_DIR"), "/standard.json"));

/// What `text` says, if it is the starter byte for byte. JSON reads several times faster than YAML.
pub(super) fn parse_if_unedited<T: DeserializeOwned>(text: &str) -> Option<T> {
    if text == YAML { serde_json::from_str(JSON).ok() } else { None }
}
