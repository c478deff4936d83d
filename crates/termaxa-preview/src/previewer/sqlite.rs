//! Statements on a SQLite file, which is insured as a whole.

use std::fs;
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, OptionalExtension};
use termaxa_parse::{SqlOp, Statement, Target};

use super::Previewer;
use crate::{Dump, Recoverability, Rows, SqlImpact, Table};

/// Counting reads a whole table, so it is left out in a larger file than this.
const COUNTED_BYTES: u64 = 256_000_000;

impl Previewer<'_> {
    pub(super) fn sqlite(
        &mut self,
        statement: &Statement,
        file: &Target,
        mut impact: SqlImpact,
    ) -> SqlImpact {
        impact.database = Some(file.to_string());
        let Some(path) = file.path() else {
            return impact
                .uninsured(Recoverability::Unknown, "it is not a known file on this machine");
        };
        if !path.is_file() {
            return impact.uninsured(Recoverability::Unknown, "there is no such file now");
        }
        let length = |path: &Path| fs::metadata(path).map_or(0, |found| found.len());
        let bytes = length(path) + length(&log_of(path));
        let counts = bytes <= COUNTED_BYTES && std::time::Instant::now() < self.budget.deadline;
        if let Err(error) = describe(path, statement, counts, &mut impact) {
            return impact
                .uninsured(Recoverability::Unknown, format!("it could not be read: {error}"));
        }
        if bytes > self.budget.bytes {
            let reason = format!("{} is over the budget", crate::text::size(bytes));
            return impact.uninsured(Recoverability::OverBudget, reason);
        }
        let dump = Dump::Sqlite(path.to_owned());
        if !self.impact.dumps.contains(&dump) {
            self.impact.dumps.push(dump);
        }
        SqlImpact { recoverability: Recoverability::Insurable, ..impact }
    }
}

fn log_of(path: &Path) -> std::path::PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}

/// Opens a SQLite file to read it, and leaves nothing beside it.
fn open(path: &Path) -> rusqlite::Result<Connection> {
    // A reader would create the write-ahead log. Where there is none, the file alone is the database.
    let options = if log_of(path).exists() { "mode=ro" } else { "immutable=1" };
    let escaped: String =
        path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let connection = Connection::open_with_flags(format!("file:{escaped}?{options}"), flags)?;
    connection.busy_timeout(Duration::from_millis(500))?;
    Ok(connection)
}

fn describe(
    path: &Path,
    statement: &Statement,
    counts: bool,
    impact: &mut SqlImpact,
) -> rusqlite::Result<()> {
    let database = open(path)?;
    let mut find = database.prepare("SELECT name, type = 'table' AND rootpage > 0 FROM sqlite_schema WHERE name = ?1 COLLATE NOCASE")?;
    let mut referring = database.prepare(
        "SELECT DISTINCT s.name FROM sqlite_schema s, pragma_foreign_key_list(s.name) k
        WHERE s.type = 'table' AND k.\"table\" = ?1 COLLATE NOCASE AND s.name <> ?1 ORDER BY 1",
    )?;
    for object in statement.objects.iter().filter_map(|object| object.known()) {
        let name = object.trim_start_matches("main.").trim_matches(['"', '\'', '`', '[', ']']);
        let found = find.query_row([name], |row| Ok((row.get::<_, String>(0)?, row.get(1)?)));
        let Some((name, holds_rows)) = found.optional()? else {
            if !statement.if_exists && statement.op != SqlOp::DropObject {
                impact.failure = Some(format!("{name} does not exist now"));
            }
            continue;
        };
        let count = format!("SELECT count(*) FROM \"{}\"", name.replace('"', "\"\""));
        let rows = match (holds_rows, counts) {
            (true, true) => Rows::Counted(
                database.query_row(&count, [], |row| row.get::<_, i64>(0))?.unsigned_abs(),
            ),
            (true, false) => Rows::NotCounted,
            (false, _) => Rows::NoneOfItsOwn,
        };
        for table in referring.query_map([&name], |row| row.get(0))? {
            impact.referring.push(table?);
        }
        impact.tables.push(Table { name, rows });
    }
    Ok(())
}
