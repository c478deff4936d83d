//! PostgreSQL's client programs.

use crate::languages::sql::{Change, Dialect, Session};
use crate::programs::args::Args;
use crate::programs::table::{
    CHANGES_REMOTE, Command, DESTROYS, Does, Opt, Program, READS_REMOTE, WIPES, program,
};
use crate::reader::Reader;
use crate::{Database, Hazard, ResourceOp, SqlObject, SqlOp, Word};

const CONNECTION: &str = "-d --dbname -h --host -p --port -U --username --maintenance-db";
const PSQL_VALUED: &str = "-c --command -f --file -v --set --variable -o --output -L --log-file -F \
    --field-separator -R --record-separator -P --pset -T --table-attr";

pub(super) const PROGRAMS: &[Program] = &[
    program("psql", Does::Grammar(psql)),
    program("pg_dump pg_dumpall", Does::Grammar(dump)),
    program("pg_restore", Does::Grammar(restore)),
    program("dropdb createdb", Does::Grammar(drop_or_create)),
    program("createuser pgbench", CHANGES_REMOTE).valued(CONNECTION),
    program("dropuser", DESTROYS).valued(CONNECTION),
    program("vacuumdb reindexdb clusterdb pg_isready pg_config pg_lsclusters", Does::Nothing),
    program("pg_dropcluster pg_resetwal", WIPES)
        .options(&[("-n --dry-run", Opt::Instead(READS_REMOTE))]),
    program("initdb postgres", Does::RunsCode),
    program("pg_ctl pg_ctlcluster", Does::ChangesSystem).valued("-D -l -o -m -t").subcommands(&[
        program("status", Does::Nothing),
        program("start init initdb", Does::RunsCode),
    ]),
];

fn parse(command: Command<'_>, valued: &str) -> Args {
    Args::abbreviated(command.args, &format!("{CONNECTION} {valued}"), "")
}

/// Where libpq would connect, as far as the line says.
fn database(reader: &Reader<'_>, args: &Args) -> Database {
    if reader.scope.host.is_some() {
        return Database::Other { name: "postgres".to_owned() };
    }
    // The operands stand for the database and then the user, where no option gives those.
    let mut operands = args.operands.iter();
    let flags = [
        ("dbname", args.value("-d --dbname").or_else(|| operands.next())),
        ("user", args.value("-U --username").or_else(|| operands.next())),
        ("host", args.value("-h --host")),
        ("port", args.value("-p --port")),
    ];
    let mut settings = Vec::new();
    for (keyword, value) in flags {
        if let Some(value) = value {
            settings.push((keyword.to_owned(), value.clone()));
        }
    }
    for (name, value) in &reader.scope.environment {
        if name.starts_with("PG") {
            settings.push((name.clone(), value.clone()));
        }
    }
    Database::Postgres { settings }
}

fn psql(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = parse(command, PSQL_VALUED);
    if args.has("-V --version -? --help") {
        return;
    }
    let mut session = Session::new(Dialect::Postgres, Some(database(reader, &args)));
    let variables =
        args.values("-v --set --variable").filter_map(|word| word.text().split_once('='));
    session.variables.extend(variables.map(|(name, value)| (name.to_owned(), value.to_owned())));
    for file in args.values("-o --output") {
        reader.write(file, None);
    }
    for file in args.values("-L --log-file") {
        reader.edit(file);
    }
    for (name, value) in &args.options {
        match (name.as_str(), value) {
            ("-c" | "--command", Some(sql)) => session.read(reader, sql.text()),
            ("-f" | "--file", Some(file)) => session.read_file(reader, file),
            ("-l" | "--list", _) => session.read(reader, "\\l"),
            _ => {}
        }
    }
    if !args.has("-c --command -f --file -l --list") {
        session.read_stdin(reader);
    }
}

fn dump(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = parse(command, "-f --file -F --format -t --table -T -n --schema -N -j -Z -E");
    reader.resource(ResourceOp::Read, command.name, &[]);
    for file in args.values("-f --file") {
        reader.write(file, None);
    }
}

fn restore(reader: &mut Reader<'_>, command: Command<'_>) {
    let mut args = parse(command, "-f --file -F --format -t --table -n --schema -N -j -L -I -P -T");
    for file in args.files() {
        reader.read(file);
    }
    for file in args.file_values("-f --file") {
        reader.write(file, None);
    }
    if args.has("-d --dbname") && !args.has("-l --list") {
        let op = if !args.has("-c --clean") {
            ResourceOp::Change
        } else if args.has("-C --create") {
            // Together, these drop the whole database first.
            ResourceOp::Wipe
        } else {
            ResourceOp::Destroy
        };
        reader.resource(op, command.name, &args.operands);
        // With `--create`, the archive says which database it is.
        if !args.has("-C --create") {
            args.operands.clear();
            reader.expose(database(reader, &args), Hazard::Change);
        }
    }
}

fn drop_or_create(reader: &mut Reader<'_>, command: Command<'_>) {
    let valued = "-O --owner -T --template -E --encoding -D --tablespace -l --locale --lc-collate \
        --lc-ctype -S --strategy";
    let args = parse(command, valued);
    if args.has("-? --help") {
        return;
    }
    let name = args.operands.first().cloned().unwrap_or_else(|| Word::inherited("PGDATABASE"));
    let op = match command.name {
        "createdb" => SqlOp::Write,
        _ if args.operands.is_empty() => return,
        _ => SqlOp::DropDatabase,
    };
    // These programs take a name as it stands, where SQL would fold it to lower case.
    let mut name = name.text().to_owned();
    if name.contains(|c: char| c.is_uppercase() || c == '"') {
        name = format!("\"{}\"", name.replace('"', "\"\""));
    }
    let session = Session::new(Dialect::Postgres, Some(database(reader, &args)));
    session.report(reader, Change::new(op, [SqlObject::Database(&name)]));
}
