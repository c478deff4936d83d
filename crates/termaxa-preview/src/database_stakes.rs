//! Marks what a plan does to this machine's databases, where less is at stake than its text says.
//!
//! A reset of a database that can be dumped first is [`Manner::Dumped`], and recreating one that is
//! named for tests is [`Manner::Routine`]. Rules go by those marks, so this comes before the verdict,
//! and is the one place where a server may be asked about a call that is then refused. It asks only
//! servers on this machine, and only about a call that destroys.

use termaxa_parse::{
    Act, Database, Effect, Manner, Plan, SqlObject, SqlOp, Statement, Step, is_named_for_tests,
};

use crate::previewer::{harm_of_statement, harm_of_task, survey_sqlite};
use crate::server::Server;
use crate::{Budget, Machine};

/// Adds the marks. A plan that changes no database costs no I/O.
pub fn weigh_databases(plan: &mut Plan, machine: &Machine<'_>, budget: &Budget) {
    let weigher = Weigher { created: created_in(plan), machine, budget };
    for step in &mut plan.steps {
        for position in 0..step.effects.len() {
            let effect = &step.effects[position];
            if effect.manner.contains(Manner::Production) {
                continue;
            }
            let manner = match &effect.act {
                Act::Sql(statement) if statement.op != SqlOp::Read => {
                    weigher.weigh_statement(step, statement)
                }
                Act::Resource { .. } if step.is_loss_in_exposed(effect) => weigher.weigh_task(step),
                _ => None,
            };
            let Some(manner) = manner else { continue };
            let is_reset = weigher.is_reset(step, effect);
            let effect = &mut step.effects[position];
            effect.manner |= manner;
            if let Act::Sql(statement) = &mut effect.act {
                statement.is_part_of_a_reset = is_reset;
            }
        }
    }
}

/// Takes back the marks that rest on a dump, because that has failed.
pub fn withdraw_dumps(plan: &mut Plan) {
    for effect in plan.steps.iter_mut().flat_map(|step| &mut step.effects) {
        effect.manner.remove(Manner::Dumped);
    }
}

struct Weigher<'a> {
    /// The databases that the call creates, or creates a schema in, each with the object's name.
    created: Vec<(Server, String)>,
    machine: &'a Machine<'a>,
    budget: &'a Budget,
}

impl Weigher<'_> {
    fn weigh_statement(&self, step: &Step, statement: &Statement) -> Option<Manner> {
        let is_drop = statement.op == SqlOp::DropDatabase;
        if (!is_drop && self.created.is_empty()) || statement.is_server_wide {
            return None;
        }
        let servers = Server::changed_by(statement, step)?.ok()?;
        let is_recreated = |server: &Server| {
            self.created.iter().any(|(created, _)| created.is_same_database(server))
        };
        let calls_a_function = statement.objects.iter().any(|it| it.to_string().ends_with("()"));
        if servers.iter().all(|it| it.is_for_tests() && is_recreated(it)) && !calls_a_function {
            return Some(Manner::Routine);
        }
        let harm = harm_of_statement(statement);
        let surveys = self.machine.surveys();
        if is_drop && servers.iter().all(|it| surveys.dumpable(it, harm, self.budget).is_ok()) {
            return Some(Manner::Dumped);
        }
        None
    }

    fn weigh_task(&self, step: &Step) -> Option<Manner> {
        let mut are_for_tests = true;
        for exposure in &step.exposures {
            are_for_tests &= match &exposure.database {
                Database::Sqlite { file, .. } => {
                    let name = file.path().and_then(|path| path.file_stem()?.to_str());
                    name.is_some_and(is_named_for_tests)
                }
                database => Server::of(database, step)?.ok()?.is_for_tests(),
            };
        }
        if are_for_tests {
            return Some(Manner::Routine);
        }
        for exposure in &step.exposures {
            if let Database::Sqlite { file, .. } = &exposure.database {
                survey_sqlite(file, self.budget).ok()?;
                continue;
            }
            let server = Server::of(&exposure.database, step)?.ok()?;
            let harm = harm_of_task(step, exposure);
            self.machine.surveys().dumpable(&server, harm, self.budget).ok()?;
        }
        Some(Manner::Dumped)
    }

    /// Whether the call makes anew all that an effect drops. The tests do that for their own databases.
    fn is_reset(&self, step: &Step, effect: &Effect) -> bool {
        let Act::Sql(statement) = &effect.act else { return false };
        let Some(Ok(servers)) = Server::changed_by(statement, step) else { return false };
        let is_created = |server: &Server, name: &str| {
            let mut created = self.created.iter().filter(|(it, _)| it.is_same_database(server));
            created.any(|(_, other)| {
                matches!(SqlObject::of(other), SqlObject::Database(_)) || *other == plain(name)
            })
        };
        servers.iter().all(|server| {
            let mut names = statement.objects.iter().map(ToString::to_string);
            server.is_for_tests() || names.all(|name| is_created(server, &name))
        })
    }
}

fn created_in(plan: &Plan) -> Vec<(Server, String)> {
    let mut created = Vec::new();
    for step in &plan.steps {
        for effect in &step.effects {
            let Act::Sql(statement) = &effect.act else { continue };
            let (SqlOp::Write, [object]) = (statement.op, &statement.objects[..]) else { continue };
            let name = plain(&object.to_string());
            if matches!(SqlObject::of(&name), SqlObject::Database(_) | SqlObject::Schema(_))
                && let Some(Ok(servers)) = Server::changed_by(statement, step)
            {
                created.extend(servers.into_iter().map(|server| (server, name.clone())));
            }
        }
    }
    created
}

fn plain(name: &str) -> String {
    name.replace(['"', '`'], "").to_lowercase()
}
