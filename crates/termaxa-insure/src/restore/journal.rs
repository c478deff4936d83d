//! The journal, which lets the next run finish a restore or put things back.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::ancestry::Ancestry;
use super::report::shown;
use super::{Leftover, Obstacle, Selection, verify};
use crate::disk::{self, Durability, Lock};
use crate::error::Result;
use crate::objects::Objects;
use crate::stored::{Action, Journal, PartRestore, Phase, Step, StoredPath, format};
use crate::tree::MAX_PATH;
use crate::{BackupId, Origin, Restored, Store, sys};

/// The bits of a directory's mode without which its owner cannot change its entries.
const WRITABLE: u32 = 0o300;
/// More than the bytes that a staging folder and a step's number add to a path.
const STAGING_NAMES: usize = 64;

/// What to do when a step fails.
#[derive(Clone, Copy)]
pub(super) enum OnFailure {
    PutBack,
    /// This restore is itself putting things back, so there is nothing left to try.
    GiveUp,
}

impl Store {
    /// Settles any restore that was cut short, and returns those that it finished. One that had not
    /// yet touched anything is dropped.
    pub fn recover(&self) -> Result<Vec<Restored>> {
        let mut finished = Vec::new();
        if self.interrupted()?.is_empty() {
            return Ok(finished);
        }
        let _alone = self.restore_lock()?;
        let objects = self.objects(disk::patiently())?;
        for id in self.interrupted()?.into_iter().rev() {
            let Some(mut journal) = format::load::<Journal>(&self.journal(id))? else { continue };
            match journal.phase {
                Phase::Staging => journal.abandon(self, &objects)?,
                Phase::Reverting => journal.put_back(self)?,
                Phase::Committing => {
                    let mut failures = journal.complete(self, &objects, OnFailure::PutBack)?;
                    let parts = journal.parts(self, &objects)?;
                    verify::read_back(
                        &journal.steps,
                        &parts,
                        &mut failures,
                        &self.project,
                        &objects,
                    );
                    finished.push(Restored {
                        safety: id,
                        is_complete: failures.is_empty(),
                        failures,
                    });
                }
            }
        }
        Ok(finished)
    }

    /// The safety backups of restores that are under way or were cut short, oldest first.
    pub(crate) fn interrupted(&self) -> Result<Vec<BackupId>> {
        BackupId::all_in(&self.folder.join("journals"))
    }

    fn journal(&self, safety: BackupId) -> PathBuf {
        self.folder.join("journals").join(safety.to_string())
    }

    pub(super) fn restore_lock(&self) -> Result<Lock> {
        Lock::exclusive(&self.folder.join("restore.lock"), disk::patiently())
    }
}

impl Journal {
    /// Chooses where each step's entry is staged: in the nearest directory above it that stays. A
    /// directory that is made anew is staged with all that is in it, and so takes one rename.
    pub(super) fn new(safety: BackupId, steps: Vec<Step>, project: &Path) -> Self {
        let mut ancestry = Ancestry::default();
        let mut made_anew = HashSet::new();
        let mut directories = BTreeMap::<PathBuf, Option<usize>>::new();
        let mut anchors = Vec::new();
        let mut anchor_of = HashMap::new();
        let stages_directories = steps.iter().all(|step| has_room_to_be_staged(step, project));
        for (position, step) in steps.iter().enumerate() {
            let path = step.path.path(project);
            if step.makes_directory() {
                made_anew.insert(path.clone());
            }
            let is_in_a_new_directory =
                path.parent().is_some_and(|above| made_anew.contains(above));
            match &step.action {
                Action::Retouch => continue,
                Action::Place if stages_directories && is_in_a_new_directory => continue,
                Action::MoveFrom(source) => {
                    if let Some(directory) = source.path(project).parent() {
                        directories.entry(directory.to_owned()).or_default();
                    }
                }
                _ => {}
            }
            let top =
                path.ancestors().filter(|above| made_anew.contains(*above)).last().unwrap_or(&path);
            let top = ancestry.first_gap(top).map_or(top, |gap| gap.path());
            let Some(directory) = top.parent() else { continue };
            let anchor = directories.entry(directory.to_owned()).or_default();
            if step.staged_node().is_some() || (stages_directories && step.makes_directory()) {
                let anchor = anchor.get_or_insert_with(|| {
                    anchors.push(StoredPath::new(directory, project));
                    anchors.len() - 1
                });
                anchor_of.insert(position, *anchor);
            }
        }
        let mut unlocked = Vec::new();
        for directory in directories.into_keys() {
            if let Ok(stat) = sys::stat(&directory)
                && stat.mode & WRITABLE != WRITABLE
            {
                unlocked.push((StoredPath::new(&directory, project), stat.mode));
            }
        }
        Self { safety, phase: Phase::Staging, steps, anchors, anchor_of, unlocked }
    }

    pub(super) fn staging_folder(&self, anchor: &StoredPath, project: &Path) -> PathBuf {
        anchor.path(project).join(format!(".termaxa-{}", self.safety))
    }

    /// Where the new entry of each step waits, if it has one.
    pub(super) fn staged_paths(&self, project: &Path) -> Vec<Option<PathBuf>> {
        let mut paths = Vec::with_capacity(self.steps.len());
        let mut directories = HashMap::<PathBuf, PathBuf>::new();
        for (position, step) in self.steps.iter().enumerate() {
            let path = step.path.path(project);
            let mut staged = None;
            if let Some(anchor) = self.anchor_of.get(&position).and_then(|at| self.anchors.get(*at))
            {
                staged = Some(self.staging_folder(anchor, project).join(position.to_string()));
            } else if step.action == Action::Place
                && let Some((parent, name)) = path.parent().zip(path.file_name())
            {
                staged = directories.get(parent).map(|directory| directory.join(name));
            }
            if let Some(staged) = &staged
                && step.makes_directory()
            {
                directories.insert(path, staged.clone());
            }
            paths.push(staged);
        }
        paths
    }

    pub(super) fn enter(&mut self, phase: Phase, store: &Store) -> Result<()> {
        self.phase = phase;
        format::save(&store.journal(self.safety), self, Durability::Synced)
    }

    /// Makes the staged changes and those to the parts, and returns what could not be done.
    pub(super) fn complete(
        &mut self,
        store: &Store,
        objects: &Objects<'_>,
        on_failure: OnFailure,
    ) -> Result<Vec<Leftover>> {
        let result = self.commit_files_and_parts(store, objects);
        // The first error is the one to report. If cleaning up fails, the journal stays for the next run.
        match (&result, on_failure) {
            (Ok(_), _) => self.close(store)?,
            (Err(_), OnFailure::PutBack) => {
                _ = self.enter(Phase::Reverting, store).and_then(|()| self.put_back(store));
            }
            (Err(_), OnFailure::GiveUp) => {
                _ = self.clear(&store.project).and_then(|()| self.close(store));
            }
        }
        result
    }

    fn commit_files_and_parts(
        &self,
        store: &Store,
        objects: &Objects<'_>,
    ) -> Result<Vec<Leftover>> {
        let project = &store.project;
        let mut failures = Vec::new();
        for path in self.commit(project)? {
            failures.push(Leftover { what: shown(&path, project), why: Obstacle::Overtaken });
        }
        for part in self.parts(store, objects)? {
            match (part.apply(project, objects), &part) {
                (Ok(()), _) => {}
                // A database changes in one transaction, so the rest can stand without it.
                (Err(error), PartRestore::Database(database)) => {
                    let what = format!("{} was not restored: {error}", database.backup.name);
                    failures.push(Leftover::explained(what));
                }
                (Err(error), _) => return Err(error),
            }
        }
        Ok(failures)
    }

    fn parts(&self, store: &Store, objects: &Objects<'_>) -> Result<Vec<PartRestore>> {
        match store.load(self.safety)?.and_then(|safety| safety.pending) {
            Some(pending) => objects.value(pending),
            None => Ok(Vec::new()),
        }
    }

    pub(super) fn abandon(&mut self, store: &Store, objects: &Objects<'_>) -> Result<()> {
        if self.phase != Phase::Staging {
            self.enter(Phase::Staging, store)?;
        }
        self.clear(&store.project)?;
        store.drop_idle(self.safety, objects)?;
        self.close(store)
    }

    /// This is forced, because a half-made entry looks like later work. All that it overwrites is insured.
    fn put_back(&self, store: &Store) -> Result<()> {
        self.clear(&store.project)?;
        if let Some(safety) = store.load(self.safety)? {
            let forced = Selection { force: true, ..Selection::default() };
            let mut restore = store.plan_rollback(&safety, &forced)?;
            restore.origin = Origin::Undo { of: self.safety, whole: true };
            restore.run(OnFailure::GiveUp)?;
        }
        self.close(store)
    }

    fn close(&self, store: &Store) -> Result<()> {
        disk::remove(&store.journal(self.safety))
    }
}

/// Whether the system can still name the entry when it is inside a staging folder.
fn has_room_to_be_staged(step: &Step, project: &Path) -> bool {
    step.path.path(project).as_os_str().len() + STAGING_NAMES < MAX_PATH
}
