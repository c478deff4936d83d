//! Writes every restored file beside its place, so that a full disk or a damaged pack stops a
//! restore before it has changed anything.

use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use filetime::FileTime;

use super::ancestry::Ancestry;
use super::commit::set_attributes;
use super::content;
use crate::disk::{self, Durability, change, change_entry};
use crate::error::{Error, Result, if_sound};
use crate::head::Head;
use crate::objects::{Blob, Objects};
use crate::stored::{Action, Body, Journal, Node, Snapshot};
use crate::{Store, parallel, sys};

/// Past this many files or folders, one sync of the file system is quicker than one of each.
pub(super) const FEW: usize = 64;

/// Entries that are staged, and would not yet survive a loss of power.
#[must_use]
pub(super) struct Staged {
    folders: Vec<PathBuf>,
    /// Whether the folders stand for their whole file systems.
    pub(super) syncs_all_at_once: bool,
}

impl Staged {
    pub(super) fn sync(&self) -> Result<()> {
        for folder in &self.folders {
            if self.syncs_all_at_once {
                change(folder, || sys::sync_file_system(folder))?;
            } else {
                disk::sync_folder(folder)?;
            }
        }
        Ok(())
    }
}

impl Journal {
    /// `snapshots` are where the other names of a hard-linked file are looked for.
    pub(super) fn stage(
        &self,
        store: &Store,
        objects: &Objects<'_>,
        snapshots: &[Blob],
    ) -> Result<Staged> {
        let project = &store.project;
        self.unlock(project)?;
        let mut folders: Vec<_> =
            self.anchors.iter().map(|anchor| self.staging_folder(anchor, project)).collect();
        for folder in &folders {
            change_entry(folder, |folder| sys::private_folder().create(folder))?;
            // If a crash leaves the folder behind, `git add -A` must not take its copies.
            let ignore_file = folder.join(".gitignore");
            change(&ignore_file, || sys::held::create(&ignore_file)?.write_all(b"*\n"))?;
        }

        let mut first_names = self.surviving_names(store, objects, snapshots)?;
        let mut copies = Vec::new();
        let mut links = Vec::new();
        let mut directories = Vec::new();
        let linked_files = self.linked_files();
        for (step, staged) in self.steps.iter().zip(self.staged_paths(project)) {
            let Some(staged) = staged else { continue };
            let Some(node) = step.staged_node() else {
                change_entry(&staged, |staged| sys::private_folder().create(staged))?;
                directories.push(staged);
                continue;
            };
            // The last name that a command removed no longer had others, and is still the same file.
            if step.action == Action::Place
                && linked_files.contains(&(node.stat.inode, node.content()))
            {
                if let Some(first) = first_names.get(&node.stat.inode) {
                    links.push((first.clone(), node, staged));
                    continue;
                }
                first_names.insert(node.stat.inode, staged.clone());
            }
            copies.push((node, staged));
        }

        let is_many = copies.len() > FEW;
        let syncs_all_at_once = is_many && sys::SYNCS_FILE_SYSTEMS;
        let durability = if syncs_all_at_once { Durability::Cached } else { Durability::Synced };
        parallel::pooled(is_many, || {
            parallel::each(&mut copies, FEW, &|(node, path)| {
                create(node, path, objects, durability)
            })
        })?;
        for (first, node, path) in links {
            link(&first, node, &path, objects)?;
        }
        if !syncs_all_at_once {
            folders.append(&mut directories);
        }
        Ok(Staged { folders, syncs_all_at_once })
    }

    /// The inode and content of each file that comes back and had another name.
    fn linked_files(&self) -> HashSet<(u64, Option<Blob>)> {
        let nodes = self.steps.iter().filter_map(|step| step.staged_node());
        nodes
            .filter(|node| node.stat.linked)
            .map(|node| (node.stat.inode, node.content()))
            .collect()
    }

    /// For each hard-linked file that comes back, another of its names that has the same content.
    fn surviving_names(
        &self,
        store: &Store,
        objects: &Objects<'_>,
        snapshots: &[Blob],
    ) -> Result<HashMap<u64, PathBuf>> {
        let linked =
            self.steps.iter().filter_map(|step| step.staged_node()).filter(|node| node.stat.linked);
        let wanted: HashMap<u64, &Node> = linked.map(|node| (node.stat.inode, node)).collect();
        let mut names = HashMap::new();
        if wanted.is_empty() {
            return Ok(names);
        }
        // A file that is mended where it stands is right by the end, unless it stands in for another.
        let mut stand_ins = HashSet::new();
        for step in self.steps.iter().filter(|step| step.mends_a_file()) {
            let (Some(now), Some(wanted)) = (&step.found, &step.wanted) else { continue };
            if now.stat.inode == wanted.stat.inode {
                names.insert(now.stat.inode, step.path.path(&store.project));
            } else {
                stand_ins.insert(now.stat.inode);
            }
        }

        let mut roots = Head::stored_roots(store)?;
        for snapshot in snapshots {
            roots.extend(if_sound(objects.value::<Snapshot>(*snapshot))?.unwrap_or_default().roots);
        }
        let mut ancestry = Ancestry::default();
        let mut visit = |path: &Path, node: &Node| {
            if let Some(wanted) = wanted.get(&node.stat.inode)
                && !stand_ins.contains(&node.stat.inode)
                && ancestry.first_gap(path).is_none()
                && is_intact(path, wanted, objects)
            {
                names.insert(node.stat.inode, path.to_owned());
            }
            true
        };
        for root in roots {
            let Some(node) = &root.node else { continue };
            let path = root.spot.path(&store.project);
            visit(&path, node);
            if_sound(node.walk(&path, objects, &mut visit))?;
        }
        Ok(names)
    }
}

/// Whether `path` is still that very file, with the same content and permissions.
fn is_intact(path: &Path, wanted: &Node, objects: &Objects<'_>) -> bool {
    let Ok(now) = sys::stat(path) else { return false };
    now.inode == wanted.stat.inode
        && now.mode == wanted.stat.mode
        && sys::open_file(path).is_ok_and(|file| sys::xattrs(&file) == wanted.xattrs)
        && content::is_at(path, wanted, objects).unwrap_or(false)
}

fn link(first: &Path, node: &Node, path: &Path, objects: &Objects<'_>) -> Result<()> {
    let linked =
        change_entry(path, |path| sys::held::beside(first, |first| fs::hard_link(first, path)));
    match linked {
        // Its other name is on another file system now, or this one has no hard links.
        Err(Error::Io { .. }) => create(node, path, objects, Durability::Synced),
        linked => linked,
    }
}

fn create(node: &Node, path: &Path, objects: &Objects<'_>, durability: Durability) -> Result<()> {
    match &node.body {
        Body::File { .. } => {
            let file = change(path, || sys::held::create(path))?;
            content::write(node, &file, path, objects)?;
            if durability == Durability::Synced {
                change(path, || sys::sync_ahead_of_folder(&file))?;
            }
            if sys::is_owned_by(&file, node.stat.owner) && sys::xattrs(&file) == node.xattrs {
                // Most files need only these two, which are several times quicker through the handle.
                return change(path, || set_time_and_mode(&file, node));
            }
        }
        Body::Symlink { target, to_directory } => {
            change_entry(path, |path| sys::symlink(target.as_ref(), path, *to_directory))?;
        }
        Body::Directory(_) | Body::Omitted(_) => return Ok(()),
    }
    set_attributes(path, node)
}

fn set_time_and_mode(file: &fs::File, node: &Node) -> io::Result<()> {
    let modified = FileTime::from_unix_time(node.stat.modified.0, node.stat.modified.1);
    filetime::set_file_handle_times(file, None, Some(modified))?;
    sys::set_mode_of(file, node.stat.mode)
}
