//! A database on a server, whichever engine that runs, and whether it can be dumped whole.

pub mod mysql;
mod surveys;

use std::collections::BTreeMap;
use std::fmt;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub(crate) use surveys::{Harm, Survey, Surveys};
use termaxa_parse::{Act, Database, Plan, SqlObject, SqlOp, Statement, Step, is_named_for_tests};

use crate::postgres::{self, Catalog, catalog_name};

/// How long a server may stay silent. With the hook's own work, that is under three seconds.
pub(crate) const PATIENCE: Duration = Duration::from_millis(2400);

/// One database, and the way to its server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Server {
    /// PostgreSQL.
    Postgres(postgres::Connection),
    /// MySQL or MariaDB.
    MySql(mysql::Connection),
}

/// Why a server could not be read. No message holds a password.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The command does not say where it connects, or says so in a way that its client would refuse.
    #[error("{0}")]
    Settings(String),
    /// The server could not be reached, or refused.
    #[error("{0}")]
    Server(String),
    /// The server has no database of that name.
    #[error("the database does not exist")]
    NoSuchDatabase,
    /// The server was still silent at the deadline.
    #[error("the server did not answer in time")]
    TimedOut,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Server {
    /// Where a step reaches `database`, unless that is on no server that is known.
    pub(crate) fn of(database: &Database, step: &Step) -> Option<Result<Self>> {
        let directory = PathBuf::from(step.directory.to_os_string().unwrap_or_default());
        match database {
            Database::Postgres { settings, .. } => {
                Some(postgres::Connection::of(settings, &directory).map(Self::Postgres))
            }
            Database::MySql { settings, .. } => {
                Some(mysql::Connection::of(settings, &directory).map(Self::MySql))
            }
            _ => None,
        }
    }

    /// Each database that a statement changes, which need not be the one that it is sent to.
    pub(crate) fn changed_by(statement: &Statement, step: &Step) -> Option<Result<Vec<Self>>> {
        Some(Self::of(&statement.database, step)?.and_then(|server| server.named_in(statement)))
    }

    fn named_in(self, statement: &Statement) -> Result<Vec<Self>> {
        let mut servers = Vec::new();
        for object in &statement.objects {
            let name = object.resolve(|name| std::env::var(name).ok());
            let text = name.clone().unwrap_or_else(|| object.to_string());
            let server = match self.database_in(SqlObject::of(&text)) {
                None => self.clone(),
                Some(database) if name.is_some() => self.with_database(&database),
                Some(_) => {
                    let reason = "what it names is not known until the command runs";
                    return Err(Error::Settings(reason.to_owned()));
                }
            };
            if !servers.contains(&server) {
                servers.push(server);
            }
        }
        if servers.is_empty() {
            servers.push(self);
        }
        Ok(servers)
    }

    /// The database that an object's name tells.
    fn database_in(&self, object: SqlObject<'_>) -> Option<String> {
        match (self, object) {
            (Self::Postgres(_), SqlObject::Database(name)) => Some(catalog_name(name)),
            (Self::Postgres(_), _) => None,
            (Self::MySql(_), _) => mysql::database_in(object),
        }
    }

    /// Every server on which a plan may change something, with the password that the plan gives for it.
    pub fn all_in(plan: &Plan) -> Vec<Self> {
        let mut servers = Vec::new();
        for step in &plan.steps {
            let mut databases: Vec<_> = step.exposures.iter().map(|it| &it.database).collect();
            for effect in &step.effects {
                if let Act::Sql(statement) = &effect.act
                    && statement.op != SqlOp::Read
                {
                    databases.push(&statement.database);
                }
            }
            databases.dedup();
            servers.extend(databases.into_iter().filter_map(|it| Self::of(it, step)?.ok()));
        }
        servers
    }

    /// Another database on the same server.
    fn with_database(&self, name: &str) -> Self {
        match self {
            Self::Postgres(connection) => Self::Postgres(connection.with_database(name)),
            Self::MySql(connection) => Self::MySql(connection.with_database(name)),
        }
    }

    /// Whether the two log in to one server as one user.
    pub fn is_same_account(&self, other: &Self) -> bool {
        self.is_same_server(other) && self.setting("user") == other.setting("user")
    }

    /// Logs in with the password of `other` from now on.
    pub fn take_password_of(&mut self, other: &Self) {
        let password = other.password().map(str::to_owned);
        match self {
            Self::Postgres(connection) => connection.password = password,
            Self::MySql(connection) => connection.password = password,
        }
    }

    /// Whether its password holds `text`.
    pub fn has_in_password(&self, text: &str) -> bool {
        self.password().is_some_and(|password| password.contains(text))
    }

    fn password(&self) -> Option<&str> {
        match self {
            Self::Postgres(connection) => connection.password.as_deref(),
            Self::MySql(connection) => connection.password.as_deref(),
        }
    }

    /// Logs in, and says whether the server has the database.
    pub fn exists(&self, deadline: Instant) -> Result<bool> {
        match self {
            Self::Postgres(connection) => match Catalog::open(connection, deadline) {
                Err(Error::NoSuchDatabase) => Ok(false),
                catalog => catalog.map(|_| true),
            },
            Self::MySql(connection) => connection.exists(deadline),
        }
    }

    /// Where it is and who logs in, without the password. They are safe to store.
    pub fn settings(&self) -> &BTreeMap<String, String> {
        match self {
            Self::Postgres(connection) => connection.settings(),
            Self::MySql(connection) => connection.settings(),
        }
    }

    fn setting(&self, name: &str) -> &str {
        self.settings().get(name).map_or("", String::as_str)
    }

    /// The database's name.
    pub fn name(&self) -> &str {
        self.setting("dbname")
    }

    pub(crate) fn engine(&self) -> &'static str {
        match self {
            Self::Postgres(_) => "postgres",
            Self::MySql(_) => "mysql",
        }
    }

    /// Whether it is reached through a socket or a loopback address. No name is looked up.
    pub fn is_local(&self) -> bool {
        let hosts = self.setting("host").split(',').chain(self.setting("hostaddr").split(','));
        hosts.filter(|host| !host.is_empty()).all(is_this_machine)
    }

    /// Whether it is on this machine, and named for tests.
    pub(crate) fn is_for_tests(&self) -> bool {
        self.is_local() && is_named_for_tests(self.name())
    }

    pub(crate) fn is_same_server(&self, other: &Self) -> bool {
        self.engine() == other.engine() && self.address() == other.address()
    }

    /// Whether the two are one database, whoever logs in.
    pub fn is_same_database(&self, other: &Self) -> bool {
        self.is_same_server(other) && self.name() == other.name()
    }

    fn address(&self) -> [&str; 3] {
        let host = self.setting("host");
        let is_loopback = !host.starts_with('/') && is_this_machine(host);
        [if is_loopback { "localhost" } else { host }, self.setting("port"), self.setting("socket")]
    }

    /// A text that changes whenever something is written on the server.
    pub fn activity(&self) -> Result<String> {
        let deadline = Instant::now() + PATIENCE;
        match self {
            Self::Postgres(connection) => Catalog::open(connection, deadline)?.activity(),
            Self::MySql(connection) => connection.activity(deadline),
        }
    }
}

/// `shop on localhost:5432`
impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Postgres(connection) => connection.fmt(f),
            Self::MySql(connection) => connection.fmt(f),
        }
    }
}

fn is_this_machine(host: &str) -> bool {
    if host.starts_with('/') {
        // Google's proxy puts the sockets of hosted servers there.
        return !Path::new(host).iter().any(|folder| folder == "cloudsql");
    }
    match host.parse::<IpAddr>() {
        Ok(address) => address.is_loopback() || address.is_unspecified(),
        Err(_) => host.eq_ignore_ascii_case("localhost"),
    }
}

#[test]
fn only_sockets_and_loopback_are_this_machine() {
    for host in ["/run/postgresql", "localhost", "127.0.0.2", "::1", "0.0.0.0"] {
        assert!(is_this_machine(host), "{host}");
    }
    for host in ["db", "localhost.example.com", "127.0.0.1.example.com", "/cloudsql/a:b:c"] {
        assert!(!is_this_machine(host), "{host}");
    }
}
