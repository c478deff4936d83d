//! A client's connection, against which statements are reported.

use std::collections::BTreeMap;

use super::change::{Change, Finding};
use super::split::{Piece, Pieces};
use super::words::unquoted;
use super::{Dialect, classify, sqlite_path};
use crate::languages::run_download;
use crate::limits::Limit;
use crate::model::word::{is_hole, show};
use crate::reader::{Last, Reader, Source};
use crate::{Act, Cause, Content, Database, Hazard, Manner, SqlOp, Statement, Via, Word};

/// SQLite's own limit, unless it is built with another.
const MOST_ATTACHED: usize = 10;

/// A client's connection, as its input leaves it.
pub(crate) struct Session {
    pub(super) dialect: Dialect,
    /// `None` for a database in memory, where nothing can be lost.
    pub(super) database: Option<Database>,
    /// The files that SQLite has attached, by their aliases in lower case. `None` is in memory.
    attached: BTreeMap<String, Option<Database>>,
    /// psql's variables.
    pub(crate) variables: BTreeMap<String, String>,
    /// Milder statements than this are not reported.
    pub(crate) mildest_reported: SqlOp,
    pub(crate) is_read_only: bool,
    /// The files being read, outermost first.
    pub(super) files: Vec<Word>,
}

impl Session {
    pub(crate) fn new(dialect: Dialect, database: Option<Database>) -> Self {
        Self {
            dialect,
            database,
            attached: BTreeMap::new(),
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
        let mut pieces = Pieces::new(text, self.dialect);
        while !reader.is_exhausted()
            && let Some(piece) = pieces.next(&self.variables)
        {
            match piece {
                Piece::Sql(sql) => self.statement(reader, &sql),
                Piece::Command(line) => self.command(reader, line),
            }
        }
    }

    pub(crate) fn read_file(&mut self, reader: &mut Reader<'_>, file: &Word) {
        if matches!(file.text(), "-" | "/dev/stdin") {
            return self.read_stdin(reader);
        }
        reader.read(file);
        let text = reader.stream_of(file).text;
        reader.spend(text.len());
        let includes_itself = self.files.contains(file);
        if text.starts_with(is_hole) || includes_itself {
            let cause = if reader.is_too_long(file) {
                Cause::Limit(Limit::ScriptBytes)
            } else {
                Cause::Dynamic(format!("the SQL in `{file}` cannot be read"))
            };
            return self.report_unknown(reader, cause);
        }
        self.files.push(file.clone());
        reader.deeper(|reader| self.read(reader, &text));
        self.files.pop();
    }

    /// Reads the client's input. With none, it only prompts.
    pub(crate) fn read_stdin(&mut self, reader: &mut Reader<'_>) {
        let stdin = reader.scope.stdin.clone();
        match stdin.source {
            Source::None => self.report(reader, Change::read().with(Manner::Interactive)),
            Source::Download => run_download(reader, "the database"),
            Source::Local => self.read(reader, &stdin.text),
        }
    }

    pub(super) fn statement(&mut self, reader: &mut Reader<'_>, sql: &str) {
        if !cfg!(feature = "sql") {
            return crate::languages::optional::report_left_out(reader, "sql");
        }
        let Some(findings) = classify::findings(sql, self.dialect) else {
            return self.report_unknown(reader, why_unreadable(sql));
        };
        for finding in findings {
            match finding {
                Finding::Change(change) => self.report(reader, change),
                Finding::Call(function) => self.expose(reader, Hazard::Call(function)),
                Finding::Use(name) => {
                    self.set("dbname", Word::new(name));
                    self.report(reader, Change::read());
                }
                Finding::SearchPath(path) => self.set("search_path", Word::new(path)),
                Finding::Attach { file, alias } if self.attached.len() < MOST_ATTACHED => {
                    self.attach(reader, &file, &alias)
                }
                Finding::Attach { .. } | Finding::AttachUnknown => {
                    self.database = Some(Database::Other { name: "sqlite".into() });
                }
                Finding::WritesFile(file) if self.has_local_files() => {
                    reader.write(&reader.expand_home(&Word::new(file)), None);
                }
                Finding::WritesFile(file) => self.report(reader, Change::new(SqlOp::Write, [file])),
                Finding::Program(command) => {
                    self.report(reader, Change::to_the_server());
                    reader.on_host(&Word::new("database"), |reader| {
                        reader.run_shell(&command, Via::Inline);
                    });
                }
            }
        }
    }

    /// Reports input that cannot be read, and that may do anything to the database.
    pub(super) fn report_unknown(&self, reader: &mut Reader<'_>, cause: Cause) {
        reader.unknown(cause);
        self.expose(reader, Hazard::Change);
    }

    /// Notes what may happen to the database, if that is on a server.
    fn expose(&self, reader: &mut Reader<'_>, hazard: Hazard) {
        if let Some(database) = &self.database
            && database.settings().is_some()
        {
            reader.expose(database.clone(), hazard);
        }
    }

    fn attach(&mut self, reader: &Reader<'_>, name: &str, alias: &str) {
        let file = sqlite_path(name).map(|path| reader.target(&Word::new(path), Last::Follow));
        self.attached.insert(alias.to_lowercase(), file.map(|file| Database::Sqlite { file }));
    }

    /// Whether the files that a statement names are on this machine, and not a server's.
    fn has_local_files(&self) -> bool {
        matches!(self.dialect, Dialect::Sqlite | Dialect::DuckDb)
    }

    /// Changes a setting of the connection to a server.
    pub(super) fn set(&mut self, keyword: &str, value: Word) {
        if let Some(Database::Postgres { settings } | Database::MySql { settings }) =
            &mut self.database
        {
            settings.retain(|(other, _)| other != keyword);
            settings.insert(0, (keyword.to_owned(), value));
        }
    }

    /// Reports a change on each database that it may be meant for.
    pub(crate) fn report(&self, reader: &mut Reader<'_>, mut change: Change) {
        let first_object = change.objects.first().map_or("", String::as_str);
        let (schema, table) = first_object.split_once('.').unwrap_or(("", first_object));
        let schema = unquoted(schema).to_lowercase();
        let mut databases = vec![&self.database];
        if let Some(attached) = self.attached.get(&schema) {
            databases = vec![attached];
            change.objects[0] = table.to_owned();
        } else if schema.is_empty() && change.op != SqlOp::Read {
            // SQLite looks for a bare name in the main database, and then in each attached one.
            databases.extend(self.attached.values());
        }
        for database in databases.into_iter().flatten() {
            self.report_on(reader, database, change.clone());
        }
    }

    fn report_on(&self, reader: &mut Reader<'_>, database: &Database, change: Change) {
        let is_change = change.op != SqlOp::Read;
        if change.op < self.mildest_reported || (self.is_read_only && is_change) {
            return;
        }
        // A database that this command makes is only a file that it is free to change.
        if is_change
            && let Database::Sqlite { file } = database
            && let Some(path) = file.path()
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
            is_server_wide: change.is_server_wide,
            is_part_of_a_reset: false,
        };
        reader.effect_in(Act::Sql(statement), change.manner);
    }
}

fn why_unreadable(sql: &str) -> Cause {
    let sql = sql.trim();
    if sql.starts_with(is_hole) {
        return Cause::Dynamic("the SQL is decided at run time".to_owned());
    }
    // Only the start is shown, because the rest may hold a password.
    let start: String = show(sql).chars().take(40).collect();
    let words: Vec<_> = start.split_whitespace().take(3).collect();
    Cause::Syntax(format!("SQL that cannot be parsed: {} …", words.join(" ")))
}
