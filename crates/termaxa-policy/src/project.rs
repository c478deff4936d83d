//! Finds the project, and the policies that lie above a directory.

use std::path::{Path, PathBuf};

/// Where a project keeps its policy.
pub const POLICY_PATH: &str = ".termaxa/policy.yaml";

/// What lies between a directory and the home directory or `/`, neither of which is ever a project.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Surroundings {
    /// The folders that hold a policy, nearest first.
    pub policies: Vec<PathBuf>,
    /// The nearest folder that holds a `.git`.
    pub git_root: Option<PathBuf>,
    start: Option<PathBuf>,
}

impl Surroundings {
    /// Looks upwards from a canonical directory.
    pub fn of(directory: &Path, home: Option<&Path>) -> Self {
        let can_be_project = |folder: &&Path| {
            folder.parent().is_some() && !home.is_some_and(|home| home.starts_with(folder))
        };
        let folders = || directory.ancestors().take_while(can_be_project);
        let holds = |folder: &Path, name| folder.join(name).symlink_metadata().is_ok();
        Self {
            policies: folders()
                .filter(|folder| holds(folder, POLICY_PATH))
                .map(Path::to_owned)
                .collect(),
            git_root: folders().find(|folder| holds(folder, ".git")).map(Path::to_owned),
            start: folders().next().map(Path::to_owned),
        }
    }

    /// The project when the user has accepted none: the git root, else the outermost policy, else the start.
    ///
    /// A policy that nobody accepted cannot shrink the project by lying deeper inside it.
    pub fn project(&self) -> Option<&Path> {
        self.git_root
            .as_ref()
            .or(self.policies.last())
            .or(self.start.as_ref())
            .map(PathBuf::as_path)
    }

    /// The nearest folder that holds a policy or a `.git`.
    pub fn nearest_marked(&self) -> Option<&Path> {
        let marked = self.policies.first().into_iter().chain(&self.git_root);
        marked.max_by_key(|folder| folder.components().count()).map(PathBuf::as_path)
    }

    /// The main worktree, if this is a linked one and that has a policy.
    pub fn main_worktree(&self) -> Option<PathBuf> {
        let root = self.git_root.as_ref()?;
        let pointer = root.join(".git");
        let pointer = pointer.is_file().then(|| std::fs::read_to_string(pointer).ok())??;
        let git_directory = root.join(pointer.strip_prefix("gitdir:")?.trim());
        let worktrees =
            git_directory.parent().filter(|folder| folder.ends_with(".git/worktrees"))?;
        let main = dunce::canonicalize(worktrees.parent()?.parent()?).ok()?;
        main.join(POLICY_PATH).exists().then_some(main)
    }
}
