//! A scan of files that only the supplier can see. It trusts no name, size or mode that it is given.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::{Instant, SystemTime};

use super::{Question, Remote, Seen, failed, harmless};
use crate::error::{Result, if_sound};
use crate::objects::Secrecy;
use crate::stored::{
    Body, Entries, FileType, Listing, Node, Omission, Reach, Root, Stat, StoredPath, Time, Xattrs,
};
use crate::sys;
use crate::tree::{MAX_DEPTH, MAX_PATH, RESERVE, Request, Scan, is_secret};

struct Walk<'a> {
    remote: &'a Remote,
    scan: &'a Scan<'a>,
    started: Time,
    /// What is left of the budget.
    files: u64,
    bytes: u64,
}

impl Remote {
    pub(crate) fn scan(&self, scan: &Scan<'_>, requests: &[Request]) -> Result<Vec<Root>> {
        let (files, bytes) = scan.budget.map_or((u64::MAX, u64::MAX), |it| (it.files, it.bytes));
        let room =
            sys::free_space(&scan.store.folder).map_or(bytes, |it| it.saturating_sub(RESERVE));
        let started = SystemTime::now().into();
        let mut walk = Walk { remote: self, scan, started, files, bytes: bytes.min(room) };
        let root = |Request { path, reach, previous, .. }: &Request| {
            let node = match self.ask(&Question::Entry(path.into())) {
                Ok(seen) => walk.node(path, seen, previous.clone(), *reach, 0)?,
                Err(error) if error.kind() == ErrorKind::NotFound => None,
                Err(error) => return Err(failed(error)),
            };
            Ok(Root { spot: StoredPath::new(path, &scan.store.project), reach: *reach, node })
        };
        requests.iter().map(root).collect()
    }
}

impl Walk<'_> {
    fn node(
        &mut self,
        path: &Path,
        seen: Seen,
        previous: Option<Node>,
        reach: Reach,
        depth: usize,
    ) -> Result<Option<Node>> {
        let (stat, _) = harmless(seen.stat, Xattrs::new());
        let omitted = |why| Node::bare(stat, Body::Omitted(why));
        let is_unchanged = previous.as_ref().is_some_and(|old| old.settled && old.stat == stat);
        let is_late = self.scan.budget.is_some_and(|budget| Instant::now() >= budget.deadline);
        let read = match (stat.file_type, seen.link) {
            _ if path == self.scan.store.state_root => Ok(omitted(Omission::OwnState)),
            (FileType::File, _) if is_unchanged => return Ok(previous),
            (FileType::Symlink, Some(target)) => {
                Ok(Node::bare(stat, Body::Symlink { target, to_directory: false }))
            }
            (FileType::Special | FileType::Symlink, _) => Ok(omitted(Omission::Special)),
            _ if is_late => Ok(omitted(Omission::Deadline)),
            (FileType::File, _) if self.files == 0 || stat.size > self.bytes => {
                Ok(omitted(Omission::OverBudget))
            }
            (FileType::File, _) => self.file(path)?,
            _ if (reach, depth) == (Reach::Checkpoint, 1) && path.ends_with(".git") => {
                let never = Time(0, 0);
                let stat = Stat { size: 0, modified: never, changed: never, ..stat };
                Ok(Node::bare(stat, Body::Omitted(Omission::Repository)))
            }
            _ if depth > 0 && seen.is_rebuildable => Ok(omitted(Omission::Rebuildable)),
            _ if depth > MAX_DEPTH || path.as_os_str().len() > MAX_PATH => {
                Ok(omitted(Omission::TooDeep))
            }
            _ => self.directory(path, stat, previous, reach, depth)?,
        };
        Ok(match read.map_err(|error| error.kind()) {
            Ok(node) => Some(node),
            Err(ErrorKind::NotFound) => None,
            Err(ErrorKind::FileTooLarge) => Some(omitted(Omission::OverBudget)),
            Err(_) => Some(omitted(Omission::Unreadable)),
        })
    }

    /// The outer error is the store's, and the inner one the supplier's.
    fn file(&mut self, path: &Path) -> Result<io::Result<Node>> {
        let (stat, xattrs) = match self.remote.ask(&Question::Open(path.into())) {
            Ok((stat, xattrs)) => harmless(Stat { file_type: FileType::File, ..stat }, xattrs),
            Err(error) => return Ok(Err(error)),
        };
        let secrecy = if is_secret(path) { Secrecy::Secret } else { Secrecy::Plain };
        let stored = self.remote.stream(self.scan.writer, self.bytes, secrecy)?;
        Ok(stored.map(|(content, size)| {
            (self.files, self.bytes) = (self.files - 1, self.bytes - size);
            // Three seconds is past the tick of any file system's clock.
            let is_old = stat.changed.0 < self.started.0 - 3;
            let settled = is_old && size == stat.size && secrecy == Secrecy::Plain;
            let body = Body::File { content, extents: None };
            Node { stat: Stat { size, ..stat }, settled, xattrs, body }
        }))
    }

    fn directory(
        &mut self,
        path: &Path,
        stat: Stat,
        previous: Option<Node>,
        reach: Reach,
        depth: usize,
    ) -> Result<io::Result<Node>> {
        let xattrs = self.remote.ask(&Question::Attributes(path.into())).unwrap_or_default();
        let node =
            Node { xattrs: harmless(stat, xattrs).1, ..Node::bare(stat, Body::Directory(None)) };
        if reach == Reach::Entry {
            return Ok(Ok(node));
        }
        let mut listed: Vec<(OsString, Seen)> = match self.remote.ask(&Question::List(path.into()))
        {
            Ok(listed) => listed,
            Err(error) => return Ok(Err(error)),
        };
        listed.sort_by(|(a, _), (b, _)| a.cmp(b));
        listed.dedup_by(|(a, _), (b, _)| a == b);
        if !listed.iter().all(|(name, _)| is_one_name(name)) {
            return Err(failed(io::Error::other("it gave a path in place of a name")));
        }
        let before = previous.map(|old| if_sound(old.entries(self.scan.writer.objects())));
        let before = before.transpose()?.flatten().unwrap_or_default();
        let mut entries = Entries::with_capacity(listed.len());
        for (name, seen) in listed {
            let old = before.binary_search_by(|(old, _)| old.cmp(&name)).ok();
            let old = old.map(|at| before[at].1.clone());
            let node = self.node(&path.join(&name), seen, old, reach, depth + 1)?;
            entries.extend(node.map(|node| (name, node)));
        }
        let totals = entries.iter().map(|(_, node)| node.totals()).sum();
        let listing = Listing { entries: self.scan.writer.value(&entries)?, totals };
        Ok(Ok(Node { body: Body::Directory(Some(listing)), ..node }))
    }
}

fn is_one_name(name: &OsStr) -> bool {
    Path::new(name).file_name() == Some(name)
}
