//! A repository's state, and changes to it. Object ids are in hex.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::StoredPath;
use crate::objects::Blob;

/// Full ref names, and what they point at.
pub(crate) type Refs = BTreeMap<String, String>;
/// Files in a repository's own folder, by their paths from it with forward slashes.
pub(crate) type GitFiles = BTreeMap<String, GitFile>;
/// What differs between two states of a repository.
pub(crate) type GitChanges = BTreeMap<Subject, Change<Value>>;

/// One repository's share of a backup, as the manifest names it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct GitPart {
    /// The [`StoredPath`] from which the repository is opened.
    pub(crate) root: Blob,
    /// A value of the type that `format` names.
    pub(crate) state: Blob,
    /// Whether the command is known to lose something here, or a turn's calls to have changed it.
    pub(crate) targeted: bool,
    #[serde(default)]
    pub(crate) format: GitFormat,
    /// Git packs of the objects that no surviving ref reaches.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) packs: Vec<Blob>,
    /// Whether something that the command is known to lose could not be saved.
    #[serde(default)]
    pub(crate) incomplete: bool,
    /// Whether it is the word of a supervised agent's side, which a restore must not follow blindly.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) supplied: bool,
    /// Stands for the index's file as it was read, if any later change is sure to alter this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) index_stamp: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum GitFormat {
    /// A [`PinnedBackup`], whose objects are held by refs in the repository.
    #[default]
    Pinned,
    /// A [`GitRecord`], whose objects are in the part's packs.
    Packed,
}

/// A repository's state before a command, and what the command changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct GitRecord {
    /// Where the command's files are. A bare repository has none.
    pub(crate) work_tree: Option<StoredPath>,
    pub(crate) before: GitState,
    pub(crate) foreseen: Foreseen,
    /// The objects from which the part's packs were made.
    pub(crate) saved: BTreeSet<String>,
    /// `None` until the command is known to have ended.
    pub(crate) changes: Option<GitChanges>,
}

/// What the preview knew of a command. If its end is never reported, this much is surely its doing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Foreseen {
    pub(crate) head: HeadFate,
    /// The refs that it deletes or moves by force.
    pub(crate) refs: BTreeSet<String>,
    /// The files whose edits it discards.
    pub(crate) edits: Vec<Vec<u8>>,
    /// Those edits as a stash-shaped commit, which only a [`PinnedBackup`] had made.
    pub(crate) stash: Option<String>,
    pub(crate) remotes: Vec<RemoteTips>,
    /// Whether it only fetches. What a fetch brings is no change that anybody wants to undo.
    pub(crate) only_fetches: bool,
}

/// What a command is known to do to `HEAD` and the index.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum HeadFate {
    #[default]
    Unforeseen,
    /// It leaves this commit checked out.
    EndsAt(String),
    /// It leaves a commit checked out that cannot be named beforehand.
    Moves,
}

/// Everything that git knows of one work tree, but for its objects and reflogs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct GitState {
    pub(crate) head: Head,
    pub(crate) refs: Refs,
    pub(crate) stashes: Vec<Stash>,
    /// The index, as the paths at which it differs from `head`.
    pub(crate) staged: BTreeMap<Vec<u8>, IndexDifference>,
    pub(crate) operation: Operation,
    pub(crate) rest: Rest,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Rest {
    /// All else that a [`PinnedBackup`] knew: the settings that tie branches to their upstreams.
    Upstreams(BTreeMap<String, String>),
    Details(Details),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Details {
    pub(crate) symbolic_refs: Refs,
    /// The index entries that have any.
    pub(crate) flags: BTreeMap<Vec<u8>, Flags>,
    /// The directories that a sparse index holds as one entry, each with its tree.
    pub(crate) sparse_directories: BTreeMap<Vec<u8>, String>,
    /// Settings, hooks and whatever else is not git's own bookkeeping.
    pub(crate) files: GitFiles,
    /// The other work trees, by their names in `.git/worktrees`.
    pub(crate) work_trees: BTreeMap<String, WorkTreeEntry>,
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

/// The marks on an index entry that tell git not to look at its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Flags {
    pub(crate) skip_worktree: bool,
    pub(crate) assume_unchanged: bool,
}

/// A merge, a rebase or the like in progress, or none: file contents, by path from the git folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Operation(pub(crate) BTreeMap<String, Vec<u8>>);

/// An entry of a repository's own folder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum GitFile {
    File {
        content: Vec<u8>,
        mode: u32,
    },
    Link(String),
    Folder,
    /// It is too large, unreadable or special, so nothing is known of it.
    NotRead,
}

/// A linked work tree's folder in `.git/worktrees`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct WorkTreeEntry {
    pub(crate) files: GitFiles,
    /// What only this entry may keep alive: a detached commit, and staged content.
    pub(crate) objects: Vec<String>,
    /// Whether the work tree itself was there. A stale entry outlives it.
    pub(crate) had_work_tree: bool,
}

/// Where the refs that a push forces or removes really were.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RemoteTips {
    pub(crate) remote: String,
    pub(crate) tips: Refs,
    pub(crate) deleted: Vec<String>,
}

/// A value, and the one that takes its place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Change<T> {
    pub(crate) from: T,
    pub(crate) to: T,
}

/// One piece of a repository's state. Each has one kind of [`Value`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Subject {
    Head,
    Ref(String),
    SymbolicRef(String),
    Stashes,
    Index(Vec<u8>),
    Flags(Vec<u8>),
    Operation,
    Setting { file: String, key: String },
    File(String),
    WorkTree(String),
    Remote { remote: String, name: String },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Value {
    Head(Head),
    /// What any kind of ref points at, if it exists.
    Target(Option<String>),
    Stashes(Vec<Stash>),
    Slots(Vec<Slot>),
    Flags(Flags),
    Operation(Operation),
    Settings(Vec<String>),
    File(Option<GitFile>),
    WorkTree(Option<WorkTreeEntry>),
}

/// What a restore does to one repository. It is journalled, and may be applied again after a crash.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct GitRestore {
    pub(crate) root: StoredPath,
    pub(crate) steps: Vec<GitStep>,
    /// Only the first release wrote any.
    pub(crate) conflicts: Vec<String>,
}

/// One step of a restore. All but the last two are only read, from what the first release wrote.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum GitStep {
    Head(Change<Head>),
    Ref {
        name: String,
        change: Change<Option<String>>,
    },
    Upstream {
        key: String,
        change: Change<Option<String>>,
    },
    Stashes(Change<Vec<Stash>>),
    Index {
        path: Vec<u8>,
        change: Change<Vec<Slot>>,
    },
    Operation(Change<Operation>),
    Remote {
        remote: String,
        name: String,
        change: Change<Option<String>>,
    },
    Set(Subject, Change<Value>),
    /// A pack to take objects from, if the repository lacks any that the other steps need.
    Pack(Blob),
}

/// What the first release wrote in place of a [`GitRecord`].
#[derive(Debug, Deserialize)]
pub(crate) struct PinnedBackup {
    /// The backup's id, which the manifest has too.
    _id: String,
    pub(crate) head: Head,
    pub(crate) refs: Refs,
    pub(crate) upstreams: BTreeMap<String, String>,
    pub(crate) stashes: Vec<Stash>,
    pub(crate) staged: BTreeMap<Vec<u8>, IndexDifference>,
    pub(crate) operation: Operation,
    pub(crate) remotes: Vec<RemoteTips>,
    pub(crate) stash: Option<String>,
    pub(crate) changes: Option<Vec<GitStep>>,
}
