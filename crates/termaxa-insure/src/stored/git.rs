//! A repository's state, and changes to it. Object ids are in hex.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::StoredPath;
use crate::objects::Blob;

/// One repository's share of a backup, as the manifest names it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct GitPart {
    /// The work tree's [`StoredPath`].
    pub(crate) root: Blob,
    /// A [`GitBackup`].
    pub(crate) state: Blob,
    /// Whether the command is known to lose something here.
    pub(crate) targeted: bool,
}

/// What a restore does to one repository. It is journalled, and may be applied again after a crash.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct GitRestore {
    pub(crate) root: StoredPath,
    pub(crate) steps: Vec<GitDelta>,
    pub(crate) conflicts: Vec<String>,
}

/// One work tree's git state before a command, and what the command changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct GitBackup {
    pub(crate) id: String,
    pub(crate) before: GitState,
    pub(crate) remotes: Vec<RemoteTips>,
    /// The stash-shaped commit of the edits that the command discards.
    pub(crate) stash: Option<String>,
    /// `None` until the command is known to have ended.
    pub(crate) changes: Option<Vec<GitDelta>>,
}

/// Everything that git knows of one work tree, but for its objects and reflogs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct GitState {
    pub(crate) head: Head,
    pub(crate) refs: BTreeMap<String, String>,
    pub(crate) upstreams: BTreeMap<String, String>,
    pub(crate) stashes: Vec<Stash>,
    /// The index, as the paths at which it differs from `head`.
    pub(crate) staged: Vec<(Vec<u8>, IndexDifference)>,
    pub(crate) operation: Operation,
}

/// What is checked out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Head {
    /// The branch's full name, or `None` if `HEAD` is detached.
    pub(crate) branch: Option<String>,
    /// The commit, or `None` if the branch has none yet.
    pub(crate) commit: Option<String>,
}

/// An entry of the stash list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stash {
    pub(crate) id: String,
    pub(crate) message: String,
    pub(crate) name: String,
    pub(crate) email: String,
    /// Seconds and a zone.
    pub(crate) date: String,
}

/// One version of a path in the index.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Slot {
    /// 0, or 1 to 3 for the sides of a conflict.
    pub(crate) stage: u32,
    pub(crate) mode: u32,
    pub(crate) id: String,
    /// Whether it only holds a place, after `git add --intent-to-add`.
    pub(crate) placeholder: bool,
}

/// How the index differs from a commit at one path. An empty list means that the path is absent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct IndexDifference {
    pub(crate) committed: Vec<Slot>,
    pub(crate) staged: Vec<Slot>,
}

/// A merge, a rebase or the like in progress, or none: file contents, by path from the git folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Operation(pub(crate) BTreeMap<String, Vec<u8>>);

/// Where the refs that a push forces or removes really were.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RemoteTips {
    pub(crate) remote: String,
    pub(crate) tips: BTreeMap<String, String>,
    pub(crate) deleted: Vec<String>,
}

/// A value, and the one that takes its place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Change<T> {
    pub(crate) from: T,
    pub(crate) to: T,
}

/// One thing that differs between two states of a repository.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum GitDelta {
    /// Something else is checked out.
    Head(Change<Head>),
    /// A ref is created, moved or deleted.
    Ref { name: String, change: Change<Option<String>> },
    /// A branch loses or regains a setting that names its upstream.
    Upstream { key: String, change: Change<Option<String>> },
    /// The stash list changes.
    Stashes(Change<Vec<Stash>>),
    /// What is staged at a path changes.
    Index { path: Vec<u8>, change: Change<Vec<Slot>> },
    /// A merge, a rebase or the like starts, advances or ends.
    Operation(Change<Operation>),
    /// A ref of a remote is moved, deleted or put back.
    Remote { remote: String, name: String, change: Change<Option<String>> },
}
