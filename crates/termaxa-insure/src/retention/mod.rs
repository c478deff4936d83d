//! Bounded disk: which backups go, and the sweep of what only they needed.

mod clock;
mod eviction;
mod links;
mod upkeep;

use std::collections::HashSet;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use eviction::{Limits, Survivors};
use serde::{Deserialize, Serialize};
pub use upkeep::Tidied;

use crate::error::{Error, Result};
use crate::objects::{Repacking, Sweep};
use crate::{Backup, BackupId, Store, disk, sys};

const HOUR: Duration = Duration::from_secs(60 * 60);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// The percentage of a pack that may be dead before a hook's sweep rewrites it.
const TOLERATED_WASTE: u64 = 25;
/// With less free disk than this, backups are about to fail.
const LITTLE_ROOM: u64 = 1 << 20;

/// Which backups to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Retention {
    /// The newest so many are kept whatever their age.
    pub keep: usize,
    /// Those younger than this are kept however many there are.
    pub days: u64,
    /// Past this size, backups go whatever their age: the oldest first, and last of all those that
    /// may hold content which exists nowhere else. The newest, and those of a ripcord point, always stay.
    pub bytes: u64,
}

/// 50 backups, 30 days and 10 GB.
impl Default for Retention {
    fn default() -> Self {
        Self::new(50, 30, 10_000_000_000)
    }
}

impl Retention {
    /// A retention of so many backups, days and bytes.
    pub fn new(keep: usize, days: u64, bytes: u64) -> Self {
        Self { keep, days, bytes }
    }

    fn is_too_old(&self, time: SystemTime, now: SystemTime) -> bool {
        let max_age = Duration::from_secs(self.days.saturating_mul(DAY.as_secs()));
        now.duration_since(time).is_ok_and(|age| age >= max_age)
    }
}

/// What a prune did.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Pruned {
    /// The backups that it removed.
    pub removed: Vec<BackupId>,
    /// The bytes that it freed.
    pub freed: u64,
}

/// The terms of one sweep.
#[derive(Clone, Copy)]
struct Terms<'a> {
    retention: &'a Retention,
    /// The time by which ages are judged.
    now: SystemTime,
    /// A hook has one, and `backups --prune` has none.
    deadline: Option<Instant>,
    may_copy: bool,
}

impl Store {
    /// Whether the disk has room for an ordinary backup.
    pub fn has_room(&self) -> bool {
        sys::disk_space(&self.state_root).is_none_or(|disk| disk.free >= LITTLE_ROOM)
    }

    /// Removes every backup that `retention` does not keep, and frees the disk. Unlike
    /// [`Store::tidy`], it believes the clock. Hooks may run meanwhile.
    pub fn prune(&self, retention: &Retention) -> Result<Pruned> {
        if !self.folder.exists() {
            return Ok(Pruned::default());
        }
        self.move_pins()?;
        let size_before = self.size()?;
        let terms = Terms { retention, now: SystemTime::now(), deadline: None, may_copy: true };
        let unlisted: HashSet<_> = self
            .list()?
            .iter()
            .filter(|backup| !backup.is_listed())
            .map(|backup| backup.id)
            .collect();
        let mut removed = Vec::new();
        self.expire_old_points()?;
        self.trim_links(terms)?;
        // With little room for copies, each round frees some for the next.
        let mut has_more_to_do = true;
        while has_more_to_do {
            has_more_to_do = self.sweep_on_any_disk(terms, &mut removed)?;
        }
        removed.retain(|id| !unlisted.contains(id));
        removed.sort_unstable();
        Ok(Pruned { removed, freed: size_before.saturating_sub(self.size()?) })
    }

    /// Like [`Self::sweep`], and on a full disk it frees what it can without copying anything.
    fn sweep_on_any_disk(&self, terms: Terms<'_>, removed: &mut Vec<BackupId>) -> Result<bool> {
        match self.sweep(terms, removed) {
            Err(Error::DiskFull(_)) => self.sweep(Terms { may_copy: false, ..terms }, removed),
            swept => swept,
        }
    }

    /// Removes the backups that are too old or do not fit, adds them to `removed`, and frees their
    /// disk. Returns whether another sweep would get further.
    fn sweep(&self, terms: Terms<'_>, removed: &mut Vec<BackupId>) -> Result<bool> {
        // A hook does not wait for another sweep.
        let start_by = if terms.deadline.is_some() { Instant::now() } else { disk::patiently() };
        let mut sweep = Sweep::begin(&self.folder, &self.key, start_by)?;
        let needed = self.needed()?;
        let backups = self.list()?;
        let mut expired = expired_despite_their_ids(&backups, terms);
        expired.extend(self.expired_ids(&self.ids()?, terms.retention, terms.now)?);
        expired.retain(|id| !needed.contains(id));
        for &id in &expired {
            self.check_deadline(terms.deadline)?;
            self.remove(id, sweep.objects())?;
            removed.push(id);
        }

        let backups = backups.into_iter().filter(|backup| !expired.contains(&backup.id)).collect();
        let limits = Limits::new(terms.retention, self.size()?, sys::disk_space(&self.folder));
        let mut survivors = Survivors::new(self, terms.deadline);
        let evicted = survivors.choose(backups, &needed, &limits, sweep.objects())?;
        for &id in &evicted {
            self.remove(id, sweep.objects())?;
            removed.push(id);
        }

        let free = sys::disk_space(&self.folder).map_or(u64::MAX, |disk| disk.free);
        let may_leave_waste = terms.deadline.is_some() && evicted.is_empty();
        let repacking = Repacking {
            tolerated_waste: if may_leave_waste { TOLERATED_WASTE } else { 0 },
            max_bytes: if terms.may_copy { free / 2 } else { 0 },
            // The other half of the time is for syncing the copies.
            deadline: terms.deadline.map(halfway_to),
            keeps_locked_backup: survivors.has_locked_backup(),
        };
        let has_more_to_do = sweep.choose_packs(survivors.live(), &repacking)?;

        let alone = sweep.exclude_others(terms.deadline.unwrap_or_else(disk::patiently))?;
        survivors.add_what_is_new(sweep.objects())?;
        // A manifest that came back after a crash would name objects that are gone.
        if self.manifests().exists() {
            disk::sync_folder(&self.manifests())?;
        }
        disk::sync_folder(&self.folder)?;
        sweep.finish(survivors.live(), &alone)?;
        self.remove_stale_files(terms.now)?;
        Ok(has_more_to_do)
    }

    /// Those of `ids` that are too old, and not among the newest that are kept. Only the backups
    /// that the user sees count towards those, so a turn's own checkpoints take no command's place.
    fn expired_ids(
        &self,
        ids: &[BackupId],
        retention: &Retention,
        now: SystemTime,
    ) -> Result<Vec<BackupId>> {
        let too_old = ids.partition_point(|id| retention.is_too_old(id.time(), now));
        let mut older = ids;
        let mut kept = 0;
        while too_old > 0
            && kept < retention.keep
            && let Some((newest, rest)) = older.split_last()
        {
            if self.load_if_sound(*newest)?.is_none_or(|backup| backup.is_listed()) {
                kept += 1;
            }
            older = rest;
        }
        Ok(older.iter().take(too_old).copied().collect())
    }

    /// The backups that a ripcord point or an unfinished restore relies on.
    fn needed(&self) -> Result<HashSet<BackupId>> {
        let mut needed: HashSet<_> = self.interrupted()?.into_iter().collect();
        for point in self.ripcords()? {
            needed.extend(self.backups_since(&point)?.iter().map(|backup| backup.id));
        }
        Ok(needed)
    }

    /// No other process may be writing to the store.
    fn remove_stale_files(&self, now: SystemTime) -> Result<()> {
        let days_ago = |days: u32| now.checked_sub(days * DAY).unwrap_or(UNIX_EPOCH);
        disk::remove_drafts(&self.folder)?;
        disk::remove_drafts(&self.manifests())?;
        disk::remove_older(&self.calls(), days_ago(7))?;
        disk::remove_older(&self.ledgers(), days_ago(30))?;
        disk::remove_older(&self.sessions(), days_ago(30))?;
        disk::remove_older(&self.shared_sessions(), days_ago(30))?;
        disk::remove_older(&self.shortlists(), days_ago(30))
    }

    fn check_deadline(&self, deadline: Option<Instant>) -> Result<()> {
        if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Error::Busy(self.folder.clone()));
        }
        Ok(())
    }
}

impl Backup {
    /// With no outcome nobody knows, and a doubt counts.
    fn may_hold_only_copy(&self) -> bool {
        self.outcome.is_none_or(|outcome| outcome.only_copies > 0)
    }
}

/// The backups that are too old although a wrong clock once pushed their ids into the future.
fn expired_despite_their_ids(backups: &[Backup], terms: Terms<'_>) -> HashSet<BackupId> {
    let present = SystemTime::now();
    let mut expired = HashSet::new();
    // One that was itself taken under the wrong clock is at least as old as those after it.
    let mut began_by = present;
    for (newer, backup) in backups.iter().rev().enumerate() {
        if backup.id.time() <= present {
            break;
        }
        began_by = began_by.min(backup.time());
        if newer >= terms.retention.keep && terms.retention.is_too_old(began_by, terms.now) {
            expired.insert(backup.id);
        }
    }
    expired
}

fn halfway_to(deadline: Instant) -> Instant {
    deadline - deadline.saturating_duration_since(Instant::now()) / 2
}
