//! Whose agents are wired, for which project, and to which program.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::files::same_file;
use super::ledger::Ledger;
use crate::Agent;
use crate::system::locate;

/// Whose configuration holds a hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// The project's, which a team shares and git can take away.
    Project,
    /// The user's, for the projects that they initialised. It holds whatever git does to those.
    Backstop,
    /// The user's, for every project.
    User,
}

/// The git checkout that a project is in.
#[derive(Clone, Debug)]
pub struct Checkout {
    /// The top of its work tree.
    pub top: PathBuf,
    /// Git's own folder, which all worktrees share.
    pub repository: PathBuf,
    /// The main worktree, if this is a linked one.
    pub main_worktree: Option<PathBuf>,
}

impl Checkout {
    /// The tops of the repository's other work trees.
    pub(super) fn other_worktrees(&self) -> Vec<PathBuf> {
        let mut tops = Vec::from_iter(self.main_worktree.clone());
        let entries = fs::read_dir(self.repository.join("worktrees")).into_iter().flatten();
        for entry in entries.flatten() {
            // This file names the work tree's `.git`.
            let Ok(pointer) = fs::read_to_string(entry.path().join("gitdir")) else { continue };
            tops.extend(entry.path().join(pointer.trim()).parent().map(Path::to_owned));
        }
        tops.retain(|top| !same_file(top, &self.top));
        tops
    }
}

/// A user, a project and the program that should gate it.
#[derive(Clone, Debug)]
pub struct Site {
    pub(super) home: PathBuf,
    pub(super) project: PathBuf,
    /// Where an agent would start: the project, or a folder in it.
    pub(super) directory: PathBuf,
    /// Whether git has put the team's files aside, so that new ones would be in its way.
    pub(super) leaves_shared_files: bool,
    /// The program as it was started.
    pub(super) running: PathBuf,
    /// The program as hooks name it.
    pub(super) program: PathBuf,
    pub(super) state: PathBuf,
    pub(super) ledger: Ledger,
    pub(super) checkout: Option<Checkout>,
    /// The agents for which the project was initialised.
    pub(super) enrolled: Vec<Agent>,
    /// Empty unless it is asked for, so that a test sees nothing of the machine that runs it.
    environment: HashMap<OsString, OsString>,
}

impl Site {
    /// All paths are absolute. Backups, and notes of what was wired, go in the gate's `state` folder.
    pub fn new(home: &Path, project: &Path, program: &Path, state: &Path) -> Self {
        Self {
            home: home.into(),
            project: project.into(),
            directory: project.into(),
            leaves_shared_files: false,
            running: program.into(),
            program: program.into(),
            state: state.into(),
            ledger: Ledger::at(&state.join("wiring")),
            checkout: None,
            enrolled: Vec::new(),
            environment: HashMap::new(),
        }
    }

    /// Follows this process's environment: its `PATH`, and the variables that move an agent's
    /// configuration, such as `CODEX_HOME`.
    #[must_use]
    pub fn with_environment(mut self) -> Self {
        self = self.with_variables();
        self.program = self.choose_program();
        self
    }

    /// Like [`Self::with_environment`], for a site that only looks at the agents' files.
    #[must_use]
    pub fn with_variables(self) -> Self {
        Self { environment: env::vars_os().collect(), ..self }
    }

    /// Says which checkout the project is in.
    #[must_use]
    pub fn in_checkout(self, checkout: Option<Checkout>) -> Self {
        Self { checkout, ..self }
    }

    /// Says in which of the project's folders an agent would start.
    #[must_use]
    pub fn seen_from(self, directory: &Path) -> Self {
        Self { directory: directory.into(), ..self }
    }

    /// Has [`Self::install`] write only the files that are personal.
    #[must_use]
    pub fn leaving_shared_files(self) -> Self {
        Self { leaves_shared_files: true, ..self }
    }

    /// Says for which agents the project was initialised.
    #[must_use]
    pub fn enrolled_for(self, enrolled: Vec<Agent>) -> Self {
        Self { enrolled, ..self }
    }

    /// A path as a person would write it from the project.
    pub fn display(&self, path: &Path) -> String {
        if self.has_project()
            && let Ok(inside) = path.strip_prefix(&self.project)
        {
            return inside.display().to_string();
        }
        match path.strip_prefix(&self.home) {
            Ok(inside) => Path::new("~").join(inside).display().to_string(),
            Err(_) => path.display().to_string(),
        }
    }

    /// The home directory is no project: what looks like a project's files there are the user's.
    pub(super) fn has_project(&self) -> bool {
        self.project != self.home
    }

    /// An environment variable, unless it is empty.
    pub(super) fn variable(&self, name: &str) -> Option<&OsString> {
        self.environment.get(OsStr::new(name)).filter(|value| !value.is_empty())
    }

    pub(super) fn on_path(&self, program: &str) -> Option<PathBuf> {
        // Windows spells it `Path`.
        let path = self.variable("PATH").or_else(|| self.variable("Path"))?;
        locate::on_path(program, path)
    }
}
