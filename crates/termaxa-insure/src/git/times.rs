//! A glance at a repository, which tells whether git has written to it. It takes a few `stat`s, so
//! that even a call that only reads can afford one at either end.

use serde::{Deserialize, Serialize};
use termaxa_preview::repo::Repository;

use crate::stored::Time;
use crate::{Store, sys};

/// Every commit, checkout, stash, new ref or setting writes one of these, and no mere look does.
const IN_OWN_FOLDER: [&str; 2] = ["HEAD", "logs/HEAD"];
const IN_SHARED_FOLDER: [&str; 6] =
    ["refs/heads", "refs/tags", "logs/refs/stash", "packed-refs", "reftable/tables.list", "config"];

/// When a repository's own files were last written.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct GitTimes {
    pub(crate) refs: Time,
    pub(crate) index: Time,
    /// `git status` rewrites the index and keeps its size.
    pub(crate) index_size: u64,
}

impl Store {
    /// Those of the project's repository. A supervisor may not look.
    pub(crate) fn git_times(&self) -> Option<GitTimes> {
        if self.remote.is_some() {
            return None;
        }
        let mut times = GitTimes { refs: Time::NEVER, index: Time::NEVER, index_size: 0 };
        let Some(repository) = Repository::at(&self.project) else { return Some(times) };
        let own = IN_OWN_FOLDER.map(|name| repository.git_dir().join(name));
        let shared = IN_SHARED_FOLDER.map(|name| repository.common_dir().join(name));
        for stat in own.iter().chain(&shared).flat_map(|path| sys::stat(path)) {
            times.refs = times.refs.max(stat.changed);
        }
        if let Ok(index) = sys::stat(&repository.git_dir().join("index")) {
            times.index = index.changed;
            times.index_size = index.size;
        }
        Some(times)
    }
}
