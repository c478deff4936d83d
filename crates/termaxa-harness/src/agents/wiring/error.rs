//! Why an agent's configuration could not be edited.

use std::io;
use std::path::{Path, PathBuf};

/// Why an agent's configuration was left as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WiringError {
    /// A file is not what its agent expects.
    #[error("{} was left untouched: {cause}. Fix it or move it away, then try again", path.display())]
    #[non_exhaustive]
    Malformed {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A file could not be read or written.
    #[error("cannot use {}: {source}. Check its permissions, then try again", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
}

impl WiringError {
    pub(super) fn malformed(path: &Path, cause: Malformed) -> Self {
        Self::Malformed { path: path.into(), cause: cause.to_string() }
    }

    pub(super) fn io(path: &Path, source: io::Error) -> Self {
        Self::Io { path: path.into(), source }
    }

    /// What went wrong, without the file's name or the advice.
    pub(super) fn cause(&self) -> String {
        match self {
            Self::Malformed { cause, .. } => cause.clone(),
            Self::Io { source, .. } => source.to_string(),
        }
    }
}

/// What is wrong with a file's text.
#[derive(Debug, thiserror::Error)]
pub(super) enum Malformed {
    #[error("it is not saved as UTF-8")]
    NotUtf8,
    #[error("it is not valid JSON ({0})")]
    Json(#[from] serde_json::Error),
    #[error("it is not valid JSON ({0})")]
    JsonWithComments(#[from] jsonc_parser::errors::ParseError),
    #[error("it holds a Unicode noncharacter")]
    Noncharacter,
    #[error("it does not hold a JSON object")]
    NotAnObject,
    #[error("`hooks` is not an object")]
    HooksNotAnObject,
    #[error("`hooks.{0}` is not a list")]
    EventNotAList(&'static str),
    #[error("`hooks`, or an event in it, appears twice")]
    DuplicateKey,
    #[error("it is not a file that Termaxa wrote")]
    NotOurBridge,
}
