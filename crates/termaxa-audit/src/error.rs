//! What can go wrong, each with its next step.

use std::io;
use std::path::{Path, PathBuf};

/// The result of an operation on the gate's state.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the gate's state could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nowhere to keep state.
    #[error("HOME is not set to an absolute path: set it, or set TERMAXA_HOME to a state folder")]
    NoHome,
    /// A relative state folder would move with every `cd`.
    #[error("TERMAXA_HOME is the relative path {}: make it absolute", .0.display())]
    RelativeHome(PathBuf),
    /// The file system refused.
    #[error("cannot use {}: {cause}; {}", path.display(), advice(cause))]
    #[non_exhaustive]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A state file does not parse.
    #[error("{} is damaged ({cause}): move it aside, and a new one will be started", path.display())]
    #[non_exhaustive]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
    /// A state file is in a later format.
    #[error("{} is in format {version}, from a newer Termaxa: upgrade this one", path.display())]
    #[non_exhaustive]
    Newer {
        /// The file.
        path: PathBuf,
        /// The version that it carries.
        version: u32,
    },
    /// No refusal carried this code lately.
    #[error(
        "no refusal is waiting with the code {0}. `termaxa approvals` lists those that are, and the agent gets a new code if it tries again."
    )]
    UnknownCode(String),
    /// The webhook was not reached. The message never holds its URL.
    #[error("the notification was not delivered: {0}; check `notify.webhook` in the policy")]
    Webhook(String),
}

fn advice(cause: &io::Error) -> &'static str {
    match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
            "free some space, for example with `termaxa backups --prune`"
        }
        io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
            "make it writable, or set TERMAXA_HOME to a folder that is"
        }
        io::ErrorKind::TimedOut => "end the termaxa process that is stuck",
        _ => "repair it, or set TERMAXA_HOME to another folder",
    }
}

/// Names the path in an I/O error, as in `fs::read(path).at(path)?`.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io { path: path.into(), cause })
    }
}
