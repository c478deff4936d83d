//! Carries out a planned restore, after insuring what it overwrites.

use super::in_use::OpenFiles;
use super::journal::OnFailure;
use super::report::shown;
use super::{Restore, Restored, parents, verify};
use crate::backup::unhurried_budget;
use crate::changes::FileChange;
use crate::error::{Error, Result};
use crate::stored::{Action, Journal, Phase, Reach, Root, Snapshot, Step, StoredPath};
use crate::{Backup, BackupId, disk, parallel, part};

impl Restore<'_> {
    /// Carries it out after saving what it overwrites, and reads the result back. If it fails, what
    /// it had changed is put back.
    pub fn apply(self) -> Result<Restored> {
        let _alone = self.store.restore_lock()?;
        self.check_units_again()?;
        self.run(OnFailure::PutBack)
    }

    /// Notes that an undo was tried and could restore nothing, so that the next goes further back.
    pub fn note_the_attempt(mut self) -> Result<()> {
        self.parts.clear();
        let id = BackupId::next(&self.store.folder, disk::patiently())?;
        self.save_safety_backup(id, &[])?;
        Ok(())
    }

    pub(super) fn run(mut self, on_failure: OnFailure) -> Result<Restored> {
        let store = self.store;
        let id = BackupId::next(&store.folder, disk::patiently())?;
        let mut journal = Journal::new(id, std::mem::take(&mut self.steps), &store.project);
        journal.enter(Phase::Staging, store)?;
        let safety = match self.prepare(&mut journal) {
            Ok(safety) => safety,
            Err(error) => {
                // If this fails too, the journal stays for the next run.
                _ = journal.abandon(store, &self.objects);
                return Err(error);
            }
        };
        let mut failures = journal.complete(store, &self.objects, on_failure)?;
        verify::read_back(
            &journal.steps,
            &self.parts,
            &mut failures,
            &store.project,
            &self.objects,
        );
        // Whoever fixes the cause and runs the undo again means this one, and not the one before.
        if !failures.is_empty()
            && !self.parts.is_empty()
            && let Ok(Some(mut saved)) = store.load(safety.id)
            && let Some(reversal) = &mut saved.reversal
        {
            reversal.has_conflicts = true;
            _ = store.save(&saved, &self.objects);
        }
        // An agent that is not told is better than a restore that reports a failure when it has worked.
        _ = store.leave_notices(&safety, &self.edits);
        let is_complete = self.is_complete() && failures.is_empty();
        Ok(Restored { safety: safety.id, failures, is_complete })
    }

    /// Does all that must be on disk before the first change, and returns the safety backup.
    fn prepare(&self, journal: &mut Journal) -> Result<Backup> {
        let staged = journal.stage(self.store, &self.objects, &self.snapshots)?;
        // A large sync only waits for the disk, so the backup is made meanwhile.
        let (synced, safety) = parallel::pooled(staged.syncs_all_at_once, || {
            parallel::join(
                || staged.sync(),
                || self.save_safety_backup(journal.safety, &journal.steps),
            )
        });
        synced?;
        let safety = safety?;
        journal.enter(Phase::Committing, self.store)?;
        Ok(safety)
    }

    /// A person may think for long. One file that changes meanwhile is simply left, but that would
    /// tear a unit apart.
    fn check_units_again(&self) -> Result<()> {
        let project = &self.store.project;
        let open_files = OpenFiles::default();
        for unit in &self.units {
            let is_overtaken = |step: &Step| {
                let path = step.path.path(project);
                unit.contains(&path) && !unit.is_volatile(&path) && !step.is_as_planned(&path)
            };
            if unit.user(&open_files).is_some() || self.steps.iter().any(is_overtaken) {
                return Err(Error::Overtaken(shown(&unit.top, project)));
            }
        }
        Ok(())
    }

    /// The backup that undoes this restore. Its files were stored when the plan was made.
    fn save_safety_backup(&self, id: BackupId, steps: &[Step]) -> Result<Backup> {
        let store = self.store;
        let project = &store.project;
        let writer = self.objects.writer()?;

        let changes = self.changes_to_files(steps);
        let mut snapshot = Snapshot::default();
        for change in &changes {
            let spot = StoredPath::new(&change.path, project);
            snapshot.roots.push(Root { spot, reach: Reach::Entry, node: change.before.clone() });
        }
        let mut backup =
            Backup::new(id, self.origin, &self.command, &snapshot.roots, writer.value(&snapshot)?);
        drop(snapshot);

        let context =
            part::Context { project, writer: &writer, deadline: unhurried_budget().deadline };
        for part in &self.parts {
            backup.parts.extend(part.insure(&self.parts, &context)?);
        }
        if !self.parts.is_empty() {
            backup.pending = Some(writer.value(&self.parts)?);
        }
        let overwrites_content = |step: &&Step| {
            step.action != Action::Retouch
                && step.found.as_ref().is_some_and(|found| found.content().is_some())
        };
        let mut outcome = store.outcome_of(&changes, &writer)?;
        outcome.other = self.parts.len() as u64;
        outcome.only_copies =
            steps.iter().filter(overwrites_content).count() as u64 + outcome.other;
        backup.outcome = Some(outcome);
        backup.work_tree = self.folder.as_deref().and_then(|folder| store.work_tree_of(folder));
        backup.reversal = Some(self.reversal.clone());
        backup.stored = writer.commit()?;
        store.save(&backup, &self.objects)?;
        Ok(backup)
    }

    /// The restore's own changes, as a command's would be.
    fn changes_to_files(&self, steps: &[Step]) -> Vec<FileChange> {
        let project = &self.store.project;
        let mut changes = parents::made_for(steps, project);
        for step in steps {
            // What is behind a shut directory could not be seen, so there is nothing to go back to.
            if step.found.as_ref().is_some_and(|found| found.stat.inode == 0) {
                continue;
            }
            if let Action::MoveFrom(source) = &step.action {
                changes.push(FileChange::new(source.path(project), step.wanted.clone(), None));
            }
            let mut change =
                FileChange::new(step.path.path(project), step.found.clone(), step.wanted.clone());
            change.is_only_copy = self.overwritten_work.contains(&change.path);
            changes.push(change);
        }
        changes
    }
}
