//! What happens to one path.

use std::path::PathBuf;

use serde::Serialize;
use termaxa_parse::{FileOp, Place};

use super::{Recoverability, lossy};

/// A path that a command deletes, replaces, edits, moves, creates or re-modes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PathImpact {
    /// The absolute path. If it is a symlink, the link is meant.
    #[serde(serialize_with = "lossy")]
    pub path: PathBuf,
    /// How the command spelt it, or `None` if the command does not name it, as when git chooses it.
    pub written: Option<String>,
    /// What happens to it.
    pub op: FileOp,
    /// Why it is here.
    pub role: Role,
    /// How far down that reaches.
    pub extent: Extent,
    /// Whether only something in this directory changes, which is named at run time.
    pub partial: bool,
    /// What kind of place it is.
    pub place: Place,
    /// What is there now, less what is rebuildable. All zero if nothing is.
    pub tally: Tally,
    /// What a person should know before agreeing.
    pub warnings: Vec<Warning>,
    /// Whether there is a way back.
    pub recoverability: Recoverability,
}

/// Why a path is in an impact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Role {
    /// The command changes it.
    Changed,
    /// The command changes it in a rebuildable or temp folder, where the rest is no loss. It is
    /// saved without a word.
    Salvaged,
    /// Opaque code may change it, and no checkpoint covers it. It is saved without a word.
    AtRisk,
}

/// How much of a path an operation reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Extent {
    /// The entry itself, and nothing below it.
    Entry,
    /// The entry and, if it is or becomes a directory, anything below it that is not rebuildable.
    Tree,
}

/// A count of what lies at and under a path. Links are counted as files, and never followed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// Everything that is not a directory.
    pub files: u64,
    /// Directories, the path itself included.
    pub directories: u64,
    /// The files' size, less the holes of sparse files.
    pub bytes: u64,
    /// Directories that could not be listed.
    pub unreadable: u64,
    /// Whether counting stopped early, so that there may be more.
    pub stopped: bool,
}

impl Tally {
    /// Whether nothing is at the path.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Files and directories together.
    pub(crate) fn entries(&self) -> u64 {
        self.files + self.directories
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.files += other.files;
        self.directories += other.directories;
        self.bytes += other.bytes;
        self.unreadable += other.unreadable;
        self.stopped |= other.stopped;
    }
}

/// A sign that a path is not the one that was meant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Warning {
    /// It is outside the project at this path.
    OutsideProject(#[serde(serialize_with = "lossy")] PathBuf),
    /// It is a home directory, or holds one.
    HomeDirectory,
    /// It holds credentials, each named as `.ssh (SSH keys)`.
    Credentials(Vec<String>),
}
