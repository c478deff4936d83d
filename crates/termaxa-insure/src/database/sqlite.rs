//! SQLite's files, and its backup API, which sees the log and respects other connections' locks.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, OpenFlags};
use tempfile::NamedTempFile;

use super::{failed, open, scratch_file, sqlite_source};
use crate::error::{At, Result};
use crate::objects::{Blob, Objects, Writer};
use crate::stored::{DatabaseBackup, DatabasePart, Digest, Outline};

const LOCK_WAIT: Duration = Duration::from_secs(5);
const MAGIC: &[u8; 16] = b"SQLite format 3\0";
const HEADER_BYTES: u64 = 100;
/// The part of the header that is content: the encoding, `user_version` and `application_id`.
const HEADER_CONTENT: std::ops::Range<usize> = 56..72;

/// The logs hold transactions that are not in the database's own file yet.
const LOG_SUFFIXES: [&str; 2] = ["-wal", "-journal"];
/// This file only indexes the log, and SQLite rebuilds it.
const INDEX_SUFFIX: &str = "-shm";

/// The content of each of a database's files that exists, by the file's path.
pub(crate) type StoredFiles = Vec<(PathBuf, Blob)>;

/// A database's content at one moment, in a scratch file.
pub(super) struct Copy {
    pub(super) file: NamedTempFile,
    pub(super) digest: Digest,
}

/// The database that `file` would be the log or the index of, or else `file` itself.
pub(crate) fn database_of(file: &Path) -> PathBuf {
    let name = file.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    for suffix in LOG_SUFFIXES.into_iter().chain([INDEX_SUFFIX]) {
        if let Some(stem) = name.strip_suffix(suffix).filter(|stem| !stem.is_empty()) {
            return file.with_file_name(stem);
        }
    }
    file.to_owned()
}

pub(crate) fn logs_of(database: &Path) -> [PathBuf; 2] {
    LOG_SUFFIXES.map(|suffix| with_suffix(database, suffix))
}

pub(crate) fn index_of(database: &Path) -> PathBuf {
    with_suffix(database, INDEX_SUFFIX)
}

/// Every file that a database may consist of, its own first.
pub(crate) fn files_of(database: &Path) -> [PathBuf; 4] {
    let [log, journal] = logs_of(database);
    [database.to_owned(), log, journal, index_of(database)]
}

fn with_suffix(database: &Path, suffix: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Whether the file at `path` starts as a SQLite database does.
pub(crate) fn is_database(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    let read = crate::sys::open_file(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == *MAGIC
}

/// Copies a database as of one moment. A missing one copies as empty.
pub(super) fn copy(database: &Path, deadline: Instant) -> Result<Copy> {
    let file = scratch_file()?;
    let path = file.path();
    if database.exists() {
        transfer(
            database,
            path,
            LOCK_WAIT.min(deadline.saturating_duration_since(Instant::now())),
        )?;
    }
    let mut content = open(path)?;
    let mut header = Vec::new();
    content.by_ref().take(HEADER_BYTES).read_to_end(&mut header).at(path)?;
    let mut hasher = blake3::Hasher::new();
    hasher.update(header.get(HEADER_CONTENT).unwrap_or_default());
    hasher.update_reader(content).at(path)?;
    Ok(Copy { digest: hasher.finalize().into(), file })
}

/// Turns a change to a database's files into a part that is restored through SQLite.
pub(crate) fn part_from_files(
    database: &Path,
    [before, after]: [&StoredFiles; 2],
    project: &Path,
    writer: &Writer<'_>,
    deadline: Instant,
) -> Result<DatabasePart> {
    let copy = copy_stored(before, database, writer.objects(), deadline)?;
    // Files that were read one by one, under a program that was writing them, may not fit together.
    check(copy.file.path())?;
    let after = copy_stored(after, database, writer.objects(), deadline)?.digest;
    let (source, name) = sqlite_source(database, project);
    let outline = Outline::default();
    let backup = DatabaseBackup { source, name, outline, before: copy.digest, after: Some(after) };
    let data = writer.stream(open(copy.file.path())?)?.at(copy.file.path())?;
    backup.into_part(data, writer)
}

/// The digest of a database whose own file has this content, and that has no log.
pub(crate) fn digest_of_file(
    database: &Path,
    content: Blob,
    objects: &Objects<'_>,
    deadline: Instant,
) -> Result<Digest> {
    Ok(copy_stored(&vec![(database.to_owned(), content)], database, objects, deadline)?.digest)
}

fn copy_stored(
    files: &StoredFiles,
    database: &Path,
    objects: &Objects<'_>,
    deadline: Instant,
) -> Result<Copy> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = builder.prefix("termaxa-database-").tempdir().at(&std::env::temp_dir())?;
    let in_folder = |path: &Path| folder.path().join(path.file_name().unwrap_or_default());
    for (path, content) in files {
        let path = in_folder(path);
        let mut file = File::create(&path).at(&path)?;
        objects.stream(*content, |bytes| file.write_all(bytes).at(&path))?;
    }
    copy(&in_folder(database), deadline)
}

fn check(database: &Path) -> Result<()> {
    let verdict: String = Connection::open(database)
        .and_then(|connection| connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0)))
        .map_err(|error| failed(format!("SQLite: {error}")))?;
    if verdict == "ok" { Ok(()) } else { Err(failed(format!("SQLite: {verdict}"))) }
}

/// Replaces a database's content in one transaction, which open connections then see.
pub(super) fn restore(copy: &Path, database: &Path) -> Result<()> {
    transfer(copy, database, LOCK_WAIT)
}

fn transfer(from: &Path, to: &Path, wait: Duration) -> Result<()> {
    match try_transfer(from, to, wait) {
        Ok(StepResult::Done) => Ok(()),
        Ok(_) => {
            Err(failed("the SQLite database is locked; stop what is writing to it, and try again"))
        }
        Err(error) => Err(failed(format!("SQLite: {error}"))),
    }
}

fn try_transfer(from: &Path, to: &Path, wait: Duration) -> rusqlite::Result<StepResult> {
    // Only a connection that may write clears away the log that it opened.
    let source = Connection::open_with_flags(from, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    let mut target = Connection::open(to)?;
    source.busy_timeout(wait)?;
    target.busy_timeout(wait)?;
    let all_pages = -1;
    Backup::new(&source, &mut target)?.step(all_pages)
}
