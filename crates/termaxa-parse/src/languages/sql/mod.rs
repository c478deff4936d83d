//! SQL, as it is given to a database client or stands in a program.
//!
//! 1. [`split`] cuts a client's input where the client would: into statements, and commands of its
//!    own such as `\i` and `.shell`, which [`client`] reads.
//! 2. [`classify`] says what a statement does. It asks a real parser, in [`parsed`], because a
//!    `DELETE` can hide inside a `SELECT`. No parser knows every dialect in full, so [`keywords`]
//!    reads the statements that their first words explain.
//! 3. A [`Session`] reports that against its database. SQL that nothing can read is unreadable.
#![cfg_attr(not(feature = "sql"), allow(dead_code, reason = "the parser is what uses it"))]

mod change;
mod classify;
mod client;
#[cfg(feature = "sql")]
mod conditions;
#[cfg(feature = "sql")]
mod functions;
mod keywords;
#[cfg(feature = "sql")]
mod parsed;
mod session;
mod split;
mod words;

use std::collections::BTreeMap;

use crate::SqlOp;
use change::Finding;
use split::{Piece, Pieces};

pub(crate) use change::Change;
pub(crate) use session::Session;

/// Whose input is being read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Postgres,
    MySql,
    Sqlite,
    DuckDb,
    MsSql,
    ClickHouse,
    Generic,
    /// A string in a program, which may be any dialect, or not SQL at all.
    Embedded,
}

/// The file that SQLite opens for this name, unless the database is in memory.
pub(crate) fn sqlite_path(name: &str) -> Option<&str> {
    let path = match name.strip_prefix("file:") {
        Some(uri) => uri.trim_start_matches("//").split('?').next()?,
        None => name,
    };
    let is_in_memory = path.is_empty() || path == ":memory:" || name.contains("mode=memory");
    if is_in_memory { None } else { Some(path) }
}

/// Whether text in any dialect holds a statement that changes or removes data that is there.
pub(crate) fn destroys(text: &str) -> bool {
    let mut pieces = Pieces::new(text, Dialect::Embedded);
    while let Some(piece) = pieces.next(&BTreeMap::new()) {
        let Piece::Sql(sql) = piece else { continue };
        for finding in classify::findings(&sql, Dialect::Embedded).unwrap_or_default() {
            if matches!(finding, Finding::Change(change) if change.op >= SqlOp::Update) {
                return true;
            }
        }
    }
    false
}
