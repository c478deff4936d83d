//! What can go wrong, and what to do about it.

use std::io;
use std::path::{Path, PathBuf};

use crate::git::GitError;

/// The result of most things in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a backup could not be taken, read or restored.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// There is no room to write.
    #[error("the disk that holds {} is full; free some space, or run `termaxa backups --prune`", .0.display())]
    DiskFull(PathBuf),
    /// Stored data is missing, or is not what was written.
    #[error(
        "the backup store is damaged: {0}; `termaxa backups --verify` lists the backups affected"
    )]
    Damaged(String),
    /// A later release wrote this file.
    #[error("{} is in format {version}, which is newer than this Termaxa reads; upgrade Termaxa", path.display())]
    #[non_exhaustive]
    NewerFormat {
        /// The file.
        path: PathBuf,
        /// Its format version.
        version: u32,
    },
    /// The machine key cannot open something that was encrypted.
    #[error("cannot decrypt: the key {} is missing or is not the one that was used, or the data is damaged; put the original key back", .0.display())]
    Undecryptable(PathBuf),
    /// Another process held a lock for too long.
    #[error("another termaxa process holds {}; try again when it has finished", .0.display())]
    Busy(PathBuf),
    /// No backup has this id, or an id that starts with it.
    #[error("there is no backup `{0}`; `termaxa backups` lists them")]
    UnknownBackup(String),
    /// Several backups' ids start with this.
    #[error("{matches} backups start with `{prefix}`; give more of the id")]
    #[non_exhaustive]
    AmbiguousBackup {
        /// What was given.
        prefix: String,
        /// How many ids start with it.
        matches: usize,
    },
    /// A repository or a database changed, or came into use, between a restore's plan and its start.
    #[error("{0} changed or came into use just now, so nothing was restored; run this again")]
    Overtaken(String),
    /// No backup is old enough to tell how this path was.
    #[error("no backup from that time has {path}; `termaxa timeline` shows what there is")]
    NotInAnyBackup {
        /// The path.
        path: String,
        /// The first later backup that has it, and its time.
        next: Option<(crate::BackupId, std::time::SystemTime)>,
    },
    /// There was no file at this path at the moment that was asked for.
    #[error("there was no file {0} then; `termaxa timeline {0}` shows when it came and went")]
    NoFileThen(String),
    /// Only a file's content can be printed, and this was something else.
    #[error("{path} was {what} then, and only a file can be printed")]
    #[non_exhaustive]
    NotAFileThen {
        /// The path.
        path: String,
        /// What it was, such as "a folder".
        what: &'static str,
    },
    /// A secret's name has other characters than letters, digits, `_`, `-` and `.`.
    #[error("`{0}` cannot name a secret; use 1 to 64 letters, digits, `_`, `-` or `.`")]
    SecretName(String),
    /// A repository's state could not be saved or restored.
    #[error(transparent)]
    Git(#[from] GitError),
    /// A database could not be copied or restored.
    #[error("{0}")]
    Database(String),
    /// The agent's side of a supervised backup failed.
    #[error("the agent's side did not supply it: {0}")]
    Supplier(String),
}

impl Error {
    pub(crate) fn is_not_found(&self) -> bool {
        matches!(self, Self::Io { cause, .. } if cause.kind() == io::ErrorKind::NotFound)
    }
}

/// Names the file in an I/O error.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| match cause.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                Error::DiskFull(path.to_owned())
            }
            _ => Error::Io { path: path.to_owned(), cause },
        })
    }
}

/// Turns "no such file" into `None`.
pub(crate) fn if_present<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_not_found() => Ok(None),
        result => result.map(Some),
    }
}

/// Turns damage, and what a lost key sealed, into `None`, for work that must go on around it.
pub(crate) fn if_sound<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Damaged(_) | Error::Undecryptable(_)) => Ok(None),
        result => result.map(Some),
    }
}
