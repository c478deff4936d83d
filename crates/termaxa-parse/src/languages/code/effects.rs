//! The effects of library calls.
//!
//! Code on the command line was written for this one run, so all that it does is reported. A script
//! file is project code, and is checkpointed: only what it plainly destroys is.

use std::rc::Rc;

use enumset::EnumSet;

use super::library::Op;
use super::machine::Machine;
use super::value::{self, Arguments, Origin, Value};
use super::{Code, run_download};
use crate::languages::sql::{Dialect, Session};
use crate::model::word::{FRESH_HOLE, HOLE, NAME_HOLE, is_hole, show};
use crate::reader::{Last, Stream};
use crate::text::host_of;
use crate::text::listed;
use crate::{Act, Cause, Database, Entry, Manner, ResourceOp, SqlOp, Via, Word};

const PATH: &str = "path file src name";

impl Machine<'_, '_> {
    pub(super) fn affect(&mut self, op: Op, arguments: &Arguments) -> Value {
        let first = arguments.get(0, PATH);
        match op {
            Op::Open => return self.open(first, arguments.get(1, "mode")),
            Op::Read => return self.read(first),
            Op::Write => match arguments.option("flag flags") {
                Some(mode) => return self.open(first, mode),
                None if arguments.is_on("append") => self.append(first),
                None => self.write(first, arguments.at(1).known()),
            },
            Op::Append => self.append(first),
            Op::SaveTo if arguments.at(1).known().is_some() => self.write(arguments.at(1), None),
            Op::Save if first.known().is_some() => {
                return self.open(first, arguments.option("mode").unwrap_or(&Value::text("w")));
            }
            Op::Delete => self.delete(first, false),
            Op::DeleteTree => self.delete(first, true),
            Op::Remove => self.delete(first, arguments.is_on("recursive")),
            Op::RemoveDirectory if arguments.is_on("recursive") => self.delete(first, true),
            Op::DeleteMatches => {
                for pattern in flattened(first).iter().map(Value::to_text) {
                    if !pattern.starts_with('!') {
                        self.delete(&Value::text(&value::matched(&pattern)), true);
                    }
                }
            }
            Op::EmptyDirectory => self.delete(first, true),
            Op::Move | Op::Copy => self.transfer(op, first, arguments.get(1, "dst target")),
            Op::Chmod if let Some(path) = self.place(first) => {
                self.reader.chmod(&path, EnumSet::empty());
            }
            Op::MakeDirectory if first.known().is_some() => {
                self.reader.make_directory(&first.word())
            }
            Op::ChangeDirectory => self.reader.change_directory(&first.word()),
            Op::Shell | Op::Spawn => self.spawn(op == Op::Shell, arguments),
            Op::Exec => self.spawn(false, &Arguments::of(vec![arguments.at(1).clone()])),
            Op::Like(command) => self.run_like(command, arguments),
            Op::Eval => self.evaluate(first),
            Op::Kill if self.is_inline() && !matches!(arguments.at(1), Value::Number(0)) => {
                self.reader.effect(Act::Signal { own: false, process: first.word().to_string() });
            }
            Op::Http(method) => return self.http(method, arguments.get(0, "url")),
            Op::Request => return self.request(arguments),
            Op::Sqlite => return self.sqlite(arguments.get(0, "database filename")),
            Op::Connect(name) => {
                return Value::Connection(Some(Database::Other { name: name.to_owned() }.into()));
            }
            Op::Sql => self.sql(Some(&Database::Other { name: "database".to_owned() }), first),
            Op::Destroy(op, service) => {
                let named = arguments.named.iter().map(|(_, value)| value);
                let names = arguments.positional.iter().chain(named).filter_map(Value::known);
                self.reader.resource(op, service, &names.map(Word::new).collect::<Vec<_>>());
            }
            _ => {}
        }
        Value::Unknown
    }

    fn is_inline(&self) -> bool {
        self.code.file.is_none()
    }

    /// The path that a value names. What is unknown after a known start is taken to stay below it.
    fn place(&self, value: &Value) -> Option<Word> {
        let text = value.to_text();
        if matches!(value, Value::Number(_) | Value::Missing) {
            return None;
        }
        if self.reader.absolute(&value.word()).text().starts_with(HOLE) {
            return self.is_inline().then(|| value.word());
        }
        let mut path = String::new();
        for c in text.chars() {
            if c == FRESH_HOLE || !is_hole(c) {
                path.push(c);
            } else if !path.ends_with(NAME_HOLE) {
                path.push(NAME_HOLE);
            }
        }
        Some(Word::new(path))
    }

    fn identity(&self, path: &Word) -> String {
        self.reader
            .path(path)
            .map_or_else(|| self.reader.absolute(path), Word::from_path)
            .text()
            .to_owned()
    }

    fn open(&mut self, file: &Value, mode: &Value) -> Value {
        match mode.known().unwrap_or("r") {
            mode if mode.contains('w') => self.write(file, None),
            mode if mode.contains(['a', 'x', '+']) => self.append(file),
            _ => return self.read(file),
        }
        Value::Unknown
    }

    fn read(&mut self, file: &Value) -> Value {
        if let Some(path) = self.place(file) {
            self.files_read.insert(self.identity(&path));
            if !path.text().starts_with(HOLE) {
                self.reader.read(&path);
            }
        }
        Value::File(file.to_text())
    }

    fn append(&mut self, file: &Value) {
        if let Some(path) = self.place(file).filter(|path| !path.text().starts_with(HOLE)) {
            self.reader.edit(&path);
        }
    }

    fn write(&mut self, file: &Value, text: Option<&str>) {
        let Some(path) = self.place(file) else { return };
        let was_read = text.is_none() && self.files_read.contains(&self.identity(&path));
        // A name that the code makes up is new. One from a listing is not.
        let is_made_up = !path.text().starts_with(HOLE) && file.to_text().contains(HOLE);
        if was_read || is_made_up || !self.is_inline() && path.known().is_none() {
            self.append(file);
        } else {
            let any_listed = Word::new(path.text().replace(NAME_HOLE, &HOLE.to_string()));
            self.reader.write(&any_listed, text.map(Rc::from));
        }
    }

    fn delete(&mut self, files: &Value, is_tree: bool) {
        let manner = if is_tree { Manner::Recursive.into() } else { EnumSet::empty() };
        for file in flattened(files) {
            if let Some(path) = self.place(&file) {
                self.reader.delete(&path, manner);
            }
        }
    }

    fn transfer(&mut self, op: Op, from: &Value, to: &Value) {
        let is_into = self.reader.entry(&to.word()) == Some(Entry::Directory);
        let inside = || Value::text(&value::join(&to.to_text(), value::file_name(&from.to_text())));
        let to = if is_into { inside() } else { to.clone() };
        match (op, self.place(from), self.place(&to)) {
            (Op::Move, Some(from), Some(to))
                if to.known().is_some() && !self.files_read.contains(&self.identity(&to)) =>
            {
                self.reader.rename(&from, &to);
            }
            _ => {
                self.read(from);
                if to.known().is_some() { self.write(&to, None) } else { self.append(&to) }
            }
        }
    }

    fn spawn(&mut self, is_shell: bool, arguments: &Arguments) {
        let command =
            arguments.positional.first().filter(|first| !matches!(first, Value::Object(_)));
        let command = command.or(arguments.option("args cmd")).unwrap_or(&Value::Unknown);
        if let Value::Opaque(_) = command {
            return self.evaluate(command);
        }
        let is_shell = is_shell || arguments.is_on("shell");
        let mut words: Vec<_> = flattened(command).iter().map(Value::word).collect();
        if let Value::Text(_) = command {
            let rest = arguments.positional.iter().skip(1).chain(arguments.option("args"));
            let rest = rest
                .filter(|value| matches!(value, Value::List(_) | Value::Many(_) | Value::Text(_)));
            words.extend(rest.flat_map(flattened).map(|value| value.word()));
        }
        self.reader.scoped(|reader| {
            if let Some(directory) =
                arguments.option("cwd").filter(|cwd| cwd.truth() != Some(false))
            {
                reader.change_directory(&directory.word());
            }
            let input = arguments.option("input");
            reader.scope.stdin =
                input.map_or_else(Stream::none, |text| Stream::text(&text.to_text()));
            let stdout = reader.stdout.clone();
            if is_shell {
                let words: Vec<_> = words.iter().map(Word::text).collect();
                reader.run_shell(&words.join(" "), Via::Wrapper);
            } else {
                reader.run(&words);
            }
            reader.stdout = stdout;
        });
    }

    pub(super) fn run_like(&mut self, command: &str, arguments: &Arguments) {
        let given = arguments.positional.iter().flat_map(flattened);
        let words = Value::list(command.split(' ').map(Value::text).chain(given).collect());
        self.spawn(false, &Arguments::of(vec![words]));
    }

    fn evaluate(&mut self, code: &Value) {
        let inner = Code { args: &[], import: None, ..self.code };
        match code {
            Value::Opaque(Origin::Download) => run_download(self.reader, "the code"),
            Value::Opaque(Origin::Encoded) if self.is_inline() => {
                let cause = Cause::Dynamic("the code decodes more code and runs it".to_owned());
                self.reader.effect(Act::Unknown { cause });
            }
            Value::Text(text) => self.reader.through(Via::Eval, |reader| {
                reader.deeper(|reader| inner.read(reader, text));
            }),
            Value::File(path) if self.is_inline() => {
                let interpreter =
                    if inner.language == super::Language::Python { "python" } else { "node" };
                super::read_file(self.reader, interpreter, &Word::new(&**path), &[]);
            }
            _ => {}
        }
    }

    /// `fetch(url, options)`, `requests.request(method, url)` and `urllib`'s `Request`.
    fn request(&mut self, arguments: &Arguments) -> Value {
        let leading =
            arguments.at(0).known().filter(|first| first.bytes().all(|b| b.is_ascii_alphabetic()));
        let url = arguments.get(usize::from(leading.is_some()), "url hostname host");
        let usual = if arguments.is_on("data") { "POST" } else { "GET" };
        let method = arguments.option("method").and_then(Value::known).or(leading).unwrap_or(usual);
        self.http(&method.to_ascii_uppercase(), url)
    }

    fn http(&mut self, method: &str, url: &Value) -> Value {
        let text = url.to_text();
        let host = host_of(&text);
        let is_local = listed("localhost 127.0.0.1 0.0.0.0 ::1", host);
        let address = [Word::new(
            text.split(['?', '#'])
                .next()
                .unwrap_or_default()
                .rsplit('@')
                .next()
                .unwrap_or_default(),
        )];
        let service = format!("http {method}");
        let is_query = text.ends_with("/graphql") && self.has_only_queries;
        match method {
            _ if !self.is_inline() && host.contains(is_hole)
                || matches!(url, Value::Opaque(_)) && method == "GET" => {}
            "POST" if is_query => {
                self.reader.effect(Act::Network { host: show(host).into_owned() })
            }
            "DELETE" => self.reader.resource(ResourceOp::Destroy, &service, &address),
            // A script's POST is as likely a query as a change.
            "PUT" | "PATCH" | "POST" if !is_local && (self.is_inline() || method != "POST") => {
                self.reader.resource(ResourceOp::Change, &service, &address);
            }
            _ => self.reader.effect(Act::Network { host: show(host).into_owned() }),
        }
        Value::Opaque(Origin::Download)
    }

    fn sqlite(&mut self, file: &Value) -> Value {
        let text = file.to_text();
        let path =
            self.place(&Value::text(crate::languages::sql::sqlite_path(&text).unwrap_or_default()));
        let path = path.filter(|path| !path.text().is_empty() && !matches!(file, Value::Missing));
        let file = path.map(|path| self.reader.target(&path, Last::Follow));
        Value::Connection(file.map(|file| Database::Sqlite { file }.into()))
    }

    pub(super) fn sql(&mut self, database: Option<&Database>, sql: &Value) {
        let Some(database) = database else { return };
        let least = if self.is_inline() { SqlOp::Read } else { SqlOp::Update };
        for choice in sql.choices() {
            let text = match choice {
                Value::Text(text) => Some(text.clone()),
                Value::File(path) => self.reader.text_of(&Word::new(&**path)),
                _ => None,
            };
            if let Some(text) = text {
                let mut session = Session::new(Dialect::Embedded, Some(database.clone()));
                session.least = least;
                session.read(self.reader, &text);
            }
        }
    }
}

/// The items of a list, or the value itself.
fn flattened(value: &Value) -> Vec<Value> {
    let items = match value {
        Value::List(items) => return items.to_vec(),
        Value::Many(item) => item.choices(),
        single => std::slice::from_ref(single),
    };
    items.to_vec()
}
