//! Whose agents are wired, for which project, and to which program.

use std::collections::HashMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::ledger::Ledger;
use crate::system::locate;

/// Whose configuration holds a hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// The project's.
    Project,
    /// The user's, for every project.
    User,
}

/// A user, a project and the program that should gate it.
#[derive(Clone, Debug)]
pub struct Site {
    pub(super) home: PathBuf,
    pub(super) project: PathBuf,
    /// The program as it was started.
    pub(super) running: PathBuf,
    /// The program as hooks name it.
    pub(super) program: PathBuf,
    pub(super) ledger: Ledger,
    /// Empty unless it is asked for, so that a test sees nothing of the machine that runs it.
    environment: HashMap<OsString, OsString>,
}

impl Site {
    /// All paths are absolute. Backups, and notes of what was wired, go in the folder `ledger`.
    pub fn new(home: &Path, project: &Path, program: &Path, ledger: &Path) -> Self {
        Self {
            home: home.into(),
            project: project.into(),
            running: program.into(),
            program: program.into(),
            ledger: Ledger::at(ledger),
            environment: HashMap::new(),
        }
    }

    /// Follows this process's environment: its `PATH`, and the variables that move an agent's
    /// configuration, such as `CODEX_HOME`.
    #[must_use]
    pub fn with_environment(mut self) -> Self {
        self.environment = env::vars_os().collect();
        self.program = self.choose_program();
        self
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
