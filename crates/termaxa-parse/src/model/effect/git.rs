//! Changes to a git repository, in enough detail to preview and insure them.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use crate::{Target, Word};

/// A change to one repository.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GitChange {
    /// The directory that git runs in. Pathspecs are relative to it.
    pub directory: Target,
    /// The repository that an option or a variable names, in place of the one around `directory`.
    #[serde(skip)]
    pub named: Option<Box<NamedRepository>>,
    /// What changes.
    #[serde(flatten)]
    pub op: GitOp,
}

/// What `--git-dir` and `--work-tree`, or their variables, say.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NamedRepository {
    /// The repository's own folder, or a file that points at it.
    pub git_dir: PathBuf,
    /// The work tree. With none, the repository's settings decide, and failing them `started_in`.
    pub work_tree: Option<PathBuf>,
    /// The directory that pathspecs are relative to.
    pub started_in: PathBuf,
}

/// What git does.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "op", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum GitOp {
    /// Something that loses nothing: `add`, `commit`, `switch`, `merge`, `stash`.
    #[non_exhaustive]
    Local {
        /// The subcommand.
        what: String,
    },
    /// Uncommitted edits are thrown away: `reset --hard`, `checkout --`, `restore`, `checkout -f`.
    #[non_exhaustive]
    Discard {
        /// The pathspecs. Empty means the whole work tree.
        paths: Vec<Word>,
        /// The revision that the content comes from, or `None` for the index.
        source: Option<Word>,
        /// Whether the current branch moves to `source`, and may leave commits behind.
        moves_branch: bool,
    },
    /// Untracked files are removed.
    #[non_exhaustive]
    Clean {
        /// The pathspecs. Empty means everything under the directory.
        paths: Vec<Word>,
        /// Whether files that are not ignored go: all but `-X`.
        untracked: bool,
        /// Whether ignored files go: `-x` or `-X`.
        ignored: bool,
        /// Whether whole directories go: `-d`.
        directories: bool,
        /// Whether nested repositories go too: `-f` twice.
        repositories: bool,
    },
    /// Stashes are dropped.
    #[non_exhaustive]
    DropStash {
        /// Which one, or `None` for all.
        stash: Option<Word>,
    },
    /// Refs are deleted or moved by force.
    #[non_exhaustive]
    DeleteRefs {
        /// Their full names, as `refs/heads/topic`.
        refs: Vec<Word>,
    },
    /// Commits give way to others: `rebase`, `commit --amend`, `filter-branch`.
    #[non_exhaustive]
    Rewrite {
        /// The subcommand.
        what: String,
    },
    /// A linked work tree is removed, and its ignored files with it.
    #[non_exhaustive]
    RemoveWorktree {
        /// Its path, or the end of that. `None` means the entry of each one whose folder is gone.
        path: Option<Word>,
        /// Where it goes instead, if it is only moved.
        moved_to: Option<Word>,
    },
    /// Another version control system throws local work away, as `hg revert` or `jj abandon` does.
    #[non_exhaustive]
    DiscardInOther {
        /// The program and its subcommand.
        what: String,
    },
    /// Git's own way back is removed: the reflog, or unreachable objects.
    Prune,
    /// Refs are pushed.
    Push(Push),
}

/// A `git push`. Whether all of it is forced is in the effect's manner.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Push {
    /// The remote's name or URL, if one is given.
    pub remote: Option<Word>,
    /// The refspecs, with `--delete x` spelt `:x`.
    pub refspecs: Vec<Word>,
    /// `--all` or `--mirror`: every branch.
    pub all: bool,
    /// `--prune` or `--mirror`: remote refs with no local twin go.
    pub prune: bool,
}

impl fmt::Display for GitOp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Local { what } | Self::Rewrite { what } => f.write_str(what),
            Self::RemoveWorktree { .. } => f.write_str("worktree"),
            Self::DiscardInOther { what } => write!(f, "work by `{what}`"),
            Self::Discard { paths, .. } if paths.is_empty() => f.write_str("all edits"),
            Self::Discard { paths, .. } => write!(f, "edits to {}", Word::list(paths)),
            Self::Clean { paths, .. } if paths.is_empty() => f.write_str("untracked files"),
            Self::Clean { paths, .. } => write!(f, "untracked files in {}", Word::list(paths)),
            Self::DropStash { stash: Some(stash) } => write!(f, "{stash}"),
            Self::DropStash { stash: None } => f.write_str("all stashes"),
            Self::DeleteRefs { refs } => f.write_str(&Word::list(refs)),
            Self::Prune => f.write_str("the reflog or unreachable objects"),
            Self::Push(push) => f.write_str(&Word::list(push.remote.iter().chain(&push.refspecs))),
        }
    }
}
