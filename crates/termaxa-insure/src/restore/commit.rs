//! Moves what was staged into place. Every step can be run again after a crash, and none touches an
//! entry that is not the one that was planned for and insured.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use filetime::FileTime;

use super::journal::Journal;
use super::plan::{Ancestry, How, Step};
use crate::disk::{self, change, change_entry};
use crate::error::{At, Result};
use crate::stored::{Body, FileType, Node};
use crate::sys::{self, held};
use crate::take::is_missing;

/// What the owner needs in order to work in a directory.
const OPEN: u32 = 0o700;

impl Journal {
    /// Returns the paths that were left because they have changed since the plan.
    pub(super) fn commit(&self, project: &Path) -> Result<Vec<PathBuf>> {
        let steps: Vec<_> = self.steps.iter().map(|step| (step.spot.path(project), step)).collect();
        let mut overtaken = BTreeSet::new();
        self.unlock(project)?;

        let mut ancestry = Ancestry::default();
        for (path, step) in steps.iter().rev().filter(|(_, step)| step.clears_first()) {
            if ancestry.first_gap(path).is_none() && !clear(path, step)? {
                overtaken.insert(path.clone());
            }
        }
        let (mut ancestry, mut directories) = (Ancestry::default(), Vec::new());
        // Mending a file changes it under all its names, so that waits until they have been checked.
        let mut in_order: Vec<_> = steps.iter().enumerate().collect();
        in_order.sort_by_key(|(_, (_, step))| step.mends_a_file());
        for (at, (path, step)) in in_order {
            let Some(wanted) = &step.wanted else { continue };
            let is_done = make_way(path, step, &mut ancestry)?
                && match self.staged(at, project) {
                    Some(staged) => place(&staged, path, step, wanted)?,
                    None if wanted.is_directory() => open_directory(path, wanted)?,
                    None => retouch(path, step, wanted)?,
                };
            if !is_done {
                overtaken.insert(path.clone());
            } else if wanted.is_directory() {
                directories.push((path, wanted));
            }
        }
        self.clear(project)?;
        let parents: BTreeSet<_> = steps.iter().filter_map(|(path, _)| path.parent()).collect();
        for parent in parents.into_iter().filter(|parent| fs::read_dir(parent).is_ok()) {
            disk::sync_folder(parent)?;
        }
        // Last and from the bottom up, since a directory's mode may shut it.
        directories.into_iter().rev().try_for_each(|(path, node)| set_attributes(path, node))?;
        Ok(overtaken.into_iter().collect())
    }

    pub(super) fn unlock(&self, project: &Path) -> Result<()> {
        self.set_modes(project, OPEN)
    }

    /// Removes the staging folders, and shuts the directories that were opened.
    pub(super) fn clear(&self, project: &Path) -> Result<()> {
        for anchor in &self.anchors {
            disk::remove_tree(&self.staging_folder(anchor, project))?;
        }
        self.set_modes(project, 0)
    }

    fn set_modes(&self, project: &Path, extra: u32) -> Result<()> {
        for (spot, mode) in &self.unlocked {
            let path = spot.path(project);
            let differs =
                sys::stat(&path).is_ok_and(|now| now.is_directory() && now.mode != mode | extra);
            if differs && Ancestry::default().first_gap(&path).is_none() {
                change(&path, || set_mode(&path, mode | extra))?;
            }
        }
        Ok(())
    }
}

impl Step {
    /// A rename can replace neither a directory, nor anything by a directory.
    fn clears_first(&self) -> bool {
        let makes_directory = self.wanted.as_ref().is_some_and(Node::is_directory);
        self.how == How::Remove
            || self.removes_directory()
            || (self.how == How::Place && makes_directory && self.found.is_some())
    }

    pub(super) fn mends_a_file(&self) -> bool {
        matches!(self.how, How::Refill | How::Retouch)
            && !self.wanted.as_ref().is_some_and(Node::is_directory)
    }

    fn still_finds(&self, path: &Path) -> bool {
        let found = self.found.as_ref().zip(sys::stat(path).ok());
        found.is_some_and(|(found, now)| now.is_still(&found.stat))
    }
}

fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    held::itself(path, |entry| sys::set_mode(entry, mode))
}

fn is_directory(path: &Path) -> bool {
    sys::stat(path).is_ok_and(|stat| stat.is_directory())
}

// Each of the functions that return a `bool` says whether its step is done, now or by an earlier run.

fn clear(path: &Path, step: &Step) -> Result<bool> {
    if !step.still_finds(path) {
        return Ok(step.how != How::Remove || is_missing(path));
    }
    change_entry(path, |path| match step.removes_directory() {
        false => sys::remove_leaf(path).map(|()| true),
        true => match fs::remove_dir(path) {
            Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => Ok(false),
            result => result.map(|()| true),
        },
    })
}

/// Makes the directories above a new entry, and refuses to go through a link.
fn make_way(path: &Path, step: &Step, ancestry: &mut Ancestry) -> Result<bool> {
    while let Some((gap, is_occupied)) = ancestry.first_gap(path) {
        if is_occupied || step.how != How::Place {
            return Ok(false);
        }
        change_entry(gap, |gap| fs::create_dir(gap))?;
    }
    Ok(true)
}

fn place(staged: &Path, path: &Path, step: &Step, wanted: &Node) -> Result<bool> {
    if is_missing(staged) {
        return Ok(true);
    }
    if step.how == How::Refill && sys::stat(path).is_ok_and(|now| now.inode == wanted.stat.inode) {
        return refill(staged, path, step, wanted);
    }
    let is_free = is_missing(path) || (step.still_finds(path) && !is_directory(path));
    if is_free {
        change_entry(path, |path| held::beside(staged, |staged| fs::rename(staged, path)))?;
    }
    Ok(is_free)
}

/// Writing in place is not atomic, so a mark beside the staged copy says that it has begun.
fn refill(staged: &Path, path: &Path, step: &Step, wanted: &Node) -> Result<bool> {
    let begun = staged.with_extension("begun");
    if is_missing(&begun) {
        if !step.still_finds(path) {
            // Another of its names may have been refilled already.
            return Ok(sys::stat(path).at(path)?.is_still(&wanted.stat));
        }
        change_entry(&begun, |begun| fs::File::create_new(begun))?;
    }
    for file in [staged, path] {
        change(file, || set_mode(file, 0o600))?;
    }
    change_entry(path, |path| {
        let (mut from, mut to) =
            (held::beside(staged, sys::open_file)?, sys::open_to_overwrite(path)?);
        let whole = 0..wanted.stat.size;
        let extents = match &wanted.body {
            Body::File { extents: Some(extents), .. } => extents,
            _ => std::slice::from_ref(&whole),
        };
        for extent in extents {
            from.seek(SeekFrom::Start(extent.start))?;
            to.seek(SeekFrom::Start(extent.start))?;
            io::copy(&mut (&mut from).take(extent.end - extent.start), &mut to)?;
        }
        to.set_len(whole.end)?;
        to.sync_data()
    })?;
    set_attributes(path, wanted)?;
    change_entry(staged, |staged| fs::remove_file(staged)).map(|()| true)
}

fn open_directory(path: &Path, wanted: &Node) -> Result<bool> {
    if is_missing(path) {
        change_entry(path, |path| sys::private_folder().create(path))?;
    }
    let is_there = is_directory(path);
    if is_there {
        change(path, || set_mode(path, wanted.stat.mode | OPEN))?;
    }
    Ok(is_there)
}

fn retouch(path: &Path, step: &Step, wanted: &Node) -> Result<bool> {
    let is_there =
        step.still_finds(path) || sys::stat(path).is_ok_and(|now| now.is_still(&wanted.stat));
    if is_there {
        set_attributes(path, wanted)?;
    }
    Ok(is_there)
}

/// The owner goes before the mode, because changing it clears the set-id bits.
pub(super) fn set_attributes(path: &Path, node: &Node) -> Result<()> {
    let now = sys::stat(path).at(path)?;
    let is_link = now.file_type == FileType::Symlink;
    let modified = FileTime::from_unix_time(node.stat.modified.0, node.stat.modified.1);
    change_entry(path, |entry| {
        if now.owner != node.stat.owner {
            sys::set_owner(entry, node.stat.owner);
        }
        if !is_link && node.omission().is_none() {
            if now.mode & 0o600 != 0o600 {
                set_mode(path, now.mode | 0o600)?;
            }
            sys::set_xattrs(entry, &node.xattrs);
        }
        filetime::set_symlink_file_times(entry, FileTime::now(), modified)?;
        if is_link { Ok(()) } else { set_mode(path, node.stat.mode) }
    })
}
