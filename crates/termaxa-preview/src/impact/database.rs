//! What happens to databases.

use std::path::PathBuf;

use serde::Serialize;
use termaxa_parse::SqlOp;

use super::Recoverability;
use crate::postgres::Connection;
use crate::server::Server;

/// What one statement does to a PostgreSQL, MySQL or SQLite database.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SqlImpact {
    /// `postgres`, `mysql` or `sqlite`.
    pub engine: &'static str,
    /// Which database, if that is known.
    pub database: Option<String>,
    /// The statement in short, as `DROP TABLE users`.
    pub statement: String,
    /// What it does.
    pub op: SqlOp,
    /// Whether a condition narrows it, so that the rows are an upper bound.
    pub filtered: bool,
    /// The tables that it names.
    pub tables: Vec<Table>,
    /// The other tables and views that it empties, changes or drops.
    pub reached: Vec<Table>,
    /// The tables whose foreign keys refer to those.
    pub referring: Vec<String>,
    /// The views on them.
    pub views: Vec<String>,
    /// Why the database would refuse it.
    pub failure: Option<String>,
    /// Whether the server's whole database is dumped, and not only what the statement reaches.
    pub is_dumped_whole: bool,
    /// What insurance does not cover, and why.
    pub gap: Option<String>,
    /// Whether that is only because the command is refused, so that its server was not asked.
    #[serde(skip)]
    pub(crate) is_unasked: bool,
    /// Whether there is a way back.
    pub recoverability: Recoverability,
}

/// A database that a command may change in ways that cannot be read, as a migration does.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DatabaseImpact {
    /// `postgres`, `mysql` or `sqlite`, or `sql` if that is not known.
    pub engine: &'static str,
    /// Which database.
    pub database: String,
    /// What it holds, if it exists and could be read.
    pub contents: Option<Contents>,
    /// Whether the command is known to destroy some or all of it.
    pub is_destroyed: bool,
    /// Why it is not dumped.
    pub gap: Option<String>,
    /// Whether that is only because the command is refused, so that its server was not asked.
    #[serde(skip)]
    pub(crate) is_unasked: bool,
    /// Whether there is a way back.
    pub recoverability: Recoverability,
}

/// How much a database holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Contents {
    /// Its tables.
    pub tables: u64,
    /// Their size on disk.
    pub bytes: u64,
}

impl DatabaseImpact {
    pub(crate) fn new(engine: &'static str, database: String) -> Self {
        let recoverability = Recoverability::Insurable;
        Self {
            engine,
            database,
            contents: None,
            is_destroyed: false,
            gap: None,
            is_unasked: false,
            recoverability,
        }
    }

    /// Notes that it is not dumped, for this reason.
    pub(crate) fn give_up(&mut self, reason: String) {
        self.gap = Some(reason);
        self.recoverability =
            if self.is_destroyed { Recoverability::Uninsurable } else { Recoverability::Unknown };
    }
}

/// A table or a view, and how much it holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Table {
    /// Its name.
    pub name: String,
    /// Its rows.
    pub rows: Rows,
}

/// How many rows something holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Rows {
    /// This many.
    Counted(u64),
    /// About this many, by the planner's statistics.
    Estimated(u64),
    /// The planner has no statistics for it.
    NotAnalysed,
    /// Counting would take too long.
    NotCounted,
    /// It keeps none of its own, as a view does.
    NoneOfItsOwn,
}

/// What insurance must copy of one database.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Dump {
    /// Relations of a PostgreSQL database.
    Tables {
        /// Where they are.
        connection: Connection,
        /// Their qualified names.
        relations: Vec<String>,
        /// Whether their definitions change, and not only their rows.
        definitions: bool,
    },
    /// The whole of a database on a server.
    Whole(Server),
    /// The whole of a SQLite database.
    Sqlite(PathBuf),
}
