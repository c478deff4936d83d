//! Copies of databases: a server's through its own dump tool, and SQLite's through its backup API.
//!
//! Each copy has a digest of its content. Comparing the digests from before the command, after it
//! and now tells whether there is anything to restore, and whether that would overwrite later work.

mod dump_text;
mod export;
mod mysql;
mod mysql_floats;
mod passwords;
mod postgres;
mod postgres_tables;
mod postgres_whole;
mod restore;
mod server;
pub(crate) mod sqlite;

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use passwords::note_passwords;
pub(crate) use restore::{DatabasePlan, TimedCopy, plan};
use tempfile::NamedTempFile;
use termaxa_preview::{Dump, Impact};

use self::server::OnServer;
use crate::error::{At, Error, Result};
use crate::objects::{Blob, Objects, Writer};
use crate::part::Context;
use crate::stored::{
    DatabaseBackup, DatabasePart, DatabaseSource, Digest, Outline, Part, StoredPath,
};

/// A dump is stopped this long before the backup's deadline, so that the files can still be saved.
const TIME_FOR_FILES: Duration = Duration::from_secs(5);

/// Takes a database's content as it is read. It is never held whole, in memory or in a file.
type Consumer<'a> = &'a mut dyn FnMut(&mut dyn Read) -> Result<()>;

/// What a database was like when it was read.
struct Reading {
    digest: Digest,
    outline: Outline,
}

/// Saves what a preview asked for.
pub(crate) fn take(impact: &Impact, context: &Context<'_>) -> Result<Vec<DatabasePart>> {
    let deadline = context.deadline.checked_sub(TIME_FOR_FILES).unwrap_or(context.deadline);
    let mut parts = Vec::new();
    for dump in &impact.dumps {
        if let Some((source, name)) = source_of(dump, impact, context.project) {
            parts.push(store(source, name, None, &Context { deadline, ..*context })?);
        }
    }
    Ok(parts)
}

/// A copy that is not stored here, with what a person knows it as.
pub(crate) fn copy(
    dump: &Dump,
    project: &Path,
    deadline: Instant,
) -> Result<Option<(String, File)>> {
    let Some((source, name)) = source_of(dump, &Impact::default(), project) else {
        return Ok(None);
    };
    let temp = std::env::temp_dir();
    let mut file = tempfile::tempfile().at(&temp)?;
    source
        .read(project, deadline, &mut |content| io::copy(content, &mut file).map(drop).at(&temp))?;
    file.rewind().at(&temp)?;
    Ok(Some((name, file)))
}

/// What to copy and what a person knows it as, unless it is of a kind that is not known here.
fn source_of(dump: &Dump, impact: &Impact, project: &Path) -> Option<(DatabaseSource, String)> {
    match dump {
        Dump::Sqlite(path) => Some(sqlite_source(path, project)),
        _ => server::source_of(dump, impact, project),
    }
}

fn sqlite_source(path: &Path, project: &Path) -> (DatabaseSource, String) {
    let name = format!("the database {}", path.strip_prefix(project).unwrap_or(path).display());
    (DatabaseSource::Sqlite(StoredPath::new(path, project)), name)
}

/// Stores a copy of `source` as it is now. `after` is its digest to come, if that is known already.
fn store(
    source: DatabaseSource,
    name: String,
    after: Option<Digest>,
    context: &Context<'_>,
) -> Result<DatabasePart> {
    let mut data = None;
    let reading = source.read(context.project, context.deadline, &mut |content| {
        data = Some(context.writer.stream(content)?.map_err(failed)?);
        Ok(())
    })?;
    let backup =
        DatabaseBackup { source, name, outline: reading.outline, before: reading.digest, after };
    backup.into_part(data.ok_or_else(|| failed("it gave no content"))?, context.writer)
}

impl DatabaseBackup {
    fn into_part(self, data: Blob, writer: &Writer<'_>) -> Result<DatabasePart> {
        let is_sqlite = matches!(self.source, DatabaseSource::Sqlite(_));
        let is_mysql = self.source.is_mysql();
        Ok(DatabasePart { data, state: writer.value(&self)?, is_sqlite, is_mysql })
    }
}

impl DatabaseSource {
    fn read(&self, project: &Path, deadline: Instant, consume: Consumer<'_>) -> Result<Reading> {
        let Self::Sqlite(path) = self else {
            return OnServer::reach(self, project, deadline)?.read(deadline, consume);
        };
        let copy = sqlite::copy(&path.path(project), deadline)?;
        consume(&mut open(copy.file.path())?)?;
        Ok(Reading { digest: copy.digest, outline: Outline::default() })
    }

    /// The digest of what it holds now.
    fn digest(&self, project: &Path, deadline: Instant) -> Result<Digest> {
        Ok(self.read(project, deadline, &mut discard)?.digest)
    }
}

impl Part {
    pub(crate) fn as_database(&self) -> Option<&DatabasePart> {
        if let Self::Database(database) = self { Some(database) } else { None }
    }
}

impl DatabasePart {
    /// Records the state after the command.
    pub(crate) fn finish(&mut self, context: &Context<'_>) -> Result<()> {
        let mut backup: DatabaseBackup = context.writer.objects().value(self.state)?;
        backup.after = Some(backup.source.digest(context.project, context.deadline)?);
        self.state = context.writer.value(&backup)?;
        Ok(())
    }

    /// Whether the database is known to have changed since this copy was taken.
    pub(crate) fn is_outdated(
        &self,
        project: &Path,
        objects: &Objects<'_>,
        deadline: Instant,
    ) -> bool {
        let Ok(backup) = objects.value::<DatabaseBackup>(self.state) else { return false };
        backup.source.digest(project, deadline).is_ok_and(|now| now != backup.before)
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

    /// The digests from before the command and, if that was seen, from after it.
    pub(crate) fn digests(&self, objects: &Objects<'_>) -> Result<(Digest, Option<Digest>)> {
        let backup: DatabaseBackup = objects.value(self.state)?;
        Ok((backup.before, backup.after))
    }

    /// The SQLite database that it is a copy of.
    pub(crate) fn file(&self, project: &Path, objects: &Objects<'_>) -> Result<Option<PathBuf>> {
        Ok(match objects.value::<DatabaseBackup>(self.state)?.source {
            DatabaseSource::Sqlite(path) => Some(path.path(project)),
            DatabaseSource::FirstPostgres(_) | DatabaseSource::Server(_) => None,
        })
    }
}

/// Reads content to its end, where only its digest is wanted.
fn discard(content: &mut dyn Read) -> Result<()> {
    io::copy(content, &mut io::sink()).map(drop).map_err(failed)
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

/// The deadline of a restore, which a person is watching.
fn unhurried() -> Instant {
    Instant::now() + Duration::from_secs(3600)
}
