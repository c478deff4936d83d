//! Databases and other resources that are not files.

use termaxa_parse::{Database, Effect, Manner, ResourceOp, SqlOp, Statement, Step};

use super::Previewer;
use crate::{Recoverability, SqlImpact};

impl Previewer<'_> {
    pub(super) fn sql(&mut self, step: &Step, effect: &Effect, statement: &Statement) {
        let impact = |engine| SqlImpact {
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
            recoverability: Recoverability::Unknown,
        };
        let impact = match &statement.database {
            _ if statement.op <= SqlOp::Write => return,
            Database::Postgres { settings, .. } => {
                self.postgres(step, effect, statement, settings, impact("postgres"))
            }
            Database::Sqlite { file, .. } if self.is_disposable(file.place, file.path()) => return,
            Database::Sqlite { file, .. } => self.sqlite(statement, file, impact("sqlite")),
            Database::Other { name, .. } => {
                let reason = "only PostgreSQL through psql, and SQLite, are dumped";
                return self.uninsurable(name, &statement.to_string(), "", reason);
            }
            _ => return,
        };
        if !self.impact.sql.contains(&impact) {
            self.impact.sql.push(impact);
        }
    }

    pub(super) fn resource(&mut self, op: ResourceOp, service: &str, name: &str) {
        if matches!(op, ResourceOp::Destroy | ResourceOp::Wipe) {
            self.uninsurable(service, "destroy", name, "it is not a file on this machine");
        }
    }
}

impl SqlImpact {
    pub(super) fn uninsured(self, recoverability: Recoverability, reason: impl ToString) -> Self {
        Self { recoverability, gap: Some(reason.to_string()), ..self }
    }
}
