//! The record and its head at one instant, for reading while others append.

use std::fs::File;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::head::Head;
use super::signing::{Link, LogEntry};
use super::verify::{Checker, Integrity};
use super::{Log, lines};
use crate::disk;
use crate::error::{At, Result};

/// The record only grows, so a snapshot holds no lock. It just never reads past `length`.
pub(super) struct Snapshot {
    path: PathBuf,
    file: Option<File>,
    pub(super) length: u64,
    pub(super) head: Option<Head>,
}

impl Log {
    pub(super) fn snapshot(&self) -> Result<Snapshot> {
        let path = self.file();
        let head_path = self.head_file();
        // A first append creates the head and then the record. We open them the other way round,
        // so that we never see lines with no head, which would be a fault.
        let mut file = open_if_present(&path)?;
        let head_file = open_if_present(&head_path)?;

        let mut head = None;
        if let Some(head_file) = &head_file {
            // The lock lasts until we return, so that the head and the length agree.
            disk::wait_for_lock(|| head_file.try_lock_shared()).at(&head_path)?;
            head = Head::read(head_file, &head_path)?;
            // That first append may have finished since we looked.
            if file.is_none() {
                file = File::open(&path).ok();
            }
        }
        let length = match &file {
            Some(file) => file.metadata().at(&path)?.len(),
            None => 0,
        };
        Ok(Snapshot { path, file, length, head })
    }
}

fn open_if_present(path: &Path) -> Result<Option<File>> {
    disk::if_present(File::open(path)).at(path)
}

impl Snapshot {
    /// Visits each line from the offset `start` on, with its own offset.
    pub(super) fn forwards(
        &self,
        start: u64,
        visit: impl FnMut(u64, &[u8]) -> ControlFlow<()>,
    ) -> Result<()> {
        let Some(file) = &self.file else { return Ok(()) };
        lines::forwards(file, start..self.length, visit).at(&self.path)
    }

    /// Visits each line from the last to the first, with its offset.
    pub(super) fn backwards(&self, visit: impl FnMut(u64, &[u8]) -> ControlFlow<()>) -> Result<()> {
        let Some(file) = &self.file else { return Ok(()) };
        lines::backwards(file, self.length, visit).at(&self.path)
    }

    /// The entry that starts at `offset`, if it matches its hash.
    pub(super) fn genuine_entry_at(&self, offset: u64) -> Result<Option<LogEntry>> {
        let mut entry = None;
        self.forwards(offset, |_, line| {
            if Link::of(line).is_some_and(|link| link.is_genuine) {
                entry = LogEntry::parse(line);
            }
            ControlFlow::Break(())
        })?;
        Ok(entry)
    }

    /// Checks and visits the lines from the offset `start` to the end.
    pub(super) fn check_from(&self, start: u64, mut visit: impl FnMut(&[u8])) -> Result<Integrity> {
        let mut checker = Checker::new(self.head.as_ref(), start);
        self.forwards(start, |_, line| {
            checker.check(line);
            visit(line);
            ControlFlow::Continue(())
        })?;
        Ok(checker.finish())
    }

    pub(super) fn check_all(&self) -> Result<Integrity> {
        self.check_from(0, |_| {})
    }

    /// Checks the lines from the offset `start` on, and at least the last one.
    ///
    /// If anything is amiss, a length that the head does not expect included, the whole record is
    /// checked. Only that can give a fault its line's number.
    pub(super) fn check_end(&self, start: u64) -> Result<Integrity> {
        if self.head.as_ref().is_some_and(|head| head.length == self.length) {
            let start = start.min(self.offset_of_last_line()?);
            let integrity = self.check_from(start, |_| {})?;
            if integrity.is_intact() {
                return Ok(integrity);
            }
        }
        self.check_all()
    }

    fn offset_of_last_line(&self) -> Result<u64> {
        let mut last = 0;
        self.backwards(|offset, _| {
            last = offset;
            ControlFlow::Break(())
        })?;
        Ok(last)
    }
}
