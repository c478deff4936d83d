//! One project's backups, as seen from where the user stands.

use std::collections::BTreeMap;
use std::path::Path;

use termaxa_audit::{Decision, Project, Source};
use termaxa_cli::{Context, Failure};
use termaxa_insure::{Backup, BackupId, Error, OnlyCopy, Restored, Store, Turn};

use crate::out::{WARN, note, printable, quoted, say};

/// One project's backups.
pub(crate) struct Backups {
    pub(crate) context: Context,
    pub(crate) store: Store,
    pub(crate) state: Project,
}

impl Backups {
    /// Also finishes or takes back any restore that was cut short.
    pub(super) fn open(context: Context, state: Project) -> Result<Self, Failure> {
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
                    "{WARN}A restore was cut short, and cannot be finished or taken back yet:{WARN:#} {}",
                    printable(&cause)
                );
            }
        }
        Ok(backups)
    }

    /// The other projects that hold backups which concern this one, each with their ids.
    pub(super) fn holders(&self) -> Result<Vec<(Project, Vec<BackupId>)>, Failure> {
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

    /// The project's folder, for the terminal.
    pub(crate) fn display_root(&self) -> String {
        self.display_path(self.store.project())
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

/// Says where the backups are of the folder that had the path `root` before, if it has any.
pub(super) fn point_to_predecessor(
    context: &Context,
    root: &Path,
) -> Result<Option<String>, Failure> {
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
