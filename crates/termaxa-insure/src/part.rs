//! What a backup holds besides files: git's state, and copies of databases.
//!
//! To add a kind, add a variant to [`Part`] and to [`PartRestore`], take it in [`take`], and plan it
//! in `restore/parts.rs`. Bulk data goes in with `Writer::stream` and comes out with
//! `Objects::stream`, both in bounded memory.

use std::io::Write;
use std::path::Path;
use std::time::Instant;

use termaxa_preview::Impact;

use crate::error::{At, Result};
use crate::objects::{Blob, Objects, Writer};
use crate::stored::{DatabaseRestore, Part, PartRestore};
use crate::{BackupId, Store, database, git, sys};

/// What every part needs in order to be written.
pub(crate) struct Context<'a> {
    pub(crate) project: &'a Path,
    pub(crate) writer: &'a Writer<'a>,
    pub(crate) deadline: Instant,
}

/// Whether `impact` needs a part saved even if it needs no file saved.
pub(crate) fn is_called_for(impact: &Impact) -> bool {
    !impact.repositories.is_empty() || !impact.dumps.is_empty()
}

/// Saves the parts that `impact` calls for, and returns them with their notes for the user.
pub(crate) fn take(
    impact: &Impact,
    checkpoints: &[&Path],
    store: &Store,
    context: &Context<'_>,
) -> Result<(Vec<Part>, Vec<String>)> {
    let (repositories, mut notes) = git::take(impact, checkpoints, store, context)?;
    let mut parts: Vec<_> = repositories.into_iter().map(Part::Git).collect();
    parts.extend(database::take(impact, context)?.into_iter().map(Part::Database));
    for database in &impact.databases {
        if let Some(gap) = &database.gap {
            notes.push(format!("{} was not dumped: {gap}", database.database));
        }
    }
    for sql in &impact.sql {
        if let Some(gap) = &sql.gap {
            notes.push(format!("{}: {gap}", sql.statement));
        }
    }
    for state in impact.applies.iter().filter_map(|apply| apply.state.as_ref()) {
        notes.push(format!("{state} restores the state, not the resources"));
    }
    Ok((parts, notes))
}

/// What the command changed in `parts`, a line each.
pub(crate) fn changes(
    parts: &[Part],
    project: &Path,
    objects: &Objects<'_>,
) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for part in parts {
        match part {
            Part::Git(git) => lines.extend(git.changes(project, objects)?),
            Part::Database(database) => lines.extend(database.change(objects)?),
            Part::Supplied { what, data: Some(_) } => {
                lines.push(format!("may have changed {what}"))
            }
            Part::Supplied { what, data: None } => lines.push(what.clone()),
        }
    }
    Ok(lines)
}

impl Part {
    /// Its name in a list of backups, unless it merely goes with a checkpoint.
    pub(crate) fn kind(&self) -> Option<&'static str> {
        match self {
            Self::Git(git) if !git.is_targeted() => None,
            Self::Git(_) | Self::Supplied { data: None, .. } => Some("git"),
            Self::Database(database) if database.is_sqlite => Some("sqlite"),
            Self::Database(database) if database.is_mysql => Some("mysql-dump"),
            Self::Database(_) => Some("pg-dump"),
            Self::Supplied { data: Some(_), .. } => Some("dump"),
        }
    }

    /// Whether the command is known to change it.
    pub(crate) fn is_targeted(&self) -> bool {
        self.as_git().is_none_or(git::GitPart::is_targeted)
    }

    /// Whether it may hold the only copy of commits or rows.
    pub(crate) fn loses_work(&self) -> bool {
        self.as_git().is_none_or(git::GitPart::loses_work)
    }

    pub(crate) fn as_git(&self) -> Option<&git::GitPart> {
        if let Self::Git(git) = self { Some(git) } else { None }
    }

    /// Everything that pruning must keep for it.
    pub(crate) fn blobs(&self) -> Vec<Blob> {
        match self {
            Self::Git(git) => git.blobs(),
            Self::Database(database) => vec![database.state, database.data],
            Self::Supplied { data, .. } => Vec::from_iter(*data),
        }
    }

    /// Records the state after the command. `meanwhile` are the parts of the calls that overlapped it.
    pub(crate) fn finish(&mut self, meanwhile: &[&Self], context: &Context<'_>) -> Result<()> {
        match self {
            Self::Git(git) => {
                let meanwhile: Vec<_> = meanwhile.iter().filter_map(|part| part.as_git()).collect();
                git.finish(&meanwhile, context)
            }
            Self::Database(database) => database.finish(context),
            Self::Supplied { .. } => Ok(()),
        }
    }

    /// Lets go of whatever it keeps outside the store.
    pub(crate) fn release(
        &self,
        id: BackupId,
        project: &Path,
        objects: &Objects<'_>,
    ) -> Result<()> {
        match self {
            Self::Git(git) => git.release(id, project, objects),
            Self::Database(_) | Self::Supplied { .. } => Ok(()),
        }
    }
}

impl PartRestore {
    /// Saves what it would overwrite, as a part that undoes it. `all` are the whole restore's parts.
    pub(crate) fn insure(&self, all: &[Self], context: &Context<'_>) -> Result<Option<Part>> {
        match self {
            Self::Git(restore) => Ok(restore.insure(context)?.map(Part::Git)),
            Self::Database(restore) => {
                let databases: Vec<_> = all.iter().filter_map(Self::as_database).collect();
                Ok(restore.insure(&databases, context)?.map(Part::Database))
            }
            Self::Supplied { .. } => Ok(None),
        }
    }

    fn as_database(&self) -> Option<&DatabaseRestore> {
        if let Self::Database(restore) = self { Some(restore) } else { None }
    }

    /// Runs once the files are back, and may run again after a crash.
    pub(crate) fn apply(&self, project: &Path, objects: &Objects<'_>) -> Result<()> {
        match self {
            Self::Git(restore) => restore.apply(project, objects),
            Self::Database(restore) => restore.apply(project, objects),
            Self::Supplied { export: None, .. } => Ok(()),
            Self::Supplied { export: Some((data, path)), .. } => export(*data, path, objects),
        }
    }

    /// Reads the result back, and returns a line for each thing that is not as wanted.
    pub(crate) fn verify(&self, project: &Path) -> Vec<String> {
        match self {
            Self::Git(restore) => restore.verify(project),
            // A database is read back as it is applied, since the next part may change it further.
            Self::Database(_) | Self::Supplied { .. } => Vec::new(),
        }
    }
}

fn export(data: Blob, path: &Path, objects: &Objects<'_>) -> Result<()> {
    if let Some(folder) = path.parent() {
        sys::private_folder().recursive(true).create(folder).at(folder)?;
    }
    let mut file = sys::private_file().create(true).truncate(true).open(path).at(path)?;
    objects.stream(data, |bytes| file.write_all(bytes).at(path))
}
