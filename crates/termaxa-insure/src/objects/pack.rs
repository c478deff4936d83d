//! A pack is a header, the id of the key that sealed it, and then records. Format 1 had no key id.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use super::index::Entry;
use super::{Address, Objects, record};
use crate::disk::{self, Draft, Durability};
use crate::error::{At, Result, if_present, if_sound};
use crate::key::KeyId;
use crate::stored::format;
use crate::sys;

pub(super) const HEADER: usize = format::HEADER + size_of::<KeyId>();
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

/// How a pack is encrypted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sealing {
    CurrentKey,
    /// A key that has been lost, and may come back.
    OtherKey,
    /// Format 1, which kept most objects in the clear.
    Partial,
}

/// A pack that is open for reading.
pub(super) struct Pack {
    id: PackId,
    path: PathBuf,
    file: File,
    pub(super) sealing: Sealing,
}

pub(super) fn folder(store: &Path) -> PathBuf {
    store.join("packs")
}

/// Unfinished packs have a folder of their own, which is quick to search for abandoned ones.
pub(super) fn drafts_folder(store: &Path) -> PathBuf {
    store.join("drafts")
}

impl PackId {
    pub(super) fn parse(name: &str) -> Option<Self> {
        u64::from_str_radix(name.strip_suffix(".pack")?, 16).ok().map(Self)
    }

    pub(super) fn path(self, store: &Path) -> PathBuf {
        folder(store).join(format!("{:016x}.pack", self.0))
    }
}

impl Pack {
    /// `None` if the pack is gone.
    pub(super) fn open(store: &Path, id: PackId, key: Option<KeyId>) -> Result<Option<Self>> {
        let path = id.path(store);
        let Some(file) = if_present(File::open(&path).at(&path))? else { return Ok(None) };
        let header = read_range(&file, 0, HEADER).at(&path)?.unwrap_or_default();
        let sealing = match if_sound(format::split_header(&header, &path))? {
            Some((2.., sealed_with)) if key.is_some_and(|key| key == sealed_with) => {
                Sealing::CurrentKey
            }
            Some((2.., _)) => Sealing::OtherKey,
            // Records describe themselves, so a pack with a damaged header is read and rewritten too.
            _ => Sealing::Partial,
        };
        Ok(Some(Self { id, path, file, sealing }))
    }

    pub(super) fn size(&self) -> Result<u64> {
        Ok(self.file.metadata().at(&self.path)?.len())
    }

    pub(super) fn record(&self, location: Location) -> Result<Vec<u8>> {
        let record = read_range(&self.file, location.offset.into(), location.len as usize);
        record.at(&self.path)?.ok_or_else(|| format::unreadable(&self.path))
    }

    /// What the pack says that it holds, as far as that makes sense.
    pub(super) fn contents(&self) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        let mut offset = match self.sealing {
            Sealing::Partial => format::HEADER as u32,
            Sealing::CurrentKey | Sealing::OtherKey => HEADER as u32,
        };
        while let Some(header) =
            read_range(&self.file, offset.into(), record::HEADER).at(&self.path)?
        {
            let Some((address, len)) = record::describe(&header) else { break };
            let Some(next) = offset.checked_add(len) else { break };
            entries.push((address, Location { pack: self.id, offset, len }));
            offset = next;
        }
        Ok(entries)
    }
}

/// Exactly `len` bytes of a file, or `None` if it ends first or no record could be that long.
pub(super) fn read_range(file: &File, offset: u64, len: usize) -> io::Result<Option<Vec<u8>>> {
    if len > record::MAX_OBJECT {
        return Ok(None);
    }
    let mut bytes = vec![0; len];
    let mut filled = 0;
    while filled < len {
        match sys::read_at(file, &mut bytes[filled..], offset + filled as u64)? {
            0 => return Ok(None),
            count => filled += count,
        }
    }
    Ok(Some(bytes))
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

    pub(super) fn append(
        &mut self,
        objects: &Objects<'_>,
        address: Address,
        record: &[u8],
    ) -> Result<()> {
        if self.has(&address) {
            return Ok(());
        }
        let pack = match self.drafts.last() {
            Some((pack, _)) if self.offset < MAX_PACK => *pack,
            _ => self.start_pack(objects)?,
        };
        let len = record.len() as u32;
        self.entries.insert(address, Location { pack, offset: self.offset, len });
        self.offset += len;
        self.buffer.extend_from_slice(record);
        if self.buffer.len() >= WRITE_BUFFER {
            self.flush()?;
        }
        Ok(())
    }

    /// Syncs the packs, names them, and returns what they hold.
    pub(super) fn publish(mut self, store: &Path) -> Result<Vec<Entry>> {
        if self.drafts.is_empty() {
            return Ok(Vec::new());
        }
        self.flush()?;
        // The slow part comes before any pack is named, so that a kill leaves only drafts.
        for (_, draft) in &self.drafts {
            draft.sync_ahead_of_folder()?;
        }
        disk::create_folder(&folder(store))?;
        for (pack, draft) in self.drafts {
            draft.publish(&pack.path(store), Durability::Cached)?;
        }
        disk::sync_folder(&folder(store))?;
        Ok(self.entries.into_iter().collect())
    }

    fn start_pack(&mut self, objects: &Objects<'_>) -> Result<PackId> {
        self.flush()?;
        let pack = PackId(u64::from_le_bytes(disk::random()?));
        self.drafts.push((pack, Draft::locked(&drafts_folder(objects.folder))?));
        self.buffer.extend(format::header());
        self.buffer.extend(objects.key.get_or_create()?.id());
        self.offset = HEADER as u32;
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
