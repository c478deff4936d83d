//! The version that every stored file carries, and the two encodings in use.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::disk::{self, Durability};
use crate::error::{Error, Result, if_sound};

/// Version 1 encrypted only files with the names of secrets. Version 2 encrypts every object.
const VERSION: u32 = 2;
const MAGIC: &[u8; 4] = b"TMXA";

/// The length of [`header`].
pub(crate) const HEADER: usize = 8;

/// The first bytes of a binary file: `TMXA` and the version.
pub(crate) fn header() -> Vec<u8> {
    [*MAGIC, VERSION.to_le_bytes()].concat()
}

/// The version of the binary file at `path`, and what follows its header.
pub(crate) fn split_header<'a>(bytes: &'a [u8], path: &Path) -> Result<(u32, &'a [u8])> {
    let rest = bytes.strip_prefix(MAGIC).ok_or_else(|| unreadable(path))?;
    let (version, body) = rest.split_first_chunk().ok_or_else(|| unreadable(path))?;
    let version = u32::from_le_bytes(*version);
    check_version(version, path)?;
    Ok((version, body))
}

fn check_version(version: u32, path: &Path) -> Result<()> {
    if version > VERSION {
        return Err(Error::NewerFormat { path: path.to_owned(), version });
    }
    Ok(())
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

/// Reads what [`save`] wrote, or `None` if there is no such file.
pub(crate) fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let Some(bytes) = disk::read(path)? else { return Ok(None) };
    let (_, body) = split_header(&bytes, path)?;
    let (checksum, encoded) = body.split_first_chunk::<32>().ok_or_else(|| unreadable(path))?;
    if blake3::hash(encoded) != *checksum {
        return Err(unreadable(path));
    }
    decode(encoded).map(Some)
}

/// Like [`load`], for a file that can be done without: a damaged one counts as missing.
pub(crate) fn load_if_sound<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    Ok(if_sound(load(path))?.flatten())
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    value: T,
}

#[derive(Deserialize)]
struct OnlyVersion {
    version: u32,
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
    // The version is read alone first, since a newer file may not fit `T`.
    let head: OnlyVersion = serde_json::from_slice(&json).map_err(|_| unreadable(path))?;
    check_version(head.version, path)?;
    serde_json::from_slice(&json).map_err(|_| unreadable(path))
}
