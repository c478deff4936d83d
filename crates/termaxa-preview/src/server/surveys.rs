//! What servers have said of their databases, kept so that one call asks each only once.

use std::cell::RefCell;
use std::time::Instant;

use super::{Error, Result, Server, mysql};
use crate::Budget;
use crate::postgres::{Catalog, Connection};
use crate::spawn::locate;
use crate::text::size;

/// The worst that a command may do to a database. Each takes more rights to undo than the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Harm {
    Change,
    /// Everything in it may go, its extensions too.
    Empty,
    Drop,
}

/// What a database holds, and what would keep a dump of it from being loaded again.
#[derive(Clone, Debug, Default)]
pub(crate) struct Survey {
    pub(crate) exists: bool,
    pub(crate) tables: u64,
    /// The size of its tables, without their indexes.
    pub(crate) bytes: u64,
    /// Each reason, with the least harm after which it applies.
    pub(crate) obstacles: Vec<(Harm, String)>,
}

#[derive(Default)]
pub(crate) struct Surveys {
    made: RefCell<Vec<(Server, Result<Survey>)>>,
    /// The servers that have not answered, and are not waited for again.
    silent: RefCell<Vec<Server>>,
}

impl Surveys {
    /// What a whole dump would hold, or why none could undo `harm`. Only this machine is asked.
    pub(crate) fn dumpable(
        &self,
        server: &Server,
        harm: Harm,
        budget: &Budget,
    ) -> std::result::Result<Survey, String> {
        if !server.is_local() {
            return Err("it is not on this machine".to_owned());
        }
        let programs = match server {
            Server::Postgres(_) => ["pg_dump", "psql"],
            Server::MySql(_) => [mysql::dump_program(), mysql::client_program()],
        };
        if let Some(missing) = programs.into_iter().find(|program| locate(program).is_none()) {
            return Err(format!("`{missing}` is not on PATH"));
        }
        let survey = self.survey(server, budget.deadline);
        let survey = survey.map_err(|error| format!("its server could not be read: {error}"))?;
        if let Some((_, reason)) = survey.obstacles.iter().find(|(least, _)| *least <= harm) {
            return Err(reason.clone());
        }
        if survey.bytes > budget.bytes {
            return Err(format!(
                "{} is over the budget of {}",
                size(survey.bytes),
                size(budget.bytes)
            ));
        }
        Ok(survey)
    }

    /// Whether [`Self::dumpable`] would answer without connecting.
    pub(crate) fn knows(&self, server: &Server) -> bool {
        !server.is_local() || self.made.borrow().iter().any(|(known, _)| known == server)
    }

    pub(crate) fn catalog(&self, connection: &Connection, deadline: Instant) -> Result<Catalog> {
        let server = Server::Postgres(connection.clone());
        self.unless_silent(&server, || Catalog::open(connection, deadline))
    }

    fn survey(&self, server: &Server, deadline: Instant) -> Result<Survey> {
        if let Some((_, survey)) = self.made.borrow().iter().find(|(known, _)| known == server) {
            return survey.clone();
        }
        let survey = self.unless_silent(server, || match server {
            Server::Postgres(connection) => Catalog::open(connection, deadline)?.survey(),
            Server::MySql(connection) => connection.survey(deadline),
        });
        let survey = match survey {
            Err(Error::NoSuchDatabase) => Ok(Survey::default()),
            survey => survey,
        };
        self.made.borrow_mut().push((server.clone(), survey.clone()));
        survey
    }

    /// Asks `server`, unless it has failed to answer before.
    pub(crate) fn unless_silent<T>(
        &self,
        server: &Server,
        ask: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if self.silent.borrow().iter().any(|silent| silent.is_same_server(server)) {
            return Err(Error::TimedOut);
        }
        let answer = ask();
        if matches!(answer, Err(Error::TimedOut)) {
            self.silent.borrow_mut().push(server.clone());
        }
        answer
    }
}
