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
    /// The objects that it changes, as SQL names them. One that is not a table, a view, an index or
    /// a sequence comes after its kind: `schema public`. [`SqlObject::of`] tells them apart.
    pub objects: Vec<Word>,
    /// The columns that an `UPDATE` sets, or that an `ALTER` drops or retypes.
    pub columns: Vec<String>,
    /// Whether a missing object is no error.
    pub if_exists: bool,
    /// Whether it changes the server itself, such as its accounts or the name of a database.
    #[serde(skip)]
    pub is_server_wide: bool,
    /// Whether the same call makes anew the database or the schema that this drops.
    #[serde(skip)]
    pub is_part_of_a_reset: bool,
}

/// What one of a statement's objects is. It is displayed as [`Statement::objects`] has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SqlObject<'a> {
    /// The database of this name.
    Database(&'a str),
    /// The schema of this name.
    Schema(&'a str),
    /// Whatever a statement changes that is known only by these first words.
    Unread(&'a str),
    /// A table, or anything else inside a schema.
    Other(&'a str),
}

/// A database that a step may change in ways that its effects do not spell out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Exposure {
    /// The database. It is [`Database::Other`], with the framework's name, if it was not found.
    pub database: Database,
    /// What may happen to it.
    pub hazard: Hazard,
}

/// What may happen to an exposed database.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hazard {
    /// Anything in it may change.
    Change,
    /// The database itself may be dropped.
    Drop,
    /// It is only likely to be the one that changes. It is worth a dump, but no verdict rests on that.
    Guess,
    /// The function of this name is called, and only the server knows whether that writes.
    Call(String),
}

/// What a statement does, from mildest to severest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SqlOp {
    /// It only reads.
    Read,
    /// It adds rows or objects.
    Write,
    /// It adds rows, over any that they collide with.
    Upsert,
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
    #[non_exhaustive]
    Postgres {
        /// libpq keywords and their values, from flags, and then the variables set on the line
        /// under their own names. `search_path` is one that an earlier statement set.
        #[serde(skip)]
        settings: Vec<(String, Word)>,
    },
    /// MySQL or MariaDB, reached from this machine.
    #[non_exhaustive]
    #[serde(rename = "mysql")]
    MySql {
        /// Any of `host`, `port`, `socket`, `protocol`, `user`, `password` and `dbname`.
        #[serde(skip)]
        settings: Vec<(String, Word)>,
    },
    /// A SQLite file.
    #[non_exhaustive]
    Sqlite {
        /// The file.
        file: Target,
    },
    /// Any other, or one that is reached through another host or from code.
    #[non_exhaustive]
    Other {
        /// The engine or the client.
        name: String,
    },
}

impl Database {
    /// How to reach it, if it is on a server.
    pub(crate) fn settings(&self) -> Option<&[(String, Word)]> {
        match self {
            Self::Postgres { settings } | Self::MySql { settings } => Some(settings),
            Self::Sqlite { .. } | Self::Other { .. } => None,
        }
    }
}

impl Statement {
    /// Whether each object is a database such as `shop_test`, which the tests make again.
    pub(crate) fn drops_only_test_databases(&self) -> bool {
        let is_for_tests = |object: &Word| match object.known().map(SqlObject::of) {
            Some(SqlObject::Database(name)) => is_named_for_tests(name),
            _ => false,
        };
        !self.objects.is_empty() && self.objects.iter().all(is_for_tests)
    }
}

impl<'a> SqlObject<'a> {
    /// Reads the text of one of [`Statement::objects`].
    pub fn of(text: &'a str) -> Self {
        if let Some(name) = text.strip_prefix("database ") {
            Self::Database(name)
        } else if let Some(name) = text.strip_prefix("schema ") {
            Self::Schema(name)
        } else if let Some(start) = text.strip_prefix("the database (") {
            Self::Unread(start.trim_end_matches(')'))
        } else {
            Self::Other(text)
        }
    }
}

impl fmt::Display for SqlObject<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Database(name) => write!(f, "database {name}"),
            Self::Schema(name) => write!(f, "schema {name}"),
            Self::Unread(start) => write!(f, "the database ({start})"),
            Self::Other(name) => f.write_str(name),
        }
    }
}

/// Whether a database is named as one for tests: `shop_test`, `test_shop`, `shop-test-2` or `testing`.
pub fn is_named_for_tests(database: &str) -> bool {
    let name = database.trim_matches(['"', '`']).to_ascii_lowercase();
    // Parallel test runners number their databases.
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches(['_', '-']);
    let last = name.rsplit(['_', '-']).next().unwrap_or_default();
    name.starts_with("test_") || last == "test" || last == "testing"
}

impl fmt::Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let objects: Vec<_> = self.objects.iter().map(Word::to_string).collect();
        f.write_str(format!("{} {}", self.op, objects.join(", ")).trim_end())
    }
}

impl fmt::Display for SqlOp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Read => "SELECT",
            Self::Write => "write to",
            Self::Upsert => "upsert into",
            Self::Update => "UPDATE",
            Self::Delete => "DELETE FROM",
            Self::Truncate => "TRUNCATE",
            Self::Alter => "ALTER TABLE",
            Self::DropObject | Self::DropDatabase => "DROP",
            Self::DropTable => "DROP TABLE",
        })
    }
}
