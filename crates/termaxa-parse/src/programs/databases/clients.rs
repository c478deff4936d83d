//! The clients of other SQL databases.

use super::read_sql;
use crate::languages::sql::{Dialect, Session, sqlite_path};
use crate::programs::args::Args;
use crate::programs::remote::BY_VERB;
use crate::programs::table::{Command, Does, Program, READS_REMOTE, program};
use crate::reader::{Last, Reader};
use crate::{Database, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("sqlite3 sqlite duckdb", Does::Grammar(sqlite)),
    program("clickhouse-client", Does::Grammar(clickhouse)),
    program("clickhouse", Does::Unknown).subcommands(&[
        program("client local", Does::Grammar(clickhouse)),
        program("server", Does::RunsCode),
        program("status", READS_REMOTE),
    ]),
    program("sqlcmd", Does::Grammar(sqlcmd)),
    program("cqlsh snowsql trino usql pgcli", Does::Grammar(other_client)),
    program("snow", BY_VERB).subcommands(&[program("sql", Does::Grammar(other_client))]),
    program("cockroach", Does::Unknown).subcommands(&[
        program("sql", Does::Grammar(other_client)),
        program("start start-single-node demo", Does::RunsCode),
        program("version", Does::Nothing),
    ]),
];

/// sqlite3 and duckdb take a file and then SQL, and their options with one dash or two.
fn sqlite(reader: &mut Reader<'_>, command: Command<'_>) {
    let words: Vec<_> = command.args.iter().map(with_one_dash).collect();
    let valued = "-cmd -init -separator -newline -nullvalue -vfs -mmap -maxsize -c -s -f";
    let args = Args::single_dash(&words, valued);
    if args.has("-version -help") {
        return;
    }
    let file =
        sqlite_path(args.operand(0)).map(|path| reader.target(&Word::new(path), Last::Follow));
    let dialect = if command.name == "duckdb" { Dialect::DuckDb } else { Dialect::Sqlite };
    let database = file.map(|file| match dialect {
        Dialect::Sqlite => Database::Sqlite { file },
        _ => Database::Other { name: format!("duckdb {file}") },
    });
    let mut session = Session::new(dialect, database);
    session.is_read_only = args.has("-readonly") || args.operand(0).contains("mode=ro");
    for file in args.values("-init") {
        session.read_file(reader, file);
    }
    for sql in args.values("-cmd") {
        session.read(reader, sql.text());
    }
    let texts = args.operands_after(1).iter().chain(args.values("-c -s"));
    read_sql(reader, session, texts, args.values("-f"));
}

fn with_one_dash(word: &Word) -> Word {
    match word.text().strip_prefix("--") {
        Some(name) if name.starts_with(char::is_alphabetic) => Word::new(format!("-{name}")),
        // This is SQL that starts with a comment. The space keeps it from being taken for an option.
        Some(_) => Word::new(format!(" {}", word.text())),
        None => word.clone(),
    }
}

fn clickhouse(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::parse(
        command.args,
        "-q --query --queries-file -h --host --port -u --user -d --database",
    );
    let session = Session::with(Dialect::ClickHouse, "clickhouse");
    read_sql(reader, session, args.values("-q --query"), args.values("--queries-file"));
}

fn sqlcmd(reader: &mut Reader<'_>, command: Command<'_>) {
    let args =
        Args::parse(command.args, "-Q -q --query -i --input-file -o -S -U -P -d -v -s -h -w -t -l");
    for file in args.values("-o") {
        reader.write(file, None);
    }
    let session = Session::with(Dialect::MsSql, "sql server");
    read_sql(reader, session, args.values("-Q -q --query"), args.values("-i --input-file"));
}

fn other_client(reader: &mut Reader<'_>, command: Command<'_>) {
    let sql_options =
        if command.name == "usql" { "-c --command" } else { "-e --execute -q --query --command" };
    let args =
        Args::parse(command.args, &format!("{sql_options} -f --file --filename -u -p -h -d -U"));
    let session = Session::with(Dialect::Generic, command.name);
    read_sql(reader, session, args.values(sql_options), args.values("-f --file --filename"));
}
