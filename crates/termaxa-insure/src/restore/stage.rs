//! Writes every restored file beside its place, so that a full disk or a damaged pack stops a
//! restore before it has changed anything.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::commit::set_attributes;
use super::journal::Journal;
use super::plan::{Ancestry, How};
use crate::disk::{self, change, change_entry};
use crate::error::{Error, Result, if_sound};
use crate::head::Head;
use crate::objects::{Blob, Objects};
use crate::stored::{Body, Node, Root};
use crate::{Store, parallel, sys};

/// Past this many files, one sync of the file system is quicker than one of each.
const FEW: usize = 64;

impl Journal {
    pub(super) fn stage(
        &self,
        store: &Store,
        objects: &Objects<'_>,
        relatives: &[Root],
    ) -> Result<()> {
        let project = &store.project;
        self.unlock(project)?;
        let folders: Vec<_> =
            self.anchors.iter().map(|it| self.staging_folder(it, project)).collect();
        for folder in &folders {
            change_entry(folder, |folder| sys::private_folder().create(folder))?;
        }
        let mut groups = self.survivors(store, objects, relatives)?;
        let (mut copies, mut links) = (Vec::new(), Vec::new());
        for (at, step) in self.steps.iter().enumerate() {
            let Some((node, staged)) = step.staged_node().zip(self.staged(at, project)) else {
                continue;
            };
            let group = (node.stat.linked && step.how == How::Place).then_some(node.stat.inode);
            match group.and_then(|inode| groups.get(&inode)) {
                Some(first) => links.push((first.clone(), node, staged)),
                None => {
                    groups.extend(group.map(|inode| (inode, staged.clone())));
                    copies.push((node, staged));
                }
            }
        }
        let sync_each = copies.len() <= FEW || !sys::SYNCS_FILE_SYSTEMS;
        parallel::pooled(copies.len() > FEW, || {
            parallel::each(&mut copies, FEW, &|(node, path)| create(node, path, objects, sync_each))
        })?;
        for (first, node, path) in links {
            match change_entry(&path, |path| {
                sys::held::beside(&first, |it| fs::hard_link(it, path))
            }) {
                // Its other name is on another file system now, or this one has no hard links.
                Err(Error::Io { .. }) => create(node, &path, objects, true)?,
                linked => linked?,
            }
        }
        for folder in &folders {
            if sync_each {
                disk::sync_folder(folder)?
            } else {
                change(folder, || sys::sync_file_system(folder))?
            }
        }
        Ok(())
    }

    /// For each hard-linked file that comes back, another of its names that has the same content.
    fn survivors(
        &self,
        store: &Store,
        objects: &Objects<'_>,
        relatives: &[Root],
    ) -> Result<HashMap<u64, PathBuf>> {
        let staged = self.steps.iter().filter_map(|step| step.staged_node());
        let wanted: HashMap<_, _> =
            staged.filter(|it| it.stat.linked).map(|it| (it.stat.inode, it)).collect();
        let mut found = HashMap::new();
        if wanted.is_empty() {
            return Ok(found);
        }
        // A file that is mended where it stands is right by the end, unless it stands in for another.
        let mut taken = HashSet::new();
        for step in self.steps.iter().filter(|step| step.mends_a_file()) {
            let Some((now, wanted)) = step.found.as_ref().zip(step.wanted.as_ref()) else {
                continue;
            };
            if now.stat.inode == wanted.stat.inode {
                found.insert(now.stat.inode, step.spot.path(&store.project));
            } else {
                taken.insert(now.stat.inode);
            }
        }
        let mut ancestry = Ancestry::default();
        let mut visit = |path: &Path, node: &Node| {
            if let Some(wanted) = wanted.get(&node.stat.inode)
                && !taken.contains(&node.stat.inode)
                && ancestry.first_gap(path).is_none()
                && is_intact(path, wanted)
            {
                found.insert(node.stat.inode, path.to_owned());
            }
            true
        };
        for root in relatives.iter().chain(&Head::stored_roots(store)?) {
            let path = root.spot.path(&store.project);
            if let Some(node) = root.node.as_ref().filter(|node| visit(&path, node)) {
                if_sound(node.walk(&path, objects, &mut visit))?;
            }
        }
        Ok(found)
    }
}

fn is_intact(path: &Path, wanted: &Node) -> bool {
    sys::stat(path).is_ok_and(|now| now.is_still(&wanted.stat) && now.mode == wanted.stat.mode)
        && sys::open_file(path).is_ok_and(|file| sys::xattrs(&file) == wanted.xattrs)
}

fn create(node: &Node, path: &Path, objects: &Objects<'_>, sync: bool) -> Result<()> {
    match &node.body {
        Body::File { content, extents } => {
            let mut file =
                change_entry(path, |path| sys::private_file().create_new(true).open(path))?;
            match extents {
                None => objects.stream(*content, |bytes| change(path, || file.write_all(bytes)))?,
                Some(extents) => {
                    fill_extents(&mut file, path, *content, extents, objects)?;
                    change(path, || file.set_len(node.stat.size))?;
                }
            }
            if sync {
                change(path, || file.sync_data())?;
            }
        }
        Body::Symlink { target, to_directory } => {
            change_entry(path, |path| sys::symlink(target.as_ref(), path, *to_directory))?;
        }
        Body::Directory(_) | Body::Omitted(_) => return Ok(()),
    }
    set_attributes(path, node)
}

fn fill_extents(
    file: &mut File,
    path: &Path,
    content: Blob,
    extents: &[Range<u64>],
    objects: &Objects<'_>,
) -> Result<()> {
    let (mut extents, mut current) = (extents.iter().cloned(), 0..0);
    let mut write = |mut bytes: &[u8]| {
        while !bytes.is_empty() {
            if current.is_empty() {
                current = extents.next().ok_or(io::ErrorKind::InvalidData)?;
                file.seek(SeekFrom::Start(current.start))?;
            }
            let fits = (current.end - current.start).min(bytes.len() as u64);
            let (now, later) = bytes.split_at(fits as usize);
            file.write_all(now)?;
            (current.start, bytes) = (current.start + fits, later);
        }
        Ok(())
    };
    objects.stream(content, |bytes| change(path, || write(bytes)))
}
