//! Where each session's lines are.
//!
//! An index entry is written before its line. So it also shows that the hook fired, even if the
//! line was never written or has been removed.

use std::path::PathBuf;

use super::Log;
use crate::call::digest;
use crate::{Record, Result, disk};

/// What a session's index says of one line. It is stored as three little-endian words.
#[derive(Clone, Copy, Debug)]
pub(super) struct IndexEntry {
    pub(super) offset: u64,
    pub(super) call: CallKey,
}

/// What a call is known by.
#[derive(Clone, Copy, Debug)]
pub(super) struct CallKey {
    /// The digest of its id.
    pub(super) id: Option<u64>,
    /// The digest of its command, as that was recorded.
    pub(super) command: u64,
}

/// What is stored for a call with no id.
const NO_ID: u64 = 0;

impl CallKey {
    pub(super) fn of(record: &Record) -> Self {
        Self { id: record.call_id.as_ref().map(digest), command: digest(&record.command) }
    }
}

impl Log {
    /// Notes that `record`, of the session with this digest, is about to be written at `offset`.
    pub(super) fn add_to_index(&self, session: u64, offset: u64, record: &Record) -> Result<()> {
        let call = CallKey::of(record);
        let words = [offset, call.id.unwrap_or(NO_ID), call.command].map(u64::to_le_bytes);
        disk::append(&self.index_file(session), words.as_flattened())
    }

    /// An entry that a crash left unfinished at the end is ignored.
    pub(super) fn read_index(&self, session: u64) -> Result<Vec<IndexEntry>> {
        let bytes = disk::read(&self.index_file(session))?;
        let (words, _) = bytes.as_chunks::<8>();
        let (triples, _) = words.as_chunks::<3>();
        let mut entries = Vec::new();
        for triple in triples {
            let [offset, id, command] = triple.map(u64::from_le_bytes);
            let id = if id == NO_ID { None } else { Some(id) };
            entries.push(IndexEntry { offset, call: CallKey { id, command } });
        }
        Ok(entries)
    }

    /// The files have no header, so the format's version is in their folder's name.
    fn index_file(&self, session: u64) -> PathBuf {
        self.folder.join(format!("sessions-v1/{session:016x}"))
    }
}
