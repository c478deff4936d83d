//! Statements on PostgreSQL: their reach, and the dump that would undo them.

use std::env;
use std::path::PathBuf;

use termaxa_parse::{Effect, Manner, SqlOp, Statement, Step, Word};

use super::Previewer;
use crate::postgres::{Catalog, Connection, Error, Reach, Relation, RelationKind, folded};
use crate::spawn::locate;
use crate::{Access, Dump, Recoverability, Rows, SqlImpact, Table};

/// A database that the command connects to, and what its statements so far do there.
pub(super) struct Server {
    connection: Connection,
    catalog: Result<Catalog, Error>,
    dropped: Vec<String>,
    to_save: Vec<Relation>,
    definitions: bool,
}

impl Previewer<'_> {
    pub(super) fn postgres(
        &mut self,
        step: &Step,
        effect: &Effect,
        statement: &Statement,
        settings: &[(String, Word)],
        mut impact: SqlImpact,
    ) -> SqlImpact {
        let unknown = Recoverability::Unknown;
        let resolved = |word: &Word| word.resolve(|name| env::var(name).ok());
        let directory = PathBuf::from(step.directory.to_os_string().unwrap_or_default());
        let mut connection = match Connection::of(settings, &directory) {
            Ok(connection) => connection,
            Err(error) => return impact.uninsured(unknown, error),
        };
        let names: Option<Vec<_>> = statement.objects.iter().map(resolved).collect();
        if let Some(name) = names.iter().flatten().find_map(|name| name.strip_prefix("database ")) {
            connection.set("dbname", &folded(name));
        }
        impact.database = Some(connection.to_string());
        let Some(names) = names else {
            return impact.uninsured(unknown, "what it names is not known until the command runs");
        };
        // An object that is no relation is named with its kind, as in `function f`.
        let has_kind = |name: &String| name.contains(' ') && !name.contains('"');
        if statement.op == SqlOp::DropObject && names.iter().any(has_kind) {
            return impact.uninsured(
                Recoverability::Uninsurable,
                "only tables, views and sequences are dumped",
            );
        }
        if matches!(self.access, Access::Static) {
            return impact
                .uninsured(unknown, "the server is not asked about a command that is refused");
        }

        let budget = self.budget.bytes;
        let server = self.server(connection);
        let search_path = settings
            .iter()
            .find(|(name, _)| name == "search_path")
            .and_then(|(_, path)| resolved(path));
        let cascades = effect.manner.contains(Manner::Cascading);
        let catalog = server.catalog.as_ref().map_err(Clone::clone);
        let outcome = catalog
            .and_then(|catalog| {
                Reach::of(catalog, statement, &names, search_path.as_deref(), cascades)
            })
            .and_then(|reach| {
                server.describe(statement, &reach, &mut impact);
                server.insure(statement.op, reach, budget)
            });
        match outcome {
            Ok((recoverability, gap)) => SqlImpact { recoverability, gap, ..impact },
            Err(error) => {
                impact.uninsured(unknown, format!("the catalog could not be read: {error}"))
            }
        }
    }

    /// Connects on the first statement for each database.
    fn server(&mut self, connection: Connection) -> &mut Server {
        let known = self.servers.iter().position(|server| server.connection == connection);
        let at = known.unwrap_or(self.servers.len());
        if known.is_none() {
            self.servers.push(Server {
                catalog: Catalog::open(&connection, self.budget.deadline),
                connection,
                dropped: Vec::new(),
                to_save: Vec::new(),
                definitions: false,
            });
        }
        &mut self.servers[at]
    }

    /// Closes the connections, and says what to dump from each.
    pub(super) fn finish_postgres(&mut self) {
        for server in self.servers.drain(..).filter(|server| !server.to_save.is_empty()) {
            let relations = server.to_save.into_iter().map(|relation| relation.name).collect();
            let (connection, definitions) = (server.connection, server.definitions);
            self.impact.dumps.push(Dump::Postgres { connection, relations, definitions });
        }
    }
}

impl Server {
    fn describe(&mut self, statement: &Statement, reach: &Reach, impact: &mut SqlImpact) {
        let names = |relations: &[Relation]| {
            relations.iter().map(|relation| short(&relation.name)).collect()
        };
        impact.tables = reach.named.iter().map(table).collect();
        impact.reached = reach.reached.iter().map(table).collect();
        impact.referring = names(&reach.referring);
        impact.views = names(&reach.views);
        let standing = reach.obstacles.iter().filter(|name| !self.dropped.contains(name));
        let standing: Vec<_> = standing.map(|name| short(name)).collect();
        if let Some(name) = reach.missing.first().filter(|_| !statement.if_exists) {
            impact.failure = Some(format!("{name} does not exist now"));
        } else if !standing.is_empty() {
            let remedy = if statement.op == SqlOp::Alter { "" } else { " without CASCADE" };
            impact.failure =
                Some(format!("it would fail{remedy}, because of {}", standing.join(", ")));
        } else if statement.op >= SqlOp::DropObject {
            self.dropped.extend(
                reach.named.iter().chain(&reach.reached).map(|relation| relation.name.clone()),
            );
        }
    }

    /// Adds what a statement reaches to the dump, or says why not.
    fn insure(
        &mut self,
        op: SqlOp,
        reach: Reach,
        budget: u64,
    ) -> Result<(Recoverability, Option<String>), Error> {
        let Reach { to_save, missing, triggers, mut gap, .. } = reach;
        let mut all = self.to_save.clone();
        all.extend(
            to_save
                .into_iter()
                .filter(|relation| !self.to_save.iter().any(|known| known.name == relation.name)),
        );
        // One dump restores them all in one way, so one changed definition has all of them made anew.
        let definitions = self.definitions || op >= SqlOp::Alter;
        if definitions && gap.is_none() && !self.to_save.is_empty() {
            let widened = Reach::widen(self.catalog.as_ref().map_err(Clone::clone)?, all)?;
            (all, gap) = (widened.to_save, widened.gap);
        }
        let absent = ["pg_dump", "psql"].into_iter().find(|program| locate(program).is_none());
        if let Some(reason) = gap.or(absent.map(|program| format!("`{program}` is not on PATH"))) {
            return Ok((Recoverability::Uninsurable, Some(reason)));
        }
        let bytes: u64 = all.iter().map(|relation| relation.bytes).sum();
        if bytes > budget {
            let [bytes, budget] = [bytes, budget].map(crate::text::size);
            return Ok((
                Recoverability::OverBudget,
                Some(format!("{bytes} is over the budget of {budget}")),
            ));
        }
        (self.to_save, self.definitions) = (all, definitions);
        Ok(match (missing.first(), triggers.first()) {
            (Some(name), _) => {
                (Recoverability::Unknown, Some(format!("there is no {name} to dump")))
            }
            (_, Some(trigger)) => {
                let gap = format!(
                    "its tables are dumped, but not what the trigger {trigger} may change elsewhere"
                );
                (Recoverability::Unknown, Some(gap))
            }
            _ => (Recoverability::Insurable, None),
        })
    }
}

fn short(name: &str) -> String {
    name.strip_prefix("public.").unwrap_or(name).to_owned()
}

fn table(relation: &Relation) -> Table {
    let rows = match relation.kind {
        RelationKind::Table | RelationKind::MaterializedView => {
            relation.rows.map_or(Rows::NotAnalysed, Rows::Estimated)
        }
        _ => Rows::NoneOfItsOwn,
    };
    Table { name: short(&relation.name), rows }
}
