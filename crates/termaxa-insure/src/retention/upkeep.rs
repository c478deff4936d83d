//! The little upkeep that goes with each new backup, and when that grows into a sweep.

use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::clock::Clock;
use super::eviction::BLOCK;
use super::{DAY, HOUR, Retention, Terms};
use crate::disk::Durability;
use crate::error::{Error, Result};
use crate::objects::Objects;
use crate::stored::format;
use crate::{BackupId, Store, sys};

/// Removing a few more than one for each new backup works off any backlog.
const EXPIRED_PER_BACKUP: usize = 4;
/// How often a hook encrypts some more of a store that format 1 left in the clear.
const RESEALING_INTERVAL: Duration = Duration::from_secs(5 * 60);

/// How far [`Store::tidy`] went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tidied {
    /// It removed at most a few expired backups.
    Lightly,
    /// A sweep was due, as one is at least daily.
    Swept,
}

/// What one upkeep tells the next.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Notes {
    clock: Clock,
    /// The project's own, which outlives its policy file here.
    retention: Retention,
    /// The last sweep, whether or not it got to the end.
    swept_at: SystemTime,
    size_after_sweep: u64,
    has_clear_packs: bool,
}

impl Store {
    /// The upkeep that goes with one new backup. It removes a few expired backups, and sweeps only
    /// when that is due. It doubts a jump of the clock, and gives way to other processes and to the
    /// deadline without complaint.
    pub fn tidy(&self, retention: &Retention, deadline: Instant) -> Result<Tidied> {
        let ids = self.ids()?;
        if ids.is_empty() && !self.folder.exists() {
            return Ok(Tidied::Lightly);
        }
        let now = SystemTime::now();
        let size = self.estimated_size(ids.len())?;
        let mut notes = self.updated_notes(retention, &ids, now, deadline)?;
        let believed = notes.clock.believed;
        let terms = Terms { retention, now: believed, deadline: Some(deadline), may_copy: true };
        self.trim_links(terms)?;
        if !self.is_sweep_due(&notes, size, now) {
            self.expire_a_few(&ids, retention, believed)?;
            return Ok(Tidied::Lightly);
        }

        // This is noted first, so that a sweep which fails or is killed is not tried by every hook.
        notes.swept_at = now;
        notes.size_after_sweep = size;
        self.save_notes(&notes);
        if !notes.clock.is_in_doubt() {
            self.expire_old_points()?;
        }
        match self.sweep_on_any_disk(terms, &mut Vec::new()) {
            Ok(_) | Err(Error::Busy(_)) => {}
            Err(error) => return Err(error),
        }
        notes.size_after_sweep = self.estimated_size(self.ids()?.len())?;
        notes.has_clear_packs = notes.has_clear_packs && self.has_clear_packs(deadline)?;
        self.save_notes(&notes);
        Ok(Tidied::Swept)
    }

    /// The retention that this store was last tidied by, for when its project's policy is gone.
    pub fn last_retention(&self) -> Result<Retention> {
        let notes = format::load_if_sound::<Notes>(&self.notes_file())?;
        Ok(notes.map(|notes| notes.retention).unwrap_or_default())
    }

    fn updated_notes(
        &self,
        retention: &Retention,
        ids: &[BackupId],
        now: SystemTime,
        deadline: Instant,
    ) -> Result<Notes> {
        let old = format::load_if_sound::<Notes>(&self.notes_file())?;
        let mut notes = match old {
            Some(notes) => notes,
            None => self.first_notes(ids, now, deadline)?,
        };
        notes.clock.observe(now);
        notes.retention = *retention;
        // Most hooks write nothing: a reading that is an hour old serves the next as well.
        let is_news = old.is_none_or(|old| {
            let is_recent = now.duration_since(old.clock.last_seen).is_ok_and(|age| age < HOUR);
            !is_recent || old.retention != *retention
        });
        if is_news {
            self.save_notes(&notes);
        }
        Ok(notes)
    }

    fn first_notes(&self, ids: &[BackupId], now: SystemTime, deadline: Instant) -> Result<Notes> {
        // The newest backup is this hook's own, and has the very clock that may be wrong.
        let earlier = ids.iter().rev().nth(1).map_or(now, |id| id.time());
        let has_clear_packs = self.has_clear_packs(deadline)?;
        Ok(Notes {
            clock: Clock::starting_at(earlier),
            retention: Retention::default(),
            swept_at: if has_clear_packs { UNIX_EPOCH } else { now },
            size_after_sweep: 0,
            has_clear_packs,
        })
    }

    fn is_sweep_due(&self, notes: &Notes, size: u64, now: SystemTime) -> bool {
        // A sweep that is dated in the future counts as long ago.
        let since = now.duration_since(notes.swept_at).unwrap_or(DAY);
        if since >= DAY || (notes.has_clear_packs && since >= RESEALING_INTERVAL) {
            return true;
        }
        let growth = size.saturating_sub(notes.size_after_sweep);
        let free = sys::disk_space(&self.folder).map_or(u64::MAX, |disk| disk.free);
        let limit = notes.retention.bytes.min(free);
        if size > limit {
            // What must stay may be over the limit by itself, and then sweeping again is no use.
            return growth > limit / 20 || since >= HOUR;
        }
        since >= HOUR && growth > notes.size_after_sweep / 4
    }

    fn expire_a_few(&self, ids: &[BackupId], retention: &Retention, now: SystemTime) -> Result<()> {
        let mut expired = self.expired_ids(ids, retention, now)?;
        if expired.is_empty() {
            return Ok(());
        }
        let needed = self.needed()?;
        expired.retain(|id| !needed.contains(id));
        for id in expired.into_iter().take(EXPIRED_PER_BACKUP) {
            self.discard(id)?;
        }
        Ok(())
    }

    /// Close to [`Store::size`], without a `stat` of each file. A backup has a manifest and a pack.
    fn estimated_size(&self, backups: usize) -> Result<u64> {
        Ok(Objects::indexed_bytes(&self.folder)?.saturating_add(2 * BLOCK * backups as u64))
    }

    fn has_clear_packs(&self, deadline: Instant) -> Result<bool> {
        self.objects(deadline)?.has_clear_packs()
    }

    fn save_notes(&self, notes: &Notes) {
        // On a full disk this fails just when the sweep is needed most.
        _ = format::save(&self.notes_file(), notes, Durability::Cached);
    }

    fn notes_file(&self) -> PathBuf {
        self.folder.join("upkeep")
    }
}
