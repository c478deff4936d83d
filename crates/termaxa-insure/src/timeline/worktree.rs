//! Which calls belong to the folder that a person is in. Several agents may share one project, each
//! in a worktree of its own, and undoing one must not touch another.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Result, if_sound};
use crate::objects::Objects;
use crate::stored::Owner;
use crate::{Backup, BackupId, Origin, Store, Turn};

/// The top of the work tree that `folder` is in, unless that is above the project.
fn work_tree_around<'a>(folder: &'a Path, project: &'a Path) -> &'a Path {
    let mut inside_the_project = folder.ancestors().take_while(|above| above.starts_with(project));
    inside_the_project.find(|above| above.join(".git").exists()).unwrap_or(project)
}

/// The calls that a person in one folder means.
pub(crate) struct Vicinity {
    /// `None` stands for the whole project.
    top: Option<PathBuf>,
}

/// Tells whether a call in another work tree belongs to a turn here, because the turn made that
/// work tree. Taking the turn back removes it, and so must take what was done inside too.
#[derive(Default)]
pub(super) struct NewWorkTrees(HashMap<(BackupId, String), bool>);

impl NewWorkTrees {
    /// Whether `call` was made in a work tree that `turn` made.
    pub(super) fn hold(
        &mut self,
        call: &Backup,
        turn: &Turn,
        store: &Store,
        objects: &Objects<'_>,
    ) -> Result<bool> {
        let Some(work_tree) = &call.work_tree else { return Ok(false) };
        let key = (turn.id, work_tree.clone());
        if let Some(known) = self.0.get(&key) {
            return Ok(*known);
        }
        let link = store.project.join(work_tree).join(".git");
        let mut has_made_it = false;
        for earlier in turn.calls().filter(|earlier| earlier.outcome.is_some()) {
            let changes = if_sound(store.file_changes(earlier, objects))?.unwrap_or_default();
            has_made_it |= changes.iter().any(|it| it.path == link && it.before.is_none());
        }
        self.0.insert(key, has_made_it);
        Ok(has_made_it)
    }
}

impl Store {
    /// The work tree that `folder` is in, relative to the project. A supervisor does not look.
    pub(crate) fn work_tree_of(&self, folder: &Path) -> Option<String> {
        if self.remote.is_some() {
            return None;
        }
        let top = work_tree_around(folder, &self.project).strip_prefix(&self.project).ok()?;
        Some(top.to_string_lossy().into_owned())
    }

    /// The linked worktree that `path` is in, or else the project.
    pub(crate) fn checkout_of<'a>(&'a self, path: &'a Path) -> &'a Path {
        let mut inside = path.ancestors().take_while(|above| above.starts_with(&self.project));
        inside.find(|above| is_a_linked_worktree(above)).unwrap_or(&self.project)
    }

    /// The checkouts in which these calls were made, or changed a file.
    pub(crate) fn checkouts_used_by(
        &self,
        backups: &[Backup],
        objects: &Objects<'_>,
    ) -> Result<HashSet<PathBuf>> {
        let mut checkouts = HashSet::new();
        for backup in backups.iter().filter(|backup| backup.origin != Origin::RipcordPoint) {
            let made_in = self.project.join(backup.work_tree.as_deref().unwrap_or_default());
            checkouts.insert(self.checkout_of(&made_in).to_owned());
            if backup.origin != Origin::Command || backup.outcome.is_none() {
                continue;
            }
            for change in if_sound(self.file_changes(backup, objects))?.unwrap_or_default() {
                if change.owner != Owner::Outside && change.path.starts_with(&self.project) {
                    checkouts.insert(self.checkout_of(&change.path).to_owned());
                }
            }
        }
        Ok(checkouts)
    }

    pub(crate) fn vicinity(&self, folder: Option<&Path>) -> Vicinity {
        Vicinity { top: folder.map(|folder| work_tree_around(folder, &self.project).to_owned()) }
    }

    /// Whether a backup's call was made in the vicinity, or reached into it from a folder above.
    pub(crate) fn is_in(
        &self,
        vicinity: &Vicinity,
        backup: &Backup,
        objects: &Objects<'_>,
    ) -> Result<bool> {
        if let Some(calls) = &self.only_calls {
            let reverts = backup.reversal().unwrap_or_default().reverts;
            return Ok(calls.contains(&backup.id) || reverts.iter().any(|id| calls.contains(id)));
        }
        let (Some(top), Some(made_in)) = (&vicinity.top, &backup.work_tree) else {
            return Ok(true);
        };
        let made_in = self.project.join(made_in);
        if made_in == *top {
            return Ok(true);
        }
        if made_in.starts_with(top) {
            let is_a_folder_of_repositories = !top.join(".git").exists();
            let mut between = made_in.ancestors().take_while(|above| above != top);
            return Ok(is_a_folder_of_repositories || !between.any(is_a_linked_worktree));
        }
        if !top.starts_with(&made_in) || backup.origin.is_a_turn() {
            return Ok(false);
        }
        Ok(self.file_changes(backup, objects)?.iter().any(|change| change.path.starts_with(top)))
    }
}

/// A submodule has a `.git` file too, but belongs to the work tree around it.
fn is_a_linked_worktree(folder: &Path) -> bool {
    let link = fs::read_to_string(folder.join(".git")).unwrap_or_default();
    Path::new(link.trim()).parent().is_some_and(|parent| parent.ends_with("worktrees"))
}
