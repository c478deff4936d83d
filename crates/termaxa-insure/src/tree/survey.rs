//! The first pass of a scan: it stats everything, and finds the files that must be read.

use std::cell::RefCell;
use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Instant;

use termaxa_parse::Layout;
use termaxa_preview::Machine;

use super::draft::{Directory, Draft, Need, Slot, Unread};
use super::shortlists::Shortlists;
use super::{Request, Targets, growing_log};
use crate::error::{Result, if_sound};
use crate::history::holds_loose_objects;
use crate::objects::Objects;
use crate::parallel;
use crate::stored::{Body, Entries, FileType, Node, Omission, Reach, Stat, Time};
use crate::sys::{self, Dir};

/// A directory with more entries than this is shared out among threads.
const STATS_FOR_A_THREAD: usize = 256;
const MAX_DEPTH: usize = 256;
pub(crate) const MAX_PATH: usize = if cfg!(target_os = "macos") { 1000 } else { 4000 };

pub(super) struct Survey<'a> {
    pub(super) objects: &'a Objects<'a>,
    pub(super) layout: &'a Layout,
    pub(super) state_root: &'a Path,
    pub(super) excluded: &'a [PathBuf],
    pub(super) targets: &'a Targets<'a>,
    /// The inodes of files that were read a moment ago. Even a target among them is taken on its stat.
    pub(super) just_read: HashSet<u64>,
    pub(super) started: Time,
    pub(super) deadline: Option<Instant>,
}

/// Where in a request the survey is.
#[derive(Clone, Copy)]
struct Level<'a> {
    reach: Reach,
    depth: usize,
    /// Whether what git ignores and tracks here is as it was for the previous snapshot.
    same_rules: bool,
    nearness: Nearness,
    shortlists: &'a Shortlists,
}

/// Where a directory's entries lie, relative to the command's targets.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Nearness {
    Far,
    /// An entry may be a target, or lie above one.
    Near,
    /// Every entry is a target.
    Inside,
}

impl Survey<'_> {
    pub(super) fn run(&self, request: &Request, shortlists: &Shortlists) -> Result<Draft> {
        let stat = match sys::stat(&request.path) {
            Ok(stat) => stat,
            Err(error) if is_absence(&error) => return Ok(Draft::Absent),
            Err(_) => return Ok(Draft::Done(unreachable_node())),
        };
        let Request { reach, same_rules, .. } = *request;
        let level = Level { reach, depth: 0, same_rules, nearness: Nearness::Near, shortlists };
        let mut slot = Slot::new(OsString::new(), request.previous.clone());
        slot.draft = self.classify(stat, &mut slot.previous, level, || request.path.clone());
        self.descend(&mut slot, &request.path, level)?;
        MACHINE.take();
        Ok(slot.draft)
    }

    /// What an entry's stat says of it. Most need no `path`, so that is built on demand.
    fn classify(
        &self,
        stat: Stat,
        previous: &mut Option<Node>,
        level: Level<'_>,
        path: impl Fn() -> PathBuf,
    ) -> Draft {
        if stat.is_directory() {
            return Draft::Unlisted(stat);
        }
        let is_target = match level.nearness {
            Nearness::Far => false,
            Nearness::Near => self.targets.covers(&path()),
            Nearness::Inside => true,
        };
        let goes_by_stat = !is_target || self.just_read.contains(&stat.inode);
        match previous.take() {
            Some(old)
                if goes_by_stat
                    && old.stat == stat
                    && (old.settled || level.shortlists.passes_over(&old)) =>
            {
                Draft::Kept(old)
            }
            previous => match stat.file_type {
                FileType::File => {
                    let path = path();
                    if !is_target && sys::is_only_in_cloud(&path) {
                        return left_in_cloud(stat, previous.as_ref());
                    }
                    Draft::Unread(unread(path, stat, is_target, previous))
                }
                FileType::Symlink => Draft::of(self.symlink(&path(), stat), previous.as_ref()),
                _ => {
                    Draft::of(Node::bare(stat, Body::Omitted(Omission::Special)), previous.as_ref())
                }
            },
        }
    }

    fn symlink(&self, path: &Path, stat: Stat) -> Node {
        let Ok(target) = fs::read_link(path) else {
            return Node::bare(stat, Body::Omitted(Omission::Unreadable));
        };
        let to_directory = cfg!(windows) && path.is_dir();
        let body = Body::Symlink { target: target.into(), to_directory };
        Node { settled: stat.is_settled_at(self.started), ..Node::bare(stat, body) }
    }

    fn descend(&self, slot: &mut Slot, path: &Path, level: Level<'_>) -> Result<()> {
        if let Draft::Unlisted(stat) = slot.draft {
            slot.draft = self.directory(path, stat, slot.previous.take().as_ref(), level)?;
        }
        Ok(())
    }

    fn directory(
        &self,
        path: &Path,
        stat: Stat,
        previous: Option<&Node>,
        mut level: Level<'_>,
    ) -> Result<Draft> {
        if level.nearness == Nearness::Near {
            level.nearness = self.nearness_in(path);
        }
        let unchanged = previous.filter(|old| old.settled && old.stat == stat);
        if matches!(level.reach, Reach::History(_))
            && holds_loose_objects(path)
            && let Some(old) = unchanged
            && old.totals().missed == 0
        {
            return Ok(Draft::Kept(old.clone()));
        }
        let mut node = Node::bare(stat, Body::Directory(None));
        node.settled = stat.is_settled_at(self.started);
        if let Some(why) = self.omission(path, level, unchanged) {
            return Ok(Draft::of(omitted(node, why), previous));
        }
        node.xattrs = match unchanged {
            Some(old) if old.omission().is_none() => old.xattrs.clone(),
            _ => sys::open_file(path).map(|opened| sys::xattrs(&opened)).unwrap_or_default(),
        };
        if level.reach == Reach::Entry {
            return Ok(Draft::Done(node));
        }
        self.entries(path, node, previous, level)
    }

    fn nearness_in(&self, directory: &Path) -> Nearness {
        if directory.ancestors().any(|above| self.targets.is_tree(above)) {
            Nearness::Inside
        } else if self.targets.lie_below(directory) || self.targets.covers(directory) {
            Nearness::Near
        } else {
            Nearness::Far
        }
    }

    /// Surveys all that is in the directory `node`.
    fn entries(
        &self,
        path: &Path,
        mut node: Node,
        previous: Option<&Node>,
        level: Level<'_>,
    ) -> Result<Draft> {
        // If a directory has not changed, neither have the names in it.
        let has_same_names = previous.is_some_and(|old| old.settled && old.stat == node.stat);
        let listing = previous.and_then(Node::listing);
        let mut before = None;
        let mut shortlisted = None;
        if let Some(listing) = listing {
            match level.shortlists.get(listing.entries) {
                Some(shortlist) if has_same_names && level.nearness == Nearness::Far => {
                    before = Some(shortlist.clone());
                    shortlisted = Some((shortlist.clone(), listing));
                }
                _ => before = if_sound(self.objects.value::<Entries>(listing.entries))?,
            }
        }
        if has_same_names
            && level.nearness == Nearness::Far
            && before.as_ref().is_some_and(|before| holds_only_unchanged_files(path, before))
        {
            node.body = Body::Directory(listing);
            return Ok(Draft::of(node, previous));
        }
        let count_before = before.as_ref().map(Vec::len);
        let listed = Dir::open(path).and_then(|dir| {
            let slots = match before {
                Some(before) if has_same_names => slots_of(before),
                before => paired(dir.names()?, before.unwrap_or_default()),
            };
            self.stat_all(&dir, path, slots, level)
        });
        let mut slots = match listed {
            Ok(slots) => slots,
            Err(error) if is_absence(&error) => return Ok(Draft::Absent),
            Err(_) => return Ok(Draft::of(omitted(node, Omission::Unreadable), previous)),
        };

        let has_same_ignore_file =
            slots.iter().all(|slot| slot.name != ".gitignore" || slot.draft.is_kept());
        // With fewer entries than before, a `.gitignore` or a builder's manifest may have gone.
        let has_lost_nothing = count_before.is_some_and(|count| count <= slots.len());
        let same_rules = level.same_rules && has_same_ignore_file && has_lost_nothing;
        let below = Level { depth: level.depth + 1, same_rules, ..level };
        let mut directories: Vec<_> =
            slots.iter_mut().filter(|slot| matches!(slot.draft, Draft::Unlisted(_))).collect();
        parallel::each(&mut directories, 1, &|slot| {
            self.descend(slot, &path.join(&slot.name), below)
        })?;

        if count_before == Some(slots.len()) && slots.iter().all(|slot| slot.draft.is_kept()) {
            node.body = Body::Directory(listing);
            return Ok(Draft::of(node, previous));
        }
        Ok(Draft::Changed(Box::new(Directory { node, slots, shortlisted })))
    }

    fn stat_all(
        &self,
        dir: &Dir,
        path: &Path,
        mut slots: Vec<Slot>,
        level: Level<'_>,
    ) -> io::Result<Vec<Slot>> {
        parallel::each(&mut slots, STATS_FOR_A_THREAD, &|Slot { name, draft, previous }| {
            match dir.stat(name) {
                Ok(stat) => *draft = self.classify(stat, previous, level, || path.join(&*name)),
                Err(error) if is_absence(&error) => {}
                Err(error) => return Err(error),
            }
            Ok(())
        })?;
        Ok(slots)
    }

    /// Why a directory is not entered, if it is not.
    fn omission(
        &self,
        path: &Path,
        level: Level<'_>,
        unchanged: Option<&Node>,
    ) -> Option<Omission> {
        if level.reach == Reach::Entry {
            return None;
        }
        if path == self.state_root {
            return Some(Omission::OwnState);
        }
        if level.reach == Reach::Checkpoint && level.depth == 1 && path.ends_with(".git") {
            return Some(Omission::Repository);
        }
        if level.reach == Reach::Checkpoint && self.is_excluded(path) {
            return Some(Omission::Rebuildable);
        }
        if level.depth > 0 && !matches!(level.reach, Reach::History(_)) {
            let may_go_by_previous = level.same_rules && level.nearness == Nearness::Far;
            let is_rebuildable = match unchanged.map(|old| &old.body) {
                Some(Body::Directory(_)) if may_go_by_previous => false,
                Some(Body::Omitted(Omission::Rebuildable)) if may_go_by_previous => true,
                _ => self.is_rebuildable(path),
            };
            if is_rebuildable {
                return Some(Omission::Rebuildable);
            }
        }
        if is_too_deep(path, level.depth) {
            return Some(Omission::TooDeep);
        }
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Some(Omission::Deadline);
        }
        None
    }

    /// Whether the user wants this folder in no checkpoint, and the command is not known to take it.
    pub(super) fn is_excluded(&self, directory: &Path) -> bool {
        self.excluded.iter().any(|folder| folder == directory) && !self.targets.covers(directory)
    }

    pub(super) fn is_rebuildable(&self, directory: &Path) -> bool {
        MACHINE.with_borrow_mut(|machine| {
            let machine = machine.get_or_insert_with(|| Machine::new(self.layout.clone()));
            machine.is_rebuildable(directory)
        })
    }
}

thread_local! {
    /// A machine cannot be shared between threads, and keeps the repository that it has opened.
    static MACHINE: RefCell<Option<Machine<'static>>> = const { RefCell::new(None) };
}

pub(crate) fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// Whether a directory could be saved and not restored.
pub(crate) fn is_too_deep(path: &Path, depth: usize) -> bool {
    depth > MAX_DEPTH || path.as_os_str().len() > MAX_PATH
}

/// The quick answer for most directories, which needs no draft for each entry.
fn holds_only_unchanged_files(path: &Path, before: &Entries) -> bool {
    let can_go_by_stat = before.iter().all(|(_, old)| old.settled && !old.is_directory());
    if !can_go_by_stat || before.len() > STATS_FOR_A_THREAD {
        return false;
    }
    let Ok(dir) = Dir::open(path) else { return false };
    before.iter().all(|(name, old)| dir.stat(name).is_ok_and(|stat| stat == old.stat))
}

fn unread(path: PathBuf, stat: Stat, is_target: bool, previous: Option<Node>) -> Box<Unread> {
    let mut file = Box::new(Unread { path, stat, is_target, need: Need::Changed, node: None });
    file.omit(Omission::OverBudget);
    let Some(old) = previous else { return file };
    match old.body {
        Body::Omitted(_) if stat.is_still(&old.stat) => file.need = Need::LeftOutBefore,
        Body::File { content, extents: None }
            if !is_target && growing_log::has_grown(&file.path, &old.stat, &stat) =>
        {
            file.need = Need::Grown { content, size: old.stat.size };
        }
        Body::File { .. } if old.stat == stat => {
            file.need = Need::Doubted;
            file.node = Some(old);
        }
        _ => {}
    }
    file
}

/// A checkpoint downloads nothing. If the file was saved before its content left the disk, that stands.
fn left_in_cloud(stat: Stat, previous: Option<&Node>) -> Draft {
    let node = match previous {
        Some(old) if old.content().is_some() && stat.is_still(&old.stat) => {
            Node { stat, ..old.clone() }
        }
        _ => Node::bare(stat, Body::Omitted(Omission::InCloud)),
    };
    Draft::of(node, previous)
}

fn omitted(mut directory: Node, why: Omission) -> Node {
    directory.body = Body::Omitted(why);
    if why == Omission::Repository {
        directory.stat = directory.stat.timeless();
        directory.settled = false;
    }
    directory
}

fn slots_of(entries: Entries) -> Vec<Slot> {
    entries.into_iter().map(|(name, node)| Slot::new(name, Some(node))).collect()
}

/// A slot for each name, in order, with the node that it had `before`.
fn paired(mut names: Vec<OsString>, before: Entries) -> Vec<Slot> {
    names.sort_unstable();
    let mut slots: Vec<_> = names.into_iter().map(|name| Slot::new(name, None)).collect();
    for (name, node) in before {
        if let Ok(at) = slots.binary_search_by(|slot| slot.name.cmp(&name)) {
            slots[at].previous = Some(node);
        }
    }
    slots
}

/// Stands for whatever is behind a directory that cannot be entered.
fn unreachable_node() -> Node {
    let stat = Stat {
        file_type: FileType::Special,
        mode: 0,
        owner: (0, 0),
        size: 0,
        sparse: false,
        linked: false,
        inode: 0,
        modified: Time::NEVER,
        changed: Time::NEVER,
    };
    Node::bare(stat, Body::Omitted(Omission::Unreadable))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_in_the_cloud_that_was_never_saved_is_named_as_left_out() {
        let stat = Stat { file_type: FileType::File, ..unreachable_node().stat };
        let Draft::Done(node) = left_in_cloud(stat, None) else { panic!("it is to be read") };
        assert_eq!((node.omission(), node.totals().missed), (Some(Omission::InCloud), 1));
        assert!(left_in_cloud(stat, Some(&node)).is_kept());
    }
}
