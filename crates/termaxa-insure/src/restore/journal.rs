//! The journal, which lets the next run finish a restore or put things back.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Selection;
use super::plan::{Ancestry, How, Step};
use crate::disk::{self, Durability, Lock};
use crate::error::Result;
use crate::objects::Objects;
use crate::part::PartRestore;
use crate::stored::{StoredPath, format};
use crate::{BackupId, Origin, Store, sys};

/// What a restore is about to do.
#[derive(Serialize, Deserialize)]
pub(super) struct Journal {
    /// The backup of what it overwrites.
    pub(super) safety: BackupId,
    phase: Phase,
    pub(super) steps: Vec<Step>,
    /// The directories that hold a staging folder, each on the file system of the steps that use it.
    pub(super) anchors: Vec<StoredPath>,
    /// For each step that stages something, its anchor.
    anchor_of: HashMap<usize, usize>,
    /// Read-only directories that are opened for the time being, with their modes.
    pub(super) unlocked: Vec<(StoredPath, u32)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Phase {
    /// Nothing of the user's has changed. A crash abandons the restore.
    Staging,
    /// All data is staged. A crash finishes the restore.
    Committing,
    /// A step failed. A crash goes on putting things back.
    Reverting,
}

impl Store {
    /// Settles any restore that was cut short. Returns the backup that undoes each that it finished;
    /// one that had not yet touched anything is dropped.
    pub fn recover(&self) -> Result<Vec<BackupId>> {
        if self.interrupted()?.is_empty() {
            return Ok(Vec::new());
        }
        let (_alone, objects) = (self.restore_lock()?, self.objects(disk::patiently())?);
        let mut finished = Vec::new();
        for id in self.interrupted()?.into_iter().rev() {
            let Some(mut journal) = format::load::<Journal>(&self.journal(id))? else { continue };
            match journal.phase {
                Phase::Staging => journal.abandon(self, &objects)?,
                Phase::Reverting => journal.revert(self)?,
                Phase::Committing => {
                    journal.complete(self, &objects, true)?;
                    finished.push(id);
                }
            }
        }
        Ok(finished)
    }

    /// The safety backups of restores that are under way or were cut short, oldest first.
    pub(crate) fn interrupted(&self) -> Result<Vec<BackupId>> {
        let names = disk::names(&self.folder.join("journals"))?;
        let mut ids: Vec<_> = names.iter().filter_map(|name| name.parse().ok()).collect();
        ids.sort_unstable();
        Ok(ids)
    }

    fn journal(&self, safety: BackupId) -> PathBuf {
        self.folder.join("journals").join(safety.to_string())
    }

    pub(super) fn restore_lock(&self) -> Result<Lock> {
        Lock::exclusive(&self.folder.join("restore.lock"), disk::patiently())
    }
}

impl Journal {
    pub(super) fn new(safety: BackupId, steps: Vec<Step>, project: &Path) -> Self {
        let (mut ancestry, mut anchors, mut anchor_of) =
            (Ancestry::default(), Vec::new(), HashMap::new());
        let mut directories = BTreeMap::<PathBuf, Option<usize>>::new();
        for (at, step) in steps.iter().enumerate().filter(|(_, step)| step.how != How::Retouch) {
            let path = step.spot.path(project);
            let top = ancestry.first_gap(&path).map_or(path.as_path(), |(gap, _)| gap);
            let Some(above) = top.parent() else { continue };
            let anchor = directories.entry(above.to_owned()).or_default();
            if step.staged_node().is_some() {
                let anchor = anchor.get_or_insert_with(|| {
                    anchors.push(StoredPath::new(above, project));
                    anchors.len() - 1
                });
                anchor_of.insert(at, *anchor);
            }
        }
        let locked = |path: PathBuf| {
            let mode = sys::stat(&path).ok()?.mode;
            (mode & 0o300 != 0o300).then(|| (StoredPath::new(&path, project), mode))
        };
        let unlocked = directories.into_keys().filter_map(locked).collect();
        Self { safety, phase: Phase::Staging, steps, anchors, anchor_of, unlocked }
    }

    pub(super) fn staging_folder(&self, anchor: &StoredPath, project: &Path) -> PathBuf {
        anchor.path(project).join(format!(".termaxa-{}", self.safety))
    }

    /// Where a step's new entry waits.
    pub(super) fn staged(&self, step: usize, project: &Path) -> Option<PathBuf> {
        let anchor = self.anchors.get(*self.anchor_of.get(&step)?)?;
        Some(self.staging_folder(anchor, project).join(step.to_string()))
    }

    pub(super) fn enter(&mut self, phase: Phase, store: &Store) -> Result<()> {
        self.phase = phase;
        format::save(&store.journal(self.safety), self, Durability::Synced)
    }

    pub(super) fn complete(
        &mut self,
        store: &Store,
        objects: &Objects<'_>,
        may_revert: bool,
    ) -> Result<Vec<PathBuf>> {
        let committed = self.commit(&store.project).and_then(|overtaken| {
            let pending = store.load(self.safety)?.and_then(|safety| safety.pending);
            let parts: Option<Vec<PartRestore>> =
                pending.map(|blob| objects.value(blob)).transpose()?;
            parts.iter().flatten().try_for_each(|part| part.apply(&store.project, objects))?;
            Ok(overtaken)
        });
        match committed {
            Ok(_) => disk::remove(&store.journal(self.safety))?,
            // The first error is the one to report. If these fail, the journal stays for the next run.
            Err(_) if may_revert => {
                let _ = self.enter(Phase::Reverting, store).and_then(|()| self.revert(store));
            }
            Err(_) => {
                let _ = self
                    .clear(&store.project)
                    .and_then(|()| disk::remove(&store.journal(self.safety)));
            }
        }
        committed
    }

    pub(super) fn abandon(&mut self, store: &Store, objects: &Objects<'_>) -> Result<()> {
        if self.phase != Phase::Staging {
            self.enter(Phase::Staging, store)?;
        }
        self.clear(&store.project)?;
        store.remove(self.safety, objects)?;
        disk::remove(&store.journal(self.safety))
    }

    /// Forced, because a half-made entry looks like later work. All that it overwrites is insured.
    fn revert(&self, store: &Store) -> Result<()> {
        self.clear(&store.project)?;
        if let Some(safety) = store.load(self.safety)? {
            let mut back =
                store.plan_rollback(&safety, &Selection { force: true, ..Selection::default() })?;
            back.origin = Origin::Undo { of: self.safety, whole: true };
            back.run(false)?;
        }
        disk::remove(&store.journal(self.safety))
    }
}
