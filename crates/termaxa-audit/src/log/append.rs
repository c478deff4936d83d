//! Adding a line, at the same cost whatever the record's length.
//!
//! The index is written first, then the line, then the head. A writer may be killed between any
//! two of those, or in the middle of one, and the next writer has to carry on from there.

use std::fs::File;
use std::io::{self, Write};
use std::ops::ControlFlow;

use super::head::Head;
use super::signing::{self, Link};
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
        // This comes first, because two commands may differ only in a secret.
        let arrival = record.call().arrival();
        let record = record.redacted();

        let path = self.file();
        let head_path = self.head_file();
        let locked_head = disk::lock(&head_path)?;
        let mut file = disk::create(&path, File::options().read(true).append(true))?;
        let length = file.metadata().at(&path)?.len();
        let mut head = match Head::read(&locked_head, &head_path)? {
            Some(head) => head,
            None => {
                // It is written before the first line, so lines with no head are always a fault.
                let head = rebuild_head(&file, length).at(&path)?;
                head.write(&locked_head).at(&head_path)?;
                head
            }
        };
        if head.is_duplicate(&record, &arrival) {
            return Ok(false);
        }
        head.note_arrival(&record, arrival);

        let mut bytes = Vec::new();
        if head.length != length {
            adopt_orphaned_lines(&mut head, &file, length).at(&path)?;
            // A line that was left unfinished must not swallow ours.
            if !lines::is_line_start(&file, length).at(&path)? {
                bytes.push(b'\n');
            }
        }
        if let Some(session) = record.session.as_ref().map(digest) {
            self.add_to_index(session, length + bytes.len() as u64, &record)?;
            if record.is_verdict() {
                head.session = Some(session);
            }
        }
        let (line, hash) = signing::sign(&record, head.hash.as_deref()).at(&path)?;
        bytes.extend(line);
        file.write_all(&bytes).at(&path)?;

        head.length = length + bytes.len() as u64;
        head.hash = Some(hash.to_string());
        self.add_to_tally(&mut head.today, &record)?;
        head.write(&locked_head).at(&head_path)?;
        Ok(true)
    }
}

/// Moves the head's hash past the lines of a writer that died before it moved the head.
///
/// Only a line that follows from the head counts. So after a cut, the next line still names the one
/// that is missing, and the break stays visible.
fn adopt_orphaned_lines(head: &mut Head, file: &File, length: u64) -> io::Result<()> {
    lines::forwards(file, head.length..length, |_, line| {
        if let Some(link) = Link::of(line)
            && link.is_genuine
            && link.prev.map(|prev| prev.to_string()) == head.hash
        {
            head.hash = Some(link.hash.to_string());
        }
        ControlFlow::Continue(())
    })
}

/// A head for a new record, or one that goes on from the last signed line of a record that has
/// lost its own.
fn rebuild_head(file: &File, length: u64) -> io::Result<Head> {
    let mut head = Head::default();
    if length > 0 {
        head.rebuilt = Some(Timestamp::now());
    }
    lines::backwards(file, length, |offset, line| {
        let Some(link) = Link::of(line) else {
            return ControlFlow::Continue(());
        };
        // The length stops short of that line, so that the append looks at how the file ends.
        head.length = offset;
        head.hash = Some(link.hash.to_string());
        ControlFlow::Break(())
    })?;
    Ok(head)
}
