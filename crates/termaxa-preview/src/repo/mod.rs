//! Reading a git repository without running any of its code.
//!
//! Each layer is loaded on first use, because most questions need only the index and opening the
//! whole repository costs more than all the rest of a hook call. Work-tree files are compared by
//! their bytes, never through a filter, so a filtered file that was touched counts as edited.
//! Everything is read through gix, except the refs of a reftable repository, which only `git` reads.
//! Object ids are in hex.

mod command;
mod excludes;
mod history;
mod index;
mod refs;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

pub use command::Git;
use gix::bstr::{BStr, BString, ByteSlice};
pub use index::{IndexDifference, Slot};
pub use refs::{Head, PINS, Refs, Stash};

use crate::SpawnError;

/// Why a repository could not be read or changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RepoError {
    /// Its files are damaged, or in a form that is not supported.
    #[error("could not read the git repository: {0}; `git fsck` may say more")]
    Unreadable(String),
    /// `git` refused.
    #[error("`git {subcommand}` failed: {message}")]
    Git {
        /// Which command.
        subcommand: String,
        /// What it said.
        message: String,
    },
    /// `git` gave no result.
    #[error(transparent)]
    Spawn(#[from] SpawnError),
}

pub(crate) type Result<T> = std::result::Result<T, RepoError>;

pub(crate) fn unreadable(error: impl ToString) -> RepoError {
    RepoError::Unreadable(error.to_string())
}

/// One work tree of a repository. It remembers the index and the ignore rules as it first read them.
pub struct Repository {
    root: PathBuf,
    git_dir: PathBuf,
    common_dir: PathBuf,
    gix: OnceCell<gix::Repository>,
    index: OnceCell<gix::index::File>,
    excludes: RefCell<excludes::Excludes>,
}

impl Repository {
    /// The repository whose work tree has its top at `root`.
    pub fn at(root: &Path) -> Option<Self> {
        let dot_git = root.join(".git");
        let git_dir = match fs::metadata(&dot_git).ok()?.is_dir() {
            true => dot_git,
            false => pointed_at(&dot_git, b"gitdir:")?,
        };
        git_dir.join("HEAD").is_file().then(|| Self {
            root: root.to_owned(),
            common_dir: pointed_at(&git_dir.join("commondir"), b"")
                .unwrap_or_else(|| git_dir.clone()),
            git_dir,
            gix: OnceCell::new(),
            index: OnceCell::new(),
            excludes: RefCell::default(),
        })
    }

    /// The top of the work tree.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The folder of this work tree's own `HEAD` and index.
    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    /// The repository's other work trees.
    pub fn siblings(&self) -> Vec<Self> {
        let linked =
            fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten().flatten();
        linked
            .filter_map(|entry| pointed_at(&entry.path().join("gitdir"), b""))
            .chain([self.common_dir.clone()])
            .filter_map(|dot_git| Self::at(dot_git.parent()?))
            .filter(|other| other.git_dir != self.git_dir && self.is_sibling(other))
            .collect()
    }

    /// The value of a configuration key.
    pub(crate) fn setting(&self, key: &str) -> Option<String> {
        self.settings(key).pop()
    }

    /// The settings that tie a branch to its upstream, by key.
    pub fn upstreams(&self) -> Result<BTreeMap<String, String>> {
        let branches = self.gix()?.branch_names().into_iter();
        let keys =
            branches.flat_map(|name| ["remote", "merge"].map(|key| format!("branch.{name}.{key}")));
        Ok(keys.filter_map(|key| Some((key.clone(), self.setting(&key)?))).collect())
    }

    /// Every value of a configuration key.
    pub(crate) fn settings(&self, key: &str) -> Vec<String> {
        let values = self.gix().ok().and_then(|gix| gix.config_snapshot().plumbing().strings(key));
        values.iter().flatten().map(ToString::to_string).collect()
    }

    pub(crate) fn is_sibling(&self, other: &Self) -> bool {
        self.common_dir == other.common_dir
    }

    /// `path` as git spells it: from the root, with forward slashes.
    pub fn relative(&self, path: &Path) -> Option<Vec<u8>> {
        let relative = gix::path::into_bstr(path.strip_prefix(&self.root).ok()?).ok()?;
        Some(gix::path::to_unix_separators_on_windows(relative).into_owned().into())
    }

    pub(crate) fn absolute(&self, relative: &[u8]) -> PathBuf {
        let mut path = self.root.clone();
        path.extend(relative.to_path_lossy().components());
        path
    }

    fn gix(&self) -> Result<&gix::Repository> {
        if let Some(opened) = self.gix.get() {
            return Ok(opened);
        }
        let options = gix::open::Options::default().open_path_as_is(true);
        let opened = gix::open_opts(&self.git_dir, options).map_err(unreadable)?;
        Ok(self.gix.get_or_init(|| opened))
    }
}

/// The path that a one-line file such as `.git` or `commondir` holds after `label`.
fn pointed_at(file: &Path, label: &[u8]) -> Option<PathBuf> {
    let line = read_file(file)?;
    let path = line.strip_prefix(label)?.trim().to_path().ok()?;
    dunce::canonicalize(file.parent()?.join(path)).ok()
}

/// Reads a regular file. Anything else, such as a pipe, could block.
fn read_file(path: &Path) -> Option<Vec<u8>> {
    path.is_file().then(|| fs::read(path).ok()).flatten()
}

/// `directory/name`, where the root directory is empty.
pub(crate) fn join(directory: &[u8], name: &[u8]) -> BString {
    let separator = BStr::new(if directory.is_empty() { "" } else { "/" });
    [directory, separator, name].concat().into()
}

fn object_id(hex: &str) -> Result<gix::ObjectId> {
    gix::ObjectId::from_hex(hex.as_bytes()).map_err(unreadable)
}
