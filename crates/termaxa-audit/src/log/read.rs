//! Reading the record. A read of one part checks only that part and the record's end.

use std::ops::ControlFlow;

use super::Log;
use super::signing::LogEntry;
use super::snapshot::Snapshot;
use super::verify::Integrity;
use crate::call::digest;
use crate::{Record, Result, Timestamp};

/// Some entries of the record, oldest first.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Excerpt {
    /// The entries.
    pub entries: Vec<LogEntry>,
    /// What checking them and the record's end found.
    pub integrity: Integrity,
    /// The record's length when they were read.
    end: u64,
}

/// Reads entries as they are appended. See [`Log::follow`].
#[derive(Debug)]
pub struct Follower {
    log: Log,
    offset: u64,
}

impl Log {
    /// Checks the whole chain, and its end against the head.
    pub fn verify(&self) -> Result<Integrity> {
        self.snapshot()?.check_all()
    }

    /// Visits every entry, oldest first, and checks the chain on the way.
    pub fn scan(&self, mut visit: impl FnMut(LogEntry)) -> Result<Integrity> {
        self.snapshot()?.check_from(0, |line| {
            if let Some(entry) = LogEntry::parse(line) {
                visit(entry);
            }
        })
    }

    /// The last `count` entries that are `wanted`.
    pub fn tail(&self, count: usize, wanted: impl Fn(&Record) -> bool) -> Result<Excerpt> {
        let snapshot = self.snapshot()?;
        let mut entries = Vec::new();
        let mut start = snapshot.length;
        snapshot.backwards(|offset, line| {
            // The check starts one line before the first entry, so that it covers that entry's link.
            start = offset;
            if entries.len() == count {
                return ControlFlow::Break(());
            }
            if let Some(entry) = LogEntry::parse(line)
                && wanted(&entry.record)
            {
                entries.push(entry);
            }
            ControlFlow::Continue(())
        })?;
        entries.reverse();
        Ok(Excerpt { entries, integrity: snapshot.check_end(start)?, end: snapshot.length })
    }

    /// When the first entry was written, if there is one.
    pub fn began(&self) -> Result<Option<Timestamp>> {
        let mut began = None;
        self.snapshot()?.forwards(0, |_, line| {
            let Some(entry) = LogEntry::parse(line) else {
                return ControlFlow::Continue(());
            };
            began = Some(entry.record.at);
            ControlFlow::Break(())
        })?;
        Ok(began)
    }

    /// Every entry of one session: none if there is no such session.
    pub fn session(&self, session: &str) -> Result<Excerpt> {
        self.session_by_digest(digest(session))
    }

    /// Every entry of the session that had the latest verdict, if any session has had one.
    pub(crate) fn latest_session(&self) -> Result<Option<Excerpt>> {
        let Some(session) = self.snapshot()?.head.and_then(|head| head.session) else {
            return Ok(None);
        };
        let excerpt = self.session_by_digest(session)?;
        Ok(if excerpt.entries.is_empty() { None } else { Some(excerpt) })
    }

    fn session_by_digest(&self, session: u64) -> Result<Excerpt> {
        // The index is read first, so that it names no line that is newer than the snapshot.
        let mut offsets: Vec<_> =
            self.read_index(session)?.iter().map(|entry| entry.offset).collect();
        // A writer that died before its line leaves an offset that the next writer uses again.
        offsets.dedup();
        let snapshot = self.snapshot()?;
        let end = snapshot.length;
        if let Some(entries) = indexed_entries(&snapshot, &offsets, session)? {
            return Ok(Excerpt { entries, integrity: snapshot.check_end(end)?, end });
        }

        // The index is only a short cut. Where it and the record disagree, the record is read.
        let mut entries = Vec::new();
        let integrity = snapshot.check_from(0, |line| {
            if let Some(entry) = LogEntry::parse(line)
                && is_of_session(&entry, session)
            {
                entries.push(entry);
            }
        })?;
        Ok(Excerpt { entries, integrity, end })
    }

    /// Follows the record from where `seen` was read.
    pub fn follow(&self, seen: &Excerpt) -> Follower {
        Follower { log: self.clone(), offset: seen.end }
    }
}

/// The entries at `offsets`. `None` if there are none, or if one is not what the index promised.
fn indexed_entries(
    snapshot: &Snapshot,
    offsets: &[u64],
    session: u64,
) -> Result<Option<Vec<LogEntry>>> {
    if offsets.is_empty() {
        return Ok(None);
    }
    let mut entries = Vec::new();
    for &offset in offsets {
        match snapshot.genuine_entry_at(offset)? {
            Some(entry) if is_of_session(&entry, session) => entries.push(entry),
            _ => return Ok(None),
        }
    }
    Ok(Some(entries))
}

fn is_of_session(entry: &LogEntry, session: u64) -> bool {
    entry.record.session.as_ref().map(digest) == Some(session)
}

impl Follower {
    /// The entries appended since the last call. A record that was replaced is read from its start.
    pub fn poll(&mut self) -> Result<Vec<LogEntry>> {
        let snapshot = self.log.snapshot()?;
        let was_replaced = snapshot.length < self.offset;
        let start = if was_replaced { 0 } else { self.offset };
        let mut entries = Vec::new();
        snapshot.forwards(start, |_, line| {
            if let Some(entry) = LogEntry::parse(line) {
                entries.push(entry);
            }
            ControlFlow::Continue(())
        })?;
        self.offset = snapshot.length;
        Ok(entries)
    }
}
