//! Finds the project, and the policies that lie above a directory.

use std::path::{Path, PathBuf};

use termaxa_parse::disk;

/// Where a project keeps its policy.
pub const POLICY_PATH: &str = ".termaxa/policy.yaml";
/// The file beside a policy from which editors complete its keys.
pub const SCHEMA_FILE: &str = "policy.schema.json";

/// A `.git` file holds one path, so a longer file is not one.
const POINTER_BYTES: usize = 64 << 10;

/// What lies between a directory and the home directory or `/`, neither of which is ever a project.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Surroundings {
    /// The folders that hold a policy, nearest first.
    pub policies: Vec<PathBuf>,
    /// The nearest folder that holds a `.git`.
    pub git_root: Option<PathBuf>,
    /// The directory and each folder above it that can be a project, nearest first.
    pub folders: Vec<PathBuf>,
}

impl Surroundings {
    /// Looks upwards from a canonical directory.
    pub fn of(directory: &Path, home: Option<&Path>) -> Self {
        let mut found = Self { policies: Vec::new(), git_root: None, folders: Vec::new() };
        for folder in directory.ancestors() {
            if is_too_wide(folder, home) {
                break;
            }
            found.folders.push(folder.to_owned());
            if is_there(&folder.join(POLICY_PATH)) {
                found.policies.push(folder.to_owned());
            }
            if found.git_root.is_none() && is_there(&folder.join(".git")) {
                found.git_root = Some(folder.to_owned());
            }
        }
        found
    }

    /// The project when the user has accepted none: the git root, else the outermost policy, else the start.
    ///
    /// A policy that nobody accepted cannot shrink the project by lying deeper inside it.
    pub fn project(&self) -> Option<&Path> {
        self.git_root
            .as_ref()
            .or(self.policies.last())
            .or(self.folders.first())
            .map(PathBuf::as_path)
    }

    /// The nearest folder that holds a policy or a `.git`.
    pub fn nearest_marked(&self) -> Option<&Path> {
        let marked = self.policies.first().into_iter().chain(&self.git_root);
        marked.max_by_key(|folder| folder.components().count()).map(PathBuf::as_path)
    }

    /// Whether `folder` can be a project, and holds a policy or a `.git`.
    pub fn is_top_of_a_project(folder: &Path, home: Option<&Path>) -> bool {
        !is_too_wide(folder, home)
            && (is_there(&folder.join(POLICY_PATH)) || is_there(&folder.join(".git")))
    }

    /// Whether `folder` holds a policy, or is the git root.
    pub fn is_marked(&self, folder: &Path) -> bool {
        self.policies.iter().chain(&self.git_root).any(|marked| marked == folder)
    }

    /// The main worktree, if this is a linked one.
    pub fn main_worktree(&self) -> Option<PathBuf> {
        let worktrees = self.pointed_at()?.parent()?.to_owned();
        if !worktrees.ends_with(".git/worktrees") {
            return None;
        }
        dunce::canonicalize(worktrees.parent()?.parent()?).ok()
    }

    /// Git's own folder. All the worktrees of a repository share it.
    pub fn repository(&self) -> Option<PathBuf> {
        let dot_git = self.git_root.as_ref()?.join(".git");
        if dot_git.is_dir() {
            return Some(dot_git);
        }
        let git_directory = self.pointed_at()?;
        let parent = git_directory.parent()?;
        if parent.ends_with("worktrees") {
            return dunce::canonicalize(parent.parent()?).ok();
        }
        dunce::canonicalize(git_directory).ok()
    }

    /// Where a `.git` file leads. A submodule's says `gitdir: REPOSITORY`, and a linked worktree's
    /// says `gitdir: REPOSITORY/worktrees/NAME`.
    fn pointed_at(&self) -> Option<PathBuf> {
        let root = self.git_root.as_ref()?;
        let pointer = disk::read(&root.join(".git"), POINTER_BYTES)?;
        let pointer = str::from_utf8(&pointer).ok()?.strip_prefix("gitdir:")?;
        Some(root.join(pointer.trim()))
    }
}

fn is_too_wide(folder: &Path, home: Option<&Path>) -> bool {
    folder.parent().is_none() || home.is_some_and(|home| home.starts_with(folder))
}

/// A broken link counts, so that a policy behind one is reported and not skipped.
pub(crate) fn is_there(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
