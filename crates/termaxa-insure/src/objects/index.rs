//! Finds an object in two small reads of each of a few files, however many packs there are.
//!
//! Each writer adds a segment, and small segments are merged as they pile up. A segment is:
//!
//! ```text
//! header   entries [4]   bits [4]   bytes in packs [8]
//! for each value of an address's first `bits` bits, and one more: its first entry [4]
//! entries, sorted: address [32]   pack [8]   offset [4]   length [4]
//! ```

use std::borrow::Cow;
use std::cmp::Reverse;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use super::Address;
use super::pack::{Location, PackId, read_range};
use super::record::number;
use crate::disk::{self, Durability, Lock};
use crate::error::{At, Error, Result};
use crate::stored::format;

const PREAMBLE: usize = format::HEADER + 16;
pub(super) const ENTRY: usize = 48;
const MAX_SEGMENTS: usize = 8;
/// A segment up to this size is read whole once it has been searched often enough to repay that.
const MAX_IN_MEMORY: usize = 16 << 20;

pub(super) type Entry = (Address, Location);

/// The segments as they were when it was opened, largest first.
pub(super) struct Index {
    segments: Vec<Segment>,
    /// Files that a crash left unreadable.
    broken: Vec<PathBuf>,
}

struct Segment {
    path: PathBuf,
    file: File,
    count: usize,
    bits: u32,
    bytes: u64,
    searches: AtomicUsize,
    whole: OnceLock<Option<Vec<u8>>>,
}

pub(super) fn folder(store: &Path) -> PathBuf {
    store.join("index")
}

impl Index {
    pub(super) fn open(store: &Path) -> Result<Self> {
        loop {
            if let Some(index) = Self::open_unless_merged(&folder(store))? {
                return Ok(index);
            }
        }
    }

    /// `None` if a merge took a segment meanwhile. A new listing will show its successor.
    fn open_unless_merged(folder: &Path) -> Result<Option<Self>> {
        let mut index = Self { segments: Vec::new(), broken: Vec::new() };
        for name in disk::names(folder)? {
            let path = folder.join(name);
            match Segment::open(&path) {
                Ok(segment) => index.segments.push(segment),
                Err(Error::Damaged(_)) => index.broken.push(path),
                Err(error) if error.is_not_found() => {
                    // A link that leads nowhere would be listed again for ever.
                    if !path.is_symlink() {
                        return Ok(None);
                    }
                    index.broken.push(path);
                }
                Err(error) => return Err(error),
            }
        }
        index.segments.sort_by_key(|segment| Reverse(segment.count));
        Ok(Some(index))
    }

    pub(super) fn find(&self, address: &Address) -> impl Iterator<Item = Location> {
        self.segments.iter().filter_map(|segment| segment.find(address)).flatten()
    }

    /// What the records take in their packs.
    pub(super) fn bytes(&self) -> u64 {
        self.segments.iter().map(|segment| segment.bytes).fold(0, u64::saturating_add)
    }

    pub(super) fn entries(&self) -> Result<Vec<Entry>> {
        entries_of(&self.segments)
    }

    /// Puts one segment of `entries` in the place of all of these.
    pub(super) fn replace(&self, store: &Path, entries: Vec<Entry>) -> Result<()> {
        write(store, entries, Durability::Synced)?;
        for segment in &self.segments {
            disk::remove(&segment.path)?;
        }
        for path in &self.broken {
            disk::remove(path)?;
        }
        // A segment that came back after a crash would point into packs that are gone.
        if !self.segments.is_empty() {
            disk::sync_folder(&folder(store))?;
        }
        Ok(())
    }

    /// Merges the small segments if there are too many.
    pub(super) fn compact(&self, store: &Path) -> Result<()> {
        if self.segments.len() <= MAX_SEGMENTS {
            return Ok(());
        }
        let _lock = match Lock::exclusive(&store.join("merge.lock"), Instant::now()) {
            Err(Error::Busy(_)) => return Ok(()),
            lock => lock?,
        };
        // A segment stays apart only if it is twice the size of all the smaller ones together, so
        // that each entry is rewritten a logarithmic number of times.
        let mut kept = MAX_SEGMENTS / 2;
        while kept > 0 && self.segments[kept - 1].count < 2 * count_of(&self.segments[kept..]) {
            kept -= 1;
        }
        let merged = &self.segments[kept..];
        write(store, entries_of(merged)?, Durability::Cached)?;
        for segment in merged {
            disk::remove(&segment.path)?;
        }
        Ok(())
    }
}

impl Segment {
    fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).at(path)?;
        let preamble = read_range(&file, 0, PREAMBLE).at(path)?.unwrap_or_default();
        let (_, body) = format::split_header(&preamble, path)?;
        let segment = Self {
            path: path.to_owned(),
            count: number(body, 0) as usize,
            bits: number(body, 4).min(24),
            bytes: wide_number(body, 8),
            file,
            searches: AtomicUsize::new(0),
            whole: OnceLock::new(),
        };
        if segment.file.metadata().at(path)?.len() != segment.len() as u64 {
            return Err(format::unreadable(path));
        }
        Ok(segment)
    }

    fn entry_offset(&self, entry: usize) -> usize {
        PREAMBLE + 4 * ((1 << self.bits) + 1) + ENTRY * entry
    }

    fn len(&self) -> usize {
        self.entry_offset(self.count)
    }

    /// A segment that cannot be read finds nothing, and the packs are searched instead.
    fn find(&self, address: &Address) -> Option<Vec<Location>> {
        let searches = self.searches.fetch_add(1, Ordering::Relaxed);
        if self.len() <= MAX_IN_MEMORY && searches > self.count / 32 {
            self.whole.get_or_init(|| fs::read(&self.path).ok());
        }
        let bounds = self.read(PREAMBLE + 4 * bucket(address, self.bits), 8)?;
        let first = number(&bounds, 0) as usize;
        let end = number(&bounds, 4) as usize;
        let entries = self.read(self.entry_offset(first), ENTRY * end.checked_sub(first)?)?;
        let matching = entries.as_chunks().0.iter().filter(|entry| entry[..32] == address[..]);
        Some(matching.map(|entry| parse(entry).1).collect())
    }

    fn read(&self, offset: usize, len: usize) -> Option<Cow<'_, [u8]>> {
        match self.whole.get() {
            Some(Some(whole)) => whole.get(offset..offset + len).map(Cow::Borrowed),
            _ => read_range(&self.file, offset as u64, len).ok()?.map(Cow::Owned),
        }
    }
}

fn count_of(segments: &[Segment]) -> usize {
    segments.iter().map(|segment| segment.count).sum()
}

fn entries_of(segments: &[Segment]) -> Result<Vec<Entry>> {
    const BATCH: usize = 16_384;
    let mut entries = Vec::new();
    for segment in segments {
        for first in (0..segment.count).step_by(BATCH) {
            let len = ENTRY * BATCH.min(segment.count - first);
            let batch = read_range(&segment.file, segment.entry_offset(first) as u64, len);
            let batch = batch.at(&segment.path)?.unwrap_or_default();
            entries.extend(batch.as_chunks().0.iter().map(parse));
        }
    }
    Ok(entries)
}

fn parse(entry: &[u8; ENTRY]) -> Entry {
    let pack = PackId(wide_number(entry, 32));
    let location = Location { pack, offset: number(entry, 40), len: number(entry, 44) };
    (std::array::from_fn(|at| entry[at]), location)
}

fn wide_number(bytes: &[u8], at: usize) -> u64 {
    u64::from(number(bytes, at)) | u64::from(number(bytes, at + 4)) << 32
}

fn bucket(address: &Address, bits: u32) -> usize {
    (u64::from(number(address, 0).swap_bytes()) >> (32 - bits)) as usize
}

/// Adds a segment, unless there is nothing to put in it.
pub(super) fn write(store: &Path, mut entries: Vec<Entry>, durability: Durability) -> Result<()> {
    if entries.is_empty() {
        return Ok(());
    }
    entries.sort_unstable();
    entries.dedup();
    // This gives each bucket eight to sixteen entries.
    let bits = (entries.len() / 8).max(1).ilog2().min(24);
    let in_packs: u64 = entries.iter().map(|(_, location)| u64::from(location.len)).sum();
    let mut bytes = format::header();
    bytes.extend((entries.len() as u32).to_le_bytes());
    bytes.extend(bits.to_le_bytes());
    bytes.extend(in_packs.to_le_bytes());
    for wanted in 0..=1 << bits {
        let first = entries.partition_point(|(address, _)| bucket(address, bits) < wanted);
        bytes.extend((first as u32).to_le_bytes());
    }
    for (address, location) in &entries {
        bytes.extend_from_slice(address);
        bytes.extend_from_slice(&location.pack.0.to_le_bytes());
        bytes.extend_from_slice(&location.offset.to_le_bytes());
        bytes.extend_from_slice(&location.len.to_le_bytes());
    }
    let name = format!("{}.index", disk::random_name()?);
    disk::replace(&folder(store).join(name), &bytes, durability)
}
