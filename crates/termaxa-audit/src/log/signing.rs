//! How a record becomes a signed line, and back.
//!
//! A line is the record's JSON, and ends with `"prev":"…","hash":"…"}`. The hash is that of the same
//! line without its `hash` field. It is of bytes, so checking the chain parses no JSON.

use std::io;

use blake3::Hash;
use serde::{Deserialize, Serialize};

use crate::Record;
use crate::disk::VERSION;
use crate::text::is_deceptive;

const HASH_KEY: &[u8] = b",\"hash\":\"";
const PREV_KEY: &[u8] = b",\"prev\":\"";
const HEX_LENGTH: usize = 64;

/// A line of the record, as it was read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LogEntry {
    /// What it says.
    pub record: Record,
    /// The line itself.
    pub json: String,
}

impl LogEntry {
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
    pub(super) is_genuine: bool,
}

impl Link {
    /// `None` if the line does not end with a hash.
    pub(super) fn of(line: &[u8]) -> Option<Self> {
        let (body, hash) = split_hash(line.strip_suffix(b"}")?, HASH_KEY)?;
        let actual_hash = blake3::Hasher::new().update(body).update(b"}").finalize();
        let prev = split_hash(body, PREV_KEY).map(|(_, prev)| prev);
        Some(Self { prev, hash, is_genuine: hash == actual_hash })
    }
}

/// Takes a last field with this `key` and a hash for its value off the end of `text`.
fn split_hash<'a>(text: &'a [u8], key: &[u8]) -> Option<(&'a [u8], Hash)> {
    let (rest, hex) = text.strip_suffix(b"\"")?.split_last_chunk::<HEX_LENGTH>()?;
    Some((rest.strip_suffix(key)?, Hash::from_hex(hex).ok()?))
}

/// The line for `record`, with its newline, and its hash.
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
    // The hash goes in before the closing brace.
    line.pop();
    line.extend([HASH_KEY, hash.to_hex().as_bytes(), b"\"}\n"].concat());
    Ok((line, hash))
}

/// JSON lets some control characters through that a terminal obeys, and people `cat` the record.
fn escape_controls(json: String) -> String {
    if !json.contains(is_deceptive) {
        return json;
    }
    let mut escaped = String::new();
    for c in json.chars() {
        if is_deceptive(c) {
            escaped.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// Whether a line was written to its end, as opposed to being torn by a crash.
pub(super) fn is_whole(line: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct AnyLine {
        #[serde(default, rename = "v")]
        _version: u32,
    }
    serde_json::from_slice::<AnyLine>(line).is_ok()
}
