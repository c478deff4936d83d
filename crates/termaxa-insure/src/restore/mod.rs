//! Restoring: plan against the present, insure what will be overwritten, stage, and commit.

mod apply;
mod commit;
mod journal;
mod plan;
mod stage;
mod undo;

use std::fmt;
use std::path::{Path, PathBuf};

pub(crate) use plan::Terms;
use plan::{How, Step};
pub use undo::Undo;

use crate::changes::Intents;
use crate::error::{Result, if_sound};
use crate::history::repository_of;
use crate::objects::Objects;
use crate::part::{Part, PartRestore};
use crate::stored::{Node, Root, Snapshot};
use crate::take::is_missing;
use crate::tree::Delta;
use crate::{Backup, Omission, Origin, Store, disk};

/// What to restore of a backup.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    /// Only these absolute paths and what is below them. Empty means no such limit.
    pub paths: Vec<PathBuf>,
    /// Overwrite later work too. It is insured first, like everything that a restore overwrites.
    pub force: bool,
    /// Not only what the command changed, but all that differs from the backup now.
    pub everything: bool,
}

/// What a restore would do. Nothing in the project has been touched yet.
#[derive(Debug)]
pub struct Restore<'a> {
    store: &'a Store,
    /// Held so that a prune cannot take the data while a person thinks.
    objects: Objects<'a>,
    origin: Origin,
    steps: Vec<Step>,
    skipped: Vec<Skipped>,
    parts: Vec<PartRestore>,
    /// Where files that share an inode with a restored one may still be.
    relatives: Vec<Root>,
    against_present: bool,
}

/// One thing that a restore does to a path.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edit {
    /// The absolute path.
    pub path: PathBuf,
    /// What happens to it.
    pub kind: EditKind,
    /// Whether it is a directory.
    pub is_directory: bool,
}

/// What a restore does to a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EditKind {
    /// It is missing, and comes back.
    Recreate,
    /// What is there gives way to what was.
    Overwrite,
    /// Its mode, owner, attributes or time are put back.
    Retouch,
    /// It is removed.
    Remove,
}

/// A path that differs from the backup and is left as it is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skipped {
    /// The absolute path.
    pub path: PathBuf,
    /// Why.
    pub why: Obstacle,
}

/// Why a path is not restored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Obstacle {
    /// It changed again after the command.
    LaterWork,
    /// The command's end is not known, so this may be someone else's work.
    Unattributed,
    /// A link or a file stands where one of its directories was.
    Blocked,
    /// The backup does not hold it.
    NotSaved(Omission),
    /// What is there now cannot be saved first.
    Uninsurable(Omission),
}

/// What a restore did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Restored {
    /// The backup of what it overwrote, which undoes it.
    pub safety: crate::BackupId,
    /// Paths that changed between the plan and the restore, and were left.
    pub overtaken: Vec<PathBuf>,
}

impl Store {
    /// Plans to revert what a backup's command changed, keeping later work.
    pub fn plan_rollback(&self, backup: &Backup, selection: &Selection) -> Result<Restore<'_>> {
        let objects = self.objects(disk::patiently())?;
        let snapshot: Snapshot = objects.value(backup.before)?;
        let is_gone = backup.checkpoint && is_missing(&self.project);
        let outcome = backup.outcome.filter(|_| !selection.everything && !is_gone);
        let deltas = self.own_deltas(backup.id, &snapshot, outcome, &objects)?;
        let intents = Intents::of(&snapshot, &self.project);
        let is_sure = outcome.is_some() || selection.force || !selection.paths.is_empty();
        let terms = Terms { selection, unsure: (!is_sure).then_some(&intents) };
        let parts = backup.parts.iter().filter(|part| is_sure || part.is_targeted());
        let mut relatives = snapshot.roots;
        if let Origin::Rollback(of) | Origin::Undo { of, .. } = backup.origin
            && let Some(source) = self.load_if_sound(of)?
        {
            relatives.extend(
                if_sound(objects.value::<Snapshot>(source.before))?.unwrap_or_default().roots,
            );
        }
        let origin = Origin::Rollback(backup.id);
        let restore = Restore::plan(self, objects, origin, deltas, &terms, parts)?;
        Ok(Restore { relatives, against_present: outcome.is_none(), ..restore })
    }
}

impl<'a> Restore<'a> {
    pub(crate) fn plan<'p>(
        store: &'a Store,
        objects: Objects<'a>,
        origin: Origin,
        deltas: Vec<Delta>,
        terms: &Terms<'_>,
        parts: impl Iterator<Item = &'p Part>,
    ) -> Result<Self> {
        let (steps, skipped) = plan::steps(store, &objects, deltas, terms)?;
        let parts = parts.map(|part| part.plan(terms.selection, &store.project, &objects));
        let parts = parts.collect::<Result<_>>()?;
        let relatives = Vec::new();
        Ok(Self { store, objects, origin, steps, skipped, parts, relatives, against_present: true })
    }

    /// What it does to files, parents first.
    pub fn edits(&self) -> impl Iterator<Item = Edit> {
        self.steps.iter().map(|step| Edit {
            path: step.spot.path(&self.store.project),
            kind: match (step.how, &step.found) {
                (How::Remove, _) => EditKind::Remove,
                (How::Retouch, _) => EditKind::Retouch,
                (_, None) => EditKind::Recreate,
                (_, Some(_)) => EditKind::Overwrite,
            },
            is_directory: step
                .wanted
                .as_ref()
                .or(step.found.as_ref())
                .is_some_and(Node::is_directory),
        })
    }

    /// Its [edits](Self::edits), with the many inside one `.git` as one.
    pub fn edits_in_brief(&self) -> impl Iterator<Item = Edit> {
        let mut edits: Vec<_> = self.edits().collect();
        edits.dedup_by(|later, first| {
            let shared = repository_of(&first.path).filter(|folder| later.path.starts_with(folder));
            let Some(folder) = shared.map(Path::to_owned) else { return false };
            if first.path != folder {
                (first.path, first.kind, first.is_directory) = (folder, EditKind::Overwrite, true);
            }
            true
        });
        edits.into_iter()
    }

    /// The paths that it leaves, although they differ.
    pub fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }

    /// What it does to repositories and databases, a line each.
    pub fn other_edits(&self) -> Vec<String> {
        self.parts.iter().flat_map(PartRestore::steps).collect()
    }

    /// What it leaves in repositories and databases because of later work, a line each.
    pub fn other_conflicts(&self) -> Vec<String> {
        self.parts.iter().flat_map(PartRestore::conflicts).collect()
    }

    /// Whether the backup was compared with the present, and not with the end of its command.
    pub fn is_against_present(&self) -> bool {
        self.against_present
    }

    /// Whether it would do nothing.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.other_edits().is_empty()
    }

    /// Whether it reverts all that the command is known to have changed.
    pub fn is_complete(&self) -> bool {
        self.skipped.iter().all(|skipped| skipped.why == Obstacle::Unattributed)
            && self.other_conflicts().is_empty()
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LaterWork => f.write_str("changed again after the command"),
            Self::Unattributed => f.write_str("may be later work"),
            Self::Blocked => f.write_str("a link or a file stands where its directory was"),
            Self::NotSaved(why) => write!(f, "not in the backup: {why}"),
            Self::Uninsurable(why) => write!(f, "what is there now cannot be saved first: {why}"),
        }
    }
}
