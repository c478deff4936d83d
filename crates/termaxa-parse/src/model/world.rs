//! The reader's only window on the machine.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::{Content, GitChange, Outgoing, Processes, Remotes, Shell};

/// How the machine is set up: its shells, and the directories that give a path its
/// [`Place`](crate::Place). Those are absolute and canonical.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// The user's home directory.
    pub home: Option<PathBuf>,
    /// The project. Never the home directory or `/`.
    pub project: Option<PathBuf>,
    /// Temp folders. The first is where `mktemp` goes.
    pub temp: Vec<PathBuf>,
    /// The gate's own files under other names than `.termaxa`: its binary, and `TERMAXA_HOME`.
    pub gate: Vec<PathBuf>,
    /// The shells besides bash that may run a command line that names none.
    pub shells: Vec<Shell>,
    /// The working directory as `$PWD` spells it, with its symlinks kept.
    pub logical_directory: Option<PathBuf>,
}

impl Default for Layout {
    fn default() -> Self {
        let temp = [
            "/tmp",
            "/var/tmp",
            "/private/tmp",
            "/private/var/tmp",
            "/private/var/folders",
            "/var/folders",
            "/dev/shm",
        ];
        Self {
            home: None,
            project: None,
            temp: temp.map(PathBuf::from).into(),
            gate: Vec::new(),
            shells: vec![Shell::Zsh],
            logical_directory: None,
        }
    }
}

impl Layout {
    /// A home and a project, with the usual temp folders.
    pub fn new(home: impl Into<PathBuf>, project: impl Into<PathBuf>) -> Self {
        Self { home: Some(home.into()), project: Some(project.into()), ..Self::default() }
    }

    /// Whether `path` is a temp folder itself, and not something in one.
    pub(crate) fn is_temp_root(&self, path: &Path) -> bool {
        self.temp.iter().any(|temp| temp == path)
    }
}

/// What is at a path. A symlink is not followed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Entry {
    /// A regular file.
    File {
        /// Its size in bytes.
        len: u64,
    },
    /// A directory.
    Directory,
    /// A symlink or a junction, and where it points.
    Symlink(PathBuf),
    /// A device, a socket or a pipe.
    Special,
}

/// Read-only facts about the machine. Paths are absolute. Each default is the cautious answer.
pub trait World {
    /// Where the home, the project and the temp folders are.
    fn layout(&self) -> &Layout;

    /// What is at `path`, if anything.
    fn entry(&self, path: &Path) -> Option<Entry>;

    /// The names in a directory, in any order, or `None` if they cannot be known.
    fn list(&self, directory: &Path) -> Option<Vec<OsString>>;

    /// The content of a regular file of at most `limit` bytes.
    fn read(&self, path: &Path, limit: usize) -> Option<Vec<u8>>;

    /// On Windows, the real path of a short name such as `PROGRA~1`, or of a drive that stands for a folder.
    fn unaliased(&self, _path: &Path) -> Option<PathBuf> {
        None
    }

    /// The value of an environment variable that the command inherits. It serves only to find a
    /// database, and this machine's name: in the command's own words, such a variable stays unknown.
    fn variable(&self, _name: &str) -> Option<String> {
        None
    }

    /// Whether git ignores `path` and tracks nothing at or under it. With no git, nothing is ignored.
    fn is_ignored(&self, _path: &Path) -> bool {
        false
    }

    /// Whether git tracks anything at or under `path`.
    fn is_tracked(&self, path: &Path) -> bool {
        !self.is_ignored(path)
    }

    /// What would be lost with an existing file, or with the most precious file in a directory.
    fn content(&self, _path: &Path) -> Content {
        Content::Unsaved
    }

    /// The root of the worktree of the project's repository that holds `path`, outside the project.
    fn worktree(&self, _path: &Path) -> Option<PathBuf> {
        None
    }

    /// The branch that is checked out in `directory`.
    fn branch(&self, _directory: &Path) -> Option<String> {
        None
    }

    /// Whether `name` is a revision in the repository at `directory`, if that can be known.
    fn is_revision(&self, _directory: &Path, _name: &str) -> Option<bool> {
        None
    }

    /// The remotes of the repository at `directory`.
    fn remotes(&self, _directory: &Path) -> Option<Remotes> {
        None
    }

    /// Whether `address` is that of one of the project's remotes, and no agent put it there.
    fn is_users_remote(&self, _address: &str) -> bool {
        false
    }

    /// Whether `outgoing` may have a secret file in it that `remote` does not have yet.
    fn has_unpushed_secret(
        &self,
        _directory: &Path,
        _remote: &str,
        _outgoing: Outgoing<'_>,
    ) -> bool {
        true
    }

    /// Whether a discard or a clean would now take nothing but the agent session's own work.
    fn discards_nothing(&self, _change: &GitChange) -> bool {
        false
    }

    /// Whether there are such processes, and the agent's session started all of them.
    fn are_sessions_own(&self, _processes: Processes<'_>) -> bool {
        false
    }
}
