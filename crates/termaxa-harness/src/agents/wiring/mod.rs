//! Registers the gate with each agent, takes it out again, and proves that it fires.
//!
//! The files belong to the user. An edit keeps their order, comments and layout, is preceded by a
//! backup, and is not made at all if the file cannot be understood.

mod bridge;
mod command;
mod document;
mod finding;
mod health;
mod hooks;
mod layout;
mod ledger;
mod probe;
mod switches;
mod trust;

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use self::layout::Format;
use self::ledger::Ledger;
use crate::Agent;

#[cfg(unix)]
pub(crate) use command::starts_only_the_hook;
pub use finding::{Finding, Level};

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
    home: PathBuf,
    project: PathBuf,
    program: PathBuf,
    ledger: Ledger,
    environment: HashMap<OsString, OsString>,
}

/// What happened to one file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edit {
    /// The file.
    pub path: PathBuf,
    /// What was done.
    pub change: Change,
    /// A copy of what it held before.
    pub backup: Option<PathBuf>,
}

/// What was done to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// It did not exist.
    Created,
    /// It was edited.
    Updated,
    /// It held nothing but the hook, and is gone.
    Removed,
    /// It was already right.
    Unchanged,
}

/// Why an agent's configuration was left as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WiringError {
    /// A file is not what its agent expects.
    #[error("{} was left untouched: {cause}. Fix it or move it away, then try again", path.display())]
    #[non_exhaustive]
    Malformed {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A file could not be read or written.
    #[error("cannot use {}: {source}. Check its permissions, then try again", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
}

impl WiringError {
    fn malformed(path: &Path) -> impl Fn(String) -> Self {
        move |cause| Self::Malformed { path: path.into(), cause }
    }

    fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Io { path: path.into(), source }
    }
}

impl Site {
    /// All paths are absolute. Backups, and notes of what was wired, go in the folder `ledger`.
    pub fn new(home: &Path, project: &Path, program: &Path, ledger: &Path) -> Self {
        Self {
            home: home.into(),
            project: project.into(),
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
        // A package manager's link outlives the versioned file behind it.
        if let Some(link) = self.on_path("termaxa").filter(|link| same_file(link, &self.program)) {
            self.program = link;
        }
        self
    }

    /// The agents to wire when none is named: those that the project is set up for, or failing
    /// that, those that are installed.
    pub fn detect(&self, scope: Scope) -> Vec<Agent> {
        let all = || Agent::ALL.iter().copied();
        let used: Vec<_> = all().filter(|&agent| self.is_used(agent)).collect();
        if scope == Scope::Project && !used.is_empty() {
            return used;
        }
        all().filter(|&agent| self.is_installed(agent)).collect()
    }

    /// Registers the hook, or brings an earlier entry up to date. If one of the agent's files
    /// cannot be understood, none is changed.
    pub fn install(&self, agent: Agent, scope: Scope) -> Result<Vec<Edit>, WiringError> {
        self.rewrite(agent, scope, true, |_, before| {
            let wired = match layout::format(agent) {
                Format::Hooks(table) => table.add(before, &command::line(agent, &self.program)),
                Format::Bridge(bridge) => bridge.write(before, &self.program),
            };
            wired.map(Some)
        })
    }

    /// Takes the hook out. A file that is as [`Self::install`] left it goes back byte for byte.
    pub fn uninstall(&self, agent: Agent, scope: Scope) -> Result<Vec<Edit>, WiringError> {
        let mut edits = self.rewrite(agent, scope, false, |path, before| {
            let Some(before) = before else { return Ok(None) };
            let original = self.ledger.original(path, before);
            match (layout::format(agent), original) {
                (Format::Bridge(_), _) => Ok((!bridge::is_ours(before)).then(|| before.into())),
                // What was there first may hold an older entry.
                (Format::Hooks(table), Some(Some(original))) => table.remove(&original),
                (Format::Hooks(_), Some(None)) => Ok(None),
                (Format::Hooks(table), None) => table.remove(before),
            }
        })?;
        edits.retain(|edit| edit.change != Change::Unchanged);
        Ok(edits)
    }

    /// Stops expecting a hook in those of the project's files that no longer exist.
    pub fn forget_deleted(&self) {
        let files = Agent::ALL.iter().flat_map(|&agent| self.files(agent, Scope::Project));
        files.filter(|path| !path.exists()).for_each(|path| self.ledger.forget(&path));
    }

    /// Works out every file's new text before it writes any. `None` stands for no file.
    fn rewrite(
        &self,
        agent: Agent,
        scope: Scope,
        wired: bool,
        edit: impl Fn(&Path, Option<&str>) -> Result<Option<String>, String>,
    ) -> Result<Vec<Edit>, WiringError> {
        let mut planned = Vec::new();
        for path in self.files(agent, scope) {
            let before = document::read(&path)?;
            let after = edit(&path, before.as_deref()).map_err(WiringError::malformed(&path))?;
            planned.push((path, before, after));
        }
        let apply = |(path, before, after): (PathBuf, Option<String>, Option<String>)| {
            let (before, after) = (before.as_deref(), after.as_deref());
            let change = match (before, after) {
                _ if before == after => Change::Unchanged,
                (None, _) => Change::Created,
                (_, None) => Change::Removed,
                _ => Change::Updated,
            };
            let changed = change != Change::Unchanged;
            let backup = before.filter(|_| changed).map(|text| self.ledger.back_up(&path, text));
            let backup = backup.transpose()?;
            let new_folders = path.ancestors().skip(1).take_while(|dir| !dir.exists()).count();
            if changed {
                document::write(&path, after)?;
            }
            match after.filter(|_| wired) {
                Some(after) => self.ledger.note(&path, before, after, new_folders)?,
                None => self.ledger.forget(&path),
            }
            Ok(Edit { path, change, backup })
        };
        // Undoing goes backwards, so that a shared folder is empty when its creator gets to it.
        if !wired {
            planned.reverse();
        }
        planned.into_iter().map(apply).collect()
    }

    fn variable(&self, name: &str) -> Option<&OsString> {
        self.environment.get(&OsString::from(name)).filter(|value| !value.is_empty())
    }

    fn on_path(&self, program: &str) -> Option<PathBuf> {
        let path = self.variable("PATH").or_else(|| self.variable("Path"));
        crate::system::locate::on_path(program, path?)
    }

    /// A path as a person would write it from the project.
    pub fn display(&self, path: &Path) -> String {
        let in_project =
            path.strip_prefix(&self.project).ok().filter(|_| self.project != self.home);
        match (in_project, path.strip_prefix(&self.home)) {
            (Some(inside), _) => inside.display().to_string(),
            (None, Ok(inside)) => Path::new("~").join(inside).display().to_string(),
            (None, Err(_)) => path.display().to_string(),
        }
    }
}

fn same_file(a: &Path, b: &Path) -> bool {
    fs::canonicalize(a).is_ok_and(|a| fs::canonicalize(b).is_ok_and(|b| a == b))
}

fn sha256(bytes: impl AsRef<[u8]>) -> String {
    use sha2::{Digest, Sha256};
    format!("{:x}", Sha256::digest(bytes))
}
