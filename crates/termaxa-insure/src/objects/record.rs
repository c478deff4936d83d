//! One object as it lies in a pack. A record describes itself:
//!
//! ```text
//! address [32]   encoding [1]   plain length [4]   stored length [4]   stored bytes
//! ```

use super::Address;
use crate::error::Result;
use crate::key::{KeyFile, SEAL_OVERHEAD};

pub(super) const HEADER: usize = 41;
const ENCODING_AT: usize = 32;
const PLAIN_LENGTH_AT: usize = 33;
const STORED_LENGTH_AT: usize = 37;

/// No chunk comes near this, so a greater length is damage and must not be allocated.
pub(super) const MAX_OBJECT: usize = 4 << 20;

// Format 1 wrote these three. The seal is bound to the address.
const CLEAR: u8 = 0;
const CLEAR_COMPRESSED: u8 = 1;
const SEALED_SECRET: u8 = 2;
// Format 2 writes these two. The seal is bound to the whole header.
const SEALED: u8 = 3;
const SEALED_COMPRESSED: u8 = 4;

/// Compresses an object if that makes it smaller, and then seals it.
pub(super) fn encode(address: &Address, plain: &[u8], key: &KeyFile) -> Result<Vec<u8>> {
    let compressed = lz4_flex::block::compress(plain);
    let (encoding, payload) = if compressed.len() < plain.len() {
        (SEALED_COMPRESSED, &compressed[..])
    } else {
        (SEALED, plain)
    };
    let stored_length = payload.len() + SEAL_OVERHEAD;
    let mut header = [0; HEADER];
    header[..ENCODING_AT].copy_from_slice(address);
    header[ENCODING_AT] = encoding;
    header[PLAIN_LENGTH_AT..STORED_LENGTH_AT].copy_from_slice(&(plain.len() as u32).to_le_bytes());
    header[STORED_LENGTH_AT..].copy_from_slice(&(stored_length as u32).to_le_bytes());

    let mut record = Vec::with_capacity(HEADER + stored_length);
    record.extend_from_slice(&header);
    key.seal(payload, &header, &mut record)?;
    Ok(record)
}

/// The object in a record, or `None` if it is damaged or is not the one at `address`. A seal that
/// does not open is `Undecryptable`: only its pack knows whether the key is to blame.
pub(super) fn decode(record: &[u8], address: &Address, key: &KeyFile) -> Result<Option<Vec<u8>>> {
    let Some((header, stored)) = record.split_first_chunk::<HEADER>() else { return Ok(None) };
    if !header.starts_with(address) {
        return Ok(None);
    }
    let plain_length = number(header, PLAIN_LENGTH_AT) as usize;
    // A seal vouches for its content, so only what is in the clear has to be hashed.
    let clear = match header[ENCODING_AT] {
        SEALED => return key.open(stored, header).map(Some),
        SEALED_COMPRESSED => return Ok(decompress(&key.open(stored, header)?, plain_length)),
        SEALED_SECRET => return key.open(stored, address).map(Some),
        CLEAR => Some(stored.to_vec()),
        CLEAR_COMPRESSED => decompress(stored, plain_length),
        _ => None,
    };
    Ok(clear.filter(|plain| blake3::hash(plain) == *address))
}

/// Whether the record is sealed under the key that its pack names.
pub(super) fn uses_key_of_pack(record: &[u8]) -> bool {
    matches!(record.get(ENCODING_AT), Some(&(SEALED | SEALED_COMPRESSED)))
}

/// The address and the whole length of the record that starts with `header`.
pub(super) fn describe(header: &[u8]) -> Option<(Address, u32)> {
    let length = number(header, STORED_LENGTH_AT).checked_add(HEADER as u32)?;
    Some((*header.first_chunk()?, length))
}

/// The little-endian number at `at`, or 0 past the end.
pub(super) fn number(bytes: &[u8], at: usize) -> u32 {
    match bytes.get(at..).and_then(<[u8]>::first_chunk) {
        Some(bytes) => u32::from_le_bytes(*bytes),
        None => 0,
    }
}

fn decompress(compressed: &[u8], plain_length: usize) -> Option<Vec<u8>> {
    if plain_length > MAX_OBJECT {
        return None;
    }
    lz4_flex::block::decompress(compressed, plain_length).ok()
}
