//! Putting a database back from its copies.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::postgres::Server;
use super::{scratch_file, sqlite};
use crate::error::{At, Result};
use crate::objects::Objects;
use crate::part::Context;
use crate::stored::{DatabaseBackup, DatabasePart, DatabaseRestore, DatabaseSource};

/// What restoring one database comes to.
pub(crate) enum DatabasePlan {
    Restore {
        restore: Box<DatabaseRestore>,
        line: String,
    },
    /// Rows have changed since the command, in the database of this name.
    LaterWork(String),
    /// The database cannot be read or put back, as this line explains.
    Impossible(String),
}

/// All the copies of one database, as one change.
struct Composed {
    /// The oldest copy, with the digest from after the newest command.
    restore: DatabaseRestore,
    /// Whether somebody changed the database between two of the commands.
    has_work_between: bool,
}

/// Plans to revert `parts`, which come oldest first. The plans come in the order to apply them in.
pub(crate) fn plan(
    parts: &[DatabasePart],
    only: &[PathBuf],
    force: bool,
    project: &Path,
    objects: &Objects<'_>,
) -> Result<Vec<DatabasePlan>> {
    let mut plans = Vec::new();
    for composed in compose(parts, objects)?.into_iter().rev() {
        let backup = &composed.restore.backup;
        if !is_selected(&backup.source, only, project) || backup.after == Some(backup.before) {
            continue;
        }
        let name = backup.name.clone();
        match composed.plan(force, project) {
            Ok(plan) => plans.extend(plan),
            // One database that is out of reach is no reason to leave the files unrestored.
            Err(error) => {
                plans.push(DatabasePlan::Impossible(format!("{name} cannot be restored: {error}")))
            }
        }
    }
    Ok(plans)
}

fn compose(parts: &[DatabasePart], objects: &Objects<'_>) -> Result<Vec<Composed>> {
    let mut all: Vec<Composed> = Vec::new();
    for part in parts {
        let backup: DatabaseBackup = objects.value(part.state)?;
        if backup.after == Some(backup.before) {
            continue;
        }
        match all.iter_mut().find(|earlier| earlier.restore.backup.source == backup.source) {
            Some(earlier) => {
                let left = earlier.restore.backup.after;
                earlier.has_work_between |= left.is_some_and(|left| left != backup.before);
                earlier.restore.backup.after = backup.after;
            }
            None => {
                let restore =
                    DatabaseRestore { backup, data: part.data, unused: Default::default() };
                all.push(Composed { restore, has_work_between: false });
            }
        }
    }
    Ok(all)
}

fn is_selected(source: &DatabaseSource, only: &[PathBuf], project: &Path) -> bool {
    match source {
        DatabaseSource::Sqlite(path) if !only.is_empty() => {
            only.iter().any(|chosen| path.path(project).starts_with(chosen))
        }
        _ => only.is_empty(),
    }
}

impl Composed {
    fn plan(self, force: bool, project: &Path) -> Result<Option<DatabasePlan>> {
        let backup = &self.restore.backup;
        let now = backup.source.copy(project, unhurried())?.digest;
        if now == backup.before {
            return Ok(None);
        }
        if let DatabaseSource::Postgres(relations) = &backup.source {
            // Writing the script finds out now what would stop it later.
            Server::from_stored(relations).script(&backup.outline, unhurried())?;
        }
        let has_later_work =
            self.has_work_between || backup.after.is_some_and(|after| after != now);
        if has_later_work && !force {
            return Ok(Some(DatabasePlan::LaterWork(backup.name.clone())));
        }
        let mut line = format!("restore {}", backup.name);
        if has_later_work {
            line += ", overwriting rows written since the command (they are insured first)";
        } else if backup.after.is_none() {
            line += ", overwriting any rows written since the backup (they are insured first)";
        }
        Ok(Some(DatabasePlan::Restore { restore: Box::new(self.restore), line }))
    }
}

impl DatabaseRestore {
    /// Saves what it would overwrite.
    pub(crate) fn insure(&self, context: &Context<'_>) -> Result<DatabasePart> {
        let DatabaseBackup { source, name, before, .. } = self.backup.clone();
        let copy = source.copy(context.project, context.deadline)?;
        let backup = DatabaseBackup { after: Some(before), ..copy.describe(source, name) };
        copy.store(&backup, context.writer)
    }

    /// All or nothing. Applying it again changes nothing more.
    pub(crate) fn apply(&self, project: &Path, objects: &Objects<'_>) -> Result<()> {
        let mut file = scratch_file()?;
        let path = file.path().to_owned();
        let mut write = |bytes: &[u8]| file.write_all(bytes).at(&path);
        match &self.backup.source {
            DatabaseSource::Postgres(relations) => {
                let server = Server::from_stored(relations);
                let script = server.script(&self.backup.outline, unhurried())?;
                write(script.opening().as_bytes())?;
                objects.stream(self.data, &mut write)?;
                write(script.closing().as_bytes())?;
                server.run(&path, unhurried())
            }
            DatabaseSource::Sqlite(database) => {
                objects.stream(self.data, write)?;
                sqlite::restore(&path, &database.path(project))
            }
        }
    }

    /// Reads the database back, and says so if it is not as it was.
    pub(crate) fn verify(&self, project: &Path) -> Option<String> {
        let DatabaseBackup { source, name, before, .. } = &self.backup;
        match source.copy(project, unhurried()) {
            Ok(copy) if copy.digest == *before => None,
            Ok(_) => Some(format!("{name} still differs from the backup")),
            Err(error) => Some(format!("{name} could not be read back: {error}")),
        }
    }
}

/// The deadline of a restore, which a person is watching.
fn unhurried() -> Instant {
    Instant::now() + Duration::from_secs(3600)
}
