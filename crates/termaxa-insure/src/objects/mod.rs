//! Content-addressed objects, encrypted, in packs that never change once they are written.
//!
//! Each writer makes packs of its own, so writers never wait for each other. Whoever reads or
//! writes holds the store's lock shared; only the removal of packs holds it alone.

mod index;
mod pack;
mod record;
mod sweep;
mod writer;

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};
use std::time::Instant;

use index::Index;
use pack::{Location, Pack, PackId, Sealing};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
pub(crate) use sweep::{Repacking, Sweep};
pub(crate) use writer::Writer;

use crate::disk::{self, Lock};
use crate::error::{Error, Result};
use crate::key::KeyFile;
use crate::stored::format;

/// More open packs than this would risk the limit on descriptors.
const OPEN_PACKS: usize = 64;

/// The blake3 hash of an object, hidden by the machine key. Format 1 hid only those of secrets.
pub(crate) type Address = [u8; 32];

/// Bytes of any length. At depth 0 they are one object. At any other, the same address at one
/// depth less holds the addresses of their chunks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Blob {
    #[serde(with = "hex_if_readable")]
    address: Address,
    depth: u8,
}

/// The objects of one store.
pub(crate) struct Objects<'a> {
    folder: &'a Path,
    key: &'a KeyFile,
    index: RwLock<Arc<Index>>,
    packs: Mutex<HashMap<PackId, Arc<Pack>>>,
    has_searched_packs: AtomicBool,
    _lock: Option<Lock>,
}

impl<'a> Objects<'a> {
    /// Opens the objects, none of which is removed until this is dropped.
    pub(crate) fn open(folder: &'a Path, key: &'a KeyFile, deadline: Instant) -> Result<Self> {
        let lock = Lock::shared(&folder.join("store.lock"), deadline)?;
        Ok(Self { _lock: Some(lock), ..Self::unlocked(folder, key)? })
    }

    fn unlocked(folder: &'a Path, key: &'a KeyFile) -> Result<Self> {
        let index = RwLock::new(Arc::new(Index::open(folder)?));
        let has_searched_packs = AtomicBool::new(false);
        Ok(Self { folder, key, index, packs: Mutex::default(), has_searched_packs, _lock: None })
    }

    pub(crate) fn writer(&self) -> Result<Writer<'_>> {
        Writer::new(self)
    }

    /// The bytes that the objects take in their packs, from the index alone.
    pub(crate) fn indexed_bytes(folder: &Path) -> Result<u64> {
        Ok(Index::open(folder)?.bytes())
    }

    /// Whether a pack of format 1 remains, with objects in the clear.
    pub(crate) fn has_clear_packs(&self) -> Result<bool> {
        Ok(self.bytes_in_packs(Sealing::Partial)? > 0)
    }

    /// The size of the packs that the machine key does not open.
    pub(crate) fn locked_bytes(&self) -> Result<u64> {
        self.bytes_in_packs(Sealing::OtherKey)
    }

    /// Hands over a blob piece by piece, each checked against its address.
    pub(crate) fn stream(
        &self,
        blob: Blob,
        mut take: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        for address in self.chunks(blob)? {
            take(&self.object(&address)?)?;
        }
        Ok(())
    }

    pub(crate) fn read(&self, blob: Blob) -> Result<Vec<u8>> {
        if blob.depth == 0 {
            return self.object(&blob.address);
        }
        let mut bytes = Vec::new();
        for address in self.chunks(blob)? {
            bytes.append(&mut self.object(&address)?);
        }
        Ok(bytes)
    }

    pub(crate) fn value<T: DeserializeOwned>(&self, blob: Blob) -> Result<T> {
        format::decode(&self.read(blob)?)
    }

    /// Every object that a blob needs, lists of chunks included.
    pub(crate) fn addresses(&self, blob: Blob) -> Result<Vec<Address>> {
        let mut all = Vec::new();
        for depth in 0..=blob.depth {
            all.append(&mut self.chunks(Blob { depth, ..blob })?);
        }
        Ok(all)
    }

    /// The objects that hold a blob's bytes, in order.
    pub(crate) fn chunks(&self, blob: Blob) -> Result<Vec<Address>> {
        if blob.depth == 0 {
            return Ok(vec![blob.address]);
        }
        let list = self.read(Blob { depth: blob.depth - 1, ..blob })?;
        Ok(list.as_chunks().0.to_vec())
    }

    /// The bytes that an object takes on disk, with its entry in the index.
    pub(crate) fn stored_size(&self, address: &Address) -> Result<u64> {
        Ok(u64::from(self.locate(address)?[0].len) + index::ENTRY as u64)
    }

    pub(crate) fn object(&self, address: &Address) -> Result<Vec<u8>> {
        let mut outcome = Err(missing(address));
        for location in self.locate(address)? {
            outcome = self.object_at(address, location);
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    fn object_at(&self, address: &Address, location: Location) -> Result<Vec<u8>> {
        let pack = self.existing_pack(location.pack)?;
        let record = pack.record(location)?;
        match record::decode(&record, address, self.key) {
            Ok(Some(plain)) => return Ok(plain),
            Ok(None) => {}
            // Under the right key, only damage keeps a seal shut.
            Err(Error::Undecryptable(_))
                if pack.sealing == Sealing::CurrentKey && record::uses_key_of_pack(&record) => {}
            Err(error) => return Err(error),
        }
        Err(format::unreadable(&location.pack.path(self.folder)))
    }

    fn existing_pack(&self, id: PackId) -> Result<Arc<Pack>> {
        let pack = self.pack(id)?;
        pack.ok_or_else(|| Error::Damaged(format!("{} is missing", id.path(self.folder).display())))
    }

    fn pack(&self, id: PackId) -> Result<Option<Arc<Pack>>> {
        let mut packs = lock(&self.packs);
        if let Some(pack) = packs.get(&id) {
            return Ok(Some(pack.clone()));
        }
        let Some(pack) = Pack::open(self.folder, id, self.key.id()?)? else { return Ok(None) };
        if packs.len() >= OPEN_PACKS {
            packs.clear();
        }
        let pack = Arc::new(pack);
        packs.insert(id, pack.clone());
        Ok(Some(pack))
    }

    /// Where an object is: in more than one place if two writers stored it at once.
    fn locate(&self, address: &Address) -> Result<Vec<Location>> {
        let mut found: Vec<_> = self.index().find(address).collect();
        if found.is_empty() {
            // Another process may have added it since the index was opened.
            self.reload()?;
            found = self.index().find(address).collect();
        }
        if found.is_empty() {
            self.index_stray_packs_once()?;
            found = self.index().find(address).collect();
        }
        if found.is_empty() {
            return Err(missing(address));
        }
        Ok(found)
    }

    /// An index is not synced, since the packs say all that it does. So a crash can lose part of it.
    fn index_stray_packs_once(&self) -> Result<()> {
        let has_searched = self.has_searched_packs.swap(true, Ordering::Relaxed);
        if has_searched {
            return Ok(());
        }
        let indexed: HashSet<_> = self.index().entries()?.iter().map(|(_, at)| at.pack).collect();
        let mut entries = Vec::new();
        for id in self.pack_ids()? {
            if indexed.contains(&id) {
                continue;
            }
            let Some(pack) = self.pack(id)? else { continue };
            for (address, location) in pack.contents()? {
                if self.is_sound(&address, location)? {
                    entries.push((address, location));
                }
            }
        }
        index::write(self.folder, entries, disk::Durability::Cached)?;
        self.reload()
    }

    /// What cannot be decrypted is given the benefit of the doubt: its key may come back.
    fn is_sound(&self, address: &Address, location: Location) -> Result<bool> {
        match self.object_at(address, location) {
            Ok(_) | Err(Error::Undecryptable(_)) => Ok(true),
            Err(Error::Damaged(_)) => Ok(false),
            Err(error) => Err(error),
        }
    }

    fn bytes_in_packs(&self, sealing: Sealing) -> Result<u64> {
        let mut bytes = 0;
        for id in self.pack_ids()? {
            if let Some(pack) = self.pack(id)?
                && pack.sealing == sealing
            {
                bytes += pack.size()?;
            }
        }
        Ok(bytes)
    }

    fn pack_ids(&self) -> Result<Vec<PackId>> {
        let names = disk::names(&pack::folder(self.folder))?;
        Ok(names.iter().filter_map(|name| PackId::parse(name)).collect())
    }

    fn index(&self) -> Arc<Index> {
        self.index.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn reload(&self) -> Result<()> {
        let fresh = Arc::new(Index::open(self.folder)?);
        *self.index.write().unwrap_or_else(PoisonError::into_inner) = fresh;
        Ok(())
    }
}

impl fmt::Debug for Objects<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Objects").field(&self.folder).finish()
    }
}

fn missing(address: &Address) -> Error {
    let hex = blake3::Hash::from(*address).to_hex();
    Error::Damaged(format!("object {} is missing", &hex[..16]))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An address is hexadecimal in a manifest, and plain bytes in a snapshot.
mod hex_if_readable {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

    use super::Address;

    pub(super) fn serialize<S: Serializer>(address: &Address, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() {
            to.serialize_str(&blake3::Hash::from(*address).to_hex())
        } else {
            address.serialize(to)
        }
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Address, D::Error> {
        if !from.is_human_readable() {
            return Address::deserialize(from);
        }
        let hash = blake3::Hash::from_hex(String::deserialize(from)?);
        hash.map(Address::from).map_err(de::Error::custom)
    }
}
