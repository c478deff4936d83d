//! What the subcommands that show and restore backups have in common.

mod carry_out;
mod changes;

use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use termaxa_audit::{Decision, Project, Source, Timestamp};
use termaxa_cli::{Context, Failure};
use termaxa_insure::{Backup, BackupId, Error, Selection, Store};

use crate::out::{BOLD, DIM, WARN, display_command, note, printable, say};

/// Which project is meant.
#[derive(clap::Args)]
pub(crate) struct Whose {
    /// The project's folder, which need not exist any more. By default, the one you are in
    #[arg(long, value_name = "DIR", global = true)]
    project: Option<PathBuf>,
}

/// Whether to go ahead.
#[derive(clap::Args)]
pub(crate) struct Consent {
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    /// Show what would change, and stop
    #[arg(short = 'n', long)]
    dry_run: bool,
}

/// How much of a backup to restore.
#[derive(clap::Args)]
pub(crate) struct Scope {
    /// Restore only these files and folders
    paths: Vec<PathBuf>,
    /// Overwrite later work too. It is backed up first
    #[arg(long)]
    force: bool,
}

/// One project's backups.
pub(crate) struct Shelf {
    pub(crate) context: Context,
    pub(crate) store: Store,
    state: Project,
}

impl Whose {
    /// Also settles any restore that was cut short.
    pub(crate) fn shelf(&self) -> Result<Shelf, Failure> {
        let Some(folder) = &self.project else {
            let context = Context::here()?;
            let state = nearest_state(&context)?.map_or_else(|| context.state(), Ok)?;
            return Shelf::new(context, state);
        };
        let context = Context::at(&resolved(folder, true)?);
        let state = match context.home()?.find(Some(&context.cwd))? {
            None if context.cwd.exists() => context.known_state()?,
            state => state,
        };
        let unknown = || {
            let folder = context.cwd.display();
            Failure::usage(
                format!("Termaxa knows no project at {folder}"),
                "`termaxa backups --projects` lists those it does.",
            )
        };
        let state = state.ok_or_else(unknown)?;
        Shelf::new(context, state)
    }

    /// The backup with this id or prefix. A whole id is looked for in other projects too.
    pub(crate) fn find(&self, id: &str) -> Result<(Shelf, Backup), Failure> {
        let shelf = self.shelf()?;
        match shelf.store.find(id) {
            Err(Error::UnknownBackup(_))
                if self.project.is_none() && id.parse::<BackupId>().is_ok() => {}
            found => return Ok((shelf, found?)),
        }
        for state in shelf.context.home()?.projects()? {
            if let Ok(backup) = shelf.context.store(&state)?.find(id) {
                return Ok((Shelf::new(shelf.context, state)?, backup));
            }
        }
        Err(Error::UnknownBackup(id.to_owned()).into())
    }
}

/// With no repository and no policy, only the gate's own state tells where a project begins.
fn nearest_state(context: &Context) -> Result<Option<Project>, Failure> {
    let state = context.known_state()?;
    let is_unmarked = |root: &&Path| context.policy_path().is_none() && !root.join(".git").exists();
    let Some(root) = context.root().filter(is_unmarked).filter(|_| state.is_none()) else {
        return Ok(state);
    };
    let home = context.home()?;
    Ok(root.ancestors().find_map(|above| home.find(Some(above)).transpose()).transpose()?)
}

impl Consent {
    pub(crate) fn is_dry(&self) -> bool {
        self.dry_run
    }
}

impl Scope {
    pub(crate) fn selection(&self) -> Result<Selection, Failure> {
        let mut selection = Selection::default();
        selection.paths = absolute(&self.paths)?;
        selection.force = self.force;
        Ok(selection)
    }
}

impl Shelf {
    fn new(context: Context, state: Project) -> Result<Self, Failure> {
        let store = context.store(&state)?;
        // One restore that cannot be settled must not put every other backup out of reach.
        let finished = store.recover().unwrap_or_else(|error| {
            note!(
                "{WARN}A restore was cut short, and cannot be settled yet:{WARN:#} {}",
                printable(&error.to_string())
            );
            Vec::new()
        });
        for safety in finished {
            note!(
                "{WARN}A restore had been cut short, and is now finished.{WARN:#} `termaxa rollback {safety}` takes it back."
            );
            let mut record =
                state.event(Source::Restore, Decision::Restored, "interrupted restore");
            record.backup = Some(safety.to_string());
            state.log().append(record)?;
        }
        Ok(Self { context, store, state })
    }

    /// A path relative to the project if it is in it, with a `/` after a directory.
    pub(crate) fn shown(&self, path: &Path, is_directory: bool) -> String {
        let inside = path.strip_prefix(self.store.project()).ok();
        let path = inside.filter(|inside| *inside != Path::new("")).unwrap_or(path);
        format!("{}{}", printable(&path.to_string_lossy()), if is_directory { "/" } else { "" })
    }

    pub(crate) fn introduce(&self, backup: &Backup) {
        let (id, command) = (backup.id, display_command(&backup.command));
        say!("{BOLD}{id}{BOLD:#}  {DIM}{}{DIM:#}  {}", timestamp(id.time()), command);
        if self.state.root().is_some_and(|root| self.context.root() != Some(root)) {
            say!("{DIM}in {}{DIM:#}", self.shown(self.store.project(), false));
        }
    }
}

/// Says why a comparison may hold more than one command's work.
pub(crate) fn say_against_present() {
    say!("{WARN}Compared with the present,{WARN:#} not with the end of a command.");
}

pub(crate) fn timestamp(time: SystemTime) -> Timestamp {
    time.into()
}

/// Paths as backups spell them.
pub(crate) fn absolute(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    paths.iter().map(|path| resolved(path, false)).collect()
}

/// Resolves the links in as much of a path as exists, and in its last part only if `follow`.
fn resolved(path: &Path, follow: bool) -> Result<PathBuf, Failure> {
    let canonical = |path: PathBuf| dunce::canonicalize(&path).unwrap_or(path);
    let mut done = PathBuf::new();
    for part in std::path::absolute(path)?.components() {
        if done.has_root() {
            done = canonical(done);
        }
        if part == Component::ParentDir {
            done.pop();
        } else {
            done.push(part);
        }
    }
    Ok(if follow { canonical(done) } else { done })
}
