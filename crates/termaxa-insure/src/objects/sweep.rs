//! Removes objects: those that no backup needs, and those that are damaged.
//!
//! The slow part runs beside the hooks. They wait only while what they added meanwhile is taken
//! into account and the index is swapped.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::time::Instant;

use super::index::Entry;
use super::pack::{self, Location, NewPacks, PackId};
use super::{Address, Objects};
use crate::disk::{self, Lock};
use crate::error::{Result, if_sound};
use crate::key::KeyFile;
use crate::stored::format;

/// Packs below this size are joined, once there are [`MANY_PACKS`] of them.
const SMALL_PACK: u64 = 1 << 20;
const MANY_PACKS: usize = 32;

/// The right to remove objects, which one process has at a time.
pub(crate) struct Sweep<'a> {
    objects: Objects<'a>,
    doomed: HashSet<PackId>,
    moved: NewPacks,
    _sole: Lock,
}

impl<'a> Sweep<'a> {
    pub(crate) fn begin(folder: &'a Path, key: &'a KeyFile, deadline: Instant) -> Result<Self> {
        let _sole = Lock::exclusive(&folder.join("sweep.lock"), deadline)?;
        let objects = Objects::unlocked(folder, key)?;
        Ok(Self { objects, doomed: HashSet::new(), moved: NewPacks::default(), _sole })
    }

    pub(crate) fn objects(&self) -> &Objects<'a> {
        &self.objects
    }

    /// Chooses the packs of which more than `waste` percent is dead, and copies out what lives in
    /// them, emptiest first, until `deadline`. Without a `waste`, only wholly dead packs are chosen.
    pub(crate) fn evacuate(
        &mut self,
        live: &HashSet<Address>,
        waste: Option<u64>,
        deadline: Option<Instant>,
    ) -> Result<()> {
        self.objects.reload()?;
        let mut packs = Vec::new();
        let mut living = self.living_by_pack(live)?;
        for pack in self.objects.pack_ids()? {
            let size = fs::metadata(pack.path(self.objects.folder)).map_or(0, |file| file.len());
            let entries = living.remove(&pack).unwrap_or_default();
            let used: u64 = entries.iter().map(|(_, at)| u64::from(at.len)).sum();
            packs.push((used, size.saturating_sub(format::HEADER as u64), pack, entries));
        }
        packs.sort_unstable_by_key(|(used, ..)| *used);
        let crowded = packs.iter().filter(|(_, size, ..)| *size < SMALL_PACK).count() >= MANY_PACKS;
        for (used, size, pack, entries) in packs {
            if used > 0 && deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                break;
            }
            let is_wasteful = |waste| {
                size.saturating_sub(used) * 100 > size * waste || (crowded && size < SMALL_PACK)
            };
            if used == 0 || waste.is_some_and(is_wasteful) {
                self.doomed.insert(pack);
                entries.iter().try_for_each(|entry| self.copy(entry))?;
            }
        }
        Ok(())
    }

    /// Waits until nobody else uses the store, and keeps them out.
    pub(crate) fn exclude_others(&self, deadline: Instant) -> Result<Lock> {
        let lock = Lock::exclusive(&self.objects.folder.join("store.lock"), deadline)?;
        self.objects.reload()?;
        Ok(lock)
    }

    /// Removes the chosen packs. `live` must have been brought up to date under `_alone`.
    pub(crate) fn finish(mut self, live: &HashSet<Address>, _alone: &Lock) -> Result<()> {
        let (store, index) = (self.objects.folder, self.objects.index());
        let present: HashSet<_> = self.objects.pack_ids()?.into_iter().collect();
        let entries = index.entries()?;
        let indexed = entries.len();
        let (mut kept, leaving): (Vec<_>, Vec<_>) = (entries.into_iter())
            .filter(|(_, at)| present.contains(&at.pack))
            .partition(|(_, at)| !self.doomed.contains(&at.pack));
        // Dead packs go first, since a full disk has no room for the new index until they have.
        let in_use: HashSet<_> =
            leaving.iter().filter(|it| live.contains(&it.0)).map(|it| it.1.pack).collect();
        super::lock(&self.objects.packs).clear();
        self.doomed.difference(&in_use).try_for_each(|pack| disk::remove(&pack.path(store)))?;
        let staying: HashSet<_> = kept.iter().map(|(address, _)| *address).collect();
        for entry in &leaving {
            if live.contains(&entry.0) && !staying.contains(&entry.0) {
                self.copy(entry)?;
            }
        }
        kept.append(&mut self.moved.publish(store)?);
        if kept.len() != indexed || !self.doomed.is_empty() {
            index.replace(store, kept)?;
        }
        in_use.iter().try_for_each(|pack| disk::remove(&pack.path(store)))?;
        self.objects.folders().iter().try_for_each(|folder| disk::remove_drafts(folder))
    }

    /// Reads every object, and returns those that are whole. If the index disagrees with the packs
    /// it is rewritten, so that no later backup relies on a damaged object.
    pub(crate) fn check(&self) -> Result<HashSet<Address>> {
        let objects = &self.objects;
        objects.reload()?;
        let indexed: HashSet<Entry> = objects.index().entries()?.into_iter().collect();
        let mut candidates: Vec<_> = indexed.iter().copied().collect();
        for pack in objects.pack_ids()? {
            candidates.append(&mut pack::contents(objects.folder, pack)?);
        }
        candidates.sort_unstable_by_key(|(address, at)| (*at, *address));
        candidates.dedup();
        let (mut whole, mut wrong, mut unlisted) =
            (HashSet::new(), HashSet::<Entry>::new(), Vec::new());
        for entry @ (address, location) in candidates {
            match objects.object_at(&address, location) {
                Ok(_) => {
                    whole.insert(address);
                    unlisted.extend((!indexed.contains(&entry)).then_some(entry));
                }
                Err(_) if objects.is_sound(&address, location)? => {}
                Err(_) => wrong.extend(indexed.get(&entry)),
            }
        }
        if !(wrong.is_empty() && unlisted.is_empty()) {
            let _alone = self.exclude_others(disk::patiently())?;
            let mut entries = objects.index().entries()?;
            entries.retain(|entry| !wrong.contains(entry));
            objects.index().replace(objects.folder, [entries, unlisted].concat())?;
            objects.reload()?;
        }
        Ok(whole)
    }

    /// One copy of each live object, in the order of its pack.
    fn living_by_pack(&self, live: &HashSet<Address>) -> Result<HashMap<PackId, Vec<Entry>>> {
        let mut entries = self.objects.index().entries()?;
        entries.sort_unstable_by_key(|(_, at): &(_, Location)| *at);
        let (mut seen, mut packs) = (HashSet::new(), HashMap::<_, Vec<_>>::new());
        for entry @ (address, at) in entries {
            if live.contains(&address) && seen.insert(address) {
                packs.entry(at.pack).or_default().push(entry);
            }
        }
        Ok(packs)
    }

    fn copy(&mut self, (address, location): &Entry) -> Result<()> {
        if !self.moved.has(address)
            && self.objects.is_sound(address, *location)?
            && let Some(record) = if_sound(self.objects.record(*location))?
        {
            self.moved.append(self.objects.folder, *address, &record)?;
        }
        Ok(())
    }
}
