//! Files that Termaxa wrote for the user, as `termaxa allow` does.
//!
//! People do that while an ask waits, and so by the clock it would look like that call's work.

use std::path::{Path, PathBuf};

use super::FileChange;
use crate::disk::Durability;
use crate::error::Result;
use crate::stored::{Owner, Time, format};
use crate::{Store, sys};

/// A write matters only until the end of the turn in which it fell.
const WRITES_KEPT: usize = 64;

/// The inode and the change time that each write left, the latest first.
type Writes = Vec<(u64, Time)>;

impl Store {
    /// Notes that the file at `path` is as the user has just had it written, so that no undo of a
    /// call or a turn takes that back.
    pub fn note_users_write(&self, path: &Path) -> Result<()> {
        let Ok(stat) = sys::stat(path) else { return Ok(()) };
        let mut writes: Writes = format::load_if_sound(&self.users_writes())?.unwrap_or_default();
        writes.insert(0, (stat.inode, stat.changed));
        writes.truncate(WRITES_KEPT);
        format::save(&self.users_writes(), &writes, Durability::Cached)
    }

    pub(crate) fn disown_users_writes(&self, changes: &mut [FileChange]) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let writes: Writes = format::load_if_sound(&self.users_writes())?.unwrap_or_default();
        for change in changes {
            let Some(after) = &change.after else { continue };
            if writes.contains(&(after.stat.inode, after.stat.changed)) {
                change.owner = Owner::Outside;
            }
        }
        Ok(())
    }

    fn users_writes(&self) -> PathBuf {
        self.folder.join("users-writes")
    }
}
