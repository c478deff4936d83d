//! The only module that knows the YAML library, and that puts its errors into a user's words.

use std::path::Path;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};
use serde::de::DeserializeOwned;
use termaxa_parse::text::is_yaml_bounded;

use super::error::PolicyError;
use super::pasted;

/// How alike two names must be, from 0 to 1, for one to be offered in place of the other.
const LEAST_LIKENESS: f64 = 0.8;

/// The text of a file however an editor saved it: with no BOM, and with Unix line ends.
pub(super) fn decode(bytes: &[u8]) -> Option<String> {
    // YAML allows UTF-16 with no BOM, and tells it by the zero byte of the first character.
    let without_bom = match bytes {
        [_, 0, ..] => UTF_16LE,
        [0, _, ..] => UTF_16BE,
        _ => UTF_8,
    };
    let (text, _, is_malformed) = without_bom.decode(bytes);
    if is_malformed {
        return None;
    }
    Some(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

/// Reads a document, of which an empty one means the defaults. `path` names it in errors.
pub(super) fn parse<T: DeserializeOwned + Default>(
    text: &str,
    path: &Path,
) -> Result<T, PolicyError> {
    if !is_yaml_bounded(text) {
        return Err(PolicyError::TooIntricate { path: path.to_owned() });
    }
    let error = match serde_yaml::from_str::<Option<T>>(text) {
        Ok(document) => return Ok(document.unwrap_or_default()),
        Err(error) => error,
    };
    let failed_line = error.location().map_or(1, |location| location.line());
    let (line, message) = match pasted::leftover(text, failed_line) {
        Some((line, advice)) => (line, advice.to_owned()),
        None => (failed_line, reword(&error.to_string())),
    };
    Err(PolicyError::Invalid { path: path.to_owned(), line, message })
}

/// Writes a document. `path` names it in errors.
pub(super) fn write(document: &serde_yaml::Mapping, path: &Path) -> Result<String, PolicyError> {
    serde_yaml::to_string(document).map_err(|error| PolicyError::Invalid {
        path: path.to_owned(),
        line: 1,
        message: reword(&error.to_string()),
    })
}

/// The `version` of a document that may not be a valid policy.
pub(super) fn version(text: &str) -> Option<u32> {
    if !is_yaml_bounded(text) {
        return None;
    }
    let keys: serde_yaml::Value = serde_yaml::from_str(text).ok()?;
    keys.get("version")?.as_u64()?.try_into().ok()
}

/// serde speaks of Rust's types, and lists every valid name. A person wants the one that they meant.
fn reword(message: &str) -> String {
    let without_position = message.split(" at line ").next().unwrap_or(message);
    let mut message = without_position
        .replace("unknown field", "unknown key")
        .replace("unknown variant", "unknown value");
    for jargon in ["expected u32", "expected u64", "expected usize"] {
        message = message.replace(jargon, "expected a whole number, with no quotes");
    }
    if message.contains("unknown ")
        && let Some((complaint, expected)) = message.split_once(", expected ")
    {
        let written = quoted_names(complaint).next().unwrap_or_default();
        return match nearest(&written.to_lowercase(), quoted_names(expected)) {
            Some(name) => format!("{complaint}. Did you mean `{name}`?"),
            None => format!("{complaint}. Use {expected}."),
        };
    }
    format!("{message}. Correct it, then run `termaxa policy check`.")
}

/// What stands between each pair of backticks.
fn quoted_names(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

fn nearest<'a>(written: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let (_, name) = names
        .map(|name| (strsim::jaro_winkler(written, name), name))
        .filter(|(likeness, _)| *likeness > LEAST_LIKENESS)
        .max_by(|(a, _), (b, _)| a.total_cmp(b))?;
    Some(name)
}
