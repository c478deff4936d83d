//! Copies of databases: PostgreSQL's through `pg_dump`, and SQLite's through its backup API.
//!
//! Each copy has a digest of its content. Comparing the digests from before the command, after it
//! and now tells whether there is anything to restore, and whether that would overwrite later work.

mod postgres;
mod restore;
pub(crate) mod sqlite;

use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::time::Instant;

pub(crate) use restore::{DatabasePlan, plan};
use tempfile::NamedTempFile;
use termaxa_preview::Dump;

use self::postgres::Server;
use crate::error::{At, Error, Result};
use crate::objects::{Objects, Writer};
use crate::part::Context;
use crate::stored::{DatabaseBackup, DatabasePart, DatabaseSource, Digest, Outline, StoredPath};

/// A database's content at one moment, in a scratch file.
struct Copy {
    file: NamedTempFile,
    digest: Digest,
    outline: Outline,
}

/// Saves what a preview asked for, unless it is of a kind that is not known here.
pub(crate) fn take(dump: &Dump, context: &Context<'_>) -> Result<Option<DatabasePart>> {
    let Some((backup, copy)) = copy_for(dump, context.project, context.deadline)? else {
        return Ok(None);
    };
    copy.store(&backup, context.writer).map(Some)
}

/// A copy that is not stored here, with what a person knows it as.
pub(crate) fn copy(
    dump: &Dump,
    project: &Path,
    deadline: Instant,
) -> Result<Option<(String, File)>> {
    let Some((backup, copy)) = copy_for(dump, project, deadline)? else { return Ok(None) };
    Ok(Some((backup.name, open(copy.file.path())?.into_inner())))
}

fn copy_for(
    dump: &Dump,
    project: &Path,
    deadline: Instant,
) -> Result<Option<(DatabaseBackup, Copy)>> {
    match dump {
        Dump::Postgres { connection, relations, definitions } => {
            // The command's own connection has the password, which is never stored.
            let server = Server::new(connection, relations, *definitions);
            let copy = server.dump(deadline)?;
            let name = format!("{} in {connection}", relations.join(", "));
            Ok(Some((copy.describe(DatabaseSource::Postgres(server.relations), name), copy)))
        }
        Dump::Sqlite(path) => {
            let copy = sqlite::copy(path, deadline)?;
            Ok(Some((copy.describe_sqlite(path, project), copy)))
        }
        _ => Ok(None),
    }
}

impl Copy {
    fn describe(&self, source: DatabaseSource, name: String) -> DatabaseBackup {
        DatabaseBackup {
            source,
            name,
            outline: self.outline.clone(),
            before: self.digest,
            after: None,
        }
    }

    fn describe_sqlite(&self, path: &Path, project: &Path) -> DatabaseBackup {
        let name = format!("the database {}", path.strip_prefix(project).unwrap_or(path).display());
        self.describe(DatabaseSource::Sqlite(StoredPath::new(path, project)), name)
    }

    fn store(mut self, backup: &DatabaseBackup, writer: &Writer<'_>) -> Result<DatabasePart> {
        let path = self.file.path().to_owned();
        self.file.rewind().at(&path)?;
        Ok(DatabasePart {
            data: writer.stream(self.file)?.at(&path)?,
            state: writer.value(backup)?,
            is_sqlite: matches!(backup.source, DatabaseSource::Sqlite(_)),
        })
    }
}

impl DatabaseSource {
    fn copy(&self, project: &Path, deadline: Instant) -> Result<Copy> {
        match self {
            Self::Postgres(relations) => Server::from_stored(relations).dump(deadline),
            Self::Sqlite(path) => sqlite::copy(&path.path(project), deadline),
        }
    }
}

impl DatabasePart {
    /// Records the state after the command.
    pub(crate) fn finish(&mut self, context: &Context<'_>) -> Result<()> {
        let mut backup: DatabaseBackup = context.writer.objects().value(self.state)?;
        backup.after = Some(backup.source.copy(context.project, context.deadline)?.digest);
        self.state = context.writer.value(&backup)?;
        Ok(())
    }

    /// What the command changed, if it did or may have.
    pub(crate) fn change(&self, objects: &Objects<'_>) -> Result<Option<String>> {
        let backup: DatabaseBackup = objects.value(self.state)?;
        Ok(match backup.after {
            Some(after) if after == backup.before => None,
            Some(_) => Some(format!("changed {}", backup.name)),
            None => Some(format!("may have changed {}", backup.name)),
        })
    }

    /// The SQLite database that it is a copy of.
    pub(crate) fn file(&self, project: &Path, objects: &Objects<'_>) -> Result<Option<PathBuf>> {
        Ok(match objects.value::<DatabaseBackup>(self.state)?.source {
            DatabaseSource::Sqlite(path) => Some(path.path(project)),
            DatabaseSource::Postgres(_) => None,
        })
    }
}

/// A file that only its owner can read, and that goes when it is dropped.
fn scratch_file() -> Result<NamedTempFile> {
    NamedTempFile::with_prefix("termaxa-database-").at(&std::env::temp_dir())
}

fn open(path: &Path) -> Result<io::BufReader<File>> {
    File::open(path).map(io::BufReader::new).at(path)
}

fn failed(cause: impl ToString) -> Error {
    Error::Database(cause.to_string())
}
