//! From a URL, or a framework's table of settings, to a database.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;

use super::{Search, Value, within};
use crate::model::word::escape;
use crate::reader::Last;
use crate::text::listed;
use crate::{Database, Word};

/// Each setting by libpq's name for it, with the names that frameworks give it.
const SETTINGS: [(&str, &str); 7] = [
    ("dbname", "database NAME dbname dbName filename storage"),
    ("host", "host HOST hostname"),
    ("port", "port PORT"),
    ("user", "user USER username"),
    ("password", "password PASSWORD"),
    ("socket", "socket socketPath unix_socket socket_dir"),
    ("service", "service"),
];
const ENGINE_KEYS: &str = "ENGINE dialect client type adapter driver provider";
const URL_KEYS: &str = "url uri connectionString";
/// The keys under which frameworks keep some or all of the settings.
const INNER_KEYS: [&str; 4] = ["OPTIONS", "dialectOptions", "dbCredentials", "connection"];
/// Keys that send the connection somewhere that the other settings do not tell.
const REDIRECTING_KEYS: &str = "replication read_default_file write";
const POSTGRES_VARIABLES: [&str; 6] =
    ["PGHOST", "PGPORT", "PGUSER", "PGPASSWORD", "PGDATABASE", "PGSERVICE"];

/// One database that a command may use.
#[derive(PartialEq)]
pub(super) enum Found {
    Database(Database),
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
enum Engine {
    Postgres,
    MySql,
    Sqlite,
}

#[derive(Default)]
struct Address {
    engine: Option<Engine>,
    settings: BTreeMap<&'static str, String>,
}

/// The databases that `value` stands for. That is none if it is unset, or the database is in memory.
pub(super) fn databases(value: &Value, search: &Search<'_, '_>) -> Vec<Found> {
    let mut address = Address::default();
    if address.add(value).is_none() {
        return vec![Found::Unknown];
    }
    if address.settings.is_empty() {
        return Vec::new();
    }
    match address.engine {
        Some(Engine::Postgres) => vec![address.postgres(search)],
        Some(Engine::MySql) => vec![address.mysql(search)],
        Some(Engine::Sqlite) => address.sqlite(search),
        None => vec![Found::Unknown],
    }
}

impl Found {
    /// Whether the two differ in nothing but who logs in.
    pub(super) fn is_same_database(&self, other: &Self) -> bool {
        self == other || self.place().is_some_and(|place| Some(place) == other.place())
    }

    /// The database's name, or its file's without the ending.
    pub(super) fn name(&self) -> Option<String> {
        let Self::Database(database) = self else { return None };
        if let Database::Sqlite { file } = database {
            return Some(file.path()?.file_stem()?.to_string_lossy().into_owned());
        }
        let (_, name) = database.settings()?.iter().find(|(setting, _)| setting == "dbname")?;
        Some(name.to_string())
    }

    fn place(&self) -> Option<Vec<&(String, Word)>> {
        let Self::Database(database) = self else { return None };
        let settings = database.settings()?.iter();
        Some(settings.filter(|(name, _)| listed("host port dbname socket", name)).collect())
    }
}

impl Engine {
    /// From a URL's scheme, or the name of a driver such as `django.db.backends.postgresql`.
    fn named(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let says = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        if says(&["postg", "pgsql", "psql"]) || listed("pg pg-native pgx pgx4 pgx5", &name) {
            Some(Self::Postgres)
        } else if says(&["mysql", "mariadb", "trilogy", "myxql"]) {
            Some(Self::MySql)
        } else if says(&["sqlite", "spatialite"]) || listed("file turso", &name) {
            Some(Self::Sqlite)
        } else {
            None
        }
    }
}

impl Address {
    /// Lays `value` over what is known so far. `None` if that leaves the database in doubt.
    fn add(&mut self, value: &Value) -> Option<()> {
        match value {
            Value::Unset => Some(()),
            Value::Text(url) => self.add_url(url),
            Value::Table(_) => self.add_table(value),
            _ => None,
        }
    }

    fn add_table(&mut self, table: &Value) -> Option<()> {
        if table.get(REDIRECTING_KEYS) != Value::Unset {
            return None;
        }
        if let Value::Text(name) = table.get(ENGINE_KEYS) {
            self.engine = Some(Engine::named(&name)?);
        }
        for (setting, keys) in SETTINGS {
            match table.get(keys) {
                Value::Text(text) if !text.is_empty() => _ = self.settings.insert(setting, text),
                // The server's own clients may find a password that the config computes.
                Value::Unknown if setting != "password" => return None,
                _ => {}
            }
        }
        for key in INNER_KEYS {
            let inner = table.get(key);
            // Options that cannot be read are nearly always about TLS.
            if inner != Value::Unknown || !key.to_ascii_lowercase().ends_with("options") {
                self.add(&inner)?;
            }
        }
        self.add(&table.get(URL_KEYS).or(Value::Unset))
    }

    fn add_url(&mut self, url: &str) -> Option<()> {
        let url = url.trim().trim_start_matches("jdbc:");
        let scheme = url.split_once(':').map_or("", |(scheme, _)| scheme);
        // A single letter is a drive, and `:memory:` has no scheme.
        if scheme.len() < 2 {
            if self.engine.is_some_and(|engine| engine != Engine::Sqlite) {
                return None;
            }
            self.engine = Some(Engine::Sqlite);
            self.settings.insert("dbname", url.to_owned());
            return Some(());
        }
        if scheme != "ecto" {
            self.engine = Some(Engine::named(scheme)?);
        }
        let rest = &url[scheme.len() + 1..];
        // Prisma's own proxy has an address of its own, and not the server's.
        if scheme.starts_with("prisma") {
            return None;
        }
        if self.engine == Some(Engine::Sqlite) {
            self.settings.insert("dbname", decode(rest.split('?').next()?));
            return Some(());
        }
        self.add_server_url(rest.strip_prefix("//")?);
        Some(())
    }

    /// From `user:password@host:port/name?key=value`.
    fn add_server_url(&mut self, text: &str) {
        let (account, text) = split_account(text);
        let (user, password) = account.split_once(':').unwrap_or((account, ""));
        let (text, query) = text.split_once('?').unwrap_or((text, ""));
        // Go's driver for MySQL writes the server as `unix(path)` or `tcp(host:port)`.
        let (socket, text) =
            text.strip_prefix("unix(").and_then(|it| it.split_once(')')).unwrap_or(("", text));
        let (server, name) = text.split_once('/').unwrap_or((text, ""));
        let server = server.trim_start_matches("tcp(").trim_end_matches(')');
        let (host, port) = match server.strip_prefix('[').and_then(|it| it.split_once(']')) {
            Some((host, port)) => (host, port.trim_start_matches(':')),
            None => server.rsplit_once(':').unwrap_or((server, "")),
        };
        let mut pairs = vec![("user", user), ("password", password), ("host", host)];
        pairs.extend([("port", port), ("socket", socket), ("dbname", name)]);
        pairs.extend(query.split('&').filter_map(|pair| pair.split_once('=')));
        for (key, value) in pairs {
            let setting = SETTINGS.iter().find(|(_, keys)| listed(keys, key));
            if let Some((setting, _)) = setting
                && !value.is_empty()
            {
                self.settings.insert(setting, decode(value));
            }
        }
    }

    fn postgres(mut self, search: &Search<'_, '_>) -> Found {
        if let Some(socket) = self.settings.remove("socket") {
            let folder = socket.split("/.s.PGSQL.").next().unwrap_or_default();
            self.settings.insert("host", folder.to_owned());
        }
        if !search.framework.prefers_sockets && search.variable("PGHOST") == Value::Unset {
            self.settings.entry("host").or_insert("localhost".to_owned());
        }
        let mut settings = self.into_words();
        for name in POSTGRES_VARIABLES {
            match search.variable(name) {
                Value::Text(value) => settings.push((name.to_owned(), Word::new(value))),
                Value::Unknown if !settings.iter().any(|(name, _)| name == "host") => {
                    return Found::Unknown;
                }
                _ => {}
            }
        }
        Found::Database(Database::Postgres { settings })
    }

    fn mysql(mut self, search: &Search<'_, '_>) -> Found {
        let host = self.settings.remove("host").unwrap_or("localhost".to_owned());
        // To MySQL's own library `localhost` means the socket. To other drivers it is an address.
        let is_an_address = !search.framework.prefers_sockets || self.settings.contains_key("port");
        if host.starts_with('/') {
            self.settings.insert("socket", host);
        } else if host != "localhost" && !self.settings.contains_key("socket") {
            self.settings.insert("host", host);
        } else if is_an_address && !self.settings.contains_key("socket") {
            self.settings.insert("host", "127.0.0.1".to_owned());
        }
        Found::Database(Database::MySql { settings: self.into_words() })
    }

    /// Frameworks differ on where a relative path starts, and on how many slashes make it absolute.
    /// So each reading counts that leads to a file.
    fn sqlite(&self, search: &Search<'_, '_>) -> Vec<Found> {
        let name = self.settings.get("dbname").map_or("", String::as_str);
        let path = name.strip_prefix("//").unwrap_or(name);
        if path.is_empty() || path.ends_with(":memory:") {
            return Vec::new();
        }
        let mut files = Vec::new();
        for folder in search.sqlite_folders.iter().chain([&search.folder]) {
            if path != name {
                files.push(within(folder, path.strip_prefix('/').unwrap_or(path)));
            }
            files.push(within(folder, path));
        }
        if files.iter().any(|file| search.exists(file)) {
            files.retain(|file| search.exists(file));
        } else {
            files.truncate(1);
        }
        let files = files.iter().map(|file| search.reader.target(file, Last::Follow));
        files.map(|file| Found::Database(Database::Sqlite { file })).collect()
    }

    fn into_words(self) -> Vec<(String, Word)> {
        self.settings.into_iter().map(|(name, value)| (name.to_owned(), Word::new(value))).collect()
    }
}

/// Splits off `user:password`. People leave a password's `@`, `/` or `#` as it is, so the account
/// ends at the last `@` that is not in a parameter.
fn split_account(text: &str) -> (&str, &str) {
    let parameters = text.match_indices('?').map(|(at, _)| at).find(|&at| {
        let (before, after) = text.split_at(at);
        before.contains('/') && after.split('@').next().is_some_and(|it| it.contains('='))
    });
    match text[..parameters.unwrap_or(text.len())].rfind('@') {
        Some(at) => (&text[..at], &text[at + 1..]),
        None => ("", text),
    }
}

fn decode(text: &str) -> String {
    let bytes: Vec<u8> = percent_decode_str(text).collect();
    escape(&bytes).into_owned()
}
