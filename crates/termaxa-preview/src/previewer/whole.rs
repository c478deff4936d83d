//! Databases that are dumped whole, because what happens in them is not known table by table.

use termaxa_parse::{
    Act, Database, Exposure, Hazard, Manner, ResourceOp, SqlObject, SqlOp, Statement, Step, Word,
};

use super::gap::Gap;
use super::{Previewer, sqlite};
use crate::server::{Harm, Server, Survey};
use crate::{Access, Budget, Contents, DatabaseImpact, Dump};

/// A statement that only adds to a larger database is not worth the wait for its dump.
const PRECAUTION_BYTES: u64 = 256_000_000;

impl Previewer<'_> {
    /// Has each database dumped that a step may change unseen, or says why not.
    pub(super) fn exposures(&mut self, step: &Step) {
        for exposure in &step.exposures {
            match (&exposure.hazard, &exposure.database) {
                (Hazard::Call(function), database) => self.function(step, database, function),
                // This matters only to a step that destroys, whose effects say so.
                (_, Database::Other { .. }) => {}
                _ => self.exposure(step, exposure),
            }
        }
    }

    /// A framework's reset runs the project's code too, such as its migrations and seeds.
    pub(super) fn loss_in_exposed(&mut self, step: &Step) {
        self.opaque(step);
        for exposure in &step.exposures {
            if let Database::Other { name, .. } = &exposure.database {
                let reason = "its address could not be worked out";
                let mut impact = DatabaseImpact::new("sql", format!("the database of {name}"));
                impact.is_destroyed = true;
                impact.give_up(reason.to_owned());
                self.add_database(impact);
            }
        }
    }

    fn add_database(&mut self, impact: DatabaseImpact) {
        let mut known = self.impact.databases.iter_mut();
        match known.find(|it| it.database == impact.database && it.gap == impact.gap) {
            Some(known) if impact.is_destroyed => *known = impact,
            Some(_) => {}
            None => self.impact.databases.push(impact),
        }
    }

    fn exposure(&mut self, step: &Step, exposure: &Exposure) {
        let is_guess = exposure.hazard == Hazard::Guess;
        let destroys = step.effects.iter().any(|effect| step.is_loss_in_exposed(effect));
        let mut is_routine = step.effects.iter().any(|it| it.manner.contains(Manner::Routine));
        let (engine, database, result) = match Server::of(&exposure.database, step) {
            Some(Ok(server)) => {
                is_routine |= server.is_for_tests() && !destroys;
                self.note_written(&server);
                let result = self.dump_whole(&server, harm_of_task(step, exposure));
                (server.engine(), server.to_string(), result)
            }
            Some(Err(error)) => ("sql", "its database".to_owned(), Err(Gap::unknown(error))),
            None => {
                let Database::Sqlite { file, .. } = &exposure.database else { return };
                let result = sqlite::survey_sqlite(file, self.budget);
                if let (Ok(Survey { exists: true, .. }), Some(path)) = (&result, file.path()) {
                    self.add_sqlite_dump(path);
                }
                ("sqlite", file.to_string(), result.map_err(Gap::uninsurable))
            }
        };

        if (is_routine || is_guess) && result.is_err() {
            return;
        }
        let mut impact = DatabaseImpact::new(engine, database);
        impact.is_destroyed = destroys && !is_routine && !is_guess;
        match result {
            Ok(Survey { exists: true, tables, bytes, .. }) => {
                impact.contents = Some(Contents { tables, bytes })
            }
            Ok(_) => {}
            Err(gap) => {
                impact.is_unasked = gap.is_unasked;
                impact.give_up(gap.reason);
            }
        }
        self.add_database(impact);
    }

    /// A query is no mere read if it calls a function that may write.
    fn function(&mut self, step: &Step, database: &Database, function: &str) {
        let Some(Ok(server)) = Server::of(database, step) else { return };
        if server.is_local()
            && !matches!(self.access, Access::Static)
            && self.may_write(&server, function)
        {
            self.note_written(&server);
            _ = self.dump_whole(&server, Harm::Change);
        }
    }

    /// Has a database dumped if that is quick, before a statement that loses nothing that is known.
    pub(super) fn dump_as_precaution(&mut self, server: &Server, harm: Harm) {
        self.note_written(server);
        let bytes = self.budget.bytes.min(PRECAUTION_BYTES);
        _ = self.dump_within(server, harm, &Budget { bytes, ..*self.budget });
    }

    /// Has a database dumped whole, or says why that would not undo `harm`.
    pub(super) fn dump_whole(&mut self, server: &Server, harm: Harm) -> Result<Survey, Gap> {
        self.dump_within(server, harm, self.budget)
    }

    fn dump_within(&mut self, server: &Server, harm: Harm, budget: &Budget) -> Result<Survey, Gap> {
        let surveys = self.machine.surveys();
        if matches!(self.access, Access::Static) && !surveys.knows(server) {
            return Err(Gap::not_asked());
        }
        let survey = surveys.dumpable(server, harm, budget).map_err(Gap::uninsurable)?;
        let is_listed =
            |dump: &Dump| matches!(dump, Dump::Whole(it) if it.is_same_database(server));
        if !self.impact.dumps.iter().any(is_listed) {
            self.impact.dumps.push(Dump::Whole(server.clone()));
        }
        Ok(survey)
    }

    /// Notes a change that a dump of some tables would not hold.
    pub(super) fn note_written(&mut self, server: &Server) {
        if !self.written.contains(server) {
            self.written.push(server.clone());
        }
    }
}

pub(crate) fn harm_of_task(step: &Step, exposure: &Exposure) -> Harm {
    let wipes = |act: &Act| matches!(act, Act::Resource { op: ResourceOp::Wipe, .. });
    if exposure.hazard == Hazard::Drop {
        Harm::Drop
    } else if step.effects.iter().any(|effect| wipes(&effect.act)) {
        Harm::Empty
    } else {
        Harm::Change
    }
}

pub(crate) fn harm_of_statement(statement: &Statement) -> Harm {
    let is_a_database =
        |object: &Word| matches!(SqlObject::of(&object.to_string()), SqlObject::Database(_));
    if statement.op != SqlOp::DropDatabase {
        Harm::Change
    } else if statement.objects.iter().any(is_a_database) {
        Harm::Drop
    } else {
        Harm::Empty
    }
}
