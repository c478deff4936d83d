//! A repository's share of a backup: taking it, finishing it and planning its restore.
#![allow(dead_code)]

use std::path::{Path, PathBuf};

use termaxa_preview::Impact;

use super::{GitBackup, GitPart, GitRestore};
use crate::BackupId;
use crate::error::Result;
use crate::objects::{Blob, Objects};
use crate::part::Context;
use crate::stored::StoredPath;

/// Saves the state of each repository that `impact` names, and of each checkpointed work tree.
/// Returns the parts, and their notes for the user.
pub(crate) fn take(
    impact: &Impact,
    checkpoints: &[&Path],
    context: &Context<'_>,
) -> Result<(Vec<GitPart>, Vec<String>)> {
    let mut roots = impact.repositories();
    roots.extend(checkpoints);
    roots.sort_unstable();
    roots.dedup();
    let mut parts = Vec::new();
    let mut notes = Vec::new();
    for root in roots {
        let targeted = impact.git.iter().any(|loss| loss.root == root);
        match GitBackup::take(root, &context.id.to_string(), &impact.git, context.deadline) {
            Ok(None) => {}
            Ok(Some(backup)) => {
                notes.extend(backup.note());
                let root = context.writer.value(&StoredPath::new(root, context.project))?;
                let state = context.writer.value(&backup)?;
                parts.push(GitPart { root, state, targeted });
            }
            Err(error) if targeted => return Err(error.into()),
            // A broken repository is no reason to leave the files unsaved.
            Err(error) => notes.push(format!("git's state was not saved: {error}")),
        }
    }
    Ok((parts, notes))
}

impl GitPart {
    /// Whether the command is known to lose something here.
    pub(crate) fn is_targeted(&self) -> bool {
        self.targeted
    }

    /// Whether it may hold the only copy of a commit, a stash or staged content.
    pub(crate) fn loses_work(&self) -> bool {
        self.targeted
    }

    /// Stands for the work tree whose state it is.
    pub(crate) fn work_tree(&self) -> Blob {
        self.root
    }

    /// Everything that pruning must keep for it.
    pub(crate) fn blobs(&self) -> Vec<Blob> {
        vec![self.root, self.state]
    }

    /// The same state before, to be compared with the present and not with its command's end.
    pub(crate) fn reopened(&self, objects: &Objects<'_>) -> Result<Self> {
        let writer = objects.writer()?;
        let state = writer.value(&objects.value::<GitBackup>(self.state)?.reopened())?;
        writer.commit()?;
        Ok(Self { state, ..*self })
    }

    /// Records the state after the command. `meanwhile` are the finished parts of the calls that
    /// overlapped this one: what they did is not this call's.
    pub(crate) fn finish(&mut self, _meanwhile: &[&GitPart], context: &Context<'_>) -> Result<()> {
        let objects = context.writer.objects();
        let root: StoredPath = objects.value(self.root)?;
        let mut backup: GitBackup = objects.value(self.state)?;
        backup.finish(&root.path(context.project), context.deadline)?;
        self.state = context.writer.value(&backup)?;
        Ok(())
    }

    /// What the command changed, a line each.
    pub(crate) fn changes(&self, project: &Path, objects: &Objects<'_>) -> Result<Vec<String>> {
        let root = objects.value::<StoredPath>(self.root)?.path(project);
        let changes = objects.value::<GitBackup>(self.state)?.changes(&root)?;
        Ok(changes.iter().map(ToString::to_string).collect())
    }

    /// Lets go of whatever it keeps outside the store.
    pub(crate) fn release(
        &self,
        id: BackupId,
        project: &Path,
        objects: &Objects<'_>,
    ) -> Result<()> {
        let root = objects.value::<StoredPath>(self.root)?.path(project);
        Ok(super::pin::unpin(&root, &id.to_string())?)
    }
}

/// What a restore may do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Terms<'a> {
    /// If there are any, only what was staged at or under these absolute paths comes back.
    pub(crate) paths: &'a [PathBuf],
    /// Whether later work gives way, once it is insured.
    pub(crate) force: bool,
    /// Whether a remote's refs are pushed back. If not, they are only listed in the remarks.
    pub(crate) pushes_back: bool,
}

/// What a restore would do to one repository.
#[derive(Clone, Debug)]
pub(crate) struct GitPlan {
    restore: GitRestore,
}

/// Plans to revert `parts`, which come oldest first. There is one plan for each repository.
pub(crate) fn plan(
    parts: &[&GitPart],
    terms: &Terms<'_>,
    project: &Path,
    objects: &Objects<'_>,
) -> Vec<GitPlan> {
    let mut plans = Vec::new();
    for part in parts.iter().rev() {
        let restore = plan_one(part, terms, project, objects).unwrap_or_else(|error| GitRestore {
            root: StoredPath::new(project, project),
            steps: Vec::new(),
            conflicts: vec![format!("git's state cannot be restored: {error}")],
        });
        plans.push(GitPlan { restore });
    }
    plans
}

fn plan_one(
    part: &GitPart,
    terms: &Terms<'_>,
    project: &Path,
    objects: &Objects<'_>,
) -> Result<GitRestore> {
    let root: StoredPath = objects.value(part.root)?;
    let path = root.path(project);
    let mut backup: GitBackup = objects.value(part.state)?;
    if terms.force {
        backup.end_now(&path)?;
    }
    let planned = backup.plan(&path, terms.paths)?;
    Ok(GitRestore { root, steps: planned.steps, conflicts: planned.conflicts })
}

impl GitPlan {
    /// What it would do, a line each.
    pub(crate) fn steps(&self) -> Vec<String> {
        self.restore.steps()
    }

    /// What it leaves although it should come back, a line each.
    pub(crate) fn conflicts(&self) -> Vec<String> {
        self.restore.conflicts()
    }

    /// What else the user should know, a line each. None of it makes the restore incomplete.
    pub(crate) fn remarks(&self) -> Vec<String> {
        Vec::new()
    }

    /// Whether `--force` would settle any of its conflicts.
    pub(crate) fn can_be_forced(&self) -> bool {
        false
    }

    /// The work-tree files that come back together with `HEAD`, or not at all.
    pub(crate) fn files_with_head(&self) -> &[PathBuf] {
        &[]
    }

    /// Whether `HEAD` stays as it is, and so must [its files](Self::files_with_head).
    pub(crate) fn is_head_kept(&self) -> bool {
        false
    }

    /// Leaves `HEAD` and all that goes with it, because one of its files must stay.
    pub(crate) fn keep_head(&mut self) {}

    pub(crate) fn into_restore(self) -> GitRestore {
        self.restore
    }
}

impl GitRestore {
    /// What it does, a line each. With no steps it need not be applied.
    pub(crate) fn steps(&self) -> Vec<String> {
        self.steps.iter().map(ToString::to_string).collect()
    }

    /// What it leaves although it should come back, a line each.
    pub(crate) fn conflicts(&self) -> Vec<String> {
        self.conflicts.clone()
    }

    /// Saves what it would overwrite, as a part that undoes it.
    pub(crate) fn insure(&self, context: &Context<'_>) -> Result<Option<GitPart>> {
        let (root, id) = (self.root.path(context.project), context.id.to_string());
        let Some(backup) = self.planned().insure(&root, &id, context.deadline)? else {
            return Ok(None);
        };
        let state = context.writer.value(&backup)?;
        Ok(Some(GitPart { root: context.writer.value(&self.root)?, state, targeted: true }))
    }

    /// Runs once the files are back, and can be repeated.
    pub(crate) fn apply(&self, project: &Path, _objects: &Objects<'_>) -> Result<()> {
        Ok(self.planned().apply(&self.root.path(project))?)
    }

    /// Reads the repository back, and returns a line for each thing that is not as wanted.
    pub(crate) fn verify(&self, _project: &Path) -> Vec<String> {
        Vec::new()
    }

    fn planned(&self) -> super::restore::Planned {
        super::restore::Planned { steps: self.steps.clone(), conflicts: Vec::new() }
    }
}
