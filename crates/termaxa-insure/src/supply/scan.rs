//! A scan of files that only the supplier can see. It trusts no name, size or mode that it is given.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use super::protocol::{Question, SeenEntry};
use super::remote::{Remote, supplier_failed};
use crate::error::{Result, if_sound};
use crate::stored::{
    Body, Entries, FileType, Node, Omission, Reach, Root, Stat, StoredPath, Time, Xattrs,
};
use crate::tree::{Allowance, Request, Scan, is_too_deep, store_directory};

/// This is past the tick of any file system's clock.
const SETTLING_TIME: Duration = Duration::from_secs(3);

/// Where a method returns two errors, the outer one is the store's and the inner one the supplier's.
struct Walk<'a> {
    remote: &'a Remote,
    scan: &'a Scan<'a>,
    started: Time,
    left: Allowance,
}

/// Where in a request the walk is.
#[derive(Clone, Copy)]
struct Level {
    reach: Reach,
    depth: usize,
}

impl Remote {
    pub(crate) fn scan<'r>(
        &self,
        scan: &Scan<'_>,
        requests: impl Iterator<Item = &'r Request>,
    ) -> Result<Vec<Root>> {
        let left = Allowance::new(scan.store, scan.budget);
        let mut walk = Walk { remote: self, scan, started: SystemTime::now().into(), left };
        let mut roots = Vec::new();
        for Request { path, reach, previous, .. } in requests {
            let level = Level { reach: *reach, depth: 0 };
            let node = match self.ask(&Question::Entry(path.into())) {
                Ok(seen) => walk.node(path, seen, previous.as_ref(), level)?,
                Err(error) if error.kind() == ErrorKind::NotFound => None,
                Err(error) => return Err(supplier_failed(error)),
            };
            let spot = StoredPath::new(path, &scan.store.project);
            roots.push(Root { spot, reach: *reach, node });
        }
        Ok(roots)
    }
}

impl Walk<'_> {
    fn node(
        &mut self,
        path: &Path,
        seen: SeenEntry,
        previous: Option<&Node>,
        level: Level,
    ) -> Result<Option<Node>> {
        let stat = without_set_id(seen.stat);
        if let Some(old) = previous
            && old.settled
            && old.stat == stat
            && stat.file_type == FileType::File
            && !self.scan.targets.covers(path)
        {
            return Ok(Some(old.clone()));
        }
        if let Some(why) = self.omission(path, &seen, level) {
            let stat = if why == Omission::Repository { stat.timeless() } else { stat };
            return Ok(Some(Node::bare(stat, Body::Omitted(why))));
        }
        let read = match (stat.file_type, seen.link) {
            (FileType::File, _) => self.file(path)?,
            (FileType::Directory, _) => self.directory(path, stat, previous, level)?,
            (FileType::Symlink, Some(target)) => {
                Ok(Node::bare(stat, Body::Symlink { target, to_directory: false }))
            }
            _ => Ok(Node::bare(stat, Body::Omitted(Omission::Special))),
        };
        let why = match read.map_err(|error| error.kind()) {
            Ok(node) => return Ok(Some(node)),
            Err(ErrorKind::NotFound) => return Ok(None),
            Err(ErrorKind::FileTooLarge) => Omission::OverBudget,
            Err(_) => Omission::Unreadable,
        };
        Ok(Some(Node::bare(stat, Body::Omitted(why))))
    }

    fn omission(&self, path: &Path, seen: &SeenEntry, level: Level) -> Option<Omission> {
        if path == self.scan.store.state_root {
            return Some(Omission::OwnState);
        }
        if matches!(seen.stat.file_type, FileType::Symlink | FileType::Special) {
            return None;
        }
        if self.scan.budget.is_some_and(|budget| Instant::now() >= budget.deadline) {
            return Some(Omission::Deadline);
        }
        if seen.stat.file_type == FileType::File {
            if self.left.files == 0 || seen.stat.size > self.bytes_left() {
                return Some(Omission::OverBudget);
            }
            return None;
        }
        if level.reach == Reach::Checkpoint && level.depth == 1 && path.ends_with(".git") {
            return Some(Omission::Repository);
        }
        if level.depth > 0 && seen.is_rebuildable {
            return Some(Omission::Rebuildable);
        }
        if is_too_deep(path, level.depth) {
            return Some(Omission::TooDeep);
        }
        None
    }

    fn bytes_left(&self) -> u64 {
        self.left.bytes.min(self.left.room)
    }

    fn file(&mut self, path: &Path) -> Result<io::Result<Node>> {
        let (stat, xattrs): (Stat, Xattrs) = match self.remote.ask(&Question::Open(path.into())) {
            Ok(opened) => opened,
            Err(error) => return Ok(Err(error)),
        };
        let stat = without_set_id(Stat { file_type: FileType::File, ..stat });
        let mut download = self.remote.download(self.bytes_left());
        let content = match self.scan.writer.file(&mut download, path)? {
            Ok(content) => content,
            Err(error) => return Ok(Err(error)),
        };
        let size = download.size;
        self.left.spend(size);
        Ok(Ok(Node {
            stat: Stat { size, ..stat },
            settled: size == stat.size && self.started.since(stat.changed) > SETTLING_TIME,
            xattrs: without_privileged(xattrs),
            body: Body::File { content, extents: None },
        }))
    }

    fn directory(
        &mut self,
        path: &Path,
        stat: Stat,
        previous: Option<&Node>,
        level: Level,
    ) -> Result<io::Result<Node>> {
        let mut node = Node::bare(stat, Body::Directory(None));
        let xattrs = self.remote.ask(&Question::Attributes(path.into())).unwrap_or_default();
        node.xattrs = without_privileged(xattrs);
        if level.reach == Reach::Entry {
            return Ok(Ok(node));
        }
        let listed = self.remote.ask::<Vec<(OsString, SeenEntry)>>(&Question::List(path.into()));
        let mut listed = match listed {
            Ok(listed) => listed,
            Err(error) => return Ok(Err(error)),
        };
        listed.sort_by(|(a, _), (b, _)| a.cmp(b));
        listed.dedup_by(|(a, _), (b, _)| a == b);
        if !listed.iter().all(|(name, _)| is_one_name(name)) {
            return Err(supplier_failed(io::Error::other("it gave a path in place of a name")));
        }
        let before = match previous {
            Some(old) => if_sound(old.entries(self.scan.writer.objects()))?.unwrap_or_default(),
            None => Entries::new(),
        };
        let below = Level { depth: level.depth + 1, ..level };
        let mut entries = Entries::with_capacity(listed.len());
        for (name, seen) in listed {
            let old = before.binary_search_by(|(old, _)| old.cmp(&name)).ok();
            let old = old.map(|at| &before[at].1);
            if let Some(child) = self.node(&path.join(&name), seen, old, below)? {
                entries.push((name, child));
            }
        }
        store_directory(node, &entries, self.scan.writer).map(Ok)
    }
}

fn is_one_name(name: &OsStr) -> bool {
    Path::new(name).file_name() == Some(name)
}

/// The operator restores these files, so a set-id bit would hand the agent the operator's authority.
fn without_set_id(mut stat: Stat) -> Stat {
    if stat.file_type != FileType::Directory {
        stat.mode &= 0o777;
    }
    stat
}

/// A file's capabilities are an attribute, and would do the same as a set-id bit.
fn without_privileged(mut xattrs: Xattrs) -> Xattrs {
    xattrs.retain(|(name, _)| {
        let name = name.as_encoded_bytes();
        !name.starts_with(b"security.") && !name.starts_with(b"trusted.")
    });
    xattrs
}
