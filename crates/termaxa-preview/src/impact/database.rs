//! What happens to databases and to infrastructure.

use std::path::PathBuf;

use serde::Serialize;
use termaxa_parse::SqlOp;

use super::Recoverability;
use crate::postgres::Connection;

/// What one statement does to a PostgreSQL or SQLite database.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SqlImpact {
    /// `postgres` or `sqlite`.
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
    /// What insurance does not cover, and why.
    pub gap: Option<String>,
    /// Whether there is a way back.
    pub recoverability: Recoverability,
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
/// For `termaxa-insure`, and not part of the API.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Dump {
    /// Relations of a PostgreSQL database.
    Postgres {
        /// Where they are.
        connection: Connection,
        /// Their qualified names.
        relations: Vec<String>,
        /// Whether their definitions change, and not only their rows.
        definitions: bool,
    },
    /// The whole of a SQLite database.
    Sqlite(PathBuf),
}

/// What `terraform apply` would do, by its plan.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ApplyImpact {
    /// `terraform` or `tofu`.
    pub program: String,
    /// The configuration's directory.
    pub directory: String,
    /// The plan, unless there is a reason why it was not read.
    pub plan: Option<InfraPlan>,
    /// That reason.
    pub unplanned: Option<String>,
    /// The local state file that is saved. A remote state is not.
    pub state: Option<String>,
}

/// The resources that a plan changes, by address.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct InfraPlan {
    /// Those that come into being.
    pub created: Vec<String>,
    /// Those that change in place.
    pub updated: Vec<String>,
    /// Those that are destroyed and created anew.
    pub replaced: Vec<String>,
    /// Those that are destroyed.
    pub destroyed: Vec<String>,
}

impl ApplyImpact {
    /// Whether there is a way back. A saved state brings back no resource.
    pub fn recoverability(&self) -> Recoverability {
        match &self.plan {
            None => Recoverability::Unknown,
            Some(plan) if plan.updated.len() + plan.replaced.len() + plan.destroyed.len() == 0 => {
                Recoverability::NothingToLose
            }
            Some(_) => Recoverability::Uninsurable,
        }
    }
}
