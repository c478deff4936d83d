//! SQL statements, which each engine's module then describes and insures.

use termaxa_parse::{Database, Effect, Manner, Plan, SqlOp, Statement, Step};

use super::Previewer;
use super::gap::Gap;
use super::whole::harm_of_statement;
use crate::server::{Error, Server};
use crate::{Dump, Recoverability, SqlImpact};

impl Previewer<'_> {
    pub(super) fn sql(&mut self, step: &Step, effect: &Effect, statement: &Statement) {
        if statement.op == SqlOp::Read {
            return;
        }
        if let Some(servers) = Server::changed_by(statement, step) {
            return self.on_servers(effect, statement, servers);
        }
        // Adding rows destroys nothing, so there is nothing to show. But a SQLite file can be
        // copied as cheaply as any other that is edited.
        let only_adds = statement.op == SqlOp::Write;
        match &statement.database {
            Database::Sqlite { file, .. }
                if only_adds || self.is_scratch(file.place, file.path()) =>
            {
                self.copy_sqlite_quietly(file);
            }
            Database::Sqlite { file, .. } => {
                let mut impact = SqlImpact::new("sqlite", effect, statement);
                if let Err(gap) = self.sqlite(statement, file, &mut impact) {
                    impact.leave_gap(gap);
                }
                self.impact.sql.push(impact);
            }
            Database::Other { name, .. } if !only_adds => {
                let reason =
                    "only PostgreSQL, MySQL and SQLite are dumped, through their own clients";
                self.uninsurable(name, &statement.to_string(), "", reason);
            }
            _ => {}
        }
    }

    fn on_servers(
        &mut self,
        effect: &Effect,
        statement: &Statement,
        servers: Result<Vec<Server>, Error>,
    ) {
        let only_adds = statement.op == SqlOp::Write && !statement.is_server_wide;
        let harm = harm_of_statement(statement);
        if effect.manner.contains(Manner::Routine) || only_adds {
            for server in servers.unwrap_or_default() {
                self.dump_as_precaution(&server, harm);
            }
            return;
        }
        let is_mysql = matches!(statement.database, Database::MySql { .. });
        let mut impact =
            SqlImpact::new(if is_mysql { "mysql" } else { "postgres" }, effect, statement);
        let result = if statement.is_server_wide {
            Err(Gap::uninsurable("it changes the server, and not one database"))
        } else {
            let servers = servers.map_err(Gap::unknown);
            servers
                .and_then(|servers| self.insure_statement(effect, statement, &servers, &mut impact))
        };
        if let Err(gap) = result {
            impact.leave_gap(gap);
        }
        self.impact.sql.push(impact);
    }

    fn insure_statement(
        &mut self,
        effect: &Effect,
        statement: &Statement,
        servers: &[Server],
        impact: &mut SqlImpact,
    ) -> Result<(), Gap> {
        let names: Vec<_> = servers.iter().map(Server::to_string).collect();
        impact.database = Some(names.join(", "));
        if let ([Server::Postgres(connection)], Database::Postgres { settings, .. }) =
            (servers, &statement.database)
        {
            if statement.op != SqlOp::DropDatabase {
                return self.postgres(connection, effect, statement, settings, impact);
            }
            self.describe_drop(connection, effect, statement, impact);
        }
        for server in servers {
            self.note_written(server);
            self.dump_whole(server, harm_of_statement(statement))?;
            impact.cover_by_whole_dump();
        }
        Ok(())
    }

    /// Settles what is dumped. A loop gives the same statement once for each turn, and it is shown once.
    pub(super) fn finish_sql(&mut self, plan: &Plan) {
        self.finish_postgres();
        for impact in std::mem::take(&mut self.impact.sql) {
            if !self.impact.sql.contains(&impact) {
                self.impact.sql.push(impact);
            }
        }
        if self.impact.dumps.iter().any(|dump| !matches!(dump, Dump::Sqlite(_))) {
            let directory = plan.steps.first().and_then(|step| step.directory.to_os_string());
            self.impact.password_source =
                Some((plan.redacted_call(), directory.unwrap_or_default().into()));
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
            is_dumped_whole: false,
            gap: None,
            is_unasked: false,
            recoverability: Recoverability::Insurable,
        }
    }

    pub(super) fn leave_gap(&mut self, gap: Gap) {
        self.recoverability = gap.recoverability;
        self.gap = Some(gap.reason);
        self.is_unasked = gap.is_unasked;
    }

    pub(super) fn cover_by_whole_dump(&mut self) {
        self.is_dumped_whole = true;
        self.recoverability = Recoverability::Insurable;
        self.gap = None;
    }
}
