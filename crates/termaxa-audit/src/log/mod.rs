//! The record: JSON Lines, each chained to the one before by its blake3 hash.
//!
//! Beside `record.jsonl` are the `head`, which says how the record ends and is also its lock, an
//! index for each session, and a tally for each day. They keep appends and everyday reads
//! independent of the record's length.
//!
//! `append` is the only writer. Every reader starts from a `snapshot`, and `verify` checks the
//! chain over whatever part is read.

mod append;
mod attendance;
mod head;
mod index;
mod lines;
mod read;
mod signing;
mod snapshot;
mod tally;
mod verify;

use std::path::{Path, PathBuf};

pub use attendance::{Attendance, Presence};
pub use read::{Excerpt, Follower};
pub use signing::LogEntry;
pub use tally::VerdictCounts;
pub use verify::{Fault, Integrity};

/// A project's record, from [`Project::log`](crate::Project::log). Reading it creates nothing.
#[derive(Clone, Debug)]
pub struct Log {
    folder: PathBuf,
}

impl Log {
    /// The record that is kept in `folder`.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// The folder of the record and its head. Moving it aside starts a new record.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The JSON Lines file.
    pub fn file(&self) -> PathBuf {
        self.folder.join("record.jsonl")
    }

    fn head_file(&self) -> PathBuf {
        self.folder.join("head")
    }
}
