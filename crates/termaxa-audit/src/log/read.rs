//! Reading part of the record, and checking only that part and the head.

use std::fs::File;
use std::ops::ControlFlow::{self, Break, Continue};
use std::path::PathBuf;

use super::head::Head;
use super::line::Link;
use super::{Entry, Integrity, Log, lines};
use crate::call::digest;
use crate::error::{At, Result};
use crate::{Record, Timestamp, disk};

/// Some entries of the record, oldest first.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Excerpt {
    /// The entries.
    pub entries: Vec<Entry>,
    /// What checking them and the record's end found.
    pub integrity: Integrity,
    end: u64,
}

/// Reads entries as they are appended. See [`Log::follow`].
#[derive(Debug)]
pub struct Follower {
    log: Log,
    offset: u64,
}

/// The record and its head at one instant. Later appends lie beyond `length`.
pub(super) struct Snapshot {
    path: PathBuf,
    file: Option<File>,
    length: u64,
    pub(super) head: Option<Head>,
}

impl Snapshot {
    pub(super) fn forwards(
        &self,
        start: u64,
        visit: impl FnMut(u64, &[u8]) -> ControlFlow<()>,
    ) -> Result<()> {
        let Some(file) = &self.file else { return Ok(()) };
        lines::forwards(file, start..self.length, visit).at(&self.path)
    }

    fn backwards(&self, visit: impl FnMut(u64, &[u8]) -> ControlFlow<()>) -> Result<()> {
        let Some(file) = &self.file else { return Ok(()) };
        lines::backwards(file, self.length, visit).at(&self.path)
    }

    /// Checks from `start`, or from the head's line if that is earlier. Anything amiss, a length
    /// that the head does not expect included, gets the full check, which can name lines.
    fn check_end(&self, start: u64) -> Result<Integrity> {
        if self.head.as_ref().is_some_and(|head| head.length == self.length) {
            let mut last = 0;
            self.backwards(|offset, _| {
                last = offset;
                Break(())
            })?;
            let integrity = self.check_from(start.min(last), |_| ())?;
            if integrity.is_intact() {
                return Ok(integrity);
            }
        }
        self.check_from(0, |_| ())
    }

    /// The entry that starts at `offset`, if it matches its hash.
    fn signed_entry(&self, offset: u64) -> Result<Option<Entry>> {
        let mut entry = None;
        self.forwards(offset, |_, line| {
            entry = Link::of(line).filter(|link| link.holds).and_then(|_| Entry::parse(line));
            Break(())
        })?;
        Ok(entry)
    }
}

impl Log {
    pub(super) fn snapshot(&self) -> Result<Snapshot> {
        let (path, head_path) = (self.file(), self.head_file());
        // The record first: a first append creates the head before it.
        let file = disk::if_present(File::open(&path)).at(&path)?;
        let lock = disk::if_present(File::open(&head_path)).at(&head_path)?;
        let mut head = None;
        if let Some(lock) = &lock {
            disk::wait_for(|| lock.try_lock_shared()).at(&head_path)?;
            head = Head::read(lock, &head_path)?;
        }
        let file = file.or_else(|| lock.as_ref().and_then(|_| File::open(&path).ok()));
        let length = file.as_ref().map_or(Ok(0), |file| Ok(file.metadata()?.len())).at(&path)?;
        Ok(Snapshot { path, file, length, head })
    }

    /// The last `count` entries that are `wanted`.
    pub fn tail(&self, count: usize, wanted: impl Fn(&Record) -> bool) -> Result<Excerpt> {
        let snapshot = self.snapshot()?;
        let (mut entries, mut start) = (Vec::new(), snapshot.length);
        snapshot.backwards(|offset, line| {
            // One line more than is shown, to check the link of the first.
            start = offset;
            if entries.len() == count {
                return Break(());
            }
            entries.extend(Entry::parse(line).filter(|entry| wanted(&entry.record)));
            Continue(())
        })?;
        entries.reverse();
        Ok(Excerpt { entries, integrity: snapshot.check_end(start)?, end: snapshot.length })
    }

    /// When the first entry was written, if there is one.
    pub fn began(&self) -> Result<Option<Timestamp>> {
        let mut first = None;
        self.snapshot()?.forwards(0, |_, line| {
            first = Entry::parse(line).map(|entry| entry.record.at);
            if first.is_some() { Break(()) } else { Continue(()) }
        })?;
        Ok(first)
    }

    /// Every entry of one session: none if there is no such session.
    pub fn session(&self, session: &str) -> Result<Excerpt> {
        self.session_by(digest(session))
    }

    /// Every entry of the session that had the latest verdict.
    pub(crate) fn latest_session(&self) -> Result<Excerpt> {
        match self.snapshot()?.head.and_then(|head| head.session) {
            Some(session) => self.session_by(session),
            None => self.tail(0, |_| true),
        }
    }

    fn session_by(&self, session: u64) -> Result<Excerpt> {
        let mut offsets: Vec<_> = self.pointers(session)?.iter().map(|at| at.offset).collect();
        offsets.dedup();
        let snapshot = self.snapshot()?;
        let belongs = |entry: &Entry| entry.record.session.as_ref().map(digest) == Some(session);
        let indexed = |&offset| Ok(snapshot.signed_entry(offset)?.filter(belongs));
        let indexed = offsets.iter().map(indexed).collect::<Result<Option<Vec<_>>>>()?;
        if let Some(entries) = indexed.filter(|entries| !entries.is_empty()) {
            let integrity = snapshot.check_end(snapshot.length)?;
            return Ok(Excerpt { entries, integrity, end: snapshot.length });
        }
        // The index is only a short cut. Where it and the record disagree, the record is read.
        let mut entries = Vec::new();
        let integrity =
            snapshot.check_from(0, |line| entries.extend(Entry::parse(line).filter(belongs)))?;
        Ok(Excerpt { entries, integrity, end: snapshot.length })
    }

    /// Follows the record from where `seen` was read.
    pub fn follow(&self, seen: &Excerpt) -> Follower {
        Follower { log: self.clone(), offset: seen.end }
    }
}

impl Follower {
    /// The entries appended since the last call. A record that was replaced is read from its start.
    pub fn poll(&mut self) -> Result<Vec<Entry>> {
        let snapshot = self.log.snapshot()?;
        let start = if snapshot.length < self.offset { 0 } else { self.offset };
        let mut entries = Vec::new();
        snapshot.forwards(start, |_, line| {
            entries.extend(Entry::parse(line));
            Continue(())
        })?;
        self.offset = snapshot.length;
        Ok(entries)
    }
}
