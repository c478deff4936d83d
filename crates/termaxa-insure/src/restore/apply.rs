//! The journal, which lets the next run finish a restore or put things back.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::plan::{Ancestry, How, Step};
use super::{Restore, Restored, Selection};
use crate::backup::Snapshot;
use crate::changes::at_leisure;
use crate::disk::{self, Durability, Lock};
use crate::error::Result;
use crate::objects::Objects;
use crate::part::{self, PartRestore};
use crate::tree::{Node, Reach, Root, Spot};
use crate::{Backup, BackupId, Origin, Outcome, Store, format, sys};

/// What a restore is about to do.
#[derive(Serialize, Deserialize)]
pub(super) struct Journal {
    /// The backup of what it overwrites.
    pub(super) safety: BackupId,
    phase: Phase,
    pub(super) steps: Vec<Step>,
    /// The directories that hold a staging folder, each on the file system of the steps that use it.
    pub(super) anchors: Vec<Spot>,
    /// For each step that stages something, its anchor.
    anchor_of: HashMap<usize, usize>,
    /// Read-only directories that are opened for the time being, with their modes.
    pub(super) unlocked: Vec<(Spot, u32)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Phase {
    /// Nothing of the user's has changed. A crash abandons the restore.
    Staging,
    /// All data is staged. A crash finishes the restore.
    Committing,
    /// A step failed. A crash goes on putting things back.
    Reverting,
}

impl Restore<'_> {
    /// Carries it out, all or nothing, after saving what it overwrites.
    pub fn apply(self) -> Result<Restored> {
        let _alone = self.store.restore_lock()?;
        self.run(true)
    }

    fn run(mut self, may_revert: bool) -> Result<Restored> {
        let (store, objects) = (self.store, &self.objects);
        self.parts.retain(|part| !part.steps().is_empty());
        let safety = self.insure()?;
        let mut journal = Journal::new(safety.id, self.steps, &store.project);
        journal.enter(Phase::Staging, store)?;
        let staged = store
            .save(&safety, objects)
            .and_then(|()| journal.stage(store, objects, &self.relatives));
        if let Err(error) = staged.and_then(|()| journal.enter(Phase::Committing, store)) {
            // If this fails too, the journal stays for the next run.
            let _ = journal.abandon(store, objects);
            return Err(error);
        }
        let overtaken = journal.complete(store, objects, may_revert)?;
        Ok(Restored { safety: safety.id, overtaken })
    }

    /// The backup that undoes this restore. Its files were stored when the plan was made.
    fn insure(&self) -> Result<Backup> {
        let (store, writer) = (self.store, self.objects.writer()?);
        let id = BackupId::next(&store.folder, disk::patiently())?;
        let side = |pick: fn(&Step) -> &Option<Node>| -> Vec<_> {
            let is_known =
                |step: &&Step| step.found.as_ref().is_none_or(|found| found.stat.inode != 0);
            let root = |step: &Step| Root {
                spot: step.spot.clone(),
                reach: Reach::Entry,
                node: pick(step).clone(),
            };
            self.steps.iter().filter(is_known).map(root).collect()
        };
        let snapshot = Snapshot { roots: side(|step| &step.found), targets: Vec::new() };
        let (project, deadline) = (&store.project, at_leisure().deadline);
        let context = part::Context { id, project, writer: &writer, deadline };
        let parts = self.parts.iter().filter_map(|part| part.insure(&context).transpose());
        let parts: Vec<_> = parts.collect::<Result<_>>()?;
        let count =
            |test: fn(&Step) -> bool| self.steps.iter().filter(|step| test(step)).count() as u64;
        let outcome = Outcome {
            created: count(|step| step.found.is_none()),
            changed: count(|step| step.found.is_some() && step.wanted.is_some()),
            deleted: count(|step| step.wanted.is_none()),
            other: self.parts.iter().map(|part| part.steps().len() as u64).sum(),
            only_copies: count(|step| {
                step.how != How::Retouch && step.found.iter().any(|it| it.content().is_some())
            }),
            after: writer.value(&side(|step| &step.wanted))?,
            overlapped_by: None,
        };
        let command = match self.origin {
            Origin::Rollback(of) => format!("termaxa rollback {of}"),
            Origin::Undo { .. } => "termaxa undo".to_owned(),
            _ => "termaxa ripcord pull".to_owned(),
        };
        let backup =
            Backup::of(id, self.origin, &command, &snapshot.roots, writer.value(&snapshot)?);
        let pending =
            (!self.parts.is_empty()).then(|| writer.guarded_value(&self.parts)).transpose()?;
        Ok(Backup { outcome: Some(outcome), parts, pending, stored: writer.commit()?, ..backup })
    }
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

    fn restore_lock(&self) -> Result<Lock> {
        Lock::exclusive(&self.folder.join("restore.lock"), disk::patiently())
    }
}

impl Journal {
    fn new(safety: BackupId, steps: Vec<Step>, project: &Path) -> Self {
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
                    anchors.push(Spot::new(above, project));
                    anchors.len() - 1
                });
                anchor_of.insert(at, *anchor);
            }
        }
        let locked = |path: PathBuf| {
            let mode = sys::stat(&path).ok()?.mode;
            (mode & 0o300 != 0o300).then(|| (Spot::new(&path, project), mode))
        };
        let unlocked = directories.into_keys().filter_map(locked).collect();
        Self { safety, phase: Phase::Staging, steps, anchors, anchor_of, unlocked }
    }

    pub(super) fn staging_folder(&self, anchor: &Spot, project: &Path) -> PathBuf {
        anchor.path(project).join(format!(".termaxa-{}", self.safety))
    }

    /// Where a step's new entry waits.
    pub(super) fn staged(&self, step: usize, project: &Path) -> Option<PathBuf> {
        let anchor = self.anchors.get(*self.anchor_of.get(&step)?)?;
        Some(self.staging_folder(anchor, project).join(step.to_string()))
    }

    fn enter(&mut self, phase: Phase, store: &Store) -> Result<()> {
        self.phase = phase;
        format::save(&store.journal(self.safety), self, Durability::Synced)
    }

    fn complete(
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

    fn abandon(&mut self, store: &Store, objects: &Objects<'_>) -> Result<()> {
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
