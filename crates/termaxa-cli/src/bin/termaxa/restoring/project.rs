//! Finding the project whose backups are meant.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use termaxa_audit::{Decision, Project, Source};
use termaxa_cli::{Context, Failure};
use termaxa_insure::{Backup, BackupId, Error, OnlyCopy, Restored, Selection, Store, Turn};

use super::paths::real_folder;
use super::{absolute, explain_untouched};
use crate::out::{WARN, note, printable, quoted, say};

/// Which project is meant.
#[derive(clap::Args, Default)]
pub(crate) struct ProjectArg {
    /// The project's folder, which need not exist any more, or its id. By default, the one you are in
    #[arg(long, value_name = "DIR", global = true)]
    project: Option<PathBuf>,
}

/// One project's backups.
pub(crate) struct Backups {
    pub(crate) context: Context,
    pub(crate) store: Store,
    pub(crate) state: Project,
}

impl ProjectArg {
    /// Also settles any restore that was cut short.
    pub(crate) fn open(&self) -> Result<Backups, Failure> {
        let Some(folder) = &self.project else {
            let context = Context::here()?;
            let state = match nearest_state(&context)? {
                Some(state) => state,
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
            let mut next_step = "`termaxa backups --projects` lists those it does.".to_owned();
            if let Some(pointer) = point_to_predecessor(&context, &context.cwd)? {
                next_step = pointer;
            }
            return Err(Failure::usage(cause, next_step));
        };
        Backups::open(context, state)
    }

    /// The project; if it is a folder of repositories, each project below it; and each other project
    /// from which a call has reached into it, with just those calls.
    pub(crate) fn open_with_related(&self) -> Result<Vec<Backups>, Failure> {
        let mut projects = self.open_with_those_below()?;
        let Some(here) = projects.first() else { return Ok(projects) };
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
        let is_a_path = first.exists() && !word.starts_with("b-");
        let by_id = self.find(&word);
        if by_id.is_ok() && !is_a_path {
            return by_id.map(Some);
        }
        paths.insert(0, first.to_owned());
        let may_be_an_id = word.starts_with("b-") || word.chars().all(char::is_alphanumeric);
        match self.find_last_command(paths)? {
            None if !is_a_path && !may_be_an_id => {
                match explain_untouched(&absolute(paths)?, &self.open_with_related()?)? {
                    Some(failure) => Err(failure),
                    None => Ok(None),
                }
            }
            None if !is_a_path => by_id.map(Some),
            found => Ok(found),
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
    pub(crate) fn find(&self, id: &str) -> Result<(Backups, Backup), Failure> {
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

/// Says where the backups are of the folder that had the path `root` before, if it has any.
fn point_to_predecessor(context: &Context, root: &Path) -> Result<Option<String>, Failure> {
    let Some(earlier) = context.home()?.predecessor(root)? else { return Ok(None) };
    if context.store(&earlier)?.ids()?.is_empty() {
        return Ok(None);
    }
    Ok(Some(format!(
        "Another folder had this path before, and its backups stay with it. If it was moved, run \
         this there. If it was deleted, add `--project {}`.",
        earlier.id()
    )))
}

impl Backups {
    /// The other projects that hold backups which concern this one, each with their ids.
    fn holders(&self) -> Result<Vec<(Project, Vec<BackupId>)>, Failure> {
        let mut calls: BTreeMap<String, Vec<BackupId>> = BTreeMap::new();
        for note in self.state.backups_elsewhere()? {
            calls.entry(note.holder).or_default().extend(note.backup.parse::<BackupId>().ok());
        }
        let mut holders = Vec::new();
        for (id, calls) in calls {
            if let Some(holder) = self.context.home()?.project_with_id(&id)? {
                holders.push((holder, calls));
            }
        }
        Ok(holders)
    }

    /// The project's backups, and those that concern it in other projects' stores, oldest first.
    pub(crate) fn list_with_related(&self) -> Result<Vec<Backup>, Failure> {
        let mut backups = self.store.list()?;
        for (holder, calls) in self.holders()? {
            let held = self.context.store(&holder)?.list()?;
            backups.extend(held.into_iter().filter(|backup| calls.contains(&backup.id)));
        }
        backups.sort_by_key(|backup| backup.id);
        Ok(backups)
    }

    /// For when there is nothing to show: says where an earlier folder's backups are.
    pub(crate) fn mention_predecessor(&self) -> Result<(), Failure> {
        if let Some(root) = self.state.root()
            && let Some(pointer) = point_to_predecessor(&self.context, root)?
        {
            say!("{pointer}");
        }
        Ok(())
    }

    fn open(context: Context, state: Project) -> Result<Self, Failure> {
        let backups = Self { store: context.store(&state)?, context, state };
        match backups.store.recover() {
            Ok(finished) => {
                for restored in finished {
                    backups.report_finished(&restored)?;
                }
            }
            // That restore is still under way in another process.
            Err(Error::Busy(_)) => {}
            // One restore that cannot be settled must not put every other backup out of reach.
            Err(error) => {
                let cause = error.to_string();
                note!(
                    "{WARN}A restore was cut short, and cannot be settled yet:{WARN:#} {}",
                    printable(&cause)
                );
            }
        }
        Ok(backups)
    }

    fn report_finished(&self, restored: &Restored) -> Result<(), Failure> {
        let safety = restored.safety;
        note!(
            "{WARN}A restore had been cut short, and is now finished.{WARN:#} `termaxa rollback {safety}` takes it back."
        );
        for failure in &restored.failures {
            note!("  not restored: {}", printable(&failure.to_string()));
        }
        let mut record =
            self.state.event(Source::Restore, Decision::Restored, "interrupted restore");
        record.backup = Some(safety.to_string());
        self.state.log().append(record)?;
        Ok(())
    }

    /// A path for the terminal, relative to the project if it is in it.
    pub(crate) fn display_path(&self, path: &Path) -> String {
        printable(&self.store.relative(path)).into_owned()
    }

    /// Whether it is another project than the one that the user is in.
    pub(crate) fn is_elsewhere(&self) -> bool {
        self.state.root().is_some_and(|root| self.context.root() != Some(root))
    }

    /// The command that brings a file back from where the user stands.
    pub(crate) fn way_back_to(&self, copy: &OnlyCopy) -> String {
        let from_here = copy.path.strip_prefix(&self.context.cwd).unwrap_or(&copy.path);
        let mut path = from_here.to_owned();
        if path.to_string_lossy().starts_with('-') {
            path = Path::new(".").join(path);
        }
        let mut command =
            format!("termaxa restore {} --at {}", quoted(path.as_os_str()), copy.backup);
        if self.is_elsewhere() {
            command += &format!(" --project {}", quoted(self.store.project().as_os_str()));
        }
        command
    }

    /// Each project's turns, oldest first, with the open ones brought to an end.
    pub(crate) fn turns_of_each(projects: &[Self]) -> Result<Vec<Vec<Turn>>, Failure> {
        let mut turns = Vec::new();
        for backups in projects {
            turns.push(backups.store.turns(Some(&backups.context.cwd))?);
        }
        Ok(turns)
    }
}
