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
/// The defaults that libpq is built with, on Debian and its like and elsewhere.
const SOCKET_DIRECTORIES: &[&str] = &["/var/run/postgresql", "/run/postgresql", "/tmp"];
const SYSTEM_CONFIGURATION: &[&str] = &["/etc/postgresql-common", "/etc/sysconfig/pgsql", "/etc"];
pub(super) const PORT: &str = "5432";

type Lookup<'a> = &'a dyn Fn(&str) -> Option<String>;

/// A server, a database and a user, with nothing left to a default.
#[derive(Clone, PartialEq, Eq)]
pub struct Connection {
    settings: BTreeMap<String, String>,
    pub(super) password: Option<String>,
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
        let url =
            [("dbname".to_owned(), Word::from(&*env::var("DATABASE_URL").unwrap_or_default()))];
        let is_same = |other: &Self| {
            ["host", "port", "user"].iter().all(|name| other.get(name) == connection.get(name))
        };
        let from_url =
            Self::of(&url, Path::new("")).ok().filter(is_same).and_then(|other| other.password);
        connection.password =
            from_url.or(connection.password.clone()).or_else(|| connection.stored_password());
        connection
    }

    fn resolve(line: &[(String, Word)], directory: &Path, inherited: Lookup<'_>) -> Result<Self> {
        let mut given = BTreeMap::new();
        for (name, word) in line.iter().filter(|(name, _)| name != "search_path") {
            let value = word.resolve(inherited).ok_or_else(|| {
                Error::Settings(format!(
                    "the connection's `{name}` is not known until the command runs"
                ))
            })?;
            given.insert(name.clone(), value);
        }
        let variable = |name: &str| given.get(name).cloned().or_else(|| inherited(name));
        let home = PathBuf::from(inherited("HOME").unwrap_or_default());
        let folder = inherited("APPDATA")
            .filter(|_| cfg!(windows))
            .map(|data| Path::new(&data).join("postgresql"));
        let file = |unix: &str, windows: &str| {
            folder.as_ref().map_or(home.join(unix), |folder| folder.join(windows))
        };

        let mut all = given.clone();
        if let Some(dbname) = all.remove("dbname") {
            all.extend(conninfo::expand(&dbname)?);
        }
        all.retain(|_, value| !value.is_empty());
        if let Some(name) = all.get("service").cloned().or_else(|| variable("PGSERVICE")) {
            let own = variable("PGSERVICEFILE")
                .map_or(file(".pg_service.conf", ".pg_service.conf"), |own| directory.join(own));
            for (keyword, value) in service(&name, own, variable("PGSYSCONFDIR"))? {
                all.entry(keyword).or_insert(value);
            }
        }
        let mut setting = |keyword: &str, name: &str| {
            all.remove(keyword).or_else(|| variable(name)).filter(|value| !value.is_empty())
        };
        let password = setting("password", "PGPASSWORD");
        let settings = SETTINGS
            .iter()
            .filter_map(|(keyword, name)| Some(((*keyword).to_owned(), setting(keyword, name)?)));
        let mut connection = Self { settings: settings.collect(), password };

        connection.add_defaults(inherited);
        for (keyword, default) in [
            ("passfile", file(".pgpass", "pgpass.conf")),
            ("sslrootcert", file(".postgresql/root.crt", "root.crt")),
            ("sslcert", file(".postgresql/postgresql.crt", "postgresql.crt")),
            ("sslkey", file(".postgresql/postgresql.key", "postgresql.key")),
        ] {
            let path = match connection.get(keyword) {
                Some("system") => continue,
                Some(path) => directory.join(path),
                None => default,
            };
            connection.set(keyword, &path.to_string_lossy());
        }
        connection.password = connection.password.clone().or_else(|| connection.stored_password());
        Ok(connection)
    }

    fn add_defaults(&mut self, inherited: Lookup<'_>) {
        let port = self.get("port").unwrap_or(PORT).to_owned();
        let has_socket =
            |directory: &&str| Path::new(directory).join(format!(".s.PGSQL.{port}")).exists();
        let socket = SOCKET_DIRECTORIES.iter().copied().find(has_socket);
        let local = if cfg!(unix) { socket.unwrap_or(SOCKET_DIRECTORIES[0]) } else { "localhost" };
        let host = self.get("hostaddr").unwrap_or(local).to_owned();
        let user = self.get("user").map(str::to_owned).or_else(account_name);
        let user = user
            .or_else(|| inherited("USER"))
            .or_else(|| inherited("USERNAME"))
            .unwrap_or_default();
        for (keyword, default) in
            [("port", port), ("host", host), ("dbname", user.clone()), ("user", user)]
        {
            self.settings.entry(keyword.to_owned()).or_insert(default);
        }
    }

    fn stored_password(&self) -> Option<String> {
        let path = self.get("passfile")?;
        // libpq ignores a password file that others can read.
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::mode(&fs::metadata(path).ok()?) & 0o077 != 0 {
            return None;
        }
        let first = |keyword| self.get(keyword)?.split(',').next();
        let host = first("host").filter(|host| !SOCKET_DIRECTORIES.contains(host));
        let wanted =
            [host.unwrap_or("localhost"), first("port")?, self.get("dbname")?, self.get("user")?];
        conninfo::password(&fs::read_to_string(path).ok()?, wanted)
    }

    pub(super) fn get(&self, keyword: &str) -> Option<&str> {
        self.settings.get(keyword).map(String::as_str)
    }

    pub(crate) fn set(&mut self, keyword: &str, value: &str) {
        self.settings.insert(keyword.to_owned(), value.to_owned());
    }

    /// libpq's keywords and their values, without the password. They are safe to store.
    pub fn settings(&self) -> &BTreeMap<String, String> {
        &self.settings
    }

    /// Points `psql` or `pg_dump` here. The password goes in its environment, and never in its arguments.
    pub fn configure(&self, command: &mut Command) {
        let quoted = |(keyword, value): (&String, &String)| {
            format!("{keyword}='{}'", value.replace('\\', r"\\").replace('\'', r"\'"))
        };
        let conninfo: Vec<_> = self.settings.iter().map(quoted).collect();
        command.arg("--no-password").arg(format!("--dbname={}", conninfo.join(" ")));
        for name in SETTINGS.iter().map(|(_, name)| *name).chain(["PGSERVICE", "PGPASSWORD"]) {
            command.env_remove(name);
        }
        command.envs(self.password.iter().map(|password| ("PGPASSWORD", password)));
    }
}

/// `shop on db.example.com:5432`
impl fmt::Display for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [dbname, host, port] =
            ["dbname", "host", "port"].map(|name| self.get(name).unwrap_or_default());
        write!(f, "{dbname} on {host}:{port}")
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Connection").field("settings", &self.settings).finish_non_exhaustive()
    }
}

fn service(name: &str, own: PathBuf, system: Option<String>) -> Result<Vec<(String, String)>> {
    let system =
        system.as_deref().map_or(SYSTEM_CONFIGURATION.to_vec(), |directory| vec![directory]);
    let system = system.into_iter().map(|directory| Path::new(directory).join("pg_service.conf"));
    let mut files =
        std::iter::once(own).chain(system).filter_map(|path| fs::read_to_string(path).ok());
    let found = files.find_map(|text| conninfo::service(&text, name));
    found.ok_or_else(|| Error::Settings(format!("no service file defines `{name}`")))
}

/// The name of this process's account, where the password database is a plain file.
fn account_name() -> Option<String> {
    #[cfg(unix)]
    let id = rustix::process::geteuid().as_raw().to_string();
    #[cfg(not(unix))]
    let id = String::new();
    let accounts = fs::read_to_string("/etc/passwd").ok()?;
    let account = accounts.lines().find(|line| line.split(':').nth(2) == Some(&id))?;
    account.split(':').next().map(str::to_owned)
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
