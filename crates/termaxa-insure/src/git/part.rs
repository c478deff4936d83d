//! A repository's share of a backup, from the command's end on.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use termaxa_preview::repo::Repository;

use super::packs::{self, Annex, Losses};
use super::subject::{TRACKING, not_in};
use super::{is_wrecked, pins, unhurried, wording};
use crate::BackupId;
use crate::error::Result;
use crate::objects::{Blob, Objects, Writer};
use crate::part::Context;
use crate::stored::StoredPath;
use crate::stored::git::{
    Change, GitChanges, GitFormat, GitPart, GitRecord, GitState, PinnedBackup, Subject, Value,
};

impl GitPart {
    /// Whether the command is known to lose something here, or a turn's calls to have changed it.
    pub(crate) fn is_targeted(&self) -> bool {
        self.targeted
    }

    /// Whether it may hold the only copy of an edit, a commit, a stash or staged content.
    pub(crate) fn loses_work(&self) -> bool {
        self.targeted || !self.packs.is_empty()
    }

    /// Stands for the work tree whose state it is.
    pub(crate) fn work_tree(&self) -> Blob {
        self.root
    }

    /// The folder of each of the repository's other work trees before the command, by name. The
    /// first release did not note them.
    pub(crate) fn linked_work_trees(
        &self,
        objects: &Objects<'_>,
    ) -> Result<Option<BTreeMap<String, PathBuf>>> {
        let record = self.record(objects)?;
        let Some(details) = record.before.details() else { return Ok(None) };
        let mut tops = BTreeMap::new();
        for (name, entry) in &details.work_trees {
            tops.extend(entry.top().map(|top| (name.clone(), top)));
        }
        Ok(Some(tops))
    }

    /// The files in which the command is known to have changed a setting.
    pub(crate) fn files_of_changed_settings(
        &self,
        project: &Path,
        objects: &Objects<'_>,
    ) -> Result<BTreeSet<PathBuf>> {
        let mut names = BTreeSet::new();
        for subject in self.record(objects)?.changes.unwrap_or_default().into_keys() {
            if let Subject::Setting { file, .. } = subject {
                names.insert(file);
            }
        }
        if names.is_empty() {
            return Ok(BTreeSet::new());
        }
        let repository = Repository::open(&self.location(project, objects)?);
        let Some(repository) = repository.filter(|it| it.is_readable() && !is_wrecked(it)) else {
            return Ok(BTreeSet::new());
        };
        Ok(names.iter().map(|name| repository.common_dir().join(name)).collect())
    }

    /// Everything that pruning must keep for it.
    pub(crate) fn blobs(&self) -> Vec<Blob> {
        [&[self.root, self.state][..], &self.packs].concat()
    }

    /// The same state before, to be compared with the present and not with its command's end.
    pub(crate) fn reopened(&self, objects: &Objects<'_>) -> Result<Self> {
        let mut record = self.record(objects)?;
        record.changes = None;
        record.foreseen.remotes.clear();
        record.foreseen.only_fetches = false;
        let mut reopened = self.clone();
        let writer = objects.writer()?;
        reopened.set_record(&record, &writer)?;
        writer.commit()?;
        Ok(reopened)
    }

    /// Records what the command changed, and saves what it turned out to lose. `meanwhile` are the
    /// finished parts of the calls that overlapped this one: what they did is not this call's.
    pub(crate) fn finish(&mut self, meanwhile: &[&GitPart], context: &Context<'_>) -> Result<()> {
        let objects = context.writer.objects();
        let mut record = self.record(objects)?;
        let mut changes = GitChanges::new();
        if let Some(repository) = self.open(&record, context.project, objects)? {
            let now = record.before.capture_again(&repository, self.index_stamp)?;
            changes = self.changes_until(&record, &now, &repository, objects, context.deadline)?;
            let losses = record.losses(&changes, &now, &repository);
            // If git fails here the objects are still in the repository, and the changes are known.
            if let Ok(pack) = losses.pack(&repository, context.deadline) {
                self.packs.extend(pack.map(|it| packs::store(it, context.writer)).transpose()?);
                record.saved.extend(losses.all_tips());
            }
            for other in meanwhile {
                // One that cannot be read leaves its changes to this call.
                if let Ok(theirs) = other.changes_in(&repository, context.project, objects) {
                    record.disown(&mut changes, &theirs);
                }
            }
        }
        record.changes = Some(changes);
        self.set_record(&record, context.writer)
    }

    /// Like [`Self::finish`], from the `ended` record that a supervised agent's side has worked out.
    pub(crate) fn finish_as(
        &mut self,
        ended: GitRecord,
        meanwhile: &[&GitPart],
        writer: &Writer<'_>,
    ) -> Result<()> {
        let objects = writer.objects();
        let mut record = self.record(objects)?;
        let mut changes = ended.changes.unwrap_or_default();
        for other in meanwhile.iter().filter(|other| other.root == self.root) {
            if let Ok(GitRecord { changes: Some(theirs), .. }) = other.record(objects) {
                record.disown(&mut changes, &theirs);
            }
        }
        record.saved = ended.saved;
        record.changes = Some(changes);
        self.set_record(&record, writer)
    }

    /// What the command changed, a line each.
    pub(crate) fn changes(&self, project: &Path, objects: &Objects<'_>) -> Result<Vec<String>> {
        let record = self.record(objects)?;
        let place = self.place(&record, project, objects)?;
        Ok(wording::steps(&self.changes_so_far(&record, project, objects)?, &place))
    }

    /// Lets go of whatever it keeps outside the store.
    pub(crate) fn release(
        &self,
        id: BackupId,
        project: &Path,
        objects: &Objects<'_>,
    ) -> Result<()> {
        if self.format == GitFormat::Pinned
            && let Some(repository) = Repository::open(&self.location(project, objects)?)
        {
            pins::delete(&repository, &pins::of(&repository, id)?)?;
        }
        Ok(())
    }

    pub(crate) fn record(&self, objects: &Objects<'_>) -> Result<GitRecord> {
        match self.format {
            GitFormat::Packed => objects.value(self.state),
            GitFormat::Pinned => {
                let backup: PinnedBackup = objects.value(self.state)?;
                Ok(backup.into_record(self, objects.value(self.root)?))
            }
        }
    }

    pub(super) fn set_record(&mut self, record: &GitRecord, writer: &Writer<'_>) -> Result<()> {
        self.state = writer.value(record)?;
        self.format = GitFormat::Packed;
        Ok(())
    }

    pub(crate) fn location(&self, project: &Path, objects: &Objects<'_>) -> Result<PathBuf> {
        Ok(objects.value::<StoredPath>(self.root)?.path(project))
    }

    /// How a line about it starts.
    pub(super) fn place(
        &self,
        record: &GitRecord,
        project: &Path,
        objects: &Objects<'_>,
    ) -> Result<String> {
        let top = match &record.work_tree {
            Some(work_tree) => work_tree.path(project),
            None => self.location(project, objects)?,
        };
        Ok(wording::place(&top, project))
    }

    /// The repository, with the work tree that the command used if that is still there.
    pub(super) fn open(
        &self,
        record: &GitRecord,
        project: &Path,
        objects: &Objects<'_>,
    ) -> Result<Option<Repository>> {
        let found = Repository::open(&self.location(project, objects)?);
        // What is left of a wrecked one comes back as files, from the checkpoint's spare copy.
        let Some(found) = found.filter(Repository::is_readable) else { return Ok(None) };
        match record.work_tree.as_ref().map(|top| top.path(project)) {
            Some(top) if top != found.root() && top.is_dir() => Ok(found.with_work_tree(&top)),
            _ => Ok(Some(found)),
        }
    }

    /// What the command changed. If its end was never seen, what has changed since it began.
    pub(super) fn changes_so_far(
        &self,
        record: &GitRecord,
        project: &Path,
        objects: &Objects<'_>,
    ) -> Result<GitChanges> {
        if let Some(changes) = &record.changes {
            return Ok(changes.clone());
        }
        let Some(repository) = self.open(record, project, objects)? else {
            return Ok(GitChanges::new());
        };
        let now = GitState::capture(&repository)?;
        self.changes_until(record, &now, &repository, objects, unhurried())
    }

    fn changes_until(
        &self,
        record: &GitRecord,
        now: &GitState,
        repository: &Repository,
        objects: &Objects<'_>,
        deadline: Instant,
    ) -> Result<GitChanges> {
        if record.before.belongs_to(repository) {
            return Ok(record.changes_until(now, repository, deadline)?);
        }
        let annex = Annex::with_packs(repository, &self.packs, objects, deadline)?;
        let commit = Vec::from_iter(record.before.head.commit.clone());
        // Then this is another repository: the first was deleted, and comes back as files.
        if !packs::has_whole(&annex.repository, &commit, deadline) {
            return Ok(GitChanges::new());
        }
        Ok(record.changes_until(now, &annex.repository, deadline)?)
    }

    /// Those of its recorded changes that show in `repository`.
    fn changes_in(
        &self,
        repository: &Repository,
        project: &Path,
        objects: &Objects<'_>,
    ) -> Result<GitChanges> {
        let own = Repository::open(&self.location(project, objects)?);
        let Some(own) = own.filter(|own| own.common_dir() == repository.common_dir()) else {
            return Ok(GitChanges::new());
        };
        let mut changes = self.record(objects)?.changes.unwrap_or_default();
        if own.git_dir() != repository.git_dir() {
            changes.retain(|subject, _| !subject.is_per_work_tree());
        }
        Ok(changes)
    }
}

impl GitRecord {
    /// What the command lost, beyond what was saved before it.
    pub(super) fn losses(
        &self,
        changes: &GitChanges,
        now: &GitState,
        repository: &Repository,
    ) -> Losses {
        let mut losses = Losses::of(changes, &self.before, &now.refs, repository).less(&self.saved);
        if self.saved.is_empty() {
            return losses;
        }
        // The earlier pack left out what the tracking refs reached, so those count now too.
        for (name, tip) in self.before.refs.iter().filter(|(name, _)| name.starts_with(TRACKING)) {
            let is_rewritten =
                now.refs.get(name).is_some_and(|new| new != tip && !repository.reaches(new, tip));
            if is_rewritten && !self.saved.contains(tip) {
                losses.tips.insert(tip.clone());
            }
        }
        losses.keep_refs(&now.refs);
        losses
    }

    /// Takes another call's changes out of `ours`. What this command was known to do stays its own,
    /// for the other call has then merely watched it happen.
    fn disown(&self, ours: &mut GitChanges, theirs: &GitChanges) {
        for (subject, their) in theirs {
            let Some(our) = ours.get_mut(subject) else { continue };
            if self.foreseen.covers(subject) {
                continue;
            }
            if *subject == Subject::Stashes {
                disown_stashes(our, their);
            } else if their.from.agrees_with(&our.from) {
                our.from = their.to.clone();
            } else if their.to.agrees_with(&our.to) {
                our.to = their.from.clone();
            }
        }
        ours.retain(|_, change| !change.from.agrees_with(&change.to));
    }
}

fn disown_stashes(ours: &mut Change<Value>, theirs: &Change<Value>) {
    let Change { from: Value::Stashes(their_from), to: Value::Stashes(their_to) } = theirs else {
        return;
    };
    if let Change { from: Value::Stashes(from), to: Value::Stashes(to) } = ours {
        *from = not_in(from, &not_in(their_from, their_to));
        *to = not_in(to, &not_in(their_to, their_from));
    }
}
