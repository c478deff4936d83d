//! The only module that knows the YAML library.

use std::path::Path;

use termaxa_parse::text::is_yaml_bounded;

use super::{PolicyError, PolicyFile, pasted};

/// The text of a file however an editor saved it: with no BOM, and with Unix line ends.
pub(super) fn decode(bytes: &[u8]) -> Option<String> {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = bytes.as_chunks();
        let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
        String::from_utf16(&units).ok().filter(|_| odd.is_empty())
    };
    let text = match bytes {
        [0xFF, 0xFE, ..] | [1..=255, 0, ..] => utf16(u16::from_le_bytes)?,
        [0xFE, 0xFF, ..] | [0, 1..=255, ..] => utf16(u16::from_be_bytes)?,
        _ => String::from_utf8(bytes.to_vec()).ok()?,
    };
    Some(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

pub(super) fn parse(text: &str, path: &Path) -> Result<PolicyFile, PolicyError> {
    if !is_yaml_bounded(text) {
        return Err(PolicyError::TooIntricate { path: path.to_owned() });
    }
    let file: Result<Option<PolicyFile>, _> = serde_yaml::from_str(text);
    file.map(Option::unwrap_or_default).map_err(|error| {
        let failed = error.location().map_or(1, |location| location.line());
        let (line, message) = match pasted::leftover(text, failed) {
            Some((line, advice)) => (line, advice.to_owned()),
            None => (failed, reword(&error.to_string())),
        };
        PolicyError::Invalid { path: path.to_owned(), line, message }
    })
}

pub(super) fn version(text: &str) -> Option<u32> {
    let keys: serde_yaml::Value =
        is_yaml_bounded(text).then(|| serde_yaml::from_str(text).ok())??;
    keys.get("version")?.as_u64()?.try_into().ok()
}

/// serde lists every valid name. A person wants the one that they meant.
fn reword(message: &str) -> String {
    let message = message.split(" at line ").next().unwrap_or(message);
    let message =
        message.replace("unknown field", "unknown key").replace("unknown variant", "unknown value");
    let number = "expected a whole number, with no quotes";
    let message = ["expected u32", "expected u64", "expected usize"]
        .iter()
        .fold(message, |message, jargon| message.replace(jargon, number));
    let Some((complaint, expected)) =
        message.split_once(", expected ").filter(|_| message.contains("unknown "))
    else {
        return format!("{message}. Correct it, then run `termaxa policy check`.");
    };
    let written = complaint.split('`').nth(1).unwrap_or_default().to_lowercase();
    let names = expected.split('`').skip(1).step_by(2);
    let likeness = |name: &&str| strsim::jaro_winkler(&written, name);
    match names
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
        .filter(|name| likeness(name) > 0.8)
    {
        Some(nearest) => format!("{complaint}. Did you mean `{nearest}`?"),
        None => format!("{complaint}. Use {expected}."),
    }
}
