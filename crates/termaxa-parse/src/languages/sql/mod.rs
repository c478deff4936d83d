//! SQL, through a real parser.
//!
//! [`split`] cuts a client's input into statements and the client's own commands, [`classify`]
//! says what a statement does, and a [`Session`] reports that against its database.

mod classify;
mod client;
mod keywords;
mod split;

use std::collections::BTreeMap;

use enumset::EnumSet;
use split::Piece;

use crate::limits::Limit;
use crate::model::word::{is_hole, show};
use crate::reader::{Reader, Source};
use crate::{Act, Cause, Content, Database, Manner, SqlOp, Statement, Via, Word};

/// Whose input is being read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Postgres,
    MySql,
    Sqlite,
    DuckDb,
    MsSql,
    ClickHouse,
    Generic,
    /// A string in a program, which may be any dialect, or not SQL at all.
    Embedded,
}

/// One thing that a statement does.
#[derive(Clone)]
pub(crate) struct Change {
    op: SqlOp,
    objects: Vec<String>,
    columns: Vec<String>,
    if_exists: bool,
    manner: EnumSet<Manner>,
}

impl Change {
    pub(crate) fn new(op: SqlOp, objects: impl IntoIterator<Item = impl ToString>) -> Self {
        let objects = objects.into_iter().map(|object| object.to_string()).collect();
        Self { op, objects, columns: Vec::new(), if_exists: false, manner: EnumSet::empty() }
    }

    fn read() -> Self {
        Self::new(SqlOp::Read, [""; 0])
    }

    fn when(mut self, is_so: bool, manner: Manner) -> Self {
        if is_so {
            self.manner |= manner;
        }
        self
    }
}

/// What a statement means for the session.
enum Finding {
    Change(Change),
    SearchPath(String),
    /// Another database file comes within reach.
    Attach,
    WritesFile(String),
    /// A command that the server runs.
    Program(String),
}

/// A client's connection, as its input leaves it.
pub(crate) struct Session {
    dialect: Dialect,
    /// `None` for a database in memory, where nothing can be lost.
    database: Option<Database>,
    /// psql's variables.
    pub(crate) variables: BTreeMap<String, String>,
    /// Milder statements than this are not reported.
    pub(crate) mildest_reported: SqlOp,
    pub(crate) is_read_only: bool,
    /// The files being read, outermost first.
    files: Vec<Word>,
}

impl Session {
    pub(crate) fn new(dialect: Dialect, database: Option<Database>) -> Self {
        Self {
            dialect,
            database,
            variables: BTreeMap::new(),
            mildest_reported: SqlOp::Read,
            is_read_only: false,
            files: Vec::new(),
        }
    }

    /// A session with a database that nothing more is known of.
    pub(crate) fn with(dialect: Dialect, name: &str) -> Self {
        Self::new(dialect, Some(Database::Other { name: show(name).into_owned() }))
    }

    pub(crate) fn read(&mut self, reader: &mut Reader<'_>, text: &str) {
        let mut pieces = split::Pieces::new(text, self.dialect);
        while let Some(piece) = pieces.next(&self.variables).filter(|_| !reader.is_exhausted()) {
            match piece {
                Piece::Sql(sql) => self.statement(reader, &sql),
                Piece::Command(line) => self.command(reader, line),
            }
        }
    }

    pub(crate) fn read_file(&mut self, reader: &mut Reader<'_>, file: &Word) {
        if file.text() == "-" || file.text() == "/dev/stdin" {
            return self.read_stdin(reader);
        }
        reader.read(file);
        let text = reader.stream_of(file).text;
        reader.spend(text.len());
        match Some(text).filter(|text| !text.starts_with(is_hole) && !self.files.contains(file)) {
            Some(text) => {
                self.files.push(file.clone());
                reader.deeper(|reader| self.read(reader, &text));
                self.files.pop();
            }
            None if reader.is_too_long(file) => reader.unknown(Cause::Limit(Limit::ScriptBytes)),
            None => reader.unknown(Cause::Dynamic(format!("the SQL in `{file}` cannot be read"))),
        }
    }

    /// Reads the client's input. With none, it only prompts.
    pub(crate) fn read_stdin(&mut self, reader: &mut Reader<'_>) {
        let stdin = reader.scope.stdin.clone();
        match stdin.source {
            Source::None => self.report(reader, Change::read().when(true, Manner::Interactive)),
            Source::Download => super::run_download(reader, "the database"),
            _ => self.read(reader, &stdin.text),
        }
    }

    fn statement(&mut self, reader: &mut Reader<'_>, sql: &str) {
        let Some(findings) = classify::findings(sql, self.dialect) else {
            let start: String = show(sql.trim()).chars().take(40).collect();
            return reader.unknown(if sql.trim_start().starts_with(is_hole) {
                Cause::Dynamic("the SQL is decided at run time".to_owned())
            } else {
                // The start only: the rest may hold a password.
                let words: Vec<_> = start.split_whitespace().take(3).collect();
                Cause::Syntax(format!("SQL that cannot be parsed: {} …", words.join(" ")))
            });
        };
        for finding in findings {
            match finding {
                Finding::Change(change) => self.report(reader, change),
                Finding::SearchPath(path) => self.set("search_path", Word::new(path)),
                Finding::Attach => self.database = Some(Database::Other { name: "sqlite".into() }),
                Finding::WritesFile(file) if self.has_local_files() => {
                    reader.write(&Word::new(file), None);
                }
                Finding::WritesFile(file) => self.report(reader, Change::new(SqlOp::Write, [file])),
                Finding::Program(command) => {
                    self.report(reader, Change::new(SqlOp::Write, ["the server"]));
                    reader.on_host(&Word::new("database"), |reader| {
                        reader.run_shell(&command, Via::Inline);
                    });
                }
            }
        }
    }

    fn has_local_files(&self) -> bool {
        matches!(self.dialect, Dialect::Sqlite | Dialect::DuckDb)
    }

    fn set(&mut self, keyword: &str, value: Word) {
        if let Some(Database::Postgres { settings }) = &mut self.database {
            settings.retain(|(other, _)| other != keyword);
            settings.insert(0, (keyword.to_owned(), value));
        }
    }

    pub(crate) fn report(&self, reader: &mut Reader<'_>, change: Change) {
        let Some(database) = &self.database else { return };
        if change.op < self.mildest_reported || self.is_read_only && change.op != SqlOp::Read {
            return;
        }
        // A database that this command makes is only a file that it is free to change.
        if let Database::Sqlite { file } = database
            && let Some(path) = file.path().filter(|_| change.op != SqlOp::Read)
        {
            let is_new = match reader.content_at(path) {
                Content::Missing => change.op == SqlOp::Write,
                content => content == Content::Created,
            };
            if is_new {
                return reader.edit(&Word::from_path(path));
            }
        }
        let statement = Statement {
            database: database.clone(),
            op: change.op,
            objects: change.objects.into_iter().map(Word::new).collect(),
            columns: change.columns,
            if_exists: change.if_exists,
        };
        reader.effect_in(Act::Sql(statement), change.manner);
    }
}

/// The file that SQLite opens for this name, unless the database is in memory.
pub(crate) fn sqlite_path(name: &str) -> Option<&str> {
    let path = match name.strip_prefix("file:") {
        Some(uri) => uri.trim_start_matches("//").split('?').next()?,
        None => name,
    };
    (!path.is_empty() && path != ":memory:" && !name.contains("mode=memory")).then_some(path)
}
