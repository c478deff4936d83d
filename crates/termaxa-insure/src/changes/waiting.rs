//! The backup of a call that waits for a person's yes.
//!
//! The person may go on working meanwhile, so the backup is taken again whenever what it holds has
//! changed. No agent says when the answer comes, and a refresh may therefore show the command's own
//! work. So each is kept until the call ends, and only then is the right one chosen.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use termaxa_preview::Budget;

use super::Ending;
use crate::disk::{self, Durability, Lock};
use crate::error::Result;
use crate::objects::Objects;
use crate::stored::{Part, Snapshot, Time, format};
use crate::{Backup, BackupId, Store};

/// Where the agent does not say how long a command ran, it is taken to have run at least this long.
const LEAST_RUN: Duration = Duration::from_millis(500);

/// Each refresh of one backup, oldest first, with the time at which it was complete.
type Refreshes = Vec<(BackupId, Time)>;

/// The right to add one refresh. The call's end is not handled while this is held, or it would take
/// an unlisted refresh for the backup of another call.
pub struct Wait<'a> {
    store: &'a Store,
    first: BackupId,
    refreshes: Refreshes,
    _alone: Lock,
}

impl Wait<'_> {
    /// Lists `refresh`, which has just been taken, as a newer form of the waiting backup.
    pub fn list(mut self, refresh: BackupId) -> Result<()> {
        self.refreshes.push((refresh, Time::now()));
        self.save()?;
        self.store.mark_as_asked(refresh)
    }

    /// Removes `refresh`, which has just been taken and is of no use.
    pub fn reject(self, refresh: BackupId) -> Result<()> {
        self.store.drop_idle(refresh, &self.store.objects(disk::patiently())?)
    }

    fn save(&self) -> Result<()> {
        format::save(&self.store.refreshes_of(self.first), &self.refreshes, Durability::Cached)
    }
}

impl Store {
    /// Notes that a backup's command awaits a yes after all, and so may never run.
    pub fn mark_as_asked(&self, id: BackupId) -> Result<()> {
        let objects = self.objects(disk::patiently())?;
        let Some(mut backup) = self.load(id)? else { return Ok(()) };
        backup.asked = true;
        self.save(&backup, &objects)
    }

    /// Prepares to refresh `first`, the backup of the call with this key. `None` if that has ended.
    pub fn begin_refresh(&self, call: &str, first: BackupId) -> Result<Option<Wait<'_>>> {
        let lock = Lock::exclusive(&self.refresh_lock(), disk::patiently())?;
        let refreshes = format::load_if_sound(&self.refreshes_of(first))?.unwrap_or_default();
        let wait = Wait { store: self, first, refreshes, _alone: lock };
        // The call's end claims the call and then looks for the list. This goes in the opposite
        // order, so that at least one of the two sees the other.
        wait.save()?;
        if self.awaits(call, first)? { Ok(Some(wait)) } else { Ok(None) }
    }

    /// At a call's end, gives its backup the content of the last refresh before the command started.
    /// The id stays, because the ask has named it as the way back.
    pub(super) fn take_up_refresh(
        &self,
        first: BackupId,
        ending: Ending,
        budget: &Budget,
    ) -> Result<()> {
        let started = SystemTime::now().checked_sub(ending.ran_for.unwrap_or(LEAST_RUN));
        let started = started.map_or(Time::NEVER, Time::from);
        let refreshes = self.claim_refreshes(first)?;
        if refreshes.is_empty() {
            return Ok(());
        }
        let objects = self.objects(budget.deadline)?;
        let mut is_chosen = false;
        for (id, completed) in refreshes.into_iter().rev() {
            let Some(refresh) = self.load_if_sound(id)? else { continue };
            if is_chosen || completed >= started {
                self.drop_idle(id, &objects)?;
            } else if ending.ran_for.is_some() {
                self.exchange(first, refresh, &objects)?;
                self.drop_idle(id, &objects)?;
                is_chosen = true;
            } else if self.differs_from_disk(&refresh, &objects, budget)? {
                // With no word of when the command started, the first copy stays in case this is wrong.
                self.exchange(first, refresh, &objects)?;
                is_chosen = true;
            } else {
                // It already shows all that the command did, so it came too late.
                self.drop_idle(id, &objects)?;
            }
        }
        Ok(())
    }

    fn differs_from_disk(
        &self,
        backup: &Backup,
        objects: &Objects<'_>,
        budget: &Budget,
    ) -> Result<bool> {
        let snapshot: Snapshot = objects.value(backup.before)?;
        let (changes, _) = self.compare_with_disk(&snapshot.roots, objects, budget)?;
        let is_outdated = |part: &Part| match part {
            Part::Database(copy) => copy.is_outdated(&self.project, objects, budget.deadline),
            _ => false,
        };
        Ok(!changes.is_empty() || backup.parts.iter().any(is_outdated))
    }

    /// Files `refresh` under the id `first`, and the first copy under the refresh's id, as a backup
    /// that `undo` passes over.
    fn exchange(&self, first: BackupId, mut refresh: Backup, objects: &Objects<'_>) -> Result<()> {
        let Some(mut outdated) = self.load(first)? else { return Ok(()) };
        outdated.began = Some(outdated.time().into());
        outdated.id = refresh.id;
        outdated.outcome = Some(self.outcome_of(&[], &objects.writer()?)?);
        outdated.notes.push(format!("This is {first} as it was when the ask began."));
        refresh.began = Some(refresh.time().into());
        refresh.id = first;
        self.save(&refresh, objects)?;
        self.save(&outdated, objects)?;

        let links = self.links_of(outdated.id);
        if links.exists() {
            self.remove_links(first)?;
            disk::change(&links, || fs::rename(&links, self.links_of(first)))?;
        }
        Ok(())
    }

    /// Takes the list of a backup's refreshes, after waiting for one that is under way.
    fn claim_refreshes(&self, first: BackupId) -> Result<Refreshes> {
        let list = self.refreshes_of(first);
        if !list.exists() {
            return Ok(Vec::new());
        }
        let _alone = Lock::exclusive(&self.refresh_lock(), disk::patiently())?;
        let refreshes = format::load_if_sound(&list)?.unwrap_or_default();
        disk::remove(&list)?;
        Ok(refreshes)
    }

    /// The list lies among the calls' files, so that it expires with them if no end is reported.
    fn refreshes_of(&self, first: BackupId) -> PathBuf {
        self.calls().join(format!("refreshes-{first}"))
    }

    fn refresh_lock(&self) -> PathBuf {
        self.folder.join("refresh.lock")
    }
}
