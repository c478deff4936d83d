//! How long a deleted file may keep its room on the disk through a link in the store.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::time::SystemTime;

use super::{DAY, HOUR, Terms};
use crate::error::Result;
use crate::{Backup, Store, sys};

/// So many commands with no known end may still be running. The links of older ones are released.
const MAYBE_RUNNING: usize = 8;

impl Store {
    /// Removes the links that are older than `retention.days`, and those for which there is no room
    /// in `retention.bytes` or on the disk. Their backups stay.
    pub(super) fn trim_links(&self, terms: Terms<'_>) -> Result<()> {
        let mut backups = self.backups_whose_links_may_stay(terms)?;
        if backups.is_empty() {
            return Ok(());
        }
        backups.sort_by_key(|backup| Reverse((backup.may_hold_only_copy(), backup.id)));
        let free = sys::disk_space(&self.folder).map_or(u64::MAX, |disk| disk.free);
        let mut room = terms.retention.bytes.min(free);
        // A loss that is larger than any limit is the one that most needs a way back. So a hook
        // gives the latest such loss a day, and `backups --prune` is how to have the room sooner.
        let mut may_overdraw = terms.deadline.is_some();
        let mut counted = HashSet::new();
        for backup in backups {
            let mut held = self.held_by_links(backup.id)?;
            held.retain(|file| !counted.contains(&file.stat.inode));
            let bytes: u64 = held.iter().map(|file| file.stat.size).sum();
            let is_fresh = terms.now.duration_since(backup.time()).unwrap_or_default() < DAY;
            if bytes <= room {
                room -= bytes;
            } else if may_overdraw && is_fresh && backup.may_hold_only_copy() {
                may_overdraw = false;
            } else {
                self.remove_links(backup.id)?;
                continue;
            }
            counted.extend(held.iter().map(|file| file.stat.inode));
        }
        Ok(())
    }

    fn backups_whose_links_may_stay(&self, terms: Terms<'_>) -> Result<Vec<Backup>> {
        let mut backups = Vec::new();
        let mut unfinished = 0;
        for id in self.backups_with_links()?.into_iter().rev() {
            let Some(backup) = self.load_if_sound(id)? else {
                // Its hook was killed before it wrote the manifest, unless it is still at work.
                if !is_within_an_hour(id.time()) {
                    self.remove_links(id)?;
                }
                continue;
            };
            let is_over_a_day = terms.now.duration_since(backup.time()).is_ok_and(|age| age > DAY);
            if backup.outcome.is_none() {
                unfinished += 1;
            }
            let may_be_running =
                backup.outcome.is_none() && unfinished <= MAYBE_RUNNING && !is_over_a_day;
            if !may_be_running {
                if terms.retention.is_too_old(backup.time(), terms.now) && is_over_a_day {
                    self.remove_links(id)?;
                    continue;
                }
                self.release_links(id, &[])?;
            }
            backups.push(backup);
        }
        Ok(backups)
    }
}

fn is_within_an_hour(time: SystemTime) -> bool {
    time.elapsed().unwrap_or_default() < HOUR
}
