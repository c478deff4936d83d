//! Putting the hook into an agent's files, and taking it out.

use std::fs;
use std::path::{Path, PathBuf};

use super::error::{Malformed, WiringError};
use super::layout::{self, Format};
use super::ledger::Original;
use super::reach::Reach;
use super::site::{Scope, Site};
use super::{bridge, command, files};
use crate::Agent;

/// What happened to one file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConfigEdit {
    /// The file.
    pub path: PathBuf,
    /// What was done.
    pub kind: EditKind,
    /// Whether it is one for the team to commit.
    pub is_shared: bool,
    /// A copy of what it held before.
    pub backup: Option<PathBuf>,
}

/// What was done to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EditKind {
    /// It did not exist.
    Created,
    /// It was edited.
    Updated,
    /// It held nothing but the hook, and is gone.
    Removed,
    /// It was already right.
    Unchanged,
}

/// A file's text now, and what it should become. `None` stands for no file.
struct PlannedEdit {
    path: PathBuf,
    is_shared: bool,
    before: Option<String>,
    after: Option<String>,
}

impl PlannedEdit {
    fn kind(&self) -> EditKind {
        if self.before == self.after {
            EditKind::Unchanged
        } else if self.before.is_none() {
            EditKind::Created
        } else if self.after.is_none() {
            EditKind::Removed
        } else {
            EditKind::Updated
        }
    }
}

impl Site {
    /// Registers the hook, or brings an earlier entry up to date. If one of the agent's files
    /// cannot be understood, none is changed.
    pub fn install(&self, agent: Agent, scope: Scope) -> Result<Vec<ConfigEdit>, WiringError> {
        let mut paths = self.files_to_edit(agent, scope);
        paths.retain(|path| self.is_worth_wiring(agent, scope, path));
        let plan =
            self.plan(agent, paths, |_, before| self.with_hook(agent, scope, before).map(Some))?;
        self.link_to(self.lasting_program()?)?;
        let mut edits = Vec::new();
        for planned in plan {
            let folders_above = planned.path.ancestors().skip(1);
            let new_folders = folders_above.take_while(|folder| !folder.exists()).count();
            edits.push(self.apply(&planned)?);
            if let Some(after) = &planned.after {
                self.ledger.note(&planned.path, planned.before.as_deref(), after, new_folders)?;
            }
        }
        if let Some(file) = self.local_file(agent, scope) {
            self.exclude_from_git(&file)?;
        }
        Ok(edits)
    }

    /// Takes the hook out. A file that is as [`Self::install`] left it goes back byte for byte.
    pub fn uninstall(&self, agent: Agent, scope: Scope) -> Result<Vec<ConfigEdit>, WiringError> {
        let mut paths = self.files_to_edit(agent, scope);
        // A file that cannot be read, and that was never wired, is no reason to fail.
        paths.retain(|path| self.ledger.expects_hook(path) || files::read(path).is_ok());
        let local_file = self.local_file(agent, scope);
        let was_edited = local_file.as_ref().is_some_and(|file| self.ledger.was_edited(file));
        let plan = self.plan(agent, paths, |path, before| match before {
            Some(before) => self.without_hook(agent, path, before),
            None => Ok(None),
        })?;
        let mut edits = Vec::new();
        // We go backwards, so that a folder is empty by the time we reach the file that made it.
        for planned in plan.iter().rev() {
            let edit = self.apply(planned)?;
            if edit.kind == EditKind::Removed && !self.ledger.made(&planned.path) {
                self.remove_empty_folders_above(&planned.path);
            }
            self.ledger.forget(&planned.path);
            if edit.kind != EditKind::Unchanged {
                edits.push(edit);
            }
        }
        if let Some(file) = local_file {
            self.stop_excluding(agent, &file, was_edited && file.exists())?;
        }
        Ok(edits)
    }

    /// A project's file may be a link to the user's own, whose hook other projects rely on.
    fn files_to_edit(&self, agent: Agent, scope: Scope) -> Vec<PathBuf> {
        let mut paths = self.hook_files(agent, scope);
        if scope == Scope::Project {
            paths.retain(|path| !files::same_file(path, &self.user_file(agent)));
        }
        paths
    }

    fn is_worth_wiring(&self, agent: Agent, scope: Scope, path: &Path) -> bool {
        if self.local_file(agent, scope).is_some_and(|file| file == path) {
            // With no repository yet, nothing could keep a new one out of the first commit.
            return self.checkout.is_some() || path.exists();
        }
        scope != Scope::Project || !self.leaves_shared_files
    }

    /// For a file that came with a clone or a rename, where no note says which folders were made for it.
    fn remove_empty_folders_above(&self, file: &Path) {
        for folder in file.ancestors().skip(1) {
            let is_inside = folder.starts_with(&self.project) && folder != self.project;
            // Removal fails for a folder that holds something, which is what we want.
            if !self.has_project() || !is_inside || fs::remove_dir(folder).is_err() {
                return;
            }
        }
    }

    /// The file in the project that is personal, if the scope has one.
    pub fn local_file(&self, agent: Agent, scope: Scope) -> Option<PathBuf> {
        if scope == Scope::Project { layout::local_file(agent, &self.project) } else { None }
    }

    /// Stops expecting a hook in those of the project's files that no longer exist.
    pub fn forget_deleted(&self) {
        for &agent in Agent::ALL {
            for path in self.hook_files(agent, Scope::Project) {
                if !path.exists() {
                    self.ledger.forget(&path);
                }
            }
        }
    }

    /// Works out every file's new text before any is written.
    fn plan(
        &self,
        agent: Agent,
        paths: Vec<PathBuf>,
        rewrite: impl Fn(&Path, Option<&str>) -> Result<Option<String>, Malformed>,
    ) -> Result<Vec<PlannedEdit>, WiringError> {
        let mut plan = Vec::new();
        let project_files = layout::project_files(agent, &self.project);
        for path in paths {
            let before = files::read(&path)?;
            let after = rewrite(&path, before.as_deref())
                .map_err(|cause| WiringError::malformed(&path, cause))?;
            let is_shared = self.has_project() && project_files.first() == Some(&path);
            plan.push(PlannedEdit { path, is_shared, before, after });
        }
        Ok(plan)
    }

    fn with_hook(
        &self,
        agent: Agent,
        scope: Scope,
        before: Option<&str>,
    ) -> Result<String, Malformed> {
        let before = before.unwrap_or_default();
        let reach = if scope == Scope::User { Reach::Everywhere } else { Reach::ProjectsOf(agent) };
        let program = if scope == Scope::Project { None } else { Some(self.program.as_path()) };
        match layout::format(agent) {
            Format::Hooks(table) => {
                table.add(before, |if_missing| command::line(agent, reach, program, if_missing))
            }
            Format::Bridge(bridge) => bridge.replace(before, reach, program),
        }
    }

    /// `None` if the file should go.
    fn without_hook(
        &self,
        agent: Agent,
        path: &Path,
        before: &str,
    ) -> Result<Option<String>, Malformed> {
        match layout::format(agent) {
            Format::Bridge(_) if bridge::is_ours(before) => Ok(None),
            Format::Bridge(_) => Ok(Some(before.into())),
            Format::Hooks(table) => match self.ledger.original(path, before) {
                Original::Absent => Ok(None),
                // What was there first may hold an entry from an older version.
                Original::Text(original) => table.remove(&original),
                Original::Unknown => table.remove(before),
            },
        }
    }

    fn apply(&self, planned: &PlannedEdit) -> Result<ConfigEdit, WiringError> {
        let mut edit = ConfigEdit {
            path: planned.path.clone(),
            kind: planned.kind(),
            is_shared: planned.is_shared,
            backup: None,
        };
        if edit.kind == EditKind::Unchanged {
            return Ok(edit);
        }
        if let Some(before) = &planned.before {
            edit.backup = Some(self.ledger.back_up(&planned.path, before)?);
        }
        match &planned.after {
            Some(after) => files::write(&planned.path, after)?,
            None => files::remove(&planned.path)?,
        }
        Ok(edit)
    }
}
