//! What a call changed, and whose doing each change was.
//!
//! When a call ends, its snapshot is compared with the disk. Each difference gets an owner then,
//! while the evidence is fresh, and the list is stored with the backup. Everything that shows or
//! reverts a call reads that list.

pub(crate) mod authors;
mod calls;
mod compare;
mod finish;
mod losses;
mod owners;
mod targets;
mod users_writes;
mod view;
mod waiting;

use std::path::{Path, PathBuf};

pub(crate) use compare::one_for_each_path;
pub use finish::{Ending, Finished};
pub(crate) use losses::{Losses, is_log};
pub(crate) use targets::KnownTargets;
pub(crate) use view::{COMPARABLE, is_small_file};
pub use view::{Change, ChangeKind, Changes};
pub use waiting::Wait;

use crate::error::Result;
use crate::objects::{Objects, Writer};
use crate::stored::{Node, OutcomeDetail, Owner, Root, Snapshot, StoredChange, StoredPath, Time};
use crate::{Backup, BackupId, Outcome, Store};

/// One entry that changed. A directory's entries have changes of their own.
#[derive(Clone, Debug)]
pub(crate) struct FileChange {
    pub(crate) path: PathBuf,
    pub(crate) before: Option<Node>,
    pub(crate) after: Option<Node>,
    pub(crate) owner: Owner,
    /// Whether `after` is an older file that was moved here from somewhere that is not in the backup.
    pub(crate) is_moved_in: bool,
    /// Whether it wiped out content that now exists only in the backup.
    pub(crate) is_only_copy: bool,
    /// Another call that changed the same path while this one ran, and did so before this change.
    pub(crate) follows: Option<BackupId>,
}

impl FileChange {
    /// A change that the call itself made.
    pub(crate) fn new(path: PathBuf, before: Option<Node>, after: Option<Node>) -> Self {
        Self {
            path,
            before,
            after,
            owner: Owner::Call,
            is_moved_in: false,
            is_only_copy: false,
            follows: None,
        }
    }

    /// Sorts the changes to one path by time, given the backup that has this one. A long call's change
    /// comes straight after the other call that it is known to follow.
    pub(crate) fn position(&self, backup: BackupId) -> (BackupId, bool) {
        (self.follows.unwrap_or(backup), self.follows.is_some())
    }

    pub(crate) fn kind(&self) -> ChangeKind {
        match (&self.before, &self.after) {
            (None, _) => ChangeKind::Created,
            (_, None) => ChangeKind::Deleted,
            (Some(before), Some(after)) if before.same_content(after) => ChangeKind::Attributes,
            (Some(_), Some(_)) => ChangeKind::Modified,
        }
    }

    fn from_stored(stored: StoredChange, project: &Path) -> Self {
        let StoredChange { path, before, after, owner, is_moved_in, is_only_copy, follows } =
            stored;
        Self { path: path.path(project), before, after, owner, is_moved_in, is_only_copy, follows }
    }

    fn to_stored(&self, project: &Path) -> StoredChange {
        let Self { path, before, after, owner, is_moved_in, is_only_copy, follows } = self.clone();
        let path = StoredPath::new(&path, project);
        StoredChange { path, before, after, owner, is_moved_in, is_only_copy, follows }
    }
}

impl Store {
    /// What changed while a backup's command ran, parents first. If the command's end is not known,
    /// this is what has changed since, less what later backups explain.
    pub(crate) fn file_changes(
        &self,
        backup: &Backup,
        objects: &Objects<'_>,
    ) -> Result<Vec<FileChange>> {
        let Some(outcome) = backup.outcome else {
            return self.changes_of_unfinished(backup, objects);
        };
        match outcome.detail {
            OutcomeDetail::Settled { changes: None, .. } => Ok(Vec::new()),
            OutcomeDetail::Settled { changes: Some(blob), .. } => {
                let stored: Vec<StoredChange> = objects.value(blob)?;
                let changes =
                    stored.into_iter().map(|it| FileChange::from_stored(it, &self.project));
                Ok(changes.collect())
            }
            OutcomeDetail::VersionOne { after, overlapped_by, waited_until } => {
                let snapshot: Snapshot = objects.value(backup.before)?;
                let after: Vec<Root> = objects.value(after)?;
                let mut changes = self.compare_snapshots(&snapshot.roots, &after, objects)?;
                let targets = KnownTargets::of(&snapshot, &self.project);
                self.disown_targets_of_later_calls(
                    &mut changes,
                    backup.id,
                    overlapped_by,
                    &targets,
                    objects,
                )?;
                owners::disown_changes_during_wait(&mut changes, backup, waited_until, &targets);
                self.add_unsaved_targets(&mut changes, backup, &snapshot);
                Ok(changes)
            }
        }
    }

    /// Stores `changes`, and counts those that may be the call's own.
    pub(crate) fn outcome_of(
        &self,
        changes: &[FileChange],
        writer: &Writer<'_>,
    ) -> Result<Outcome> {
        let stored: Vec<_> = changes.iter().map(|change| change.to_stored(&self.project)).collect();
        let blob = if stored.is_empty() { None } else { Some(writer.value(&stored)?) };
        let detail = OutcomeDetail::Settled { ended: Time::now(), changes: blob };
        let mut outcome = Outcome {
            created: 0,
            changed: 0,
            deleted: 0,
            other: 0,
            only_copies: 0,
            wiped: 0,
            detail,
        };
        for change in changes.iter().filter(|change| change.owner != Owner::Outside) {
            if change.is_only_copy {
                outcome.wiped += 1;
            }
            match change.kind() {
                ChangeKind::Created => outcome.created += 1,
                ChangeKind::Deleted => outcome.deleted += 1,
                ChangeKind::Modified | ChangeKind::Attributes => outcome.changed += 1,
            }
        }
        Ok(outcome)
    }
}
