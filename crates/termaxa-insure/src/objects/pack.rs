//! A pack is a header and then records, each of which describes itself:
//!
//! ```text
//! address [32]   flags [1]   plain length [4]   stored length [4]   stored bytes
//! ```

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use super::{Address, Secrecy};
use crate::disk::{self, Draft, Durability};
use crate::error::{At, Result, if_present, if_sound};
use crate::key::KeyFile;
use crate::stored::format;
use crate::sys;

const RECORD_HEADER: usize = 41;
const COMPRESSED: u8 = 1;
const SEALED: u8 = 2;

/// No chunk comes near this, so a greater length is damage and must not be allocated.
const MAX_OBJECT: usize = 4 << 20;
/// Pruning rewrites whole packs, so they are kept moderate.
const MAX_PACK: u32 = 128 << 20;
const WRITE_BUFFER: usize = 2 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct PackId(pub(super) u64);

/// Where a record is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Location {
    pub(super) pack: PackId,
    pub(super) offset: u32,
    pub(super) len: u32,
}

pub(super) fn folder(store: &Path) -> PathBuf {
    store.join("packs")
}

impl PackId {
    pub(super) fn parse(name: &str) -> Option<Self> {
        u64::from_str_radix(name.strip_suffix(".pack")?, 16).ok().map(Self)
    }

    pub(super) fn path(self, store: &Path) -> PathBuf {
        folder(store).join(format!("{:016x}.pack", self.0))
    }
}

pub(super) fn encode(
    address: &Address,
    plain: &[u8],
    secrecy: Secrecy,
    key: &KeyFile,
) -> Result<Vec<u8>> {
    let transformed = match secrecy {
        // Not compressed, so that the length says nothing of the content.
        Secrecy::Secret => Some((SEALED, key.seal(plain, address)?)),
        Secrecy::Plain => Some((COMPRESSED, lz4_flex::block::compress(plain)))
            .filter(|(_, compressed)| compressed.len() < plain.len()),
    };
    let (flags, stored) = transformed.as_ref().map_or((0, plain), |(flags, bytes)| (*flags, bytes));
    let [plain_len, stored_len] = [plain, stored].map(|bytes| (bytes.len() as u32).to_le_bytes());
    Ok([&address[..], &[flags], &plain_len, &stored_len, stored].concat())
}

/// The object in a record, or `None` if it is not the one at `address`.
pub(super) fn decode(record: &[u8], address: &Address, key: &KeyFile) -> Result<Option<Vec<u8>>> {
    let Some((header, stored)) = record.split_first_chunk::<RECORD_HEADER>() else {
        return Ok(None);
    };
    let plain_len = number(header, 33) as usize;
    let plain = match header[32] {
        // The cipher's tag vouches for both the content and the address.
        SEALED => return key.open(stored, address).map(Some),
        COMPRESSED if plain_len <= MAX_OBJECT => {
            lz4_flex::block::decompress(stored, plain_len).ok()
        }
        0 => Some(stored.to_vec()),
        _ => None,
    };
    Ok(plain.filter(|plain| blake3::hash(plain) == *address))
}

/// The little-endian number at `at`, or 0 past the end.
pub(super) fn number(bytes: &[u8], at: usize) -> u32 {
    bytes.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |bytes| u32::from_le_bytes(*bytes))
}

/// Exactly `len` bytes of a file, or `None` if it ends first or no record could be that long.
pub(super) fn read_range(file: &File, offset: u64, len: usize) -> io::Result<Option<Vec<u8>>> {
    if len > MAX_OBJECT {
        return Ok(None);
    }
    let (mut bytes, mut filled) = (vec![0; len], 0);
    while filled < len {
        match sys::read_at(file, &mut bytes[filled..], offset + filled as u64)? {
            0 => return Ok(None),
            count => filled += count,
        }
    }
    Ok(Some(bytes))
}

/// What a pack says that it holds, as far as it makes sense.
pub(super) fn contents(store: &Path, pack: PackId) -> Result<Vec<(Address, Location)>> {
    let (path, mut found) = (pack.path(store), Vec::new());
    let Some(file) = if_present(File::open(&path).at(&path))? else { return Ok(found) };
    let header = read_range(&file, 0, format::HEADER).at(&path)?.unwrap_or_default();
    if_sound(format::body(&header, &path))?;
    let mut offset = format::HEADER as u32;
    while let Some(header) = read_range(&file, offset.into(), RECORD_HEADER).at(&path)? {
        let len = number(&header, 37).saturating_add(RECORD_HEADER as u32);
        let (Some(address), Some(next)) = (header.first_chunk(), offset.checked_add(len)) else {
            break;
        };
        found.push((*address, Location { pack, offset, len }));
        offset = next;
    }
    Ok(found)
}

/// Packs that are being written. None is visible until all are published.
#[derive(Default)]
pub(super) struct NewPacks {
    drafts: Vec<(PackId, Draft)>,
    buffer: Vec<u8>,
    offset: u32,
    entries: HashMap<Address, Location>,
}

impl NewPacks {
    pub(super) fn has(&self, address: &Address) -> bool {
        self.entries.contains_key(address)
    }

    pub(super) fn append(&mut self, store: &Path, address: Address, record: &[u8]) -> Result<()> {
        if self.has(&address) {
            return Ok(());
        }
        let pack = match self.drafts.last() {
            Some((pack, _)) if self.offset < MAX_PACK => *pack,
            _ => self.start_pack(store)?,
        };
        let len = record.len() as u32;
        self.entries.insert(address, Location { pack, offset: self.offset, len });
        self.offset += len;
        self.buffer.extend_from_slice(record);
        if self.buffer.len() >= WRITE_BUFFER { self.flush() } else { Ok(()) }
    }

    /// Syncs the packs, names them, and returns what they hold.
    pub(super) fn publish(mut self, store: &Path) -> Result<Vec<(Address, Location)>> {
        self.flush()?;
        for (pack, draft) in self.drafts {
            draft.publish(&pack.path(store), Durability::Synced)?;
        }
        Ok(self.entries.into_iter().collect())
    }

    fn start_pack(&mut self, store: &Path) -> Result<PackId> {
        self.flush()?;
        let pack = PackId(u64::from_le_bytes(disk::random()?));
        self.drafts.push((pack, Draft::new(&folder(store))?));
        self.buffer.append(&mut format::header());
        self.offset = format::HEADER as u32;
        Ok(pack)
    }

    fn flush(&mut self) -> Result<()> {
        if let Some((_, draft)) = self.drafts.last_mut() {
            draft.write(&self.buffer)?;
            if self.buffer.len() >= WRITE_BUFFER {
                draft.write_ahead();
            }
            self.buffer.clear();
        }
        Ok(())
    }
}
