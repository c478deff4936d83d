//! Why a policy cannot be used.

use std::path::PathBuf;

/// A policy file that cannot be used. Each message names the cause and the next step.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PolicyError {
    /// It cannot be opened.
    #[error("{}: cannot be read: {source}. Check the file and its permissions.", path.display())]
    #[non_exhaustive]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
    /// It is neither UTF-8 nor UTF-16.
    #[error("{}: is neither UTF-8 nor UTF-16. Save it as UTF-8.", path.display())]
    #[non_exhaustive]
    NotText {
        /// The file.
        path: PathBuf,
    },
    /// It is past the size limit.
    #[error("{}: is past the limit of {} MiB for a policy. Shorten it.", path.display(), limit >> 20)]
    #[non_exhaustive]
    TooLarge {
        /// The file.
        path: PathBuf,
        /// The limit in bytes.
        limit: usize,
    },
    /// Reading it would take too long.
    #[error("{}: nests brackets too deeply, or repeats too much by aliases. Write it out plainly.", path.display())]
    #[non_exhaustive]
    TooIntricate {
        /// The file.
        path: PathBuf,
    },
    /// It is in a later format than this release knows.
    #[error("{}: is a version {version} policy, newer than this Termaxa reads. Upgrade Termaxa.", path.display())]
    #[non_exhaustive]
    Newer {
        /// The file.
        path: PathBuf,
        /// Its `version`.
        version: u32,
    },
    /// Its syntax, a key or a value is wrong.
    #[error("{}:{line}: {message}", path.display())]
    #[non_exhaustive]
    Invalid {
        /// The file.
        path: PathBuf,
        /// The line, counted from 1.
        line: usize,
        /// What is wrong, with the nearest valid spelling where there is one.
        message: String,
    },
}
