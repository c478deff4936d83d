//! Which of a call's changes destroyed something that existed nowhere else.
//!
//! The answer decides what the user is told at once, and which backups retention keeps longest.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::{COMPARABLE, FileChange, KnownTargets};
use crate::committed::Committed;
use crate::error::{Result, if_sound};
use crate::history::repository_of;
use crate::objects::{Blob, Objects};
use crate::stored::{Intent, Node, Omission, Owner};
use crate::{Backup, Store, tree};

/// A search for losses among one call's changes.
pub(crate) struct Losses<'a> {
    store: &'a Store,
    objects: &'a Objects<'a>,
    targets: &'a KnownTargets,
    /// The files that the session had created itself.
    own_files: &'a HashSet<PathBuf>,
    deadline: Instant,
    git: OnceCell<Option<Committed>>,
}

/// What the search found.
#[derive(Default)]
pub(crate) struct Found {
    /// How many files' old content only the backup now holds.
    pub(crate) only_copies: usize,
    /// Those of them that nobody expected the call to destroy.
    pub(crate) surprises: Vec<PathBuf>,
    /// Those of which nothing is left, and that the call was known to take.
    pub(crate) foreseen: Vec<PathBuf>,
    /// What the call destroyed unexpectedly, and the backup does not hold.
    pub(crate) unsaved: Vec<PathBuf>,
}

impl<'a> Losses<'a> {
    pub(crate) fn new(
        store: &'a Store,
        objects: &'a Objects<'a>,
        targets: &'a KnownTargets,
        own_files: &'a HashSet<PathBuf>,
        deadline: Instant,
    ) -> Self {
        Self { store, objects, targets, own_files, deadline, git: OnceCell::new() }
    }

    /// Marks the changes that wiped out an only copy. `earlier` are the calls just before this one,
    /// which tell what a build regenerates.
    pub(crate) fn mark(&self, changes: &mut [FileChange], earlier: &[&Backup]) -> Result<Found> {
        let mut arrived_inodes = HashSet::new();
        let mut arrived_contents = HashSet::new();
        for node in changes.iter().flat_map(|change| &change.after) {
            arrived_inodes.insert(node.stat.inode);
            arrived_contents.extend(node.content());
        }
        let mut candidates = Vec::new();
        let mut found = Found::default();
        for change in changes {
            if change.owner == Owner::Outside || self.own_files.contains(&change.path) {
                continue;
            }
            let Some(before) = &change.before else { continue };
            if change.after.is_none() && arrived_inodes.contains(&before.stat.inode) {
                continue;
            }
            if is_unsaved_loss(before, change.after.as_ref()) {
                let is_known = self.targets.covers(&change.path);
                if self.store.linked_copy(before).is_some() {
                    found.only_copies += 1;
                    change.is_only_copy = true;
                    let list = if is_known { &mut found.foreseen } else { &mut found.surprises };
                    list.push(change.path.clone());
                } else if !is_known {
                    found.unsaved.push(change.path.clone());
                }
            }
            let Some(content) = before.content() else { continue };
            if before.stat.size > 0 && !arrived_contents.contains(&content) && !has_grown(change) {
                candidates.push((change, content));
            }
        }
        if candidates.is_empty() {
            return Ok(found);
        }

        let regenerated = self.regenerated_by(earlier)?;
        for (change, content) in candidates {
            let is_known = self.targets.covers(&change.path);
            let is_regenerated =
                change.after.is_some() && !is_known && regenerated.contains(&content);
            if is_regenerated
                || self.is_only_longer(change)
                || change.before.as_ref().is_some_and(|before| self.is_in_git(before))
            {
                continue;
            }
            found.only_copies += 1;
            change.is_only_copy = self.is_wiped(change);
            if change.is_only_copy {
                let list = if is_known { &mut found.foreseen } else { &mut found.surprises };
                list.push(repository_of(&change.path).unwrap_or(&change.path).to_owned());
            }
        }
        found.foreseen.dedup();
        found.surprises.dedup();
        Ok(found)
    }

    /// The contents that earlier commands wrote without being read to: a build's output.
    fn regenerated_by(&self, earlier: &[&Backup]) -> Result<HashSet<Blob>> {
        let mut contents = HashSet::new();
        for backup in earlier {
            if backup.checkpoint && backup.outcome.is_some() && backup.reversal().is_none() {
                let changes = if_sound(self.store.file_changes(backup, self.objects))?;
                let written = changes.into_iter().flatten().filter(|change| !change.is_moved_in);
                contents.extend(written.filter_map(|change| change.after?.content()));
            }
        }
        Ok(contents)
    }

    /// Whether nothing of the file is left. Programs rewrite files all the time, so a file that is
    /// still there counts only if it was emptied or known to be replaced, or has no line left of a
    /// secret or of what gave way to a file from git.
    fn is_wiped(&self, change: &FileChange) -> bool {
        let (Some(before), Some(after)) = (&change.before, &change.after) else { return true };
        if is_log(&change.path) {
            return false;
        }
        if after.stat.size == 0
            || self.targets.has(&change.path, Intent::Write)
            || self.is_discarded(change, after)
        {
            return true;
        }
        if repository_of(&change.path).is_some() {
            return false;
        }
        let (Some(old), Some(new)) = (self.read(before), self.read(after)) else { return false };
        let new_lines: HashSet<&[u8]> = lines(&new).collect();
        let keeps_a_line = lines(&old).any(|line| new_lines.contains(line));
        !keeps_a_line && (tree::is_secret(&change.path) || self.is_in_git(after))
    }

    /// Whether the file still starts with all that it held.
    fn is_only_longer(&self, change: &FileChange) -> bool {
        let (Some(before), Some(after)) = (&change.before, &change.after) else { return false };
        if after.stat.size <= before.stat.size {
            return false;
        }
        let (Some(old), Some(new)) = (self.read(before), self.read(after)) else { return false };
        new.starts_with(&old)
    }

    /// Whether the command was known to put git's version in the file's place.
    fn is_discarded(&self, change: &FileChange, after: &Node) -> bool {
        self.targets.covers(&change.path) && self.is_in_git(after)
    }

    fn is_in_git(&self, file: &Node) -> bool {
        if let Some(remote) = &self.store.remote {
            return self.read(file).is_some_and(|bytes| remote.git_holds(bytes));
        }
        let Some(git) = self.git.get_or_init(|| Committed::open(&self.store.project)) else {
            return false;
        };
        self.read(file).is_some_and(|bytes| git.holds(&bytes))
    }

    /// A file's content, if there is the time to read it.
    fn read(&self, file: &Node) -> Option<Vec<u8>> {
        if file.stat.size > COMPARABLE || Instant::now() >= self.deadline {
            return None;
        }
        self.objects.read(file.content()?).ok()
    }
}

/// Whether the backup left `before` out, and it is now gone or shorter.
fn is_unsaved_loss(before: &Node, after: Option<&Node>) -> bool {
    if matches!(before.omission(), None | Some(Omission::Rebuildable)) {
        return false;
    }
    after.is_none_or(|after| !before.is_directory() && after.stat.size < before.stat.size)
}

/// A log that only grows has lost nothing.
fn has_grown(change: &FileChange) -> bool {
    let (Some(before), Some(after)) = (&change.before, &change.after) else { return false };
    is_log(&change.path) && after.stat.size > before.stat.size
}

pub(crate) fn is_log(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "log")
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty())
}
