//! Reading a git repository without running any of its code.
//!
//! Each layer is loaded on first use, because most questions need only the index and opening the
//! whole repository costs more than all the rest of a hook call. Work-tree files are compared by
//! their bytes, never through a filter, so a filtered file that was touched counts as edited.
//! Everything is read through gix, except the refs of a reftable repository, which only `git` reads.
//! Object ids are in hex.

mod command;
mod config;
mod excludes;
mod filters;
mod history;
mod index;
mod outgoing;
mod refs;
mod work_tree;

use std::cell::{OnceCell, RefCell};
use std::fs;
use std::path::{Path, PathBuf};

pub use command::Git;
pub use config::{Settings, parse_settings};
use gix::bstr::{BString, ByteSlice};
pub use index::{Flags, IndexDifference, Slot};
pub use refs::{AllRefs, Head, PINS, Refs, Stash};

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

/// A repository, with one of its work trees or with none.
///
/// It remembers the index, the settings and the ignore rules as it first read them.
pub struct Repository {
    work_tree: Option<PathBuf>,
    git_dir: PathBuf,
    common_dir: PathBuf,
    /// A folder of objects to read in place of the repository's own.
    other_objects: Option<PathBuf>,
    gix: OnceCell<gix::Repository>,
    index: OnceCell<gix::index::File>,
    excludes: RefCell<excludes::Excludes>,
    filters: RefCell<filters::LossyFilters>,
}

impl Repository {
    /// The repository that has its `.git` in `root`, with `root` as its work tree.
    pub fn at(root: &Path) -> Option<Self> {
        Self::new(&root.join(".git"), Some(root.to_owned()))
    }

    /// The repository at a [location](Self::location), with the work tree that its settings give it.
    pub fn open(location: &Path) -> Option<Self> {
        let found = match Self::at(location) {
            Some(found) => found,
            None => Self::new(location, None)?,
        };
        Some(found.with_configured_work_tree().unwrap_or(found))
    }

    /// The repository whose own folder is `git_dir`, which may be a file that points at that folder.
    pub(crate) fn new(git_dir: &Path, work_tree: Option<PathBuf>) -> Option<Self> {
        let git_dir = if fs::metadata(git_dir).ok()?.is_dir() {
            git_dir.to_owned()
        } else {
            pointed_at(git_dir, b"gitdir:")?
        };
        if !git_dir.join("HEAD").is_file() {
            return None;
        }
        let common_dir = pointed_at(&git_dir.join("commondir"), b"");
        Some(Self {
            work_tree,
            common_dir: common_dir.unwrap_or_else(|| git_dir.clone()),
            git_dir,
            other_objects: None,
            gix: OnceCell::new(),
            index: OnceCell::new(),
            excludes: RefCell::default(),
            filters: RefCell::default(),
        })
    }

    /// The same repository, read afresh, with another work tree.
    pub fn with_work_tree(&self, work_tree: &Path) -> Option<Self> {
        Self::new(&self.git_dir, Some(work_tree.to_owned()))
    }

    /// The same repository, read afresh, with its objects read from and written to `folder`.
    pub fn with_objects_in(&self, folder: &Path) -> Option<Self> {
        let fresh = Self::new(&self.git_dir, self.work_tree.clone())?;
        Some(Self { other_objects: Some(folder.to_owned()), ..fresh })
    }

    /// The top of the work tree. A bare repository has none.
    pub fn work_tree(&self) -> Option<&Path> {
        self.work_tree.as_deref()
    }

    /// The top of the work tree, or the folder of a bare repository.
    pub fn root(&self) -> &Path {
        self.work_tree().unwrap_or(&self.git_dir)
    }

    /// The folder of this work tree's own `HEAD` and index.
    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    /// The folder of what all work trees share: objects, refs, settings and hooks.
    pub fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    /// The folder from which [`open`](Self::open) finds it again.
    ///
    /// That is the work tree if it holds the `.git`, or is a linked one. Otherwise it is the
    /// repository's own folder, which outlasts a submodule's work tree.
    pub fn location(&self) -> &Path {
        if self.git_dir.ends_with(".git") {
            return self.git_dir.parent().unwrap_or(&self.git_dir);
        }
        let is_linked = self.git_dir != self.common_dir;
        if is_linked && Self::at(self.root()).is_some_and(|found| found.git_dir == self.git_dir) {
            return self.root();
        }
        &self.git_dir
    }

    /// The repository's other work trees.
    pub fn siblings(&self) -> Vec<Self> {
        let linked = self.linked_work_trees();
        let mut work_trees: Vec<_> = linked.into_iter().map(|(_name, top)| top).collect();
        work_trees.extend(self.common_dir.parent().map(Path::to_owned));
        let mut siblings: Vec<_> = work_trees.iter().filter_map(|top| Self::at(top)).collect();
        siblings.retain(|other| other.git_dir != self.git_dir && self.is_sibling(other));
        siblings
    }

    /// The name of each entry in `.git/worktrees`, and the folder that it names, which may be gone.
    pub fn linked_work_trees(&self) -> Vec<(String, PathBuf)> {
        let mut linked = Vec::new();
        let entries = fs::read_dir(self.common_dir.join("worktrees"));
        for entry in entries.into_iter().flatten().flatten() {
            let Some(line) = read_file(&entry.path().join("gitdir")) else { continue };
            let Ok(name) = entry.file_name().into_string() else { continue };
            let mut top = entry.path().join(line.trim().to_path_lossy());
            top.pop();
            linked.push((name, dunce::canonicalize(&top).unwrap_or(top)));
        }
        linked
    }

    pub(crate) fn is_sibling(&self, other: &Self) -> bool {
        self.common_dir == other.common_dir
    }

    /// `path` as git spells it: from the root, with forward slashes.
    pub fn relative(&self, path: &Path) -> Option<Vec<u8>> {
        let relative = gix::path::into_bstr(path.strip_prefix(self.root()).ok()?).ok()?;
        Some(gix::path::to_unix_separators_on_windows(relative).into_owned().into())
    }

    /// The path on disk of a path that git spells.
    pub fn absolute(&self, relative: &[u8]) -> PathBuf {
        let mut path = self.root().to_owned();
        match relative.to_path() {
            Ok(exact) => path.extend(exact.components()),
            Err(_) => path.extend(relative.to_path_lossy().components()),
        }
        path
    }

    /// Whether it is whole enough to be opened.
    pub fn is_readable(&self) -> bool {
        self.gix().is_ok()
    }

    fn gix(&self) -> Result<&gix::Repository> {
        if let Some(opened) = self.gix.get() {
            return Ok(opened);
        }
        let options = gix::open::Options::default().open_path_as_is(true);
        let mut opened = gix::open_opts(&self.git_dir, options).map_err(unreadable)?;
        if let Some(folder) = &self.other_objects {
            let objects = gix::odb::at(folder, opened.object_hash()).map_err(unreadable)?;
            opened.objects = gix::odb::memory::Proxy::from(objects).with_write_passthrough();
        }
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
    if !path.is_file() {
        return None;
    }
    fs::read(path).ok()
}

/// The `fix/typo` of `refs/remotes/origin/fix/typo`.
pub(crate) fn remote_branch(full_name: &str) -> Option<&str> {
    let (_remote, branch) = full_name.strip_prefix("refs/remotes/")?.split_once('/')?;
    Some(branch)
}

/// `directory/name`, where the root directory is empty.
pub(crate) fn join(directory: &[u8], name: &[u8]) -> BString {
    if directory.is_empty() {
        return name.into();
    }
    [directory, b"/", name].concat().into()
}

/// The length of each leading part of `path` that is a directory, with its slash. The root is first.
fn directory_lengths(path: &[u8]) -> Vec<usize> {
    let mut lengths = vec![0];
    lengths.extend(path.find_iter("/").map(|slash| slash + 1));
    lengths
}

fn object_id(hex: &str) -> Result<gix::ObjectId> {
    gix::ObjectId::from_hex(hex.as_bytes()).map_err(unreadable)
}
