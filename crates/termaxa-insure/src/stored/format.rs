//! The version that every stored file carries, and the two encodings in use.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::disk::{self, Durability};
use crate::error::{Error, Result};

const VERSION: u32 = 1;

/// The length of [`header`].
pub(crate) const HEADER: usize = 8;

/// The first bytes of a binary file: `TMXA` and the version.
pub(crate) fn header() -> Vec<u8> {
    [*b"TMXA", VERSION.to_le_bytes()].concat()
}

/// What follows the header of the binary file at `path`.
pub(crate) fn body<'a>(bytes: &'a [u8], path: &Path) -> Result<&'a [u8]> {
    let split = bytes.strip_prefix(b"TMXA").and_then(<[u8]>::split_first_chunk);
    let (version, body) = split.ok_or_else(|| unreadable(path))?;
    check_version(u32::from_le_bytes(*version), path)?;
    Ok(body)
}

fn check_version(version: u32, path: &Path) -> Result<()> {
    if version > VERSION {
        Err(Error::NewerFormat { path: path.to_owned(), version })
    } else {
        Ok(())
    }
}

pub(crate) fn unreadable(path: &Path) -> Error {
    Error::Damaged(format!("{} is not what was written", path.display()))
}

pub(crate) fn encode<T: Serialize + ?Sized>(value: &T) -> Result<Vec<u8>> {
    postcard::to_stdvec(value).map_err(|error| Error::Damaged(error.to_string()))
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(|error| Error::Damaged(error.to_string()))
}

/// Writes a header, a checksum and `value`.
pub(crate) fn save<T: Serialize>(path: &Path, value: &T, durability: Durability) -> Result<()> {
    let encoded = encode(value)?;
    let bytes = [&header()[..], blake3::hash(&encoded).as_bytes(), &encoded].concat();
    disk::replace(path, &bytes, durability)
}

pub(crate) fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let Some(bytes) = disk::read(path)? else { return Ok(None) };
    match body(&bytes, path)?.split_first_chunk::<32>() {
        Some((checksum, encoded)) if blake3::hash(encoded) == *checksum => {
            decode(encoded).map(Some)
        }
        _ => Err(unreadable(path)),
    }
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    value: T,
}

/// Writes a JSON object, with its version as the first key, and syncs it.
pub(crate) fn save_json<T: Serialize>(path: &Path, value: &T) -> Result<()> {
    let json = serde_json::to_vec_pretty(&Versioned { version: VERSION, value });
    let mut json = json.map_err(|error| Error::Damaged(error.to_string()))?;
    json.push(b'\n');
    disk::replace(path, &json, Durability::Synced)
}

pub(crate) fn load_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let Some(json) = disk::read(path)? else { return Ok(None) };
    let head: Versioned<()> = serde_json::from_slice(&json).map_err(|_| unreadable(path))?;
    check_version(head.version, path)?;
    serde_json::from_slice(&json).map_err(|_| unreadable(path))
}
