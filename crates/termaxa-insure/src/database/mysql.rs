//! A dump of a whole MySQL or MariaDB database, and the script that puts it in place of what is there.
//!
//! These servers cannot take back a change to a table's definition, so a load is no transaction. If
//! it fails, what was there is loaded again. That has been saved too, in case even this fails.

use std::io::{self, PipeWriter, Read, Write};
use std::time::Instant;

use tempfile::NamedTempFile;
use termaxa_preview::server::mysql::{Connection, client_program, dump_program, quoted_name};

use super::dump_text::{Line, Lines};
use super::server::{self, Observed};
use super::{Consumer, Reading, failed, mysql_floats, scratch_file, unhurried};
use crate::error::{At, Result};
use crate::objects::{Blob, Objects};
use crate::stored::Outline;

const LARGE_ROWS: &str = "--max-allowed-packet=1G";
/// An option that starts with `--loose` is one that only some versions know.
const DUMP_OPTIONS: [&str; 8] = [
    "--single-transaction",
    "--hex-blob",
    "--no-tablespaces",
    "--skip-add-locks",
    "--skip-comments",
    "--loose-set-gtid-purged=OFF",
    "--loose-column-statistics=0",
    LARGE_ROWS,
];
const EVERYTHING: [&str; 4] = ["--routines", "--events", "--loose-dump-history", "--databases"];
const ONLY_TRIGGERS: [&str; 2] = ["--no-create-info", "--no-data"];

/// Gives the views that need a table or a column that is gone. One of them fails a whole dump.
const BROKEN_VIEWS: &str = "SELECT table_name, view_definition FROM information_schema.views
    WHERE table_schema = DATABASE() AND table_name NOT IN
        (SELECT table_name FROM information_schema.columns WHERE table_schema = DATABASE())
    ORDER BY 1";
/// What the comment starts with that stands for such a view in a dump.
const BROKEN_VIEW: &str = "-- Broken view: ";

pub(super) fn read(
    connection: &Connection,
    deadline: Instant,
    consume: Consumer<'_>,
) -> Result<Reading> {
    let mut hasher = blake3::Hasher::new();
    if connection.exists(deadline).map_err(failed)? {
        let mut lines = Lines::new();
        let produce = |pipe: &PipeWriter| dump(connection, pipe, deadline);
        server::stream(produce, &mut |output: &mut dyn Read| {
            let observe = |bytes: &[u8]| {
                lines
                    .feed(bytes, |(Line::Sql(line) | Line::Row(line))| add_line(&mut hasher, line));
            };
            consume(&mut Observed { source: output, observe })
        })?;
    } else {
        consume(&mut io::empty())?;
    }
    Ok(Reading { digest: hasher.finalize().into(), outline: Outline::default() })
}

fn dump(connection: &Connection, mut pipe: &PipeWriter, deadline: Instant) -> Result<()> {
    let name = name_of(connection);
    let broken_views = connection.query(BROKEN_VIEWS, deadline).map_err(failed)?;
    let columns = connection.query(mysql_floats::COLUMNS, deadline).map_err(failed)?;
    let run_dump_tool = move |options: &[&str], left_out: &[String]| {
        server::run_into(pipe, dump_program(), b"", deadline, |command| {
            connection.configure(command);
            command.args(DUMP_OPTIONS).args(options).args(left_out).arg("--").arg(name);
        })
    };
    let mut left_out = Vec::new();
    for (view, _) in broken_views.lines().filter_map(|row| row.split_once('\t')) {
        left_out.push(format!("--ignore-table={name}.{view}"));
    }
    match mysql_floats::refilling_query(&columns) {
        None => run_dump_tool(&EVERYTHING, &left_out)?,
        // The triggers come last, so that they do not fire on the exact rows.
        Some(query) => {
            run_dump_tool(&[&EVERYTHING[..], &["--skip-triggers"]].concat(), &left_out)?;
            server::run_into(pipe, client_program(), query.as_bytes(), deadline, |command| {
                connection.configure(command);
                command.args(["--batch", "--raw", "--quick", "--skip-column-names", LARGE_ROWS]);
                command.arg(format!("--database={name}"));
            })?;
            run_dump_tool(&ONLY_TRIGGERS, &left_out)?;
        }
    }
    for row in broken_views.lines() {
        writeln!(pipe, "{BROKEN_VIEW}{row}").map_err(failed)?;
    }
    Ok(())
}

/// Once a dump has been loaded, MySQL names a column's character set beside its collation, which
/// implies it. That is no difference.
fn add_line(hasher: &mut blake3::Hasher, line: &[u8]) {
    if line.starts_with(b"  `")
        && let Ok(column) = std::str::from_utf8(line)
        && let Some((start, rest)) = column.split_once(" CHARACTER SET ")
        && let Some((_, rest)) = rest.split_once(' ')
        && rest.starts_with("COLLATE ")
    {
        hasher.update(format!("{start} {rest}").as_bytes());
    } else {
        hasher.update(line);
    }
}

/// The dump of a database that did not exist is empty, so loading it only drops.
pub(super) fn load(connection: &Connection, dump: Blob, objects: &Objects<'_>) -> Result<()> {
    let mut wanted = Script::new(connection)?;
    objects.stream(dump, |bytes| wanted.add(bytes))?;
    let limit = connection.longest_statement(unhurried()).map_err(failed)?;
    if wanted.longest_line > limit {
        return Err(failed(format!(
            "nothing was changed, since a row needs the server's `max_allowed_packet` to be over {}",
            wanted.longest_line
        )));
    }
    let mut present = Script::new(connection)?;
    let was = read(connection, unhurried(), &mut |dump| {
        io::copy(dump, &mut present.file).map(drop).map_err(failed)
    })?;

    if let Err(error) = wanted.run(connection) {
        _ = present.run(connection);
        let now = read(connection, unhurried(), &mut super::discard);
        if now.is_ok_and(|now| now.digest == was.digest) {
            return Err(failed(format!("it was put back as it was, since {error}")));
        }
        return Err(failed(format!(
            "it is half loaded, since {error}. Nothing is lost: fix that, and run this again with `--force`"
        )));
    }
    if wanted.broken_views.is_empty() {
        return Ok(());
    }
    let views = wanted.broken_views.join(", ");
    Err(failed(format!(
        "all is back but views that were broken already, and cannot be made: {views}"
    )))
}

/// A file of statements that drop the database, and then those of a dump.
struct Script {
    file: NamedTempFile,
    lines: Lines,
    longest_line: usize,
    broken_views: Vec<String>,
}

impl Script {
    fn new(connection: &Connection) -> Result<Self> {
        let mut file = scratch_file()?;
        let name = quoted_name(name_of(connection));
        let settings = "SET lock_wait_timeout = 10, foreign_key_checks = 0;";
        writeln!(file, "{settings}\nDROP DATABASE IF EXISTS {name};").at(file.path())?;
        Ok(Self { file, lines: Lines::new(), longest_line: 0, broken_views: Vec::new() })
    }

    fn add(&mut self, bytes: &[u8]) -> Result<()> {
        self.lines.feed(bytes, |(Line::Sql(line) | Line::Row(line))| {
            self.longest_line = self.longest_line.max(line.len());
            if let Some(row) = line.strip_prefix(BROKEN_VIEW.as_bytes()) {
                let name = row.split(|byte| *byte == b'\t').next().unwrap_or_default();
                self.broken_views.push(String::from_utf8_lossy(name).into_owned());
            }
        });
        self.file.write_all(bytes).at(self.file.path())
    }

    fn run(&self, connection: &Connection) -> Result<()> {
        let script = self.file.reopen().at(self.file.path())?;
        server::run(client_program(), unhurried(), |command| {
            connection.configure(command);
            command.args(["--binary-mode", "--comments", LARGE_ROWS]).stdin(script);
        })
    }
}

fn name_of(connection: &Connection) -> &str {
    connection.settings().get("dbname").map_or("", String::as_str)
}

#[test]
fn a_character_set_beside_its_collation_is_no_difference() {
    let digest = |line: &str| {
        let mut hasher = blake3::Hasher::new();
        add_line(&mut hasher, line.as_bytes());
        hasher.finalize()
    };
    let plain = digest("  `a` text COLLATE utf8mb4_bin,\n");
    assert_eq!(digest("  `a` text CHARACTER SET utf8mb4 COLLATE utf8mb4_bin,\n"), plain);
    assert_ne!(digest("  `a` text CHARACTER SET latin1 COLLATE latin1_bin,\n"), plain);
}
