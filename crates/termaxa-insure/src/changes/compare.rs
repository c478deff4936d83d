//! The difference between two snapshots of the same paths. Equal subtrees are never opened.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use termaxa_preview::Budget;

use super::{FileChange, KnownTargets};
use crate::error::Result;
use crate::head::Head;
use crate::names::Listings;
use crate::objects::{Objects, Writer};
use crate::stored::{Body, FileType, Intent, Node, Omission, Reach, Root, Snapshot, Stat, Time};
use crate::tree::{Request, Scan};
use crate::{Backup, Store};

/// Stands for a target of which not even the stat was noted.
const UNKNOWN_DIRECTORY: Stat = Stat {
    file_type: FileType::Directory,
    mode: 0,
    owner: (0, 0),
    size: 0,
    sparse: false,
    linked: false,
    inode: 0,
    modified: Time(0, 0),
    changed: Time(0, 0),
};

/// A walk of two snapshots side by side.
struct Comparison<'a> {
    objects: &'a Objects<'a>,
    changes: Vec<FileChange>,
    /// Saved directories that the second snapshot left out, as when they have become ignored.
    out_of_sight: Vec<(PathBuf, Node)>,
}

impl Store {
    /// What differs between two snapshots of the same roots, parents first.
    pub(crate) fn compare_snapshots(
        &self,
        before: &[Root],
        after: &[Root],
        objects: &Objects<'_>,
    ) -> Result<Vec<FileChange>> {
        Ok(Comparison::of(before, after, &self.project, objects)?.finish())
    }

    /// What differs between a snapshot and the disk, parents first. The disk's side is stored, and
    /// the second value is how many bytes that added.
    pub(crate) fn compare_with_disk(
        &self,
        before: &[Root],
        objects: &Objects<'_>,
        budget: &Budget,
    ) -> Result<(Vec<FileChange>, u64)> {
        let mut head = Head::load(self)?;
        let writer = objects.writer()?;
        let mut after = self.scan_again(before, &mut head, &writer, budget)?;
        let mut added = writer.commit()?;
        head.advance(&after, self)?;

        let respelt = self.take_respelt(before, &mut after);
        let mut comparison = Comparison::of(before, &after, &self.project, objects)?;
        for (path, node) in respelt {
            comparison.compare(path, None, Some(&node))?;
        }
        for (path, directory) in std::mem::take(&mut comparison.out_of_sight) {
            let writer = objects.writer()?;
            let changes = self.compare_saved_entries(&path, &directory, &writer, budget)?;
            comparison.changes.extend(changes);
            added += writer.commit()?;
        }
        Ok((comparison.finish(), added))
    }

    /// Takes out of `after` the entries that now have another case, with their new paths. The old name
    /// still opens such an entry, though it has gone as after any other rename.
    fn take_respelt(&self, before: &[Root], after: &mut [Root]) -> Vec<(PathBuf, Node)> {
        let mut respelt = Vec::new();
        let mut listings = Listings::default();
        for (old, new) in before.iter().zip(after) {
            let path = new.spot.path(&self.project);
            let may_be_renamed =
                self.remote.is_none() && new.node.is_some() && !self.project.starts_with(&path);
            if may_be_renamed
                && old.node != new.node
                && let Some(real) = listings.respelt(&path)
            {
                respelt.extend(new.node.take().map(|node| (real, node)));
            }
        }
        respelt
    }

    /// Adds a change for each target that was too large to save, and whose fate no snapshot tells.
    /// A restore then names it, where it would otherwise take it for unchanged.
    pub(super) fn add_unsaved_targets(
        &self,
        changes: &mut Vec<FileChange>,
        backup: &Backup,
        snapshot: &Snapshot,
    ) {
        let targets = KnownTargets::of(snapshot, &self.project);
        for gap in backup.not_saved.iter().filter(|gap| gap.is_target) {
            let is_told = changes.iter().any(|change| change.path.starts_with(&gap.path));
            let is_too_large = matches!(gap.why, Omission::OverBudget | Omission::OutsideProject);
            if is_told || !is_too_large || targets.has(&gap.path, Intent::Move) {
                continue;
            }
            let covers_it = |root: &&Root| gap.path.starts_with(root.spot.path(&self.project));
            let noted = snapshot.roots.iter().rfind(covers_it).and_then(|root| root.node.as_ref());
            // The scan has a file's size and time, so it would have seen a change.
            if noted.is_some_and(|node| !node.is_directory() || node.omission().is_none()) {
                continue;
            }
            let unknown = Node::bare(UNKNOWN_DIRECTORY, Body::Omitted(gap.why));
            changes.push(FileChange::new(gap.path.clone(), Some(unknown.clone()), Some(unknown)));
        }
        changes.sort_by(|first, second| first.path.cmp(&second.path));
    }

    fn scan_again(
        &self,
        before: &[Root],
        head: &mut Head,
        writer: &Writer<'_>,
        budget: &Budget,
    ) -> Result<Vec<Root>> {
        let objects = writer.objects();
        let mut positions = Vec::new();
        let mut requests = Vec::new();
        for (position, root) in before.iter().enumerate() {
            if self.is_living_history(root, objects, budget.deadline)? {
                continue;
            }
            let reach = match root.reach {
                Reach::History(_) => Reach::Tree,
                reach => reach,
            };
            let path = root.spot.path(&self.project);
            requests.push(head.request(path, reach, root.node.clone(), self, objects)?);
            positions.push(position);
        }
        let scan = Scan::new(self, writer, Some(budget));
        let scanned = Scan::pooled(&requests, || scan.run(&requests))?;
        let mut after = before.to_vec();
        for (position, root) in positions.into_iter().zip(scanned) {
            after[position] = root;
        }
        Ok(after)
    }

    /// Looks up each saved entry below `directory` by name, without reading what is new there.
    fn compare_saved_entries(
        &self,
        path: &Path,
        directory: &Node,
        writer: &Writer<'_>,
        budget: &Budget,
    ) -> Result<Vec<FileChange>> {
        let mut requests = Vec::new();
        directory.walk(path, writer.objects(), &mut |path, node| {
            if node.omission().is_none() {
                requests.push(Request::entry(path.to_owned(), Some(node.shallow())));
            }
            true
        })?;
        let scan = Scan::new(self, writer, Some(budget));
        let scanned = Scan::pooled(&requests, || scan.run(&requests))?;
        let mut changes = Vec::new();
        for (request, root) in requests.into_iter().zip(scanned) {
            if !Node::same_or_both_absent(request.previous.as_ref(), root.node.as_ref()) {
                changes.push(FileChange::new(request.path, request.previous, root.node));
            }
        }
        Ok(changes)
    }
}

impl<'a> Comparison<'a> {
    fn of(
        before: &[Root],
        after: &[Root],
        project: &Path,
        objects: &'a Objects<'a>,
    ) -> Result<Self> {
        let mut comparison = Self { objects, changes: Vec::new(), out_of_sight: Vec::new() };
        for (old, new) in before.iter().zip(after) {
            comparison.compare(old.spot.path(project), old.node.as_ref(), new.node.as_ref())?;
        }
        Ok(comparison)
    }

    fn compare(&mut self, path: PathBuf, old: Option<&Node>, new: Option<&Node>) -> Result<()> {
        if is_noise(old, new) {
            return Ok(());
        }
        let is_unknown = old.is_some_and(|old| may_hide_a_change(old, new));
        if old == new && !is_unknown {
            return Ok(());
        }
        if is_unknown || !Node::same_or_both_absent(old, new) {
            let change =
                FileChange::new(path.clone(), old.map(Node::shallow), new.map(Node::shallow));
            self.changes.push(change);
        }
        match (old, new) {
            (Some(old), Some(new)) if old.is_directory() && new.is_directory() => {
                self.compare_directories(path, old, new)
            }
            _ => self.compare_entries(&path, old, new),
        }
    }

    fn compare_directories(&mut self, path: PathBuf, old: &Node, new: &Node) -> Result<()> {
        let Some(old_listing) = old.listing() else { return Ok(()) };
        match &new.body {
            Body::Directory(Some(listing)) if listing.entries != old_listing.entries => {
                self.compare_entries(&path, Some(old), Some(new))?;
            }
            Body::Omitted(Omission::Unreadable) if !old.same(new) => self.add_shut(&path, old)?,
            Body::Omitted(_) => self.out_of_sight.push((path, old.clone())),
            _ => {}
        }
        Ok(())
    }

    fn compare_entries(
        &mut self,
        path: &Path,
        old: Option<&Node>,
        new: Option<&Node>,
    ) -> Result<()> {
        let mut pairs = BTreeMap::<_, [Option<Node>; 2]>::new();
        for (side, node) in [old, new].into_iter().enumerate() {
            let Some(node) = node else { continue };
            for (name, child) in node.entries(self.objects)? {
                pairs.entry(name).or_default()[side] = Some(child);
            }
        }
        for (name, [old, new]) in pairs {
            self.compare(path.join(name), old.as_ref(), new.as_ref())?;
        }
        Ok(())
    }

    /// A change of mode has shut a directory, and may have reached anything in it.
    fn add_shut(&mut self, path: &Path, directory: &Node) -> Result<()> {
        directory.walk(path, self.objects, &mut |path, node| {
            if node.omission().is_none() {
                let shut = Node::bare(node.stat, Body::Omitted(Omission::Unreadable));
                let change = FileChange::new(path.to_owned(), Some(node.shallow()), Some(shut));
                self.changes.push(change);
            }
            true
        })
    }

    fn finish(self) -> Vec<FileChange> {
        without_routine_builds(one_for_each_path(self.changes))
    }
}

/// Whether a difference is of no concern, because it is in something that is left out on purpose.
fn is_noise(old: Option<&Node>, new: Option<&Node>) -> bool {
    use Omission::{OwnState, Rebuildable, Repository, Special};

    match (old.and_then(Node::omission), new.and_then(Node::omission)) {
        (Some(OwnState), _) | (_, Some(OwnState | Repository)) => true,
        (Some(Rebuildable), _) => new.is_some(),
        (Some(Special), None) => new.is_none(),
        (was, Some(Special)) => old.is_none() || was == Some(Special),
        _ => false,
    }
}

/// Whether `old` is a directory that was not looked into, and that cannot be called unchanged.
fn may_hide_a_change(old: &Node, new: Option<&Node>) -> bool {
    if !old.is_unseen_directory() {
        return false;
    }
    let looks_the_same =
        |new: &Node| (old.stat.modified, old.stat.size) == (new.stat.modified, new.stat.size);
    old.omission() == Some(Omission::Deadline) || !new.is_some_and(looks_the_same)
}

/// Sorts by path. Where one root leaves out what another saves, the latter's change is kept.
pub(crate) fn one_for_each_path(mut changes: Vec<FileChange>) -> Vec<FileChange> {
    let is_omitted =
        |change: &FileChange| change.before.as_ref().and_then(Node::omission).is_some();
    changes.sort_by(|first, second| {
        first.path.cmp(&second.path).then(is_omitted(first).cmp(&is_omitted(second)))
    });
    changes.dedup_by(|later, first| later.path == first.path);
    changes
}

/// Builds make and delete rebuildable folders all day. One matters only if it was moved, or if it
/// came or went with the directory above it.
fn without_routine_builds(mut changes: Vec<FileChange>) -> Vec<FileChange> {
    let is_rebuildable = |change: &FileChange| {
        let node = change.before.as_ref().or(change.after.as_ref());
        node.and_then(Node::omission) == Some(Omission::Rebuildable)
    };
    if !changes.iter().any(is_rebuildable) {
        return changes;
    }
    let mut departed = HashSet::new();
    let mut arrived = HashSet::new();
    let mut came_or_went = HashSet::new();
    for change in &changes {
        departed.extend(change.before.as_ref().map(|node| node.stat.inode));
        arrived.extend(change.after.as_ref().map(|node| node.stat.inode));
        if change.before.is_none() || change.after.is_none() {
            came_or_went.insert(change.path.clone());
        }
    }
    changes.retain(|change| {
        if !is_rebuildable(change) {
            return true;
        }
        let mut inodes = change.before.iter().chain(&change.after).map(|node| node.stat.inode);
        let was_moved = inodes.any(|inode| departed.contains(&inode) && arrived.contains(&inode));
        was_moved || change.path.parent().is_some_and(|parent| came_or_went.contains(parent))
    });
    changes
}
