//! A dump of a whole MySQL or MariaDB database, and the script that puts it in place of what is there.
//!
//! These servers cannot take back a change to a table's definition, so a load is not all or nothing.
//! What it overwrites has been saved, and running it again starts afresh.

use std::io::{self, Read, Write};
use std::process::Command;
use std::time::Instant;

use termaxa_preview::server::mysql::{Connection, client_program, dump_program};

use super::server::{self, Observed};
use super::{Consumer, Reading, failed, scratch_file, unhurried};
use crate::error::{At, Result};
use crate::objects::{Blob, Objects};
use crate::stored::Outline;

const LARGE_ROWS: &str = "--max-allowed-packet=1G";
/// An option that starts with `--loose` is one that only some versions know.
const DUMP_OPTIONS: [&str; 11] = [
    "--single-transaction",
    "--routines",
    "--events",
    "--hex-blob",
    "--no-tablespaces",
    "--skip-add-locks",
    "--skip-comments",
    "--loose-set-gtid-purged=OFF",
    "--loose-column-statistics=0",
    "--databases",
    LARGE_ROWS,
];

pub(super) fn read(
    connection: &Connection,
    deadline: Instant,
    consume: Consumer<'_>,
) -> Result<Reading> {
    let mut hasher = blake3::Hasher::new();
    if connection.exists(deadline).map_err(failed)? {
        let configure = |command: &mut Command| {
            connection.configure(command);
            command.args(DUMP_OPTIONS).arg("--").arg(name_of(connection));
        };
        server::stream(dump_program(), deadline, configure, &mut |output: &mut dyn Read| {
            consume(&mut Observed {
                source: output,
                observe: |bytes: &[u8]| _ = hasher.update(bytes),
            })
        })?;
    } else {
        consume(&mut io::empty())?;
    }
    Ok(Reading { digest: hasher.finalize().into(), outline: Outline::default() })
}

/// The dump of a database that did not exist is empty, so loading it only drops.
pub(super) fn load(connection: &Connection, dump: Blob, objects: &Objects<'_>) -> Result<()> {
    let mut file = scratch_file()?;
    let path = file.path().to_owned();
    let name = name_of(connection).replace('`', "``");
    let settings = "SET lock_wait_timeout = 10, foreign_key_checks = 0;";
    writeln!(file, "{settings}\nDROP DATABASE IF EXISTS `{name}`;").at(&path)?;
    objects.stream(dump, |bytes| file.write_all(bytes).at(&path))?;
    let script = file.reopen().at(&path)?;
    server::run(client_program(), unhurried(), |command| {
        connection.configure(command);
        command.args(["--binary-mode", "--comments", LARGE_ROWS]).stdin(script);
    })
}

fn name_of(connection: &Connection) -> &str {
    connection.settings().get("dbname").map_or("", String::as_str)
}
