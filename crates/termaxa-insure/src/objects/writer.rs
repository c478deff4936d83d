//! Cuts bytes into objects, and stores those that are new.

use std::io::{self, Read};
use std::sync::{Arc, Mutex, PoisonError};

use fastcdc::v2020::{FastCDC, StreamCDC};
use serde::Serialize;

use super::index::{self, Index};
use super::pack::{self, NewPacks};
use super::{Address, Blob, Objects, lock};
use crate::disk::Durability;
use crate::error::Result;
use crate::key::Key;
use crate::stored::format;

/// Content up to this size is one object.
const WHOLE: usize = 64 << 10;
/// The least, usual and greatest size of a chunk of content.
const CONTENT_CHUNKS: [u32; 3] = [16 << 10, 64 << 10, 256 << 10];
/// Directories and lists of chunks change a few bytes at a time, so they are cut finer.
const LIST_CHUNKS: [u32; 3] = [2 << 10, 8 << 10, 32 << 10];

/// Whether content is encrypted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Secrecy {
    Plain,
    Secret,
}

/// Adds objects from any number of threads. Nothing can be read back before [`Writer::commit`].
pub(crate) struct Writer<'a> {
    objects: &'a Objects<'a>,
    index: Arc<Index>,
    /// The machine key, if there was one at the start.
    key: Option<&'a Key>,
    packs: Mutex<NewPacks>,
}

impl<'a> Writer<'a> {
    pub(super) fn new(objects: &'a Objects<'a>) -> Result<Self> {
        // A key that cannot be read matters only to secrets, which will say so.
        let key = objects.key.get().ok().flatten();
        Ok(Self { objects, index: objects.index(), key, packs: Mutex::default() })
    }

    pub(crate) fn objects(&self) -> &'a Objects<'a> {
        self.objects
    }

    /// Stores all that `source` yields, in bounded memory. The inner error is the source's.
    pub(crate) fn stream(
        &self,
        mut source: impl Read,
        secrecy: Secrecy,
    ) -> Result<io::Result<Blob>> {
        let mut start = Vec::with_capacity(16 << 10);
        if let Err(error) = source.by_ref().take(WHOLE as u64 + 1).read_to_end(&mut start) {
            return Ok(Err(error));
        }
        if start.len() <= WHOLE {
            return Ok(Ok(Blob { address: self.object(&start, secrecy)?, depth: 0 }));
        }
        let ([least, usual, most], mut addresses) = (CONTENT_CHUNKS, Vec::new());
        for chunk in StreamCDC::new(start.chain(source), least, usual, most) {
            match chunk {
                Ok(chunk) => addresses.push(self.object(&chunk.data, secrecy)?),
                Err(error) => return Ok(Err(error.into())),
            }
        }
        self.joined(&addresses).map(Ok)
    }

    pub(crate) fn value<T: Serialize + ?Sized>(&self, value: &T) -> Result<Blob> {
        self.list(&format::encode(value)?, Secrecy::Plain)
    }

    /// Stores a value, encrypted if it holds a URL that may have a password in it.
    pub(crate) fn guarded_value<T: Serialize>(&self, value: &T) -> Result<Blob> {
        let bytes = format::encode(value)?;
        let has_url = bytes.windows(3).any(|three| three == b"://");
        self.list(&bytes, if has_url { Secrecy::Secret } else { Secrecy::Plain })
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

    fn list(&self, bytes: &[u8], secrecy: Secrecy) -> Result<Blob> {
        let [least, usual, most] = LIST_CHUNKS;
        if bytes.len() <= usual as usize {
            return Ok(Blob { address: self.object(bytes, secrecy)?, depth: 0 });
        }
        let chunks = FastCDC::new(bytes, least, usual, most);
        let stored = chunks.map(|at| self.object(&bytes[at.offset..][..at.length], secrecy));
        self.joined(&stored.collect::<Result<Vec<_>>>()?)
    }

    fn joined(&self, addresses: &[Address]) -> Result<Blob> {
        if let [address] = *addresses {
            return Ok(Blob { address, depth: 0 });
        }
        let list = self.list(addresses.as_flattened(), Secrecy::Plain)?;
        Ok(Blob { depth: list.depth + 1, ..list })
    }

    fn object(&self, plain: &[u8], secrecy: Secrecy) -> Result<Address> {
        let hash: Address = blake3::hash(plain).into();
        let address = match secrecy {
            Secrecy::Secret => self.objects.key.get_or_create()?.address(&hash),
            Secrecy::Plain => hash,
        };
        if self.has(&address)? {
            return Ok(address);
        }
        // A copy of a secret under an innocent name stays encrypted.
        if let (Secrecy::Plain, Some(key)) = (secrecy, self.key) {
            let sealed = key.address(&hash);
            if self.has(&sealed)? {
                return Ok(sealed);
            }
        }
        let record = pack::encode(&address, plain, secrecy, self.objects.key)?;
        lock(&self.packs).append(self.objects.folder, address, &record)?;
        Ok(address)
    }

    fn has(&self, address: &Address) -> Result<bool> {
        for location in self.index.find(address) {
            if self.objects.pack(location.pack)?.is_some() {
                return Ok(true);
            }
        }
        Ok(lock(&self.packs).has(address))
    }
}
