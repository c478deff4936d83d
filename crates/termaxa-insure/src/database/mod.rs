//! Copies of databases: PostgreSQL's through `pg_dump`, and SQLite's through its backup API.
//!
//! Each copy has a digest of its content. Comparing the digests from before the command, after it
//! and now tells whether there is anything to restore, and whether that would overwrite later work.

mod postgres;
mod sqlite;

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use termaxa_preview::Dump;

use crate::error::{At, Error, Result};
use crate::objects::{Blob, Objects, Secrecy};
use crate::part::{Context, Part};
use crate::stored::StoredPath;

/// How long a restore, which a person is watching, may take.
const PATIENCE: Duration = Duration::from_secs(3600);

type Digest = [u8; 32];

/// What is copied.
#[derive(Clone, Debug, Serialize, Deserialize)]
enum Source {
    Postgres(postgres::Relations),
    Sqlite(StoredPath),
}

/// A copy of a source as it is now.
struct Copy {
    file: NamedTempFile,
    digest: Digest,
    outline: postgres::Outline,
}

/// A stored copy, without its data.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct DatabaseBackup {
    source: Source,
    /// What a person knows it as.
    name: String,
    outline: postgres::Outline,
    before: Digest,
    /// The digest once the command had run, if its end was seen.
    after: Option<Digest>,
}

/// What restoring a copy would do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct DatabaseRestore {
    backup: DatabaseBackup,
    data: Blob,
    pub(crate) steps: Vec<String>,
    pub(crate) conflicts: Vec<String>,
}

impl Source {
    fn copy(&self, project: &Path, deadline: Instant) -> Result<Copy> {
        let file = scratch_file()?;
        let (digest, outline) = match self {
            Self::Postgres(relations) => relations.dump(file.path(), deadline)?,
            Self::Sqlite(spot) => {
                (sqlite::copy(&spot.path(project), file.path(), deadline)?, Default::default())
            }
        };
        Ok(Copy { file, digest, outline })
    }

    fn save(self, name: String, after: Option<Digest>, context: &Context<'_>) -> Result<Part> {
        let Copy { mut file, digest, outline } = self.copy(context.project, context.deadline)?;
        let path = file.path().to_owned();
        file.rewind().at(&path)?;
        let data = context.writer.stream(file, Secrecy::Plain)?.at(&path)?;
        let is_sqlite = matches!(self, Self::Sqlite(_));
        let backup = DatabaseBackup { source: self, name, outline, before: digest, after };
        Ok(Part::Database { state: context.writer.value(&backup)?, data, is_sqlite })
    }
}

/// Saves what a preview asked for, unless it is of a kind that is not known here.
pub(crate) fn take(dump: &Dump, context: &Context<'_>) -> Option<Result<Part>> {
    source_of(dump, context.project).map(|(source, name)| source.save(name, None, context))
}

/// A copy that is not stored here, with what a person knows it as.
pub(crate) fn copy(
    dump: &Dump,
    project: &Path,
    deadline: Instant,
) -> Option<Result<(String, File)>> {
    let (source, name) = source_of(dump, project)?;
    Some(
        source
            .copy(project, deadline)
            .and_then(|copy| Ok((name, open(copy.file.path())?.into_inner()))),
    )
}

fn source_of(dump: &Dump, project: &Path) -> Option<(Source, String)> {
    Some(match dump {
        Dump::Postgres { connection, relations, definitions } => {
            let source = postgres::Relations::new(connection, relations, *definitions);
            (Source::Postgres(source), format!("{} in {connection}", relations.join(", ")))
        }
        Dump::Sqlite(path) => {
            let name = path.strip_prefix(project).unwrap_or(path).display();
            (Source::Sqlite(StoredPath::new(path, project)), format!("the database {name}"))
        }
        _ => return None,
    })
}

impl DatabaseBackup {
    /// Records the state after the command.
    pub(crate) fn finish(&mut self, context: &Context<'_>) -> Result<()> {
        self.after = Some(self.source.copy(context.project, context.deadline)?.digest);
        Ok(())
    }

    /// What the command changed, if it did or may have.
    pub(crate) fn change(&self) -> Option<String> {
        match self.after {
            Some(after) => (after != self.before).then(|| format!("changed {}", self.name)),
            None => Some(format!("may have changed {}", self.name)),
        }
    }

    /// A database that cannot be read is a conflict and not an error, so that files still come back.
    pub(crate) fn plan(self, data: Blob, only: &[PathBuf], project: &Path) -> DatabaseRestore {
        let holds_it = |top: &PathBuf| match &self.source {
            Source::Sqlite(spot) => spot.path(project).starts_with(top),
            Source::Postgres(_) => false,
        };
        let is_selected = only.is_empty() || only.iter().any(holds_it);
        let is_changed = self.after != Some(self.before);
        let planned = if is_selected && is_changed { self.steps(project) } else { Ok(Vec::new()) };
        let (steps, conflicts) = match planned {
            Ok(steps) => (steps, Vec::new()),
            Err(error) => (Vec::new(), vec![format!("{} cannot be restored: {error}", self.name)]),
        };
        DatabaseRestore { backup: self, data, steps, conflicts }
    }

    fn steps(&self, project: &Path) -> Result<Vec<String>> {
        let deadline = Instant::now() + PATIENCE;
        let now = self.source.copy(project, deadline)?.digest;
        if now == self.before {
            return Ok(Vec::new());
        }
        if let Source::Postgres(relations) = &self.source {
            relations.script(&self.outline, deadline)?;
        }
        let later = match self.after {
            Some(after) if after == now => "",
            Some(_) => ", overwriting rows written since the command (they are insured first)",
            None => ", overwriting any rows written since the backup (they are insured first)",
        };
        Ok(vec![format!("restore {}{later}", self.name)])
    }
}

impl DatabaseRestore {
    /// Saves what it would overwrite.
    pub(crate) fn insure(&self, context: &Context<'_>) -> Result<Part> {
        self.backup.source.clone().save(self.backup.name.clone(), Some(self.backup.before), context)
    }

    /// All or nothing. Applying it again changes nothing more.
    pub(crate) fn apply(&self, project: &Path, objects: &Objects<'_>) -> Result<()> {
        let deadline = Instant::now() + PATIENCE;
        let mut file = scratch_file()?;
        let path = file.path().to_owned();
        let mut write = |bytes: &[u8]| file.write_all(bytes).at(&path);
        match &self.backup.source {
            Source::Postgres(relations) => {
                let (before, after) = relations.script(&self.backup.outline, deadline)?;
                write(before.as_bytes())?;
                objects.stream(self.data, &mut write)?;
                write(after.as_bytes())?;
                relations.run(&path, deadline)
            }
            Source::Sqlite(spot) => {
                objects.stream(self.data, write)?;
                sqlite::restore(&path, &spot.path(project))
            }
        }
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
