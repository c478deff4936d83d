//! Spares a checkpoint from reading a large index again.
//!
//! An index is plain if it matches a commit, and has no flag and no submodule. Most are, most of the
//! time. A state holds nothing of such an index, so it is enough to know that its file is the same.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use termaxa_preview::repo::Repository;

use super::state;
use super::take::Reading;
use crate::Store;
use crate::disk::Durability;
use crate::stored::{Time, format};

/// The stamp of each index that the last backup found plain, and the commit that it matched.
#[derive(Default, PartialEq, Eq)]
pub(crate) struct PlainIndexes(BTreeMap<u64, String>);

impl PlainIndexes {
    /// A file that cannot be read knows of none.
    pub(super) fn load(path: &Path) -> Self {
        Self(format::load(path).ok().flatten().unwrap_or_default())
    }

    /// The commit that the repository's index matches, if that index is known to be plain.
    pub(super) fn commit_of(&self, repository: &Repository) -> Option<String> {
        let stamp = state::index_stamp(repository, Time::now())?;
        self.0.get(&stamp).cloned()
    }

    /// Puts what `readings` found in the place of these.
    pub(super) fn replace(&self, readings: &[Reading], path: &Path) {
        let mut found = Self::default();
        for reading in readings.iter().filter(|reading| reading.has_plain_index) {
            if let Some(stamp) = reading.index_stamp
                && let Some(commit) = &reading.record.before.head.commit
            {
                found.0.insert(stamp, commit.clone());
            }
        }
        if found != *self && !found.0.is_empty() {
            // Without the file the next hook is slower, and nothing worse.
            _ = format::save(path, &found.0, Durability::Cached);
        }
    }
}

impl Store {
    pub(crate) fn plain_indexes(&self) -> PathBuf {
        self.folder.join("plain-indexes")
    }
}
