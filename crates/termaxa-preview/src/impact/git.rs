//! What a repository or its remote loses. Object ids are in hex.

use std::path::PathBuf;

use serde::Serialize;

use super::{Recoverability, lossy, lossy_list};

/// A repository that a command works on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WatchedRepository {
    /// The folder that holds its `.git`, or else its own folder.
    pub location: PathBuf,
    /// The work tree that the command uses, which need not be the usual one.
    pub work_tree: Option<PathBuf>,
    /// Whether the command only fetches into it.
    pub only_fetches: bool,
}

/// One git operation's loss.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct GitImpact {
    /// The top of the work tree, or the folder of a bare repository.
    #[serde(serialize_with = "lossy")]
    pub root: PathBuf,
    /// Which of [`Impact::repositories`](super::Impact) it is.
    #[serde(skip)]
    pub location: PathBuf,
    /// What is lost.
    #[serde(flatten)]
    pub loss: GitLoss,
    /// Whether there is a way back.
    pub recoverability: Recoverability,
}

/// What git throws away. Work-tree files among it are also in [`Impact::paths`](super::Impact).
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "loss", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum GitLoss {
    /// Uncommitted edits, and the commits that the branch leaves behind.
    #[non_exhaustive]
    Edits {
        /// The files.
        files: Vec<Edit>,
        /// The commits.
        commits: Commits,
        /// The commit that is checked out afterwards, if that is known.
        #[serde(skip)]
        ends_at: Option<String>,
    },
    /// Untracked files.
    #[non_exhaustive]
    Untracked {
        /// The files and whole directories, relative to the root.
        #[serde(serialize_with = "lossy_list")]
        paths: Vec<PathBuf>,
    },
    /// Entries of the stash list.
    #[non_exhaustive]
    Stashes {
        /// The entries, newest first.
        stashes: Vec<Commit>,
    },
    /// Local refs that are deleted or moved by force.
    #[non_exhaustive]
    Refs {
        /// The refs.
        refs: Vec<LostRef>,
    },
    /// History gives way to other history.
    #[non_exhaustive]
    History {
        /// The subcommand.
        what: String,
        /// The current branch before it, with the commits that no other ref holds.
        head: LostRef,
    },
    /// A linked work tree's entry, with its index and its `HEAD`.
    #[non_exhaustive]
    WorkTree {
        /// Its name in `.git/worktrees`.
        name: String,
        /// The commits that only its detached `HEAD` holds.
        commits: Commits,
    },
    /// Whatever another version control system discards. The checkpoint holds its whole work tree.
    #[non_exhaustive]
    Unlisted {
        /// The program and its subcommand.
        what: String,
    },
    /// Refs of a remote that are deleted or moved by force.
    #[non_exhaustive]
    Remote {
        /// The remote's name or URL.
        #[serde(serialize_with = "without_password")]
        remote: String,
        /// The refs, by their names on the remote.
        refs: Vec<LostRef>,
        /// Whether the remote was asked. If not, the tips are those of the last fetch.
        asked: bool,
    },
}

/// A file whose uncommitted content is discarded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Edit {
    /// Its path, relative to the root.
    #[serde(serialize_with = "lossy")]
    pub path: PathBuf,
    /// The same path, byte for byte as git spells it.
    #[serde(skip)]
    pub spelt: Vec<u8>,
    /// Whether the index differs from `HEAD`.
    pub staged: bool,
    /// Whether the work tree differs from the index.
    pub unstaged: bool,
}

/// A ref that is deleted or moved by force.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LostRef {
    /// Its full name.
    pub name: String,
    /// The object that it points at now.
    pub tip: String,
    /// Whether it goes altogether.
    pub deleted: bool,
    /// The commits that go with it, or `None` if its tip has not been fetched.
    pub commits: Option<Commits>,
}

/// A set of commits.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Commits {
    /// How many.
    pub count: u64,
    /// Whether counting stopped early, so that there may be more.
    pub stopped: bool,
    /// The first few.
    pub newest: Vec<Commit>,
}

/// One commit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Commit {
    /// Its id.
    pub id: String,
    /// The first line of its message.
    pub subject: String,
}

/// A remote's name or URL as it may be shown: without the user and token that a URL can carry.
pub fn shown_remote(remote: &str) -> String {
    let Some((scheme, rest)) = remote.split_once("://") else { return remote.to_owned() };
    let authority = rest.split('/').next().unwrap_or(rest);
    match authority.rfind('@') {
        Some(at) => format!("{scheme}://{}", &rest[at + 1..]),
        None => remote.to_owned(),
    }
}

fn without_password<S: serde::Serializer>(remote: &str, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&shown_remote(remote))
}
