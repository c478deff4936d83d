//! MySQL and MariaDB, which are read through their own client.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fmt};

use termaxa_parse::{SqlObject, Word};

use super::{Error, Harm, PATIENCE, Result, Survey};
use crate::spawn::{SpawnError, locate, spawn};

const PORT: &str = "3306";
/// Without `TRIGGER`, a dump silently leaves out the triggers.
const NEEDED_PRIVILEGES: [&str; 7] =
    ["SELECT", "INSERT", "CREATE", "DROP", "ALTER", "TRIGGER", "EVENT"];
const MAY_ACT_FOR_OTHERS: [&str; 4] = ["SUPER", "SET USER", "SET_USER_ID", "SET_ANY_DEFINER"];

/// Gives rows of a label and a value.
const SURVEY: &str = "SET SESSION lock_wait_timeout = 1;
    SELECT 'table', coalesce(data_length, 0) FROM information_schema.tables
        WHERE table_schema = DATABASE() AND table_type <> 'VIEW';
    SELECT 'privilege', privilege_type FROM information_schema.user_privileges
        WHERE replace(grantee, '''', '') = CURRENT_USER();
    SELECT 'privilege', privilege_type FROM information_schema.schema_privileges
        WHERE replace(grantee, '''', '') = CURRENT_USER() AND DATABASE() LIKE table_schema;
    SELECT 'definer', definer FROM information_schema.views
        WHERE table_schema = DATABASE() AND definer <> CURRENT_USER();
    SELECT 'definer', definer FROM information_schema.triggers
        WHERE trigger_schema = DATABASE() AND definer <> CURRENT_USER();
    SELECT 'definer', definer FROM information_schema.routines
        WHERE routine_schema = DATABASE() AND definer <> CURRENT_USER();
    SELECT 'definer', definer FROM information_schema.events
        WHERE event_schema = DATABASE() AND definer <> CURRENT_USER();";
const FUNCTIONS: &str = "SELECT routine_name FROM information_schema.routines
    WHERE routine_schema = DATABASE() AND routine_type = 'FUNCTION'";
const ACTIVITY: &str = "SHOW GLOBAL STATUS WHERE Variable_name
    REGEXP '^Com_(insert|update|delete|replace|load|truncate|commit|alter_|create_|drop_|rename_)'";

/// A server, a database and a user.
#[derive(Clone, PartialEq, Eq)]
pub struct Connection {
    settings: BTreeMap<String, String>,
    pub(super) password: Option<String>,
}

/// The client's name. MariaDB has renamed its programs.
pub fn client_program() -> &'static str {
    if locate("mariadb").is_some() { "mariadb" } else { "mysql" }
}

/// The name of the program that dumps.
pub fn dump_program() -> &'static str {
    if locate("mariadb-dump").is_some() { "mariadb-dump" } else { "mysqldump" }
}

/// A name as SQL spells it.
pub fn quoted_name(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

impl Connection {
    pub(super) fn of(line: &[(String, Word)], directory: &Path) -> Result<Self> {
        let mut settings = BTreeMap::new();
        for (name, word) in line {
            let Some(value) = word.resolve(|name| env::var(name).ok()) else {
                let reason =
                    format!("the connection's `{name}` is not known until the command runs");
                return Err(Error::Settings(reason));
            };
            settings.insert(name.clone(), value);
        }
        let password = settings.remove("password");
        let is_tcp = settings.remove("protocol").is_some_and(|it| it.eq_ignore_ascii_case("tcp"));
        let host = settings.remove("host").unwrap_or_else(|| "localhost".to_owned());
        if host != "localhost" || is_tcp || cfg!(windows) {
            settings.remove("socket");
            settings.insert("host".to_owned(), host);
            settings.entry("port".to_owned()).or_insert_with(|| PORT.to_owned());
        } else {
            settings.remove("port");
            if let Some(socket) = settings.get_mut("socket") {
                *socket = directory.join(&socket).to_string_lossy().into_owned();
            }
        }
        Ok(Self { settings, password })
    }

    /// From what [`Connection::settings`] gave. The password is the one in `MYSQL_PWD`.
    pub fn from_settings(settings: BTreeMap<String, String>) -> Self {
        Self { settings, password: env::var("MYSQL_PWD").ok() }
    }

    /// Where it is and who logs in, without the password. They are safe to store.
    pub fn settings(&self) -> &BTreeMap<String, String> {
        &self.settings
    }

    pub(super) fn with_database(&self, name: &str) -> Self {
        let mut other = self.clone();
        other.settings.insert("dbname".to_owned(), name.to_owned());
        other
    }

    /// Points a client at the server. The password goes in its environment, and never in its arguments.
    pub fn configure(&self, command: &mut Command) {
        // The settings are complete, so no option file or variable may add to them.
        command.arg("--no-defaults").arg("--default-character-set=utf8mb4");
        for variable in ["MYSQL_HOST", "MYSQL_TCP_PORT", "MYSQL_UNIX_PORT", "MYSQL_PWD"] {
            command.env_remove(variable);
        }
        for (name, value) in self.settings.iter().filter(|(name, _)| *name != "dbname") {
            command.arg(format!("--{name}={value}"));
        }
        if self.settings.contains_key("host") {
            // A development server signs its own certificate, which newer clients refuse.
            command.arg("--protocol=tcp").arg("--loose-skip-ssl-verify-server-cert");
        }
        if let Some(password) = &self.password {
            command.env("MYSQL_PWD", password);
        }
    }

    /// Whether the server has the database.
    pub fn exists(&self, deadline: Instant) -> Result<bool> {
        match self.query("SELECT 1", deadline) {
            Err(Error::NoSuchDatabase) => Ok(false),
            answer => answer.map(|_| true),
        }
    }

    pub(super) fn activity(&self, deadline: Instant) -> Result<String> {
        self.query(ACTIVITY, deadline)
    }

    pub(super) fn survey(&self, deadline: Instant) -> Result<Survey> {
        let mut survey = Survey { exists: true, ..Survey::default() };
        let mut privileges = Vec::new();
        let mut definer = None;
        let rows = self.query(SURVEY, deadline)?;
        for row in rows.lines().filter_map(|line| line.split_once('\t')) {
            match row {
                ("table", bytes) => {
                    survey.tables += 1;
                    survey.bytes += bytes.parse::<u64>().unwrap_or_default();
                }
                ("privilege", name) => privileges.push(name),
                (_, account) => definer = Some(account),
            }
        }
        if let Some(missing) = NEEDED_PRIVILEGES.iter().find(|it| !privileges.contains(it)) {
            let reason = format!("a restore needs the privilege {missing} on all of it");
            survey.obstacles.push((Harm::Change, reason));
        }
        if let Some(account) = definer
            && !MAY_ACT_FOR_OTHERS.iter().any(|name| privileges.contains(name))
        {
            let reason = format!("a restore needs the account {account}, which defined some of it");
            survey.obstacles.push((Harm::Change, reason));
        }
        if self.settings.get("dbname").is_some_and(|name| is_the_servers_own(name)) {
            survey.obstacles.push((Harm::Change, "it belongs to the server itself".to_owned()));
        }
        Ok(survey)
    }

    /// Whether a user has made a function of this name. Nothing holds one to its promise not to write.
    pub(crate) fn has_function(&self, function: &str, deadline: Instant) -> Result<bool> {
        let names = self.query(FUNCTIONS, deadline)?;
        Ok(names.lines().any(|name| name.eq_ignore_ascii_case(function.trim_matches('`'))))
    }

    /// How many bytes the server takes in one statement.
    pub fn longest_statement(&self, deadline: Instant) -> Result<usize> {
        let anywhere = self.with_database("information_schema");
        let answer = anywhere.query("SELECT @@max_allowed_packet", deadline)?;
        Ok(answer.trim().parse().unwrap_or(usize::MAX))
    }

    /// The answer to a quick query: a line for each row, with tabs between its values.
    pub fn query(&self, sql: &str, deadline: Instant) -> Result<String> {
        let Some(database) = self.settings.get("dbname") else {
            return Err(Error::Settings("the command names no database".to_owned()));
        };
        let deadline = deadline.min(Instant::now() + PATIENCE);
        let output = spawn(client_program(), sql.as_bytes(), deadline, |command| {
            self.configure(command);
            command.args(["--batch", "--skip-column-names"]).arg(format!("--database={database}"));
        });
        let output = match output {
            Ok(output) => output,
            Err(SpawnError::TimedOut(_)) => return Err(Error::TimedOut),
            Err(error) => return Err(Error::Server(error.to_string())),
        };
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        let messages = String::from_utf8_lossy(&output.stderr);
        let error = messages.lines().rfind(|line| line.starts_with("ERROR")).unwrap_or(&messages);
        if error.starts_with("ERROR 1049") {
            return Err(Error::NoSuchDatabase);
        }
        Err(Error::Server(error.split_once(": ").map_or(error, |(_, text)| text).trim().to_owned()))
    }
}

/// The database that an object's name tells: `shop` for `database shop` and for `shop.users`.
pub(super) fn database_in(object: SqlObject<'_>) -> Option<String> {
    let unquoted = |name: &str| name.trim_matches('`').replace("``", "`");
    let object = match object {
        SqlObject::Database(name) | SqlObject::Schema(name) => return Some(unquoted(name)),
        // The last of a statement's first words is its object.
        SqlObject::Unread(start) => start.rsplit(' ').next()?,
        SqlObject::Other(name) => name,
    };
    let is_quoted_whole = object.starts_with('`') && !object.contains("`.");
    if is_quoted_whole {
        return None;
    }
    let (database, _) = object.split_once("`.").or(object.split_once('.'))?;
    // Before a routine's name stands its kind.
    Some(unquoted(if database.contains('`') { database } else { database.rsplit(' ').next()? }))
}

fn is_the_servers_own(database: &str) -> bool {
    ["mysql", "sys", "information_schema", "performance_schema"].contains(&database)
}

/// `shop on 127.0.0.1:3306`
impl fmt::Display for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let setting = |name| self.settings.get(name).map(String::as_str);
        write!(f, "{} on ", setting("dbname").unwrap_or("the databases"))?;
        match (setting("host"), setting("port")) {
            (Some(host), Some(port)) => write!(f, "{host}:{port}"),
            _ => f.write_str(setting("socket").unwrap_or("localhost")),
        }
    }
}

/// Leaves out the password.
impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Connection").field("settings", &self.settings).finish_non_exhaustive()
    }
}
