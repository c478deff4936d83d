//! Cuts bytes into objects, and stores those that are new.

use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use fastcdc::v2020::{FastCDC, StreamCDC};
use serde::Serialize;

use super::index::{self, Index};
use super::pack::{self, NewPacks, Sealing};
use super::{Address, Blob, Objects, lock, record};
use crate::disk::{self, Durability};
use crate::error::Result;
use crate::key::Key;
use crate::stored::format;
use crate::tree::is_secret;

/// Content up to this size is one object.
const WHOLE: usize = 64 << 10;
/// The least, usual and greatest size of a chunk of content.
const CONTENT_CHUNKS: [u32; 3] = [16 << 10, 64 << 10, 256 << 10];
/// Directories and lists of chunks change a few bytes at a time, so they are cut finer.
const LIST_CHUNKS: [u32; 3] = [2 << 10, 8 << 10, 32 << 10];

/// Adds objects from any number of threads. Nothing can be read back before [`Writer::commit`].
///
/// Where a method returns two errors, the outer one is the store's and the inner one the source's.
pub(crate) struct Writer<'a> {
    objects: &'a Objects<'a>,
    index: Arc<Index>,
    key: &'a Key,
    packs: Mutex<NewPacks>,
}

impl<'a> Writer<'a> {
    pub(super) fn new(objects: &'a Objects<'a>) -> Result<Self> {
        // Litter that cannot be removed is no reason to go without a backup.
        _ = disk::remove_abandoned_drafts(&pack::drafts_folder(objects.folder));
        let key = objects.key.get_or_create()?;
        Ok(Self { objects, index: objects.index(), key, packs: Mutex::default() })
    }

    pub(crate) fn objects(&self) -> &'a Objects<'a> {
        self.objects
    }

    /// Stores all that `source` yields, in bounded memory.
    pub(crate) fn stream(&self, source: impl Read) -> Result<io::Result<Blob>> {
        self.file(source, Path::new(""))
    }

    /// Stores the content of the file at `path`, which `source` yields.
    pub(crate) fn file(&self, mut source: impl Read, path: &Path) -> Result<io::Result<Blob>> {
        let mut start = Vec::with_capacity(16 << 10);
        if let Err(error) = source.by_ref().take(WHOLE as u64 + 1).read_to_end(&mut start) {
            return Ok(Err(error));
        }
        if start.len() <= WHOLE {
            return Ok(Ok(Blob { address: self.object(&start, path)?, depth: 0 }));
        }
        self.rest_of_file(Vec::new(), start.chain(source), path)
    }

    /// Stores a file that starts with `chunks`, which the store has, and goes on with `rest`.
    pub(crate) fn rest_of_file(
        &self,
        mut chunks: Vec<Address>,
        rest: impl Read,
        path: &Path,
    ) -> Result<io::Result<Blob>> {
        let [least, usual, most] = CONTENT_CHUNKS;
        for chunk in StreamCDC::new(rest, least, usual, most) {
            match chunk {
                Ok(chunk) => chunks.push(self.object(&chunk.data, path)?),
                Err(error) => return Ok(Err(error.into())),
            }
        }
        self.joined(&chunks).map(Ok)
    }

    pub(crate) fn value<T: Serialize + ?Sized>(&self, value: &T) -> Result<Blob> {
        self.list(&format::encode(value)?)
    }

    /// Makes the objects durable, and returns the bytes that they add to the store.
    pub(crate) fn commit(self) -> Result<u64> {
        let store = self.objects.folder;
        let packs = self.packs.into_inner().unwrap_or_else(PoisonError::into_inner);
        let entries = packs.publish(store)?;
        let added = entries.iter().map(|(_, location)| u64::from(location.len)).sum();
        if added > 0 {
            index::write(store, entries, Durability::Cached)?;
            self.objects.reload()?;
            self.objects.index().compact(store)?;
        }
        Ok(added)
    }

    fn list(&self, bytes: &[u8]) -> Result<Blob> {
        let no_file = Path::new("");
        let [least, usual, most] = LIST_CHUNKS;
        if bytes.len() <= usual as usize {
            return Ok(Blob { address: self.object(bytes, no_file)?, depth: 0 });
        }
        let mut chunks = Vec::new();
        for chunk in FastCDC::new(bytes, least, usual, most) {
            chunks.push(self.object(&bytes[chunk.offset..][..chunk.length], no_file)?);
        }
        self.joined(&chunks)
    }

    fn joined(&self, chunks: &[Address]) -> Result<Blob> {
        if let [address] = *chunks {
            return Ok(Blob { address, depth: 0 });
        }
        let list = self.list(chunks.as_flattened())?;
        Ok(Blob { depth: list.depth + 1, ..list })
    }

    fn object(&self, plain: &[u8], path: &Path) -> Result<Address> {
        let hash: Address = blake3::hash(plain).into();
        let keyed = self.key.address(&hash);
        // Snapshots are compared by address, so content keeps the one that format 1 gave it: its bare
        // hash, or the keyed one in a secret file. A store may hold the same bytes under both.
        if self.is_stored(&hash)? {
            let is_stored_secret = self.is_stored(&keyed)? && is_secret(path);
            return Ok(if is_stored_secret { keyed } else { hash });
        }
        if !self.is_stored(&keyed)? && !lock(&self.packs).has(&keyed) {
            let record = record::encode(&keyed, plain, self.objects.key)?;
            lock(&self.packs).append(self.objects, keyed, &record)?;
        }
        Ok(keyed)
    }

    /// What lies in a pack that is gone, or whose key is, must be stored again.
    fn is_stored(&self, address: &Address) -> Result<bool> {
        for location in self.index.find(address) {
            let pack = self.objects.pack(location.pack)?;
            if pack.is_some_and(|pack| pack.sealing != Sealing::OtherKey) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
