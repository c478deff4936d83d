//! The first pass of a scan: it stats everything, and finds the files that must be read.

use std::cell::RefCell;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{fs, mem};

use termaxa_parse::Layout;
use termaxa_preview::Machine;

use super::Request;
use crate::error::{Result, if_sound};
use crate::objects::Objects;
use crate::parallel;
use crate::stored::{Body, Entries, FileType, Node, Omission, Reach, Stat, Time};
use crate::sys::{self, Dir};

/// Past these, a path could be saved and not restored.
pub(crate) const MAX_DEPTH: usize = 256;
pub(crate) const MAX_PATH: usize = if cfg!(target_os = "macos") { 1000 } else { 4000 };

/// What is known of an entry after the survey.
pub(super) enum Draft {
    Absent,
    /// Exactly as in the previous snapshot.
    Kept(Node),
    Done(Node),
    Unread(Box<Unread>),
    /// A directory in which something has changed, or whose entries are still to be surveyed.
    Open(Node, Vec<Slot>),
}

/// A file whose content is not known.
pub(super) struct Unread {
    pub(super) path: PathBuf,
    pub(super) node: Option<Node>,
    /// The previous snapshot had no room for it either.
    pub(super) left_out_before: bool,
}

pub(super) struct Slot {
    pub(super) name: OsString,
    pub(super) draft: Draft,
    previous: Option<Node>,
}

pub(super) struct Survey<'a> {
    pub(super) objects: &'a Objects<'a>,
    pub(super) layout: &'a Layout,
    pub(super) state_root: &'a Path,
    pub(super) started: Time,
    pub(super) deadline: Option<Instant>,
}

/// Where in a request the survey is.
#[derive(Clone, Copy)]
struct Level {
    reach: Reach,
    depth: usize,
    /// Whether what git ignores and tracks here is as it was for the previous snapshot.
    same_rules: bool,
}

impl Survey<'_> {
    pub(super) fn run(&self, request: &Request) -> Result<Draft> {
        let stat = match sys::stat(&request.path) {
            Ok(stat) => stat,
            Err(error) if is_absence(&error) => return Ok(Draft::Absent),
            Err(_) => return Ok(Draft::Done(unreachable_node())),
        };
        let previous = request.previous.clone();
        let mut slot = Slot { name: OsString::new(), draft: Draft::Absent, previous };
        self.classify(&mut slot, stat, || request.path.clone());
        let level = Level { reach: request.reach, depth: 0, same_rules: request.same_rules };
        self.descend(&mut slot, &request.path, level)?;
        MACHINE.take();
        Ok(slot.draft)
    }

    /// Whether a write from now on would move the change time. Whole seconds suggest a coarse clock.
    pub(super) fn is_settled(&self, stat: &Stat) -> bool {
        let nanoseconds = |time: Time| i128::from(time.0) * 1_000_000_000 + i128::from(time.1);
        let tick = if stat.changed.1 == 0 { 3_000_000_000 } else { 50_000_000 };
        nanoseconds(stat.changed) + tick < nanoseconds(self.started)
    }

    fn classify(&self, slot: &mut Slot, stat: Stat, path: impl Fn() -> PathBuf) {
        if stat.is_directory() {
            let node =
                Node { settled: self.is_settled(&stat), ..Node::bare(stat, Body::Directory(None)) };
            slot.draft = Draft::Open(node, Vec::new());
            return;
        }
        let unchanged = slot.previous.take().filter(|node| node.stat == stat);
        slot.draft = match (unchanged, stat.file_type) {
            (Some(node), _) if node.settled => Draft::Kept(node),
            (unchanged, FileType::File) => Draft::Unread(Box::new(Unread {
                path: path(),
                node: Some(Node::bare(stat, Body::Omitted(Omission::OverBudget))),
                left_out_before: unchanged.is_some_and(|node| node.omission().is_some()),
            })),
            (_, FileType::Symlink) => Draft::Done(match fs::read_link(path()) {
                Ok(target) => {
                    let to_directory = cfg!(windows) && path().is_dir();
                    let body = Body::Symlink { target: target.into(), to_directory };
                    Node { settled: self.is_settled(&stat), ..Node::bare(stat, body) }
                }
                Err(_) => Node::bare(stat, Body::Omitted(Omission::Unreadable)),
            }),
            _ => Draft::Done(Node::bare(stat, Body::Omitted(Omission::Special))),
        };
    }

    fn descend(&self, slot: &mut Slot, path: &Path, level: Level) -> Result<()> {
        let Draft::Open(node, _) = &slot.draft else { return Ok(()) };
        let (mut node, previous) = (node.clone(), slot.previous.take());
        let unchanged = previous.as_ref().filter(|old| old.settled && old.stat == node.stat);
        let omitted = |why, mut node: Node| {
            node.body = Body::Omitted(why);
            if why == Omission::Repository {
                // Git touches its folder all the time, and that must not count as a change.
                let never = Time(0, 0);
                node.stat = Stat { size: 0, modified: never, changed: never, ..node.stat };
                node.settled = false;
            }
            if previous.as_ref() == Some(&node) { Draft::Kept(node) } else { Draft::Done(node) }
        };
        if matches!(level.reach, Reach::History(_))
            && crate::history::holds_loose_objects(path)
            && let Some(old) = unchanged.filter(|old| old.totals().missed == 0)
        {
            slot.draft = Draft::Kept(old.clone());
            return Ok(());
        }
        if let Some(why) = self.omission(path, level, unchanged) {
            slot.draft = omitted(why, node);
            return Ok(());
        }
        node.xattrs = match unchanged.filter(|old| old.omission().is_none()) {
            Some(old) => old.xattrs.clone(),
            None => sys::open_file(path).map(|opened| sys::xattrs(&opened)).unwrap_or_default(),
        };
        if level.reach == Reach::Entry {
            slot.draft = Draft::Done(node);
            return Ok(());
        }
        let listing = previous.as_ref().and_then(Node::listing);
        let before = listing.map(|listing| if_sound(self.objects.value(listing.entries)));
        let before = before.transpose()?.flatten();
        let (count_before, names_known) = (before.as_ref().map(Vec::len), unchanged.is_some());
        let mut slots = match self.list(path, before, names_known) {
            Ok(slots) => slots,
            Err(error) if is_absence(&error) => {
                slot.draft = Draft::Absent;
                return Ok(());
            }
            Err(_) => {
                slot.draft = omitted(Omission::Unreadable, node);
                return Ok(());
            }
        };
        let is_kept = |slot: &Slot| matches!(slot.draft, Draft::Kept(_));
        let below = Level {
            depth: level.depth + 1,
            same_rules: level.same_rules
                && slots.iter().all(|slot| slot.name != ".gitignore" || is_kept(slot))
                && (names_known || count_before.is_some_and(|count| count <= slots.len())),
            ..level
        };
        let mut open: Vec<_> =
            slots.iter_mut().filter(|s| matches!(s.draft, Draft::Open(..))).collect();
        parallel::each(&mut open, 1, &|slot| self.descend(slot, &path.join(&slot.name), below))?;
        slot.draft = if count_before == Some(slots.len()) && slots.iter().all(is_kept) {
            node.body = Body::Directory(listing);
            if previous.as_ref() == Some(&node) { Draft::Kept(node) } else { Draft::Done(node) }
        } else {
            Draft::Open(node, slots)
        };
        Ok(())
    }

    fn omission(&self, path: &Path, level: Level, unchanged: Option<&Node>) -> Option<Omission> {
        let is_rebuildable = || match unchanged.map(|old| &old.body) {
            Some(Body::Directory(_)) if level.same_rules => false,
            Some(Body::Omitted(Omission::Rebuildable)) if level.same_rules => true,
            _ => self.is_rebuildable(path),
        };
        if level.reach == Reach::Entry {
            None
        } else if path == self.state_root {
            Some(Omission::OwnState)
        } else if (level.reach, level.depth) == (Reach::Checkpoint, 1) && path.ends_with(".git") {
            Some(Omission::Repository)
        } else if level.depth > 0 && !matches!(level.reach, Reach::History(_)) && is_rebuildable() {
            Some(Omission::Rebuildable)
        } else if level.depth > MAX_DEPTH || path.as_os_str().len() > MAX_PATH {
            Some(Omission::TooDeep)
        } else {
            self.deadline.filter(|deadline| Instant::now() >= *deadline).map(|_| Omission::Deadline)
        }
    }

    /// Stats a directory's entries. If the directory has not changed, neither have their names.
    fn list(
        &self,
        path: &Path,
        before: Option<Entries>,
        names_known: bool,
    ) -> io::Result<Vec<Slot>> {
        let dir = Dir::open(path)?;
        let slot = |name, previous| Slot { name, draft: Draft::Absent, previous };
        let mut slots: Vec<_> = match before {
            Some(before) if names_known => {
                before.into_iter().map(|(name, node)| slot(name, Some(node))).collect()
            }
            before => {
                let mut names = dir.names()?;
                names.sort_unstable();
                let mut before = before.into_iter().flatten().peekable();
                let paired = |name: OsString| {
                    while before.next_if(|(old, _)| *old < name).is_some() {}
                    let previous = before.next_if(|(old, _)| *old == name).map(|(_, node)| node);
                    slot(name, previous)
                };
                names.into_iter().map(paired).collect()
            }
        };
        parallel::each(&mut slots, 256, &|slot| {
            match dir.stat(&slot.name) {
                Ok(stat) => {
                    let name = mem::take(&mut slot.name);
                    self.classify(slot, stat, || path.join(&name));
                    slot.name = name;
                }
                Err(error) if is_absence(&error) => {}
                Err(error) => return Err(error),
            }
            Ok(())
        })?;
        Ok(slots)
    }

    fn is_rebuildable(&self, directory: &Path) -> bool {
        MACHINE.with_borrow_mut(|machine| {
            machine
                .get_or_insert_with(|| Machine::new(self.layout.clone()))
                .is_rebuildable(directory)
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

/// Stands for whatever is behind a directory that cannot be entered.
fn unreachable_node() -> Node {
    let never = Time(0, 0);
    let stat = Stat {
        file_type: FileType::Special,
        mode: 0,
        owner: (0, 0),
        size: 0,
        sparse: false,
        linked: false,
        inode: 0,
        modified: never,
        changed: never,
    };
    Node::bare(stat, Body::Omitted(Omission::Unreadable))
}
