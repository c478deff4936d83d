//! SQL statements, and the databases that they run on.

use std::fmt;

use serde::Serialize;

use crate::{Target, Word};

/// One SQL statement.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Statement {
    /// Where it runs.
    pub database: Database,
    /// What it does.
    pub op: SqlOp,
    /// The objects that it changes, as SQL names them.
    pub objects: Vec<String>,
}

/// What a statement does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SqlOp {
    /// It only reads.
    Read,
    /// It adds rows or objects.
    Write,
    /// It changes rows.
    Update,
    /// It removes rows.
    Delete,
    /// It empties tables.
    Truncate,
    /// It drops or retypes part of a table.
    Alter,
    /// It drops a view, an index or another object that holds no rows.
    DropObject,
    /// It drops tables.
    DropTable,
    /// It drops a database or a schema.
    DropDatabase,
}

/// A database, as the command names it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "engine", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Database {
    /// PostgreSQL, reached from this machine.
    Postgres {
        /// libpq keywords and their values, from flags and then variables set on the line.
        #[serde(skip)]
        settings: Vec<(String, Word)>,
    },
    /// A SQLite file.
    Sqlite {
        /// The file.
        file: Target,
    },
    /// Any other, or one that is reached through another host or from code.
    Other {
        /// The engine or the client.
        name: String,
    },
}

impl fmt::Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.objects.join(", "))
    }
}
