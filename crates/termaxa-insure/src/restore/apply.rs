//! Carries out a planned restore, after insuring what it overwrites.

use super::journal::{Journal, Phase};
use super::plan::{How, Step};
use super::{Restore, Restored};
use crate::changes::at_leisure;
use crate::error::Result;
use crate::stored::{Node, Reach, Root, Snapshot};
use crate::{Backup, BackupId, Origin, Outcome, disk, part};

impl Restore<'_> {
    /// Carries it out, all or nothing, after saving what it overwrites.
    pub fn apply(self) -> Result<Restored> {
        let _alone = self.store.restore_lock()?;
        self.run(true)
    }

    pub(super) fn run(mut self, may_revert: bool) -> Result<Restored> {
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
            waited_until: None,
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
