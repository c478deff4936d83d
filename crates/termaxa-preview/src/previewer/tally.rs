//! Counting what lies under a path, within limits.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::Instant;

use termaxa_parse::secrets;

use super::walk::Walk;
use crate::{Extent, Machine, Tally};

/// How many names of credentials a count keeps.
const CREDENTIALS_NAMED: usize = 8;

/// A file past this size is saved after all smaller ones, so it is what a budget leaves out.
pub const LARGE_FILE_BYTES: u64 = 8 << 20;
/// The most files that one backup clones.
pub const MOST_CLONES: u64 = 256;

/// Reading the clock costs about as much as counting an entry, so it is read only this often.
const ENTRIES_BETWEEN_CLOCK_READS: u64 = 64;

/// Where counting stops.
pub(super) struct Limits {
    pub(super) files: u64,
    pub(super) bytes: u64,
    /// Files and directories together.
    pub(super) entries: u64,
    pub(super) deadline: Instant,
    /// Whether large files that can be cloned count for nothing.
    pub(super) allows_clones: bool,
}

impl Limits {
    /// Whether what was counted is too large to save.
    pub(super) fn is_exceeded_by(&self, count: &Count) -> bool {
        count.tally.files > self.files || count.bytes_to_copy() > self.bytes
    }

    fn should_stop_at(&self, count: &Count) -> bool {
        let tally = count.tally;
        if self.is_exceeded_by(count) || tally.entries() >= self.entries {
            return true;
        }
        tally.entries().is_multiple_of(ENTRIES_BETWEEN_CLOCK_READS)
            && Instant::now() > self.deadline
    }
}

/// What a count found.
#[derive(Default)]
pub(super) struct Count {
    pub(super) tally: Tally,
    /// The folders that were left out because they are rebuildable.
    pub(super) rebuildable: Vec<PathBuf>,
    /// The names of credentials, and what each holds.
    credentials: BTreeMap<String, &'static str>,
    clones: u64,
    cloned_bytes: u64,
}

impl Count {
    /// Counts what is at `path`, and below it as far as `extent` reaches.
    pub(super) fn of(path: &Path, extent: Extent, limits: &Limits, machine: &Machine<'_>) -> Self {
        let mut count = Self::default();
        let Ok(top) = fs::symlink_metadata(path) else { return count };
        count.add(&top);
        count.note_if_cloned(|| path.to_owned(), &top, limits, machine);
        if top.is_dir() && extent == Extent::Tree {
            count.descend(path, limits, machine);
        }
        if count.tally.stopped {
            count.look_for_home_credentials(path);
        }
        count
    }

    /// What it takes of the budget.
    pub(super) fn bytes_to_copy(&self) -> u64 {
        self.tally.bytes - self.cloned_bytes
    }

    /// The credentials that were seen, each named as `.ssh (SSH keys)`.
    pub(super) fn credentials(&self) -> Vec<String> {
        self.credentials.iter().map(|(name, what)| format!("{name} ({what})")).collect()
    }

    /// Goes breadth first, so that a count which stops early has seen the most telling names.
    fn descend(&mut self, top: &Path, limits: &Limits, machine: &Machine<'_>) {
        let mut walk = Walk::from(top);
        while let Some(listing) = walk.next_directory() {
            let Ok((directory, entries)) = listing else {
                self.tally.unreadable += 1;
                continue;
            };
            for (name, metadata) in entries {
                if limits.should_stop_at(self) {
                    self.tally.stopped = true;
                    return;
                }
                if metadata.is_dir() {
                    let path = directory.join(&name);
                    if machine.is_rebuildable(&path) {
                        self.rebuildable.push(path);
                        continue;
                    }
                    walk.add(path);
                }
                self.note_if_credential(&name);
                self.add(&metadata);
                self.note_if_cloned(|| directory.join(&name), &metadata, limits, machine);
            }
        }
    }

    /// A count that stopped may not have reached `.ssh`, which a person must still be told of.
    fn look_for_home_credentials(&mut self, top: &Path) {
        for name in secrets::credentials_in_home().map(Path::as_os_str) {
            if secrets::describe(name).is_some() && top.join(name).exists() {
                self.note_if_credential(name);
            }
        }
    }

    fn note_if_credential(&mut self, name: &OsStr) {
        if self.credentials.len() < CREDENTIALS_NAMED
            && let Some(what) = secrets::describe(name)
        {
            self.credentials.insert(name.to_string_lossy().into_owned(), what);
        }
    }

    /// Most files are small, so their `path` is built on demand.
    fn note_if_cloned(
        &mut self,
        path: impl Fn() -> PathBuf,
        metadata: &Metadata,
        limits: &Limits,
        machine: &Machine<'_>,
    ) {
        let is_large = metadata.is_file() && stored_size(metadata) > LARGE_FILE_BYTES;
        if limits.allows_clones
            && is_large
            && self.clones < MOST_CLONES
            && machine.can_clone(&path())
        {
            self.clones += 1;
            self.cloned_bytes += stored_size(metadata);
        }
    }

    fn add(&mut self, metadata: &Metadata) {
        if metadata.is_dir() {
            self.tally.directories += 1;
        } else {
            self.tally.files += 1;
            self.tally.bytes += stored_size(metadata);
        }
    }
}

/// A file's size less its holes. Only a large file is measured by its blocks, because a small one
/// can lie in its inode and have none.
fn stored_size(metadata: &Metadata) -> u64 {
    #[cfg(unix)]
    if metadata.len() > 1 << 20 {
        return metadata.len().min(std::os::unix::fs::MetadataExt::blocks(metadata) * 512);
    }
    metadata.len()
}
