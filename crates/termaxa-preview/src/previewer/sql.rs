//! SQL statements, which each engine's module then describes and insures.

use termaxa_parse::{Database, Effect, Manner, SqlOp, Statement, Step};

use super::Previewer;
use crate::{Recoverability, SqlImpact};

/// Why a statement is not fully insured.
pub(super) struct Gap {
    pub(super) recoverability: Recoverability,
    pub(super) reason: String,
}

impl Gap {
    pub(super) fn unknown(reason: impl ToString) -> Self {
        Self { recoverability: Recoverability::Unknown, reason: reason.to_string() }
    }

    pub(super) fn uninsurable(reason: impl ToString) -> Self {
        Self { recoverability: Recoverability::Uninsurable, reason: reason.to_string() }
    }
}

impl Previewer<'_> {
    pub(super) fn sql(&mut self, step: &Step, effect: &Effect, statement: &Statement) {
        if statement.op == SqlOp::Read {
            return;
        }
        // Adding rows destroys nothing, so there is nothing to show. But a SQLite file can be
        // copied as cheaply as any other that is edited.
        if statement.op == SqlOp::Write {
            if let Database::Sqlite { file, .. } = &statement.database {
                self.copy_sqlite_quietly(file);
            }
            return;
        }
        match &statement.database {
            Database::Postgres { settings, .. } => {
                let mut impact = SqlImpact::new("postgres", effect, statement);
                let gap = self.postgres(step, effect, statement, settings, &mut impact).err();
                self.add_sql(impact, gap);
            }
            Database::Sqlite { file, .. } => {
                if self.is_scratch(file.place, file.path()) {
                    self.copy_sqlite_quietly(file);
                    return;
                }
                let mut impact = SqlImpact::new("sqlite", effect, statement);
                let gap = self.sqlite(statement, file, &mut impact).err();
                self.add_sql(impact, gap);
            }
            Database::Other { name, .. } => {
                let reason = "only PostgreSQL through psql, and SQLite, are dumped";
                self.uninsurable(name, &statement.to_string(), "", reason);
            }
            _ => {}
        }
    }

    fn add_sql(&mut self, mut impact: SqlImpact, gap: Option<Gap>) {
        if let Some(gap) = gap {
            impact.recoverability = gap.recoverability;
            impact.gap = Some(gap.reason);
        }
        if !self.impact.sql.contains(&impact) {
            self.impact.sql.push(impact);
        }
    }
}

impl SqlImpact {
    /// What the statement's text alone tells, before any database is asked.
    fn new(engine: &'static str, effect: &Effect, statement: &Statement) -> Self {
        Self {
            engine,
            database: None,
            statement: statement.to_string(),
            op: statement.op,
            filtered: statement.op <= SqlOp::Delete && !effect.manner.contains(Manner::Unbounded),
            tables: Vec::new(),
            reached: Vec::new(),
            referring: Vec::new(),
            views: Vec::new(),
            failure: None,
            gap: None,
            recoverability: Recoverability::Insurable,
        }
    }
}
