//! Where each session's lines are. An entry is written before its line, so it is also a witness
//! that the hook fired, which outlasts a line that was never written or has been removed.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use super::Log;
use crate::call::digest;
use crate::error::{At, Result};
use crate::{Record, disk};

/// Three little-endian words, in a folder that is named for the format's version.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pointer {
    pub(super) offset: u64,
    /// The digest of the call's id, or 0.
    pub(super) id: u64,
    /// The digest of the command as it was recorded.
    pub(super) command: u64,
}

impl Log {
    fn index_file(&self, session: u64) -> PathBuf {
        self.folder.join(format!("sessions-v1/{session:016x}"))
    }

    pub(super) fn index(&self, session: u64, offset: u64, record: &Record) -> Result<()> {
        let words = [offset, record.call_id.as_ref().map_or(0, digest), digest(&record.command)];
        let path = self.index_file(session);
        let mut file = disk::create(&path, File::options().append(true))?;
        file.write_all(words.map(u64::to_le_bytes).as_flattened()).at(&path)
    }

    pub(super) fn pointers(&self, session: u64) -> Result<Vec<Pointer>> {
        let path = self.index_file(session);
        let bytes = disk::if_present(fs::read(&path)).at(&path)?.unwrap_or_default();
        let pointer = |words: &[[u8; 8]; 3]| {
            let [offset, id, command] = words.map(u64::from_le_bytes);
            Pointer { offset, id, command }
        };
        Ok(bytes.as_chunks().0.as_chunks().0.iter().map(pointer).collect())
    }
}
