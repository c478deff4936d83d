//! SQLite's backup API, which sees the write-ahead log and respects other connections' locks.

use std::io::Read;
use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, OpenFlags};

use super::{Digest, failed, open};
use crate::error::{At, Result};

const LOCK_WAIT: Duration = Duration::from_secs(5);
const HEADER_BYTES: usize = 100;
/// The part of the header that is content: the encoding, `user_version` and `application_id`.
const HEADER_CONTENT: std::ops::Range<usize> = 56..72;

/// Copies a database, as of one moment, into an empty file. A missing one copies as empty.
pub(super) fn copy(database: &Path, into: &Path, deadline: Instant) -> Result<Digest> {
    if database.exists() {
        let wait = LOCK_WAIT.min(deadline.saturating_duration_since(Instant::now()));
        transfer(database, into, wait)?;
    }
    let (mut file, mut header) = (open(into)?, Vec::new());
    file.by_ref().take(HEADER_BYTES as u64).read_to_end(&mut header).at(into)?;
    let mut hasher = blake3::Hasher::new();
    hasher.update(header.get(HEADER_CONTENT).unwrap_or_default()).update_reader(file).at(into)?;
    Ok(hasher.finalize().into())
}

/// Replaces a database's content in one transaction, which open connections then see.
pub(super) fn restore(copy: &Path, database: &Path) -> Result<()> {
    transfer(copy, database, LOCK_WAIT)
}

fn transfer(from: &Path, to: &Path, wait: Duration) -> Result<()> {
    let transfer = || {
        // Only a connection that may write clears away the log that it opened.
        let source = Connection::open_with_flags(from, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        let mut target = Connection::open(to)?;
        source.busy_timeout(wait).and(target.busy_timeout(wait))?;
        Backup::new(&source, &mut target)?.step(-1)
    };
    match transfer().map_err(|error| failed(format!("SQLite: {error}")))? {
        StepResult::Done => Ok(()),
        _ => {
            Err(failed("the SQLite database is locked; stop what is writing to it, and try again"))
        }
    }
}
