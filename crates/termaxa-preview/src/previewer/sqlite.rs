//! Statements on a SQLite file, which is insured as a whole.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, OpenFlags, OptionalExtension};
use termaxa_parse::{FileOp, SqlOp, Statement, Target};

use super::Previewer;
use super::files::named_change;
use super::gap::Gap;
use crate::server::Survey;
use crate::text::size;
use crate::{Budget, Dump, Role, Rows, SqlImpact, Table};

/// Counting reads a whole table, so it is left out in a larger file than this.
const COUNTED_BYTES: u64 = 256_000_000;

/// An object's name as it was created, and whether it is a table that holds rows itself.
const FIND_OBJECT: &str = "SELECT name, type = 'table' AND rootpage > 0 FROM sqlite_schema
    WHERE name = ?1 COLLATE NOCASE";

const COUNT_TABLES: &str =
    "SELECT count(*) FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'";

/// The other tables whose foreign keys refer to a table.
const FIND_REFERRING: &str = "SELECT DISTINCT s.name
    FROM sqlite_schema s, pragma_foreign_key_list(s.name) k
    WHERE s.type = 'table' AND k.\"table\" = ?1 COLLATE NOCASE AND s.name <> ?1 ORDER BY 1";

impl Previewer<'_> {
    /// Fills in what a statement reaches, and has the database copied or says why not.
    pub(super) fn sqlite(
        &mut self,
        statement: &Statement,
        file: &Target,
        impact: &mut SqlImpact,
    ) -> Result<(), Gap> {
        impact.database = Some(file.to_string());
        let Some(path) = file.path() else {
            return Err(Gap::unknown("it is not a known file on this machine"));
        };
        if !path.is_file() {
            return Err(Gap::unknown("there is no such file now"));
        }
        if let Err(error) = self.describe_sqlite(path, statement, impact) {
            return Err(Gap::unknown(format!("it could not be read: {error}")));
        }
        let bytes = size_with_log(path);
        if bytes > self.budget.bytes {
            let reason = format!("{} is over the budget", size(bytes));
            return Err(Gap::over_budget(reason));
        }
        self.add_sqlite_dump(path);
        Ok(())
    }

    /// Has a database copied if it can be, for a statement that is not worth an interruption.
    pub(super) fn copy_sqlite_quietly(&mut self, file: &Target) {
        let Some(path) = file.path() else { return };
        if !path.is_file() || self.impact.dumps.contains(&Dump::Sqlite(path.to_owned())) {
            return;
        }
        if size_with_log(path) > self.budget.bytes {
            self.unknown("sqlite", "change", &file.to_string(), "it is over the budget");
        } else if is_readable(path) {
            self.add_sqlite_dump(path);
        } else {
            // It is encrypted, locked or another engine's, so only its bytes can be copied.
            let mut change = named_change(path, FileOp::Edit, file);
            change.role = Role::AtRisk;
            self.add_path(change);
        }
    }

    pub(super) fn add_sqlite_dump(&mut self, path: &Path) {
        let dump = Dump::Sqlite(path.to_owned());
        if !self.impact.dumps.contains(&dump) {
            self.impact.dumps.push(dump);
        }
    }

    fn describe_sqlite(
        &self,
        path: &Path,
        statement: &Statement,
        impact: &mut SqlImpact,
    ) -> rusqlite::Result<()> {
        let may_count =
            size_with_log(path) <= COUNTED_BYTES && Instant::now() < self.budget.deadline;
        let database = open(path)?;
        let mut find_object = database.prepare(FIND_OBJECT)?;
        let mut find_referring = database.prepare(FIND_REFERRING)?;
        for object in statement.objects.iter().filter_map(|object| object.known()) {
            let name = object.trim_start_matches("main.").trim_matches(['"', '\'', '`', '[', ']']);
            let found: Option<(String, bool)> =
                find_object.query_row([name], |row| row.try_into()).optional()?;
            let Some((name, holds_rows)) = found else {
                if !statement.if_exists && statement.op != SqlOp::DropObject {
                    impact.failure = Some(format!("{name} does not exist now"));
                }
                continue;
            };
            let rows = if !holds_rows {
                Rows::NoneOfItsOwn
            } else if may_count {
                Rows::Counted(count_rows(&database, &name)?)
            } else {
                Rows::NotCounted
            };
            for table in find_referring.query_map([&name], |row| row.get(0))? {
                impact.referring.push(table?);
            }
            impact.tables.push(Table { name, rows });
        }
        Ok(())
    }
}

/// What a copy of a database would hold, or why none can be made.
pub(crate) fn survey_sqlite(file: &Target, budget: &Budget) -> Result<Survey, String> {
    let path = file.path().ok_or("it is not a known file on this machine")?;
    if !path.exists() {
        return Ok(Survey::default());
    }
    let bytes = size_with_log(path);
    if bytes > budget.bytes {
        return Err(format!("{} is over the budget of {}", size(bytes), size(budget.bytes)));
    }
    let tables = open(path)
        .and_then(|database| database.query_row(COUNT_TABLES, [], |row| row.get::<_, i64>(0)));
    let tables = tables.map_err(|error| format!("it could not be read: {error}"))?.unsigned_abs();
    Ok(Survey { exists: true, tables, bytes, obstacles: Vec::new() })
}

fn write_ahead_log(database: &Path) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}

fn size_with_log(database: &Path) -> u64 {
    file_size(database) + file_size(&write_ahead_log(database))
}

fn file_size(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |metadata| metadata.len())
}

/// Opens a SQLite file to read it, and leaves nothing beside it.
fn open(path: &Path) -> rusqlite::Result<Connection> {
    // An ordinary reader would create the write-ahead log. Where there is none, the file alone is
    // the database, and can be opened as immutable.
    let options = if write_ahead_log(path).exists() { "mode=ro" } else { "immutable=1" };
    let escaped = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let connection = Connection::open_with_flags(format!("file:{escaped}?{options}"), flags)?;
    connection.busy_timeout(Duration::from_millis(500))?;
    Ok(connection)
}

fn is_readable(path: &Path) -> bool {
    open(path).is_ok_and(|database| database.prepare(FIND_OBJECT).is_ok())
}

fn count_rows(database: &Connection, table: &str) -> rusqlite::Result<u64> {
    let query = format!("SELECT count(*) FROM \"{}\"", table.replace('"', "\"\""));
    let count: i64 = database.query_row(&query, [], |row| row.get(0))?;
    Ok(count.unsigned_abs())
}
