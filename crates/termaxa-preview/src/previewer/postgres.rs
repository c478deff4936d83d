//! Statements on PostgreSQL: their reach, and the dump that would undo them.
//!
//! A dump of only the tables that a call reaches is quick, and its rollback leaves later work in the
//! others alone. It is taken where the catalog shows that it will do. In any doubt, the whole
//! database is dumped instead, and if that cannot be, the doubt is named.

use termaxa_parse::{Effect, SqlOp, Statement, Word};

use super::gap::Gap;
use super::{Previewer, resolved};
use crate::postgres::{Catalog, Connection, Reach, Relation, RelationKind};
use crate::server::{Error, Harm, Server};
use crate::spawn::locate;
use crate::text::size;
use crate::{Access, Dump, Rows, SqlImpact, Table};

/// A database that the command connects to, and what its statements so far do there.
pub(super) struct Visit {
    connection: Connection,
    catalog: Result<Catalog, Error>,
    /// What earlier statements drop, which is no longer in the way of later ones.
    dropped: Vec<String>,
    to_save: Vec<Relation>,
    /// Whether a statement changes a definition, and not only rows.
    changes_definitions: bool,
    /// Where the impact has its statements, less those that no dump could undo.
    statements: Vec<usize>,
}

impl From<Error> for Gap {
    fn from(error: Error) -> Self {
        Self::unknown(format!("the catalog could not be read: {error}"))
    }
}

impl Previewer<'_> {
    /// Fills in what a statement reaches, and adds that to the dump or says why not.
    pub(super) fn postgres(
        &mut self,
        connection: &Connection,
        effect: &Effect,
        statement: &Statement,
        settings: &[(String, Word)],
        impact: &mut SqlImpact,
    ) -> Result<(), Gap> {
        if matches!(self.access, Access::Static) {
            return Err(Gap::not_asked());
        }
        let budget = self.budget.bytes;
        let position = self.impact.sql.len();
        let visit = self.visit(connection);
        visit.statements.push(position);
        let names: Option<Vec<_>> = statement.objects.iter().map(resolved).collect();
        let Some(names) = names else {
            return Err(Gap::unknown("what it names is not known until the command runs"));
        };
        if statement.op == SqlOp::DropObject && !names.iter().all(|name| names_a_relation(name)) {
            return Err(Gap::uninsurable("only tables, views and sequences are dumped"));
        }
        let search_path = search_path(settings);
        let reach = Reach::of(visit.catalog()?, statement, &names, search_path.as_deref(), effect)?;
        visit.describe(statement, &reach, impact);
        if reach.is_elsewhere {
            visit.statements.pop();
        }
        visit.insure(statement.op, reach, budget)
    }

    /// Fills in the tables that go with a database or a schema, if its server tells.
    pub(super) fn describe_drop(
        &mut self,
        connection: &Connection,
        effect: &Effect,
        statement: &Statement,
        impact: &mut SqlImpact,
    ) {
        if matches!(self.access, Access::Static) {
            return;
        }
        let names: Vec<_> = statement.objects.iter().filter_map(resolved).collect();
        if let Ok(catalog) = self.visit(connection).catalog()
            && let Ok(reach) = Reach::of(catalog, statement, &names, None, effect)
        {
            impact.tables = reach.named.iter().map(table).collect();
        }
    }

    pub(super) fn may_write(&mut self, server: &Server, function: &str) -> bool {
        let connection = match server {
            Server::Postgres(connection) => connection,
            Server::MySql(connection) => {
                let surveys = self.machine.surveys();
                let ask = || connection.has_function(function, self.budget.deadline);
                return surveys.unless_silent(server, ask).unwrap_or(false);
            }
        };
        let catalog = self.visit(connection).catalog();
        catalog.and_then(|catalog| catalog.may_write(function)).unwrap_or(false)
    }

    /// Connects on the first statement for each database.
    fn visit(&mut self, connection: &Connection) -> &mut Visit {
        if let Some(known) = self.visits.iter().position(|visit| visit.connection == *connection) {
            return &mut self.visits[known];
        }
        self.visits.push_mut(Visit {
            catalog: self.machine.surveys().catalog(connection, self.budget.deadline),
            connection: connection.clone(),
            dropped: Vec::new(),
            to_save: Vec::new(),
            changes_definitions: false,
            statements: Vec::new(),
        })
    }

    /// Closes the connections, and says what to dump from each.
    pub(super) fn finish_postgres(&mut self) {
        for visit in std::mem::take(&mut self.visits) {
            let is_widened = self.widen_in_doubt(&visit);
            if !is_widened && !visit.to_save.is_empty() {
                self.impact.dumps.push(Dump::Tables {
                    connection: visit.connection,
                    relations: visit.to_save.into_iter().map(|relation| relation.name).collect(),
                    definitions: visit.changes_definitions,
                });
            }
        }
    }

    /// Has the whole database dumped if its tables alone may not do, and says whether it will be.
    fn widen_in_doubt(&mut self, visit: &Visit) -> bool {
        let server = Server::Postgres(visit.connection.clone());
        let is_written = self.written.iter().any(|other| other.is_same_database(&server));
        let has_gap = visit.statements.iter().any(|&at| self.impact.sql[at].gap.is_some());
        if visit.statements.is_empty() || !(is_written || has_gap) {
            return false;
        }
        let result = self.dump_whole(&server, Harm::Change);
        for &position in &visit.statements {
            let impact = &mut self.impact.sql[position];
            match (&result, &mut impact.gap) {
                (Ok(_), _) => impact.cover_by_whole_dump(),
                (Err(_), None) if is_written => impact.leave_gap(Gap::unknown(
                    "its tables are dumped, but the call's other changes may keep them from coming back",
                )),
                (Err(Gap { reason, .. }), Some(gap)) if visit.catalog.is_ok() && gap != reason => {
                    *gap = format!("{gap}, and the whole database is not dumped: {reason}");
                }
                (Err(_), _) => {}
            }
        }
        result.is_ok()
    }
}

impl Visit {
    fn catalog(&self) -> Result<&Catalog, Error> {
        self.catalog.as_ref().map_err(Error::clone)
    }

    fn describe(&mut self, statement: &Statement, reach: &Reach, impact: &mut SqlImpact) {
        impact.tables = reach.named.iter().map(table).collect();
        impact.reached = reach.reached.iter().map(table).collect();
        impact.referring = reach.referring.iter().map(|table| short_name(&table.name)).collect();
        impact.views = reach.views.iter().map(|view| short_name(&view.name)).collect();
        impact.failure = self.failure(statement, reach);
        if impact.failure.is_none() && statement.op >= SqlOp::DropObject {
            for relation in reach.named.iter().chain(&reach.reached) {
                self.dropped.push(relation.name.clone());
            }
        }
    }

    /// Why the server would refuse the statement.
    fn failure(&self, statement: &Statement, reach: &Reach) -> Option<String> {
        if !statement.if_exists
            && let Some(name) = reach.missing.first()
        {
            return Some(format!("{name} does not exist now"));
        }
        let standing = reach.obstacles.iter().filter(|name| !self.dropped.contains(name));
        let standing: Vec<_> = standing.map(|name| short_name(name)).collect();
        if standing.is_empty() {
            return None;
        }
        let remedy = if statement.op == SqlOp::Alter { "" } else { " without CASCADE" };
        Some(format!("it would fail{remedy}, because of {}", standing.join(", ")))
    }

    /// Adds what a statement reaches to the dump, or says why that is not all insured.
    fn insure(&mut self, op: SqlOp, reach: Reach, budget: u64) -> Result<(), Gap> {
        if let Some(reason) = reach.gap {
            return Err(Gap::uninsurable(reason));
        }
        let mut to_save = self.to_save.clone();
        for relation in reach.to_save {
            if !self.to_save.iter().any(|known| known.name == relation.name) {
                to_save.push(relation);
            }
        }
        // A dump is restored in one way throughout. So once a definition changes, the relations of
        // earlier statements are made anew too, which reaches further than refilling them.
        let changes_definitions = self.changes_definitions || op >= SqlOp::Alter;
        if changes_definitions && !self.to_save.is_empty() {
            let recreated = Reach::of_recreating(self.catalog()?, to_save)?;
            if let Some(reason) = recreated.gap {
                return Err(Gap::uninsurable(reason));
            }
            to_save = recreated.to_save;
        }
        for program in ["pg_dump", "psql"] {
            if locate(program).is_none() {
                return Err(Gap::uninsurable(format!("`{program}` is not on PATH")));
            }
        }
        let bytes: u64 = to_save.iter().map(|relation| relation.bytes).sum();
        if bytes > budget {
            let reason = format!("{} is over the budget of {}", size(bytes), size(budget));
            return Err(Gap::over_budget(reason));
        }
        self.to_save = to_save;
        self.changes_definitions = changes_definitions;

        if let Some(name) = reach.missing.first() {
            return Err(Gap::unknown(format!("there is no {name} to dump")));
        }
        if let Some(name) = reach.ambiguous.first() {
            return Err(Gap::unknown(format!("the search path decides which {name} is meant")));
        }
        if let Some(doubt) = self.catalog()?.doubt(&self.to_save, changes_definitions)? {
            return Err(Gap::unknown(doubt));
        }
        if let Some(trigger) = reach.triggers.first() {
            return Err(Gap::unknown(format!(
                "its tables are dumped, but not what the trigger {trigger} may change elsewhere"
            )));
        }
        Ok(())
    }
}

/// An object that is no relation is named after its kind, as in `function f`.
fn names_a_relation(name: &str) -> bool {
    !name.contains(' ') || name.contains('"')
}

/// The search path that an earlier statement set.
fn search_path(settings: &[(String, Word)]) -> Option<String> {
    let (_, path) = settings.iter().find(|(name, _)| name == "search_path")?;
    resolved(path)
}

fn short_name(name: &str) -> String {
    name.strip_prefix("public.").unwrap_or(name).to_owned()
}

fn table(relation: &Relation) -> Table {
    let rows = match relation.kind {
        RelationKind::Table | RelationKind::MaterializedView => {
            relation.rows.map_or(Rows::NotAnalysed, Rows::Estimated)
        }
        _ => Rows::NoneOfItsOwn,
    };
    Table { name: short_name(&relation.name), rows }
}
