//! Finding the project whose backups are meant.

use std::path::{Path, PathBuf};

use termaxa_audit::Project;
use termaxa_cli::{Context, Failure};
use termaxa_insure::{Backup, BackupId, Error, Selection};

use super::backups::point_to_predecessor;
use super::paths::real_folder;
use super::{Backups, absolute, explain_untouched};

/// Which project is meant.
#[derive(clap::Args, Default)]
pub(crate) struct ProjectArg {
    /// The project's folder, which need not exist any more, or its id. By default, the one you are in
    #[arg(long, value_name = "DIR", global = true)]
    project: Option<PathBuf>,
}

impl ProjectArg {
    pub(crate) fn open(&self) -> Result<Backups, Failure> {
        let Some(folder) = &self.project else {
            let context = Context::here()?;
            let state = match nearest_state(&context)? {
                // Opening it notes a new name, by which it can be found once it has been deleted.
                Some(state) => context.home()?.open(state.root()).unwrap_or(state),
                None => context.state()?,
            };
            return Backups::open(context, state);
        };
        let context = Context::at(&real_folder(folder)?);
        let mut state = context.home()?.find(Some(&context.cwd))?;
        if state.is_none() && context.cwd.exists() {
            state = context.known_state()?;
        }
        if state.is_none() {
            state = context.home()?.project_with_id(&folder.to_string_lossy())?;
        }
        let Some(state) = state else {
            let cause = format!("Termaxa knows no project at {}", context.cwd.display());
            let next_step = point_to_predecessor(&context, &context.cwd)?
                .unwrap_or_else(|| "`termaxa backups --projects` lists those it does.".to_owned());
            return Err(Failure::usage(cause, next_step));
        };
        Backups::open(context, state)
    }

    /// The project; if it is a folder of repositories, each project below it; and each other project
    /// from which a call has reached into it, with just those calls.
    pub(crate) fn open_with_related(&self) -> Result<Vec<Backups>, Failure> {
        let mut projects = self.open_with_those_below()?;
        let here = &projects[0];
        let context = here.context.clone();
        for (holder, calls) in here.holders()? {
            if projects.iter().all(|known| known.state.id() != holder.id()) {
                let mut backups = Backups::open(context.clone(), holder)?;
                backups.store = backups.store.limited_to(calls);
                projects.push(backups);
            }
        }
        Ok(projects)
    }

    /// The project, and then each project below it if it is a folder of repositories.
    pub(crate) fn open_with_those_below(&self) -> Result<Vec<Backups>, Failure> {
        let here = self.open()?;
        let context = here.context.clone();
        let own_root = here.state.root().map(Path::to_owned);
        let mut projects = vec![here];
        if own_root.as_ref().is_some_and(|root| root.join(".git").exists()) {
            return Ok(projects);
        }
        for state in context.home()?.projects()? {
            let is_below = |root: &Path| root.starts_with(&context.cwd) && root.exists();
            if state.root().is_some_and(is_below) && state.root() != own_root.as_deref() {
                projects.push(Backups::open(context.clone(), state)?);
            }
        }
        Ok(projects)
    }

    /// The backup that `first` names, or else that of the last command which changed one of `paths`.
    /// A first word that is no backup's id joins `paths`.
    pub(crate) fn find_or_last(
        &self,
        first: Option<&Path>,
        paths: &mut Vec<PathBuf>,
    ) -> Result<Option<(Backups, Backup)>, Failure> {
        let Some(first) = first else { return self.find_last_command(paths) };
        let word = first.to_string_lossy();
        if first.exists() && !word.starts_with("b-") {
            paths.insert(0, first.to_owned());
            return self.find_last_command(paths);
        }
        let unknown_id = match self.find(&word) {
            Ok(found) => return Ok(Some(found)),
            Err(failure) => failure,
        };
        // It may be a path that a command has deleted.
        paths.insert(0, first.to_owned());
        if let Some(found) = self.find_last_command(paths)? {
            return Ok(Some(found));
        }
        let looks_like_an_id = word.starts_with("b-") || word.chars().all(char::is_alphanumeric);
        if looks_like_an_id {
            return Err(unknown_id);
        }
        match explain_untouched(&absolute(paths)?, &self.open_with_related()?)? {
            Some(failure) => Err(failure),
            None => Ok(None),
        }
    }

    fn find_last_command(&self, paths: &[PathBuf]) -> Result<Option<(Backups, Backup)>, Failure> {
        let mut candidates = Vec::new();
        for backups in self.open_with_related()? {
            let mut selection = Selection::default();
            selection.paths = absolute(paths)?;
            selection.folder = Some(backups.context.cwd.clone());
            if let Some(backup) = backups.store.last_command(&selection)? {
                candidates.push((backups, backup));
            }
        }
        Ok(candidates.into_iter().max_by_key(|(_, backup)| backup.time()))
    }

    /// The backup with this id or prefix. A whole id is looked for in other projects too.
    fn find(&self, id: &str) -> Result<(Backups, Backup), Failure> {
        let backups = self.open()?;
        let error = match backups.store.find(id) {
            Ok(backup) => return Ok((backups, backup)),
            Err(error) => error,
        };
        let may_be_elsewhere = self.project.is_none() && id.parse::<BackupId>().is_ok();
        if may_be_elsewhere && matches!(error, Error::UnknownBackup(_)) {
            for state in backups.context.home()?.projects()? {
                if let Ok(backup) = backups.context.store(&state)?.find(id) {
                    return Ok((Backups::open(backups.context, state)?, backup));
                }
            }
        }
        Err(error.into())
    }
}

/// With no repository and no policy, only the gate's own state tells where a project begins.
fn nearest_state(context: &Context) -> Result<Option<Project>, Failure> {
    if let Some(state) = context.known_state()? {
        return Ok(Some(state));
    }
    let Some(root) = context.root() else { return Ok(None) };
    if context.policy_path().is_some() || root.join(".git").exists() {
        return Ok(None);
    }
    let home = context.home()?;
    for folder in root.ancestors() {
        if let Some(state) = home.find(Some(folder))? {
            return Ok(Some(state));
        }
    }
    Ok(None)
}
