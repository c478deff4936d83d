//! How a record becomes a signed line, and back.

use std::io;

use blake3::Hash;
use serde::{Deserialize, Serialize};

use crate::Record;
use crate::disk::VERSION;

const HASH_KEY: &[u8] = b",\"hash\":\"";
const PREV_KEY: &[u8] = b",\"prev\":\"";
const HEX_LENGTH: usize = 64;

/// A line of the record, as it was read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// What it says.
    pub record: Record,
    /// The line itself.
    pub json: String,
}

impl Entry {
    pub(super) fn parse(line: &[u8]) -> Option<Self> {
        let json = str::from_utf8(line).ok()?;
        Some(Self { record: serde_json::from_str(json).ok()?, json: json.into() })
    }
}

/// A line's place in the chain.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub(super) prev: Option<Hash>,
    pub(super) hash: Hash,
    /// Whether `hash` is really that of the line.
    pub(super) holds: bool,
}

impl Link {
    /// Reads the end of the line, and parses no JSON: the hash is of bytes.
    pub(super) fn of(line: &[u8]) -> Option<Self> {
        let (body, hash) = split_hash(line.strip_suffix(b"}")?, HASH_KEY)?;
        let holds = blake3::Hasher::new().update(body).update(b"}").finalize() == hash;
        Some(Self { prev: split_hash(body, PREV_KEY).map(|(_, prev)| prev), hash, holds })
    }
}

fn split_hash<'a>(text: &'a [u8], key: &[u8]) -> Option<(&'a [u8], Hash)> {
    let (rest, hex) = text.strip_suffix(b"\"")?.split_last_chunk::<HEX_LENGTH>()?;
    Some((rest.strip_suffix(key)?, Hash::from_hex(hex).ok()?))
}

/// The line for `record`, with its newline, and its hash: that of the line without the `hash` field.
pub(super) fn sign(record: &Record, prev: Option<&str>) -> io::Result<(Vec<u8>, Hash)> {
    #[derive(Serialize)]
    struct Unsigned<'a> {
        v: u32,
        ts: String,
        #[serde(flatten)]
        record: &'a Record,
        #[serde(skip_serializing_if = "Option::is_none")]
        prev: Option<&'a str>,
    }

    let json =
        serde_json::to_string(&Unsigned { v: VERSION, ts: record.at.to_string(), record, prev })?;
    let mut line = escape_controls(json).into_bytes();
    let hash = blake3::hash(&line);
    line.pop();
    line.extend([HASH_KEY, hash.to_hex().as_bytes(), b"\"}\n"].concat());
    Ok((line, hash))
}

/// JSON lets some control characters through that a terminal obeys, and people `cat` the record.
fn escape_controls(json: String) -> String {
    if !json.contains(crate::text::deceives) {
        return json;
    }
    let escaped = |c: char| {
        if crate::text::deceives(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() }
    };
    json.chars().map(escaped).collect()
}

/// The format version that a line claims, or `None` if it is not a JSON object.
pub(super) fn version(line: &[u8]) -> Option<u32> {
    #[derive(Deserialize)]
    struct Versioned {
        #[serde(default)]
        v: u32,
    }
    serde_json::from_slice(line).ok().map(|Versioned { v }| v)
}
