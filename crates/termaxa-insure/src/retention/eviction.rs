//! Which backups stay when not all of them fit.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::time::Instant;

use super::Retention;
use crate::error::{Error, Result};
use crate::head::Head;
use crate::mark::Marks;
use crate::objects::{Address, Objects};
use crate::sys::DiskSpace;
use crate::{Backup, BackupId, Store};

/// The least that a file, such as a manifest, takes on most disks.
pub(super) const BLOCK: u64 = 4096;
/// However full others make the disk, only copies may keep this much, or a twentieth of a small disk.
const SAFE_FOR_ONLY_COPIES: u64 = 1 << 30;

/// What it would mean to lose a backup, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Worth {
    /// All that its command replaced is in git, or was made by another command.
    Replaceable,
    /// It holds the only copy of something, or nobody knows that it does not.
    OnlyCopy,
    /// It is the newest, or a ripcord point or a restore relies on it.
    Needed,
}

/// How large the store may be.
pub(super) struct Limits {
    bytes: u64,
    size: u64,
    /// The disk, if the store has taken more of it than it has left free.
    crowded_disk: Option<DiskSpace>,
}

/// The backups that stay, and the objects that they need.
pub(super) struct Survivors<'a> {
    store: &'a Store,
    deadline: Option<Instant>,
    marks: Marks,
    count: u64,
    /// The size of the packs under a lost key, once a backup stays that needs that key.
    locked_bytes: Option<u64>,
}

impl Limits {
    pub(super) fn new(retention: &Retention, size: u64, disk: Option<DiskSpace>) -> Self {
        Self { bytes: retention.bytes, size, crowded_disk: disk.filter(|disk| size > disk.free) }
    }

    /// The size up to which backups of this worth stay, if those that must stay take `needed_bytes`.
    fn up_to(&self, worth: Worth, needed_bytes: u64) -> u64 {
        let Some(disk) = self.crowded_disk else { return self.bytes };
        // This would be free if every backup went that may.
        let spare = (self.size + disk.free).saturating_sub(needed_bytes);
        let share = match worth {
            // This is well below half, so that the next hook need not sweep again.
            Worth::Replaceable => spare / 3,
            _ => (spare / 2).max(SAFE_FOR_ONLY_COPIES.min(disk.total / 20)),
        };
        self.bytes.min(needed_bytes + share)
    }
}

impl<'a> Survivors<'a> {
    pub(super) fn new(store: &'a Store, deadline: Option<Instant>) -> Self {
        Self { store, deadline, marks: Marks::default(), count: 0, locked_bytes: None }
    }

    pub(super) fn live(&self) -> &HashSet<Address> {
        &self.marks.live
    }

    pub(super) fn has_locked_backup(&self) -> bool {
        self.locked_bytes.is_some()
    }

    /// Takes in `backups` from the most to the least worth keeping, and returns those that do not fit.
    pub(super) fn choose(
        &mut self,
        backups: Vec<Backup>,
        needed: &HashSet<BackupId>,
        limits: &Limits,
        objects: &Objects<'_>,
    ) -> Result<Vec<BackupId>> {
        let newest = backups.last().map(|backup| backup.id);
        let mut ranked = Vec::new();
        for backup in backups {
            let worth = if needed.contains(&backup.id) || Some(backup.id) == newest {
                Worth::Needed
            } else if backup.may_hold_only_copy() {
                Worth::OnlyCopy
            } else {
                Worth::Replaceable
            };
            ranked.push((worth, backup));
        }
        ranked.sort_by_key(|(worth, backup)| Reverse((*worth, backup.id)));

        self.add_head(objects)?;
        let mut needed_bytes = self.bytes();
        let mut evicted = Vec::new();
        for (worth, backup) in ranked {
            self.store.check_deadline(self.deadline)?;
            let position = self.marks.position();
            let locked_bytes = self.locked_bytes;
            self.add(&backup, objects)?;
            if worth == Worth::Needed {
                needed_bytes = self.bytes();
            } else if self.bytes() > limits.up_to(worth, needed_bytes) {
                self.marks.rewind(position);
                self.locked_bytes = locked_bytes;
                self.count -= 1;
                evicted.push(backup.id);
            }
        }
        Ok(evicted)
    }

    /// Takes in what hooks have stored since the choice. Nobody else may be using the store.
    pub(super) fn add_what_is_new(&mut self, objects: &Objects<'_>) -> Result<()> {
        self.add_head(objects)?;
        for backup in self.store.list()? {
            self.add(&backup, objects)?;
        }
        Ok(())
    }

    fn add_head(&mut self, objects: &Objects<'_>) -> Result<()> {
        self.marks.add_roots(&Head::stored_roots(self.store)?, objects)
    }

    fn add(&mut self, backup: &Backup, objects: &Objects<'_>) -> Result<()> {
        self.count += 1;
        let position = self.marks.position();
        match self.marks.add_backup(backup, objects) {
            Err(Error::Undecryptable(_)) => {
                // Another backup with the same snapshot must find it locked too.
                self.marks.rewind(position);
                if self.locked_bytes.is_none() {
                    self.locked_bytes = Some(objects.locked_bytes()?);
                }
                Ok(())
            }
            added => added,
        }
    }

    fn bytes(&self) -> u64 {
        self.marks.bytes + self.count * BLOCK + self.locked_bytes.unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crowded_disk_takes_replaceable_backups_first_and_never_all_only_copies() {
        const MB: u64 = 1 << 20;
        // The store's size, what is free, and how much of each worth then stays beside 30 MB.
        for (size, free, replaceable, only_copies) in
            [(4000, 5000, 10_000, 10_000), (5000, 4030, 3030, 4530), (630, 0, 230, 1054)]
        {
            let disk = DiskSpace { free: free * MB, total: 500_000 * MB };
            let limits = Limits::new(&Retention::new(50, 30, 10_000 * MB), size * MB, Some(disk));
            assert_eq!(limits.up_to(Worth::Replaceable, 30 * MB), replaceable * MB);
            assert_eq!(limits.up_to(Worth::OnlyCopy, 30 * MB), only_copies * MB);
        }
    }
}
