//! The client programs of MySQL and MariaDB.

use std::collections::BTreeMap;

use super::read_sql;
use crate::languages::sql::{Change, Dialect, Session};
use crate::programs::args::Args;
use crate::programs::table::{CHANGES_REMOTE, Command, Does, Opt, Program, WIPES, program};
use crate::reader::Reader;
use crate::text::listed;
use crate::{Database, ResourceOp, SqlObject, SqlOp, Word};

const VALUED: &str = "-h --host -u --user -P --port -S --socket -D --database --protocol \
    --defaults-file --defaults-extra-file --default-character-set";
/// Each setting, with its name in an option file, its options and its variable.
const SETTINGS: [(&str, &str, &str, &str); 7] = [
    ("host", "host", "-h --host", "MYSQL_HOST"),
    ("port", "port", "-P --port", "MYSQL_TCP_PORT"),
    ("socket", "socket", "-S --socket", "MYSQL_UNIX_PORT"),
    ("user", "user", "-u --user", ""),
    ("password", "password", "--password", "MYSQL_PWD"),
    ("dbname", "database", "-D --database", ""),
    ("protocol", "protocol", "--protocol", ""),
];
const SYSTEM_FILES: [&str; 4] =
    ["/etc/my.cnf", "/etc/mysql/my.cnf", "/usr/local/etc/my.cnf", "/opt/homebrew/etc/my.cnf"];
const CLIENT_GROUPS: &str = "[client] [mysql] [client-server] [client-mariadb] [mariadb-client]";
const MOST_OPTION_FILES: usize = 32;

pub(super) const PROGRAMS: &[Program] = &[
    program("mysql mariadb mycli", Does::Grammar(mysql)),
    program("mysqldump mariadb-dump mysqlshow", Does::Grammar(mysqldump)),
    program("mysqladmin mariadb-admin", Does::Grammar(mysqladmin)),
    program("mysqlimport", CHANGES_REMOTE).options(&[("-d --delete", Opt::Instead(WIPES))]),
];

/// `-p` takes a password only when that is attached, and its letters are not options.
fn parse(command: Command<'_>, valued: &str) -> Args {
    let mut words = Vec::new();
    for word in command.args {
        match word.text().strip_prefix("-p") {
            Some("") => {}
            Some(password) => words.push(Word::new(format!("--password={password}"))),
            None => words.push(word.clone()),
        }
    }
    Args::parse(&words, &format!("{VALUED} {valued}"))
}

/// A session with the server that the options, the option files and the variables lead to.
fn session(reader: &Reader<'_>, args: &Args, name: Option<&Word>) -> Session {
    let has_hidden_settings = args.has("--login-path --defaults-group-suffix")
        || reader.entry(&reader.home().join(".mylogin.cnf")).is_some();
    let is_url = name.is_some_and(|name| name.text().contains("://"));
    if reader.scope.host.is_some() || is_url || (has_hidden_settings && !args.has("-h --host")) {
        return Session::with(Dialect::MySql, "mysql");
    }
    let in_files = option_files(reader, args);
    let mut settings = Vec::new();
    for (setting, key, options, variable) in SETTINGS {
        let given = args.value(options).or(if setting == "dbname" { name } else { None });
        let inherited = || reader.world.variable(variable).map(|it| Word::from(it.as_str()));
        let value = given.or(in_files.get(key)).or(reader.scope.environment.get(variable));
        if let Some(value) = value.cloned().or_else(inherited) {
            settings.push((setting.to_owned(), value));
        }
    }
    // MariaDB's client takes a port on the line to mean TCP, even to `localhost`.
    if args.has("-P --port") && !args.has("-S --socket --protocol") {
        settings.push(("protocol".to_owned(), Word::new("tcp")));
    }
    Session::new(Dialect::MySql, Some(Database::MySql { settings }))
}

/// What the option files say to a client. A later file wins.
fn option_files(reader: &Reader<'_>, args: &Args) -> BTreeMap<String, Word> {
    let mut files = Vec::new();
    if let Some(file) = args.value("--defaults-file") {
        files.push(reader.expand_home(file));
    } else if !args.has("--no-defaults") {
        files.extend(SYSTEM_FILES.map(Word::new));
        files.extend(args.value("--defaults-extra-file").map(|file| reader.expand_home(file)));
        files.push(reader.home().join(".my.cnf"));
    }
    files.reverse();
    let mut settings = BTreeMap::new();
    for _ in 0..MOST_OPTION_FILES {
        let Some(file) = files.pop() else { break };
        let mut is_for_clients = false;
        for line in reader.text_of(&file).unwrap_or_default().lines().map(str::trim) {
            if let Some(folder) = line.strip_prefix("!includedir ").map(Word::new) {
                let names = reader.names_in(&folder).unwrap_or_default();
                let names = names.iter().rev().filter(|name| name.text().ends_with(".cnf"));
                files.extend(names.map(|name| folder.join(name.text())));
            } else if let Some(included) = line.strip_prefix("!include ") {
                files.push(Word::new(included));
            } else if line.starts_with('[') {
                is_for_clients = listed(CLIENT_GROUPS, line);
            } else if is_for_clients && let Some((key, value)) = line.split_once('=') {
                settings.insert(key.trim().to_owned(), Word::new(option_value(value.trim())));
            }
        }
    }
    settings
}

/// A value in an option file, without its quotes or the comment after it.
fn option_value(text: &str) -> &str {
    if let Some(quote @ ('"' | '\'')) = text.chars().next()
        && let Some((value, _)) = text[1..].split_once(quote)
    {
        return value;
    }
    text.split('#').next().unwrap_or_default().trim_end()
}

fn mysql(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = parse(command, "-e --execute --init-command --tee");
    if !args.has("-V --version -? --help") {
        for log in args.values("--tee") {
            reader.append(&reader.expand_home(log), None);
        }
        let mut session = session(reader, &args, args.operands.first());
        for sql in args.values("--init-command") {
            session.read(reader, sql.text());
        }
        read_sql(reader, session, args.values("-e --execute"), []);
    }
}

fn mysqldump(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = parse(command, "-r --result-file -T --tab -w --where --log-error");
    reader.resource(ResourceOp::Read, command.name, &args.operands);
    for log in args.values("--log-error") {
        reader.append(log, None);
    }
    for file in args.values("-r --result-file -T --tab") {
        reader.write(file, None);
    }
}

fn mysqladmin(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = parse(command, "");
    let queries = "ping status version variables processlist extended-status";
    let mut words = args.operands.iter().map(Word::text);
    while let Some(word) = words.next() {
        let op = match word {
            "drop" => SqlOp::DropDatabase,
            "create" => SqlOp::Write,
            _ if listed(queries, word) => continue,
            _ => {
                reader.resource(ResourceOp::Change, command.name, &args.operands[..1]);
                // What follows may be a password.
                words.next();
                continue;
            }
        };
        let name = SqlObject::Database(words.next().unwrap_or_default());
        session(reader, &args, None).report(reader, Change::new(op, [name]));
    }
}
