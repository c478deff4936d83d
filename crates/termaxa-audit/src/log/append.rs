//! Adding a line, at the same cost whatever the record's length.

use std::fs::File;
use std::io::{self, Write};
use std::ops::ControlFlow;

use super::head::Head;
use super::line::{self, Link};
use super::{Log, lines};
use crate::call::digest;
use crate::error::{At, Result};
use crate::{Record, Timestamp, disk};

impl Log {
    /// Redacts `record` and adds it. Returns false, and adds nothing, if the same event has just
    /// arrived through another hook config.
    ///
    /// Nothing is synced: a killed process loses no line, but a power cut may lose the last few.
    pub fn append(&self, record: Record) -> Result<bool> {
        let mark = record.call().mark();
        let record = record.scrubbed();
        let (path, head_path) = (self.file(), self.head_file());
        let lock = disk::lock(&head_path)?;
        let mut file = disk::create(&path, File::options().read(true).append(true))?;
        let length = file.metadata().at(&path)?.len();

        let mut head = match Head::read(&lock, &head_path)? {
            Some(head) => head,
            None => {
                // Written before the first line, so that lines with no head are always a fault.
                let head = rebuild(&file, length).at(&path)?;
                head.write(&lock).at(&head_path)?;
                head
            }
        };
        if !head.admit(&record, mark) {
            return Ok(false);
        }
        let is_torn = head.length != length && catch_up(&mut head, &file, length).at(&path)?;

        let offset = length + u64::from(is_torn);
        if let Some(session) = record.session.as_ref().map(digest) {
            self.index(session, offset, &record)?;
            if record.is_verdict() {
                head.session = Some(session);
            }
        }
        let (mut line, hash) = line::sign(&record, head.hash.as_deref()).at(&path)?;
        (head.length, head.hash) = (offset + line.len() as u64, Some(hash.to_string()));
        if is_torn {
            line.insert(0, b'\n');
        }
        file.write_all(&line).at(&path)?;
        self.tally(&mut head.today, &record)?;
        head.write(&lock).at(&head_path)?;
        Ok(true)
    }
}

/// Adopts the lines of a writer that died before it moved the head, and says whether the last is
/// unfinished. Nothing else moves the head's hash: after a cut, the next line names the one that
/// is missing, and the break stays visible.
fn catch_up(head: &mut Head, file: &File, length: u64) -> io::Result<bool> {
    lines::forwards(file, head.length..length, |_, line| {
        let follows =
            |link: &Link| link.holds && link.prev.map(|prev| prev.to_string()) == head.hash;
        if let Some(link) = Link::of(line).filter(follows) {
            head.hash = Some(link.hash.to_string());
        }
        ControlFlow::Continue(())
    })?;
    Ok(!lines::ends_line(file, length)?)
}

fn rebuild(file: &File, length: u64) -> io::Result<Head> {
    let mut head = Head::default();
    head.rebuilt = (length > 0).then(Timestamp::now);
    lines::backwards(file, length, |offset, line| {
        let Some(link) = Link::of(line) else { return ControlFlow::Continue(()) };
        (head.length, head.hash) = (offset, Some(link.hash.to_string()));
        ControlFlow::Break(())
    })?;
    Ok(head)
}
