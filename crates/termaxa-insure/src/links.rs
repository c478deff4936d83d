//! A second name for each file that a backup is too small to copy.
//!
//! Just before the command runs, such a file gets a clone in the store, or a hard link where the disk
//! cannot clone. Neither takes time or room. When the command ends, the links of the files that still
//! stand are removed, so that deleting one later frees its disk. The rest stay with the backup, and a
//! restore renames them back. A hard link survives a delete or a replacement, but not a write in place.
//! So only a clone counts as a copy of a file that the command is known to destroy.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use filetime::FileTime;
use serde::{Deserialize, Serialize};

use crate::committed::Committed;
use crate::disk::{self, Durability};
use crate::error::{Result, if_present};
use crate::objects::Objects;
use crate::stored::{FileType, Node, Omission, Reach, Root, Stat, StoredPath, format};
use crate::tree::{MANY_LEFT_OUT, Targets, is_secret};
use crate::{Backup, BackupId, Store, sys};

/// The file, beside a backup's links, that says what they stand for.
const LIST: &str = "list";

/// A file as it was when it was linked.
#[derive(Serialize, Deserialize)]
pub(crate) struct Original {
    path: StoredPath,
    pub(crate) stat: Stat,
}

/// How a file may get its second name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Means {
    Clone,
    CloneOrHardLink,
}

/// Whether a store in `state_root` can keep a clone of `file`. A clone is not encrypted, so no secret gets one.
pub fn can_clone(file: &Path, state_root: &Path) -> bool {
    // The state folder may be yet to be made.
    let Some(folder) = state_root.ancestors().find(|folder| folder.is_dir()) else { return false };
    let Ok(trial) = tempfile::tempdir_in(folder) else { return false };
    let clone = trial.path().join("clone");
    !is_secret(file) && sys::open_file(file).and_then(|it| sys::clone_file(&it, &clone)).is_ok()
}

impl Store {
    /// Links what `roots` left out, notes in `backup` how that went, and returns the targets that
    /// were cloned. Nothing at or below a path in `meant_to_go` is linked: a person agrees to lose those.
    pub(crate) fn link_left_out(
        &self,
        backup: &mut Backup,
        roots: &[Root],
        targets: &Targets<'_>,
        meant_to_go: &[&Path],
        objects: &Objects<'_>,
    ) -> Result<HashSet<PathBuf>> {
        let folder = self.links_of(backup.id);
        let git = LazyCell::new(|| Committed::open(&self.project));
        let mut linked = Vec::new();
        let mut cloned_targets = HashSet::new();
        for root in roots {
            let Some(node) = &root.node else { continue };
            let is_checkpoint = root.reach == Reach::Checkpoint;
            // A supervisor must not touch the agent's files, and linking thousands would slow each call.
            if self.remote.is_some() || node.totals().missed > MANY_LEFT_OUT {
                backup.unprotected += if is_checkpoint { node.totals().missed } else { 0 };
                continue;
            }
            for (path, stat) in left_out_for_size(&root.spot.path(&self.project), node, objects)? {
                if meant_to_go.iter().any(|target| path.starts_with(target)) {
                    continue;
                }
                let original = Original { path: StoredPath::new(&path, &self.project), stat };
                let may_be_cloned = targets.covers(&path) && !is_secret(&path);
                if may_be_cloned && link(&path, &stat, &folder, Means::Clone).is_ok() {
                    linked.push(original);
                    cloned_targets.insert(path);
                } else if is_checkpoint
                    && !git.as_ref().is_some_and(|git| git.is_clean(&path, &stat))
                {
                    match link(&path, &stat, &folder, Means::CloneOrHardLink) {
                        Ok(()) => linked.push(original),
                        // The store is on another disk, or this one has no links.
                        Err(_) => backup.unprotected += 1,
                    }
                }
            }
        }
        backup.linked = linked.len() as u64;
        if !linked.is_empty() {
            format::save(&folder.join(LIST), &linked, Durability::Synced)?;
        } else if backup.missed > 0 {
            self.remove_links(backup.id)?;
        }
        Ok(cloned_targets)
    }

    /// The link or clone that holds what `file` held, if the store has one.
    pub(crate) fn linked_copy(&self, file: &Node) -> Option<PathBuf> {
        if file.omission().is_none() || file.stat.file_type != FileType::File {
            return None;
        }
        for id in self.backups_with_links().ok()?.into_iter().rev() {
            // A restore follows no symlink, and the path to the state may have one.
            let Ok(folder) = dunce::canonicalize(self.links_of(id)) else { continue };
            let link = folder.join(name_of(&file.stat));
            if is_intact(&link, &file.stat) {
                return Some(link);
            }
        }
        None
    }

    /// Removes those of a backup's links that hold nothing which the project has lost.
    /// `arrived` are the files that its command left, among which may be one that it only moved.
    pub(crate) fn release_links(&self, id: BackupId, arrived: &[&Node]) -> Result<()> {
        let folder = self.links_of(id);
        let mut keeps_any = false;
        for original in self.originals(id)? {
            let link = folder.join(name_of(&original.stat));
            let has_new_name = arrived.iter().any(|node| node.stat.is_still(&original.stat));
            if !has_new_name && self.is_last_copy(&link, &original) {
                keeps_any = true;
            } else {
                disk::remove(&link)?;
            }
        }
        if keeps_any { Ok(()) } else { self.remove_links(id) }
    }

    /// The files that live on only through a backup's links, and so take room on their account.
    pub(crate) fn held_by_links(&self, id: BackupId) -> Result<Vec<Original>> {
        let folder = self.links_of(id);
        let mut originals = self.originals(id)?;
        originals.retain(|file| self.is_last_copy(&folder.join(name_of(&file.stat)), file));
        Ok(originals)
    }

    pub(crate) fn remove_links(&self, id: BackupId) -> Result<()> {
        let folder = self.links_of(id);
        if folder.exists() {
            if_present(disk::change(&folder, || fs::remove_dir_all(&folder)))?;
        }
        Ok(())
    }

    /// Oldest first.
    pub(crate) fn backups_with_links(&self) -> Result<Vec<BackupId>> {
        BackupId::all_in(&self.folder.join("links"))
    }

    fn is_last_copy(&self, link: &Path, original: &Original) -> bool {
        let path = original.path.path(&self.project);
        let still_stands = sys::stat(&path).is_ok_and(|now| now.is_still(&original.stat));
        // A name that it did not have before is where the command moved it.
        let was_moved = !original.stat.linked && sys::stat(link).is_ok_and(|now| now.linked);
        !still_stands && !was_moved && is_intact(link, &original.stat)
    }

    fn originals(&self, id: BackupId) -> Result<Vec<Original>> {
        Ok(format::load_if_sound(&self.links_of(id).join(LIST))?.unwrap_or_default())
    }

    pub(crate) fn links_of(&self, id: BackupId) -> PathBuf {
        self.folder.join("links").join(id.to_string())
    }
}

fn left_out_for_size(
    top: &Path,
    node: &Node,
    objects: &Objects<'_>,
) -> Result<Vec<(PathBuf, Stat)>> {
    let mut found = Vec::new();
    let mut visit = |path: &Path, node: &Node| {
        if let Some(Omission::OverBudget | Omission::NoSpace | Omission::Deadline) = node.omission()
        {
            found.push((path.to_owned(), node.stat));
        }
        node.totals().missed > 0
    };
    if visit(top, node) {
        node.walk(top, objects, &mut visit)?;
    }
    Ok(found)
}

/// Names one state of one file.
fn name_of(stat: &Stat) -> String {
    let state = [stat.inode, stat.size, stat.modified.0 as u64, stat.modified.1.into()];
    format!("{:016x}", sys::mix(state))
}

fn is_intact(link: &Path, original: &Stat) -> bool {
    sys::stat(link).is_ok_and(|now| now.size == original.size && now.modified == original.modified)
}

fn link(path: &Path, stat: &Stat, folder: &Path, means: Means) -> Result<()> {
    disk::create_folder(folder)?;
    let link = folder.join(name_of(stat));
    // A file with two names in the project comes up twice.
    if is_intact(&link, stat) {
        return Ok(());
    }
    disk::change(&link, || {
        if stat.file_type != FileType::File {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let Err(error) = clone(path, stat, &link) else { return Ok(()) };
        let _ = fs::remove_file(&link);
        if means == Means::Clone { Err(error) } else { fs::hard_link(path, &link) }
    })
}

/// A clone is a file of its own, so it is given what a restore will expect of it.
fn clone(path: &Path, stat: &Stat, link: &Path) -> io::Result<()> {
    let original = sys::open_file(path)?;
    sys::clone_file(&original, link)?;
    if !sys::stat_file(&original)?.is_still(stat) {
        return Err(io::ErrorKind::Interrupted.into());
    }
    sys::set_xattrs(link, &sys::xattrs(&original));
    sys::set_owner(link, stat.owner);
    let modified = FileTime::from_unix_time(stat.modified.0, stat.modified.1);
    sys::set_times(link, FileTime::now(), modified)?;
    sys::set_mode(link, stat.mode)
}
