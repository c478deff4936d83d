//! Where libpq would connect. A connection string comes first, then flags, the service file,
//! variables and defaults.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt, fs};

use termaxa_parse::Word;

use super::{Error, Result, conninfo};

/// The settings that say where to connect and as whom, with their variables. None is secret.
const SETTINGS: &[(&str, &str)] = &[
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("port", "PGPORT"),
    ("dbname", "PGDATABASE"),
    ("user", "PGUSER"),
    ("options", "PGOPTIONS"),
    ("passfile", "PGPASSFILE"),
    ("sslmode", "PGSSLMODE"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
];
/// The settings that name a file, with where it is by default on Unix and on Windows.
const USER_FILES: &[(&str, &str, &str)] = &[
    ("passfile", ".pgpass", "pgpass.conf"),
    ("sslrootcert", ".postgresql/root.crt", "root.crt"),
    ("sslcert", ".postgresql/postgresql.crt", "postgresql.crt"),
    ("sslkey", ".postgresql/postgresql.key", "postgresql.key"),
];
/// The defaults that libpq is built with, on Debian and its like and elsewhere.
const SOCKET_DIRECTORIES: &[&str] = &["/var/run/postgresql", "/run/postgresql", "/tmp"];
const SYSTEM_CONFIGURATION: &[&str] = &["/etc/postgresql-common", "/etc/sysconfig/pgsql", "/etc"];
pub(super) const PORT: &str = "5432";

/// Gives the value of an environment variable.
type Lookup<'a> = &'a dyn Fn(&str) -> Option<String>;

/// A server, a database and a user, with nothing left to a default.
#[derive(Clone, PartialEq, Eq)]
pub struct Connection {
    settings: BTreeMap<String, String>,
    pub(crate) password: Option<String>,
}

impl Connection {
    /// From the settings of a statement, in this process's environment.
    pub(crate) fn of(line: &[(String, Word)], directory: &Path) -> Result<Self> {
        Self::resolve(line, directory, &|name| env::var(name).ok())
    }

    /// From what [`Connection::settings`] gave. The password is the one in `PGPASSWORD`, in the
    /// password file, or in a `DATABASE_URL` that names the same server and user.
    pub fn from_settings(settings: BTreeMap<String, String>) -> Self {
        let mut connection = Self { settings, password: env::var("PGPASSWORD").ok() };
        if let Some(password) = connection.password_in_database_url() {
            connection.password = Some(password);
        }
        if connection.password.is_none() {
            connection.password = connection.stored_password();
        }
        connection
    }

    fn password_in_database_url(&self) -> Option<String> {
        let url = env::var("DATABASE_URL").unwrap_or_default();
        let line = [("dbname".to_owned(), Word::from(url.as_str()))];
        let other = Self::of(&line, Path::new("")).ok()?;
        let is_same_account =
            ["host", "port", "user"].iter().all(|keyword| other.get(keyword) == self.get(keyword));
        if is_same_account { other.password } else { None }
    }

    fn resolve(line: &[(String, Word)], directory: &Path, inherited: Lookup<'_>) -> Result<Self> {
        let sources = Sources::new(line, directory, inherited)?;
        let keywords = sources.keywords()?;
        let mut connection = Self { settings: BTreeMap::new(), password: None };
        for (keyword, variable) in SETTINGS {
            if let Some(value) = sources.setting(&keywords, keyword, variable) {
                connection.set(keyword, &value);
            }
        }
        connection.add_defaults(inherited);
        connection.locate_files(&sources);
        let given_password = sources.setting(&keywords, "password", "PGPASSWORD");
        connection.password = given_password.or_else(|| connection.stored_password());
        Ok(connection)
    }

    fn add_defaults(&mut self, inherited: Lookup<'_>) {
        let port = self.get("port").unwrap_or(PORT).to_owned();
        let host = self.get("hostaddr").unwrap_or_else(|| local_host(&port)).to_owned();
        let user = match self.get("user") {
            Some(user) => user.to_owned(),
            None => default_user(inherited),
        };
        for (keyword, default) in
            [("port", port), ("host", host), ("dbname", user.clone()), ("user", user)]
        {
            self.settings.entry(keyword.to_owned()).or_insert(default);
        }
    }

    /// Gives each file an absolute path, so that a restore finds it from any directory.
    fn locate_files(&mut self, sources: &Sources<'_>) {
        for (keyword, in_home, in_app_data) in USER_FILES {
            let path = match self.get(keyword) {
                // This word stands for the system's root certificates, and is no path.
                Some("system") => continue,
                Some(path) => sources.directory.join(path),
                None => sources.user_file(in_home, in_app_data),
            };
            self.set(keyword, &path.to_string_lossy());
        }
    }

    /// The password that the password file has for this connection.
    fn stored_password(&self) -> Option<String> {
        let path = self.get("passfile")?;
        // libpq ignores a password file that others can read.
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::mode(&fs::metadata(path).ok()?) & 0o077 != 0 {
            return None;
        }
        let mut host = self.get("host")?.split(',').next()?;
        if SOCKET_DIRECTORIES.contains(&host) {
            host = "localhost";
        }
        let port = self.get("port")?.split(',').next()?;
        let wanted = [host, port, self.get("dbname")?, self.get("user")?];
        conninfo::password(&fs::read_to_string(path).ok()?, wanted)
    }

    pub(super) fn get(&self, keyword: &str) -> Option<&str> {
        self.settings.get(keyword).map(String::as_str)
    }

    /// The same way to another database.
    pub fn with_database(&self, name: &str) -> Self {
        let mut other = self.clone();
        other.set("dbname", name);
        other
    }

    fn set(&mut self, keyword: &str, value: &str) {
        self.settings.insert(keyword.to_owned(), value.to_owned());
    }

    /// libpq's keywords and their values, without the password. They are safe to store.
    pub fn settings(&self) -> &BTreeMap<String, String> {
        &self.settings
    }

    /// Points `psql` or `pg_dump` here. The password goes in its environment, and never in its arguments.
    pub fn configure(&self, command: &mut Command) {
        let mut conninfo = Vec::new();
        for (keyword, value) in &self.settings {
            let escaped = value.replace('\\', r"\\").replace('\'', r"\'");
            conninfo.push(format!("{keyword}='{escaped}'"));
        }
        command.arg("--no-password").arg(format!("--dbname={}", conninfo.join(" ")));
        // The settings are complete, so no variable may add to them.
        for (_, variable) in SETTINGS {
            command.env_remove(variable);
        }
        command.env_remove("PGSERVICE");
        match &self.password {
            Some(password) => command.env("PGPASSWORD", password),
            None => command.env_remove("PGPASSWORD"),
        };
    }
}

/// `shop on db.example.com:5432`
impl fmt::Display for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dbname = self.get("dbname").unwrap_or_default();
        let host = self.get("host").unwrap_or_default();
        let port = self.get("port").unwrap_or_default();
        write!(f, "{dbname} on {host}:{port}")
    }
}

/// Leaves out the password.
impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Connection").field("settings", &self.settings).finish_non_exhaustive()
    }
}

/// Everything that a connection's settings can come from.
struct Sources<'a> {
    /// The keywords that the command's flags give, and the variables that are set on its line.
    line: BTreeMap<String, String>,
    /// The command's working directory.
    directory: &'a Path,
    inherited: Lookup<'a>,
}

impl<'a> Sources<'a> {
    fn new(words: &[(String, Word)], directory: &'a Path, inherited: Lookup<'a>) -> Result<Self> {
        let mut line = BTreeMap::new();
        for (name, word) in words.iter().filter(|(name, _)| name != "search_path") {
            let Some(value) = word.resolve(inherited) else {
                return Err(Error::Settings(format!(
                    "the connection's `{name}` is not known until the command runs"
                )));
            };
            line.insert(name.clone(), value);
        }
        Ok(Self { line, directory, inherited })
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.line.get(name).cloned().or_else(|| (self.inherited)(name))
    }

    /// What the connection string, the flags and the service file say, in that order of rank.
    fn keywords(&self) -> Result<BTreeMap<String, String>> {
        let mut keywords = self.line.clone();
        if let Some(dbname) = keywords.remove("dbname") {
            keywords.extend(conninfo::expand(&dbname)?);
        }
        keywords.retain(|_, value| !value.is_empty());
        let service = keywords.get("service").cloned().or_else(|| self.variable("PGSERVICE"));
        if let Some(service) = service {
            for (keyword, value) in self.service(&service)? {
                keywords.entry(keyword).or_insert(value);
            }
        }
        Ok(keywords)
    }

    /// A setting by its keyword, or else by its variable. An empty one counts as not given.
    fn setting(
        &self,
        keywords: &BTreeMap<String, String>,
        keyword: &str,
        variable: &str,
    ) -> Option<String> {
        let value = keywords.get(keyword).cloned().or_else(|| self.variable(variable))?;
        if value.is_empty() { None } else { Some(value) }
    }

    /// The settings of a service, from the user's own file or else the system's.
    fn service(&self, name: &str) -> Result<Vec<(String, String)>> {
        let mut files = vec![match self.variable("PGSERVICEFILE") {
            Some(file) => self.directory.join(file),
            None => self.user_file(".pg_service.conf", ".pg_service.conf"),
        }];
        let system_folders = match self.variable("PGSYSCONFDIR") {
            Some(folder) => vec![PathBuf::from(folder)],
            None => SYSTEM_CONFIGURATION.iter().map(PathBuf::from).collect(),
        };
        files.extend(system_folders.iter().map(|folder| folder.join("pg_service.conf")));
        for file in files {
            if let Ok(text) = fs::read_to_string(file)
                && let Some(settings) = conninfo::service(&text, name)
            {
                return Ok(settings);
            }
        }
        Err(Error::Settings(format!("no service file defines `{name}`")))
    }

    /// Where libpq looks for one of the user's own files.
    fn user_file(&self, in_home: &str, in_app_data: &str) -> PathBuf {
        if cfg!(windows)
            && let Some(app_data) = (self.inherited)("APPDATA")
        {
            return Path::new(&app_data).join("postgresql").join(in_app_data);
        }
        Path::new(&(self.inherited)("HOME").unwrap_or_default()).join(in_home)
    }
}

/// Where libpq connects when no host is given: on Unix, the folder of the server's socket.
fn local_host(port: &str) -> &'static str {
    if !cfg!(unix) {
        return "localhost";
    }
    let socket = format!(".s.PGSQL.{port}");
    let in_use = SOCKET_DIRECTORIES.iter().find(|folder| Path::new(folder).join(&socket).exists());
    in_use.unwrap_or(&SOCKET_DIRECTORIES[0])
}

fn default_user(inherited: Lookup<'_>) -> String {
    #[cfg(unix)]
    if let Ok(Some(account)) = nix::unistd::User::from_uid(nix::unistd::geteuid()) {
        return account.name;
    }
    inherited("USER").or_else(|| inherited("USERNAME")).unwrap_or_default()
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    fn resolve(
        home: &Path,
        line: &[(&str, &str)],
        inherited: &[(&str, &str)],
    ) -> Result<Connection> {
        let line: Vec<_> =
            line.iter().map(|(name, value)| ((*name).to_owned(), Word::from(*value))).collect();
        Connection::resolve(&line, home, &|name| match name {
            "HOME" => Some(home.display().to_string()),
            _ => inherited
                .iter()
                .find(|(other, _)| *other == name)
                .map(|(_, value)| (*value).to_owned()),
        })
    }

    #[test]
    fn settings_rank_as_in_libpq() {
        let home = tempfile::tempdir().unwrap();
        fs::write(home.path().join(".pg_service.conf"), "[a]\nhost=no\n[b]\nhost=served\nport=7\n")
            .unwrap();
        let inherited = [("PGHOST", "inherited"), ("PGPORT", "1"), ("PGUSER", "me")];
        for (line, wanted) in [
            (&[][..], "me on inherited:1"),
            (&[("PGHOST", "line"), ("PGDATABASE", "shop")], "shop on line:1"),
            (&[("host", "flag"), ("PGHOST", "line")], "me on flag:1"),
            (&[("host", "flag"), ("dbname", "postgres://uri/shop")], "shop on uri:1"),
            (&[("dbname", "service=b"), ("port", "2")], "me on served:2"),
            (&[("PGSERVICE", "b")], "me on served:7"),
        ] {
            assert_eq!(resolve(home.path(), line, &inherited).unwrap().to_string(), wanted);
        }
        let error = resolve(home.path(), &[("PGSERVICE", "c")], &[]).unwrap_err();
        assert_eq!(error.to_string(), "no service file defines `c`");
    }

    #[test]
    fn a_password_is_found_and_never_shown() {
        let home = tempfile::tempdir().unwrap();
        let file = home.path().join(".pgpass");
        fs::write(&file, "db:*:*:*:hunter2").unwrap();
        for (mode, wanted) in [(0o644, None), (0o600, Some("hunter2"))] {
            fs::set_permissions(&file, fs::Permissions::from_mode(mode)).unwrap();
            assert_eq!(
                resolve(home.path(), &[("host", "db")], &[]).unwrap().password.as_deref(),
                wanted
            );
        }
        let connection =
            resolve(home.path(), &[("dbname", "postgres://me:swordfish@db/x")], &[]).unwrap();
        let mut command = Command::new("psql");
        connection.configure(&mut command);
        assert_eq!(connection.password.as_deref(), Some("swordfish"));
        assert!(
            !format!("{connection} {connection:?} {:?}", command.get_args()).contains("swordfish")
        );
    }
}
