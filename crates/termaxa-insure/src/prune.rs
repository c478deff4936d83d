//! Bounded disk: which backups go, and the sweep of what only they needed.

use std::collections::HashSet;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use crate::disk::{self, Durability};
use crate::error::{Error, Result, if_sound};
use crate::head::Head;
use crate::mark::Marks;
use crate::objects::{Objects, Sweep};
use crate::stored::format;
use crate::{Backup, BackupId, Store};

const HOUR: Duration = Duration::from_secs(60 * 60);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// Removing a few more than one for each new backup works off any backlog.
const EXPIRED_PER_BACKUP: usize = 4;
/// The percentage of a pack that may be dead before an automatic sweep rewrites it.
const TOLERATED_WASTE: u64 = 25;
/// With less free disk than this, backups are about to fail.
const LITTLE_ROOM: u64 = 1 << 20;

/// Which backups to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Retention {
    /// The newest so many are kept whatever their age.
    pub keep: usize,
    /// Those younger than this are kept however many there are.
    pub days: u64,
    /// Past this size, backups go whatever their age: the oldest first, and last of all those that
    /// hold content which exists nowhere else. The newest, and those of a ripcord point, always stay.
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

    fn age(&self) -> Duration {
        Duration::from_secs(self.days.saturating_mul(DAY.as_secs()))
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

#[derive(Clone, Copy)]
enum Effort {
    Thorough,
    /// Inside a hook.
    Until(Instant),
    /// On a full disk.
    WithoutCopying,
}

/// The last sweep, whether or not it got to the end.
#[derive(Serialize, Deserialize)]
struct Swept {
    time: SystemTime,
    size: u64,
}

impl Store {
    /// The upkeep that goes with one new backup. It removes a few expired backups, and sweeps only
    /// when the store has grown well past its size at the last sweep. It gives way to other
    /// processes and to the deadline without complaint.
    pub fn tidy(&self, retention: &Retention, deadline: Instant) -> Result<()> {
        let expired = self.expired(retention, EXPIRED_PER_BACKUP)?;
        expired.into_iter().try_for_each(|id| self.discard(id))?;
        let (size, stamp) = (self.size()?, self.folder.join("swept"));
        let note = |size| {
            format::save(&stamp, &Swept { time: SystemTime::now(), size }, Durability::Cached)
        };
        let Some(last) = if_sound(format::load::<Swept>(&stamp))?.flatten() else {
            return note(size.min(retention.bytes));
        };
        let (grown, since) = (size.saturating_sub(last.size), last.time.elapsed().unwrap_or(DAY));
        let is_over = size > retention.bytes && (grown > retention.bytes / 20 || since >= HOUR);
        let is_due = since >= DAY || (since >= HOUR && grown > last.size / 4);
        if !is_over && !is_due {
            return Ok(());
        }
        note(size)?;
        match self.sweep(retention, Effort::Until(deadline), &mut Vec::new()) {
            Ok(()) | Err(Error::Busy(_)) => note(self.size()?),
            Err(error) => Err(error),
        }
    }

    /// Whether the disk has room for an ordinary backup.
    pub fn has_room(&self) -> bool {
        crate::sys::free_space(&self.state_root).is_none_or(|free| free >= LITTLE_ROOM)
    }

    /// Removes every backup that `retention` does not keep, with its git refs, and frees the disk.
    /// Hooks may run meanwhile.
    pub fn prune(&self, retention: &Retention) -> Result<Pruned> {
        if !self.folder.exists() {
            return Ok(Pruned::default());
        }
        let (before, mut removed) = (self.size()?, self.expired(retention, usize::MAX)?);
        let objects = self.objects(disk::patiently())?;
        removed.iter().try_for_each(|id| self.remove(*id, &objects))?;
        drop(objects);
        match self.sweep(retention, Effort::Thorough, &mut removed) {
            Err(Error::DiskFull(_)) => {
                self.sweep(retention, Effort::WithoutCopying, &mut removed)?
            }
            swept => swept?,
        }
        removed.sort_unstable();
        Ok(Pruned { removed, freed: before.saturating_sub(self.size()?) })
    }

    fn expired(&self, retention: &Retention, limit: usize) -> Result<Vec<BackupId>> {
        let mut ids = self.ids()?;
        ids.truncate(ids.len().saturating_sub(retention.keep));
        ids.retain(|id| id.time().elapsed().is_ok_and(|age| age >= retention.age()));
        if !ids.is_empty() {
            let needed = self.needed()?;
            ids.retain(|id| !needed.contains(id));
        }
        ids.truncate(limit);
        Ok(ids)
    }

    /// The backups that a ripcord point or an unfinished restore relies on.
    fn needed(&self) -> Result<HashSet<BackupId>> {
        let mut needed: HashSet<_> = self.interrupted()?.into_iter().collect();
        for point in self.ripcords()? {
            needed.extend(self.backups_since(&point)?.iter().map(|backup| backup.id));
        }
        Ok(needed)
    }

    /// Adds the backups that it evicts for size to `removed`.
    fn sweep(
        &self,
        retention: &Retention,
        effort: Effort,
        removed: &mut Vec<BackupId>,
    ) -> Result<()> {
        let deadline = if let Effort::Until(deadline) = effort { Some(deadline) } else { None };
        self.expire_old_points()?;
        let wait = || deadline.unwrap_or_else(disk::patiently);
        // An automatic sweep does not wait for another one.
        let start_by = if deadline.is_some() { Instant::now() } else { disk::patiently() };
        let mut sweep = Sweep::begin(&self.folder, &self.key, start_by)?;
        let mut marks = Marks::default();
        let evicted = self.mark_within(retention.bytes, &mut marks, sweep.objects(), deadline)?;
        evicted.iter().try_for_each(|id| self.remove(*id, sweep.objects()))?;
        let waste = match effort {
            Effort::WithoutCopying => None,
            Effort::Until(_) if evicted.is_empty() => Some(TOLERATED_WASTE),
            _ => Some(0),
        };
        removed.extend(evicted);
        let halfway = deadline.map(|end| end - end.saturating_duration_since(Instant::now()) / 2);
        sweep.evacuate(&marks.live, waste, halfway)?;

        let alone = sweep.exclude_others(wait())?;
        marks.add_roots(&Head::stored_roots(self)?, sweep.objects())?;
        for backup in self.list()? {
            marks.add_backup(&backup, sweep.objects())?;
        }
        // A manifest that came back after a crash would name objects that are gone.
        if self.manifests().exists() {
            disk::sync_folder(&self.manifests())?;
        }
        disk::sync_folder(&self.folder)?;
        sweep.finish(&marks.live, &alone)?;
        disk::remove_drafts(&self.manifests())?;
        remove_older(&self.calls(), 7 * DAY)?;
        remove_older(&self.ledgers(), 30 * DAY)
    }

    /// Marks backups from the most to the least worth keeping, and returns those that do not fit.
    fn mark_within(
        &self,
        cap: u64,
        marks: &mut Marks,
        objects: &Objects<'_>,
        deadline: Option<Instant>,
    ) -> Result<Vec<BackupId>> {
        let (mut backups, mut needed) = (self.list()?, self.needed()?);
        needed.extend(backups.last().map(|newest| newest.id));
        let worth = |backup: &Backup| {
            let holds_only_copy = backup.outcome.is_some_and(|outcome| outcome.only_copies > 0);
            let may_hold_one = backup.outcome.is_none();
            (needed.contains(&backup.id), holds_only_copy, may_hold_one, backup.id)
        };
        backups.sort_by_key(worth);
        marks.add_roots(&Head::stored_roots(self)?, objects)?;
        let mut evicted = Vec::new();
        for backup in backups.iter().rev() {
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Err(Error::Busy(self.folder.clone()));
            }
            let before = marks.position();
            marks.add_backup(backup, objects)?;
            if marks.bytes > cap && !needed.contains(&backup.id) {
                marks.rewind(before);
                evicted.push(backup.id);
            }
        }
        Ok(evicted)
    }
}

fn remove_older(folder: &Path, age: Duration) -> Result<()> {
    let paths = disk::names(folder)?.into_iter().map(|name| folder.join(name));
    let is_old = |path: &Path| Some(path.metadata().ok()?.modified().ok()?.elapsed().ok()? > age);
    paths.filter(|path| is_old(path) == Some(true)).try_for_each(|path| disk::remove(&path))
}
