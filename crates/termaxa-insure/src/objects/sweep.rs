//! Removes objects: those that no backup needs, and those that are damaged. It also encrypts what
//! format 1 left in the clear.
//!
//! The slow part runs beside the hooks. They wait only while what they added meanwhile is taken
//! into account and the index is swapped.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::Instant;

use super::index::{self, Entry};
use super::pack::{self, NewPacks, PackId, Sealing};
use super::{Address, Objects, record};
use crate::disk::{self, Lock};
use crate::error::{Error, Result};
use crate::key::KeyFile;

/// Packs below this size are joined, once there are [`MANY_PACKS`] of them.
const SMALL_PACK: u64 = 1 << 20;
const MANY_PACKS: usize = 32;

/// The right to remove objects, which one process has at a time.
pub(crate) struct Sweep<'a> {
    objects: Objects<'a>,
    /// The packs that will be removed.
    chosen: HashSet<PackId>,
    /// The live objects of those packs.
    copies: NewPacks,
    _lock: Lock,
}

/// How far a sweep may go in rewriting packs. Those with nothing live in them always go.
pub(crate) struct Repacking {
    /// The percentage of a pack that may be dead.
    pub(crate) tolerated_waste: u64,
    /// The copies need room until the old packs are gone.
    pub(crate) max_bytes: u64,
    pub(crate) deadline: Option<Instant>,
    /// Whether a backup is kept whose key is lost. Nobody can tell which older packs it needs.
    pub(crate) keeps_locked_backup: bool,
}

/// How much of a pack is still needed.
struct Usage {
    pack: PackId,
    sealing: Sealing,
    size: u64,
    live_bytes: u64,
    live_entries: Vec<Entry>,
}

impl<'a> Sweep<'a> {
    pub(crate) fn begin(folder: &'a Path, key: &'a KeyFile, deadline: Instant) -> Result<Self> {
        let _lock = Lock::exclusive(&folder.join("sweep.lock"), deadline)?;
        let objects = Objects::unlocked(folder, key)?;
        Ok(Self { objects, chosen: HashSet::new(), copies: NewPacks::default(), _lock })
    }

    pub(crate) fn objects(&self) -> &Objects<'a> {
        &self.objects
    }

    /// Chooses the packs to remove, emptiest first, and copies out what lives in them. Returns
    /// whether it stopped short of some, for lack of time or room, after copying others.
    pub(crate) fn choose_packs(
        &mut self,
        live: &HashSet<Address>,
        repacking: &Repacking,
    ) -> Result<bool> {
        self.objects.reload()?;
        let packs = self.usage_of_packs(live)?;
        let small_packs = packs.iter().filter(|usage| usage.size < SMALL_PACK).count();
        let mut copied = 0;
        for usage in packs {
            if repacking.keeps_locked_backup && usage.sealing != Sealing::CurrentKey {
                continue;
            }
            if usage.live_bytes > 0 {
                if !usage.is_worth_rewriting(repacking, small_packs) {
                    continue;
                }
                let is_late = repacking.deadline.is_some_and(|deadline| Instant::now() >= deadline);
                if is_late || copied + usage.live_bytes > repacking.max_bytes {
                    return Ok(copied > 0);
                }
            }
            self.chosen.insert(usage.pack);
            for entry in &usage.live_entries {
                self.copy(entry)?;
            }
            copied += usage.live_bytes;
        }
        Ok(false)
    }

    /// Waits until nobody else uses the store, and keeps them out.
    pub(crate) fn exclude_others(&self, deadline: Instant) -> Result<Lock> {
        let lock = Lock::exclusive(&self.objects.folder.join("store.lock"), deadline)?;
        self.objects.reload()?;
        Ok(lock)
    }

    /// Removes the chosen packs. `live` must have been brought up to date under `_alone`.
    pub(crate) fn finish(mut self, live: &HashSet<Address>, _alone: &Lock) -> Result<()> {
        let store = self.objects.folder;
        let index = self.objects.index();
        let present: HashSet<_> = self.objects.pack_ids()?.into_iter().collect();
        let entries = index.entries()?;
        let indexed = entries.len();
        let mut staying = Vec::new();
        let mut moving = Vec::new();
        for (address, location) in entries {
            if !present.contains(&location.pack) {
                continue;
            }
            if !self.chosen.contains(&location.pack) {
                staying.push((address, location));
            } else if live.contains(&address) {
                moving.push((address, location));
            }
        }

        // Dead packs go first, since a full disk has no room for the new index until they have.
        let in_use: HashSet<_> = moving.iter().map(|(_, location)| location.pack).collect();
        self.remove_packs(self.chosen.difference(&in_use))?;
        self.remove_stale_drafts()?;

        // A hook may have come to rely on an object that was dead when the packs were chosen.
        let staying_addresses: HashSet<_> = staying.iter().map(|(address, _)| *address).collect();
        for entry in &moving {
            if !staying_addresses.contains(&entry.0) {
                self.copy(entry)?;
            }
        }
        staying.append(&mut std::mem::take(&mut self.copies).publish(store)?);
        if staying.len() != indexed || !self.chosen.is_empty() {
            index.replace(store, staying)?;
        }
        self.remove_packs(in_use.iter())?;
        disk::remove_drafts(&pack::drafts_folder(store))
    }

    /// Reads every object, and returns those that are whole. If the index disagrees with the packs
    /// it is rewritten, so that no later backup relies on a damaged object.
    pub(crate) fn check(&self) -> Result<HashSet<Address>> {
        let objects = &self.objects;
        objects.reload()?;
        let indexed: HashSet<Entry> = objects.index().entries()?.into_iter().collect();
        let mut candidates: Vec<_> = indexed.iter().copied().collect();
        for id in objects.pack_ids()? {
            if let Some(pack) = objects.pack(id)? {
                candidates.append(&mut pack.contents()?);
            }
        }
        candidates.sort_unstable_by_key(|(address, location)| (*location, *address));
        candidates.dedup();

        let mut whole = HashSet::new();
        let mut damaged = HashSet::new();
        let mut unlisted = Vec::new();
        for entry @ (address, location) in candidates {
            match objects.object_at(&address, location) {
                Ok(_) => {
                    whole.insert(address);
                    if !indexed.contains(&entry) {
                        unlisted.push(entry);
                    }
                }
                Err(Error::Damaged(_)) if indexed.contains(&entry) => {
                    damaged.insert(entry);
                }
                Err(Error::Damaged(_) | Error::Undecryptable(_)) => {}
                Err(error) => return Err(error),
            }
        }
        if !damaged.is_empty() || !unlisted.is_empty() {
            let _alone = self.exclude_others(disk::patiently())?;
            let mut entries = objects.index().entries()?;
            entries.retain(|entry| !damaged.contains(entry));
            entries.append(&mut unlisted);
            objects.index().replace(objects.folder, entries)?;
            objects.reload()?;
        }
        Ok(whole)
    }

    /// Every pack, emptiest first. An object that was stored twice is live in one place only.
    fn usage_of_packs(&self, live: &HashSet<Address>) -> Result<Vec<Usage>> {
        let mut packs = HashMap::new();
        for id in self.objects.pack_ids()? {
            let Some(pack) = self.objects.pack(id)? else { continue };
            let size = pack.size()?.saturating_sub(pack::HEADER as u64);
            let live_entries = Vec::new();
            let usage =
                Usage { pack: id, sealing: pack.sealing, size, live_bytes: 0, live_entries };
            packs.insert(id, usage);
        }
        let mut entries = self.objects.index().entries()?;
        entries.sort_unstable_by_key(|(_, location)| *location);
        let mut placed = HashSet::new();
        for (address, location) in entries {
            let Some(usage) = packs.get_mut(&location.pack) else { continue };
            if !live.contains(&address) || placed.contains(&address) {
                continue;
            }
            // A copy that cannot be opened does not stand in for another.
            if usage.sealing != Sealing::OtherKey {
                placed.insert(address);
            }
            usage.live_bytes += u64::from(location.len);
            usage.live_entries.push((address, location));
        }
        let mut packs: Vec<_> = packs.into_values().collect();
        packs.sort_unstable_by_key(|usage| (usage.live_bytes, usage.pack));
        Ok(packs)
    }

    /// Copies an object into the new packs, sealed, under the address that it has.
    fn copy(&mut self, &(address, location): &Entry) -> Result<()> {
        if self.copies.has(&address) {
            return Ok(());
        }
        let objects = &self.objects;
        let plain = match objects.object_at(&address, location) {
            Ok(plain) => Some(plain),
            Err(Error::Undecryptable(_)) => None,
            Err(Error::Damaged(_)) => return Ok(()),
            Err(error) => return Err(error),
        };
        let pack = objects.existing_pack(location.pack)?;
        let record = match plain {
            Some(plain) if pack.sealing != Sealing::CurrentKey => {
                record::encode(&address, &plain, objects.key)?
            }
            _ => pack.record(location)?,
        };
        self.copies.append(objects, address, &record)
    }

    fn remove_packs<'p>(&self, packs: impl Iterator<Item = &'p PackId>) -> Result<()> {
        // An open file would keep its room on the disk.
        super::lock(&self.objects.packs).clear();
        for pack in packs {
            disk::remove(&pack.path(self.objects.folder))?;
        }
        Ok(())
    }

    fn remove_stale_drafts(&self) -> Result<()> {
        disk::remove_drafts(&index::folder(self.objects.folder))?;
        // Format 1 kept unfinished packs beside the finished ones.
        disk::remove_drafts(&pack::folder(self.objects.folder))
    }
}

impl Usage {
    fn is_worth_rewriting(&self, repacking: &Repacking, small_packs: usize) -> bool {
        match self.sealing {
            Sealing::Partial => true,
            Sealing::OtherKey => false,
            Sealing::CurrentKey => {
                let dead_bytes = self.size.saturating_sub(self.live_bytes);
                let is_wasteful = dead_bytes * 100 > self.size * repacking.tolerated_waste;
                let is_one_of_many = self.size < SMALL_PACK && small_packs >= MANY_PACKS;
                is_wasteful || is_one_of_many
            }
        }
    }
}
