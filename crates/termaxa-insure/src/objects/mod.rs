//! Content-addressed objects, in packs that never change once they are written.
//!
//! Each writer makes packs of its own, so writers never wait for each other. Whoever reads or
//! writes holds the store's lock shared; only the removal of packs holds it alone.

mod index;
mod pack;
mod sweep;
mod writer;

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};
use std::time::Instant;

use index::Index;
use pack::{Location, PackId};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
pub(crate) use sweep::Sweep;
pub(crate) use writer::{Secrecy, Writer};

use crate::disk::{self, Lock};
use crate::error::{At, Error, Result, if_present};
use crate::key::KeyFile;
use crate::stored::format;

/// More open packs than this would risk the limit on descriptors.
const OPEN_PACKS: usize = 64;

/// The blake3 hash of an object, keyed if the object is encrypted.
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
    packs: Mutex<HashMap<PackId, Arc<File>>>,
    healed: AtomicBool,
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
        Ok(Self { folder, key, index, packs: Mutex::default(), healed: false.into(), _lock: None })
    }

    pub(crate) fn writer(&self) -> Result<Writer<'_>> {
        Writer::new(self)
    }

    /// The bytes that the objects take on disk, from the index alone.
    pub(crate) fn size(folder: &Path) -> Result<u64> {
        Ok(Index::open(folder)?.bytes())
    }

    /// Hands over a blob piece by piece, each checked against its address.
    pub(crate) fn stream(
        &self,
        blob: Blob,
        mut take: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        self.chunks(blob)?.iter().try_for_each(|address| take(&self.object(address)?))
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

    fn chunks(&self, blob: Blob) -> Result<Vec<Address>> {
        match blob.depth.checked_sub(1) {
            None => Ok(vec![blob.address]),
            Some(depth) => Ok(self.read(Blob { depth, ..blob })?.as_chunks().0.to_vec()),
        }
    }

    /// The bytes that an object takes on disk.
    pub(crate) fn stored_size(&self, address: &Address) -> Result<u64> {
        Ok(self.locate(address)?[0].len.into())
    }

    fn object(&self, address: &Address) -> Result<Vec<u8>> {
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
        let record = self.record(location)?;
        let damaged = || format::unreadable(&location.pack.path(self.folder));
        pack::decode(&record, address, self.key)?.ok_or_else(damaged)
    }

    fn record(&self, location: Location) -> Result<Vec<u8>> {
        let path = || location.pack.path(self.folder);
        let gone = || Error::Damaged(format!("{} is missing", path().display()));
        let file = self.pack(location.pack)?.ok_or_else(gone)?;
        match pack::read_range(&file, location.offset.into(), location.len as usize) {
            Ok(record) => record.ok_or_else(|| format::unreadable(&path())),
            Err(cause) => Err(cause).at(&path()),
        }
    }

    fn pack(&self, id: PackId) -> Result<Option<Arc<File>>> {
        let mut packs = lock(&self.packs);
        if let Some(file) = packs.get(&id) {
            return Ok(Some(file.clone()));
        }
        let path = id.path(self.folder);
        let Some(file) = if_present(File::open(&path).at(&path))? else { return Ok(None) };
        if packs.len() >= OPEN_PACKS {
            packs.clear();
        }
        Ok(Some(packs.entry(id).or_insert(Arc::new(file)).clone()))
    }

    /// Where an object is: in more than one place if two writers stored it at once.
    fn locate(&self, address: &Address) -> Result<Vec<Location>> {
        let find = || self.index().find(address).collect::<Vec<_>>();
        let mut found = find();
        if found.is_empty() {
            self.reload()?;
            found = find();
        }
        if found.is_empty() && !self.healed.swap(true, Ordering::Relaxed) {
            self.index_stray_packs()?;
            found = find();
        }
        if found.is_empty() { Err(missing(address)) } else { Ok(found) }
    }

    /// An index is not synced, since the packs say all that it does.
    fn index_stray_packs(&self) -> Result<()> {
        let known: HashSet<_> = self.index().entries()?.iter().map(|(_, at)| at.pack).collect();
        let mut entries = Vec::new();
        for pack in self.pack_ids()?.into_iter().filter(|pack| !known.contains(pack)) {
            for (address, location) in pack::contents(self.folder, pack)? {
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

    fn folders(&self) -> [PathBuf; 2] {
        [pack::folder(self.folder), index::folder(self.folder)]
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
