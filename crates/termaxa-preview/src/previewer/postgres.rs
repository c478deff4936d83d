//! Statements on PostgreSQL: their reach, and the dump that would undo them.

use std::path::PathBuf;

use termaxa_parse::{Effect, SqlOp, Statement, Step, Word};

use super::sql::Gap;
use super::{Previewer, resolved};
use crate::postgres::{Catalog, Connection, Error, Reach, Relation, RelationKind, catalog_name};
use crate::spawn::locate;
use crate::text::size;
use crate::{Access, Dump, Recoverability, Rows, SqlImpact, Table};

/// A database that the command connects to, and what its statements so far do there.
pub(super) struct Server {
    connection: Connection,
    catalog: Result<Catalog, Error>,
    /// What earlier statements drop, which is no longer in the way of later ones.
    dropped: Vec<String>,
    to_save: Vec<Relation>,
    /// Whether a statement changes a definition, and not only rows.
    changes_definitions: bool,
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
        step: &Step,
        effect: &Effect,
        statement: &Statement,
        settings: &[(String, Word)],
        impact: &mut SqlImpact,
    ) -> Result<(), Gap> {
        let directory = PathBuf::from(step.directory.to_os_string().unwrap_or_default());
        let mut connection = Connection::of(settings, &directory).map_err(Gap::unknown)?;
        let names: Option<Vec<_>> = statement.objects.iter().map(resolved).collect();
        // `DROP DATABASE` runs from another database than the one whose tables are lost.
        if let Some(name) = names.iter().flatten().find_map(|name| name.strip_prefix("database ")) {
            connection.set("dbname", &catalog_name(name));
        }
        impact.database = Some(connection.to_string());
        let Some(names) = names else {
            return Err(Gap::unknown("what it names is not known until the command runs"));
        };
        if statement.op == SqlOp::DropObject && !names.iter().all(|name| names_a_relation(name)) {
            return Err(Gap::uninsurable("only tables, views and sequences are dumped"));
        }
        if matches!(self.access, Access::Static) {
            return Err(Gap::unknown("the server is not asked about a command that is refused"));
        }

        let budget = self.budget.bytes;
        let server = self.server(connection);
        let search_path = search_path(settings);
        let catalog = server.catalog()?;
        let reach = Reach::of(catalog, statement, &names, search_path.as_deref(), effect)?;
        server.describe(statement, &reach, impact);
        server.insure(statement.op, reach, budget)
    }

    /// Connects on the first statement for each database.
    fn server(&mut self, connection: Connection) -> &mut Server {
        if let Some(known) = self.servers.iter().position(|server| server.connection == connection)
        {
            return &mut self.servers[known];
        }
        self.servers.push_mut(Server {
            catalog: Catalog::open(&connection, self.budget.deadline),
            connection,
            dropped: Vec::new(),
            to_save: Vec::new(),
            changes_definitions: false,
        })
    }

    /// Closes the connections, and says what to dump from each.
    pub(super) fn finish_postgres(&mut self) {
        for server in self.servers.drain(..) {
            if server.to_save.is_empty() {
                continue;
            }
            self.impact.dumps.push(Dump::Postgres {
                connection: server.connection,
                relations: server.to_save.into_iter().map(|relation| relation.name).collect(),
                definitions: server.changes_definitions,
            });
        }
    }
}

impl Server {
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
            return Err(Gap { recoverability: Recoverability::OverBudget, reason });
        }
        self.to_save = to_save;
        self.changes_definitions = changes_definitions;

        if let Some(name) = reach.missing.first() {
            return Err(Gap::unknown(format!("there is no {name} to dump")));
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
