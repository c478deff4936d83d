//! The members and methods of values.

use super::format::{self, Placeholders};
use super::machine::Machine;
use super::op::Op;
use super::value::{Arguments, Value};
use super::{Language, library, paths};
use crate::Word;
use crate::model::word::{FRESH_HOLE, NAME_HOLE};
use crate::text::listed;

/// A longer replacement could make a text many times its size.
const MAX_REPLACEMENT_BYTES: usize = 200;
/// How many of a path's `parents` are worked out.
const MAX_PARENTS: usize = 8;
/// The methods of a connection or a cursor that run their first argument.
const SQL_METHODS: &str =
    "execute executemany executescript exec sql query run prepare all get each fetch unsafe";

impl Machine<'_, '_> {
    pub(super) fn member(&mut self, object: &Value, name: &str) -> Value {
        match (object, name) {
            (Value::OneOf(choices), _) => {
                self.for_each_choice(choices, |machine, one| machine.member(one, name))
            }
            (Value::Object(frame), _) => {
                self.members(*frame).get(name).cloned().unwrap_or_default()
            }
            (Value::Library(parent), _) if listed("process.env Bun.env", parent) => {
                self.variable(name)
            }
            (Value::Library(parent), _) => self.library(&library::within(parent, name)),
            (Value::Path(path), "parent") => Value::path(&paths::parent(path)),
            (Value::Path(path), "parents") => parents(path),
            // A temporary file's name is all of its path.
            (Value::Path(path), "name") if paths::file_name(path).starts_with(FRESH_HOLE) => {
                object.clone()
            }
            (Value::Path(path) | Value::Text(path), "name") => Value::text(paths::file_name(path)),
            (Value::Path(_), "stem") => Value::text(&NAME_HOLE.to_string()),
            (Value::Path(_) | Value::Text(_), "path" | "pathname")
            | (Value::Opaque(_) | Value::Connection(_), _) => object.clone(),
            _ => Value::Unknown,
        }
    }

    pub(super) fn index(&mut self, object: &Value, index: &Value) -> Value {
        match (object, index, index.known()) {
            (Value::OneOf(choices), ..) => {
                self.for_each_choice(choices, |machine, one| machine.index(one, index))
            }
            (Value::List(items), Value::Number(at), _) => {
                item_at(items, *at).cloned().unwrap_or(Value::Missing)
            }
            (Value::List(_) | Value::Many(_), ..) => Value::one_of(object.items()),
            // `mkstemp` gives a descriptor and a path.
            (Value::Path(_) | Value::Opaque(_), ..) => object.clone(),
            (Value::Library(name), _, Some(key)) if &**name == "os.environ" => self.variable(key),
            (_, _, Some(key)) => self.member(object, key),
            _ => Value::Unknown,
        }
    }

    pub(super) fn method(&mut self, object: &Value, name: &str, arguments: &Arguments) -> Value {
        let is_affordable = self.spend();
        if !is_affordable {
            return Value::Unknown;
        }
        match (object, name) {
            (Value::OneOf(choices), _) => {
                self.for_each_choice(choices, |machine, one| machine.method(one, name, arguments))
            }
            (Value::Object(frame), _) => self.object_method(*frame, name, arguments),
            // A promise is taken for the value that it promises.
            (_, "then" | "catch" | "finally") => {
                let result = if name == "then" { object.clone() } else { Value::Unknown };
                self.maybe_run(|machine| {
                    machine.call(arguments.at(0), &Arguments::of(vec![result]))
                })
            }
            (Value::Library(parent), _) => self.library_method(parent, name, arguments),
            (Value::Connection(database), _) => {
                if listed(SQL_METHODS, name)
                    && let Some(database) = database
                {
                    self.sql(database, arguments.at(0));
                }
                self.perform(Op::Callback, arguments);
                object.clone()
            }
            (Value::Path(path), _) => self.path_method(path, name, arguments),
            (Value::Text(text), _) => text_method(text, name, arguments),
            // Bun's `file(path).delete()`.
            (Value::File(path), "delete") => self.path_method(path, "unlink", arguments),
            (Value::File(archive), "extractall" | "extractAllTo") => {
                self.perform(Op::Unpack, &arguments.with_first(Value::text(archive)))
            }
            (Value::File(archive), "extract") => {
                let directory = arguments.get(1, "path").clone();
                let mut unpacking = Arguments::of(vec![Value::text(archive), directory]);
                unpacking.named.push(("members".to_owned(), arguments.get(0, "member").clone()));
                self.perform(Op::Unpack, &unpacking)
            }
            (Value::File(_), "read" | "text" | "toString" | "decode" | "strip" | "trim") => {
                object.clone()
            }
            _ => {
                if let Some(op) = library::find_method("", name) {
                    self.perform(op, arguments);
                } else if !listed("write_text write_bytes", name) {
                    self.save_by_name(name, arguments);
                }
                self.method_by_name(object, name, arguments)
            }
        }
    }

    /// A method of a module, or of something that came from one.
    fn library_method(&mut self, parent: &str, name: &str, arguments: &Arguments) -> Value {
        let object = Value::Library(parent.into());
        let callee = library::within(parent, name);
        if library::find(&callee).is_some() {
            // `requests.Session()` is as good as the module, and is no request.
            return if callee == parent { object } else { self.call_library(&callee, arguments) };
        }
        if let Some(op) = library::find_method(parent, name) {
            self.perform(op, arguments);
        } else if !parent.is_empty() {
            self.call_unlisted(&format!("{parent}.{name}"), arguments);
        }
        // GitPython's `repo.git.reset("--hard")`.
        if parent.starts_with("git.Repo") && parent.ends_with(".git") {
            self.run_like(&format!("git {}", name.replace('_', "-")), arguments);
        }
        self.method_by_name(&object, name, arguments)
    }

    fn object_method(&mut self, frame: usize, name: &str, arguments: &Arguments) -> Value {
        let members = self.members(frame);
        match (members.get(name).cloned(), name) {
            (Some(Value::Function(function, scope)), _) if function.is_method => {
                let arguments = arguments.with_first(Value::Object(frame));
                self.call(&Value::Function(function, scope), &arguments)
            }
            (Some(member), _) => self.call(&member, arguments),
            (None, "values") => Value::list(members.values().cloned().collect()),
            (None, "keys") => Value::list(members.keys().map(|key| Value::text(key)).collect()),
            (None, "items") => {
                let pairs =
                    members.iter().map(|(key, value)| vec![Value::text(key), value.clone()]);
                Value::list(pairs.map(Value::list).collect())
            }
            (None, _) => Value::Unknown,
        }
    }

    /// A method of a list, or of something of which so little is known that the name must decide.
    fn method_by_name(&mut self, object: &Value, name: &str, arguments: &Arguments) -> Value {
        let is_python = self.code.language == Language::Python;
        match (object, name) {
            (_, "unlink" | "write_text" | "write_bytes" | "read_text") if is_python => {
                self.path_method(&object.to_text(), name, arguments)
            }
            (_, "add_argument") => {
                self.add_parameter(arguments);
                Value::Unknown
            }
            (_, "parse_args") => self.parsed_parameters(),
            // These two are a pool's, and take the function first.
            (_, "map") if is_python => self.perform(Op::Map, arguments),
            (_, "submit") => {
                let rest = arguments.positional.iter().skip(1).cloned().collect();
                self.call(arguments.at(0), &Arguments::of(rest))
            }
            (_, "forEach" | "map" | "flatMap") => {
                self.perform(Op::Map, &Arguments::of(vec![arguments.at(0).clone(), object.clone()]))
            }
            (Value::List(_), "includes") => object.contains(arguments.at(0)).into(),
            (Value::List(items), "slice")
                if let [Value::Number(from @ 0..)] = arguments.positional[..] =>
            {
                Value::list(items.iter().skip(from as usize).cloned().collect())
            }
            (Value::List(_), "join") if let Some(separator) = arguments.at(0).known() => {
                joined(separator, object)
            }
            (Value::List(_) | Value::Many(_), "filter" | "sort" | "reverse" | "slice") => {
                Value::many(Value::one_of(object.items()))
            }
            (Value::Opaque(_), _) => object.clone(),
            (Value::Library(parent), _) => self.library(&library::within(parent, name)),
            _ => Value::Unknown,
        }
    }

    /// A method of a `pathlib` path.
    fn path_method(&mut self, path: &str, name: &str, arguments: &Arguments) -> Value {
        let with_path = arguments.with_first(Value::path(path));
        let first = arguments.at(0).to_text();
        match name {
            "unlink" => self.perform(Op::Delete, &with_path),
            "write_text" | "write_bytes" => self.perform(Op::Write, &with_path),
            "read_text" | "read_bytes" => self.perform(Op::Read, &with_path),
            "open" => self.perform(Op::Open, &with_path),
            "rename" | "replace" => self.perform(Op::Move, &with_path),
            "chmod" => self.perform(Op::Chmod, &with_path),
            "mkdir" => self.perform(Op::MakeDirectory, &with_path),
            "walk" => self.perform(Op::Walk, &with_path),
            "joinpath" => self.perform(Op::ToPath, &with_path),
            "expanduser" => Value::path(&self.perform(Op::ExpandUser, &with_path).to_text()),
            "resolve" | "absolute" => Value::path(self.reader.absolute(&Word::new(path)).text()),
            "as_posix" => Value::text(path),
            "iterdir" => matches_in(path, "*"),
            "glob" => matches_in(path, &first),
            "rglob" => matches_in(path, &format!("*/{first}")),
            "with_name" => Value::path(&paths::join(&paths::parent(path), &first)),
            "with_suffix" => Value::path(&format!("{}{first}", paths::without_extension(path))),
            _ => Value::Unknown,
        }
    }
}

fn text_method(text: &str, name: &str, arguments: &Arguments) -> Value {
    match (name, arguments.at(0).known(), arguments.at(1).known()) {
        ("format", ..) => format::fill(text, Placeholders::Braces, arguments),
        ("join", ..) => joined(text, arguments.at(0)),
        ("strip" | "trim" | "rstrip" | "lstrip", None, _) => Value::text(text.trim()),
        ("encode" | "decode" | "toString", ..) => Value::text(text),
        ("replace" | "replaceAll", Some(old), Some(new))
            if !old.is_empty() && new.len() < MAX_REPLACEMENT_BYTES =>
        {
            Value::text(&text.replace(old, new))
        }
        ("split", None, _) if arguments.positional.is_empty() => {
            Value::list(text.split_whitespace().map(Value::text).collect())
        }
        ("split", Some(separator), _) => {
            Value::list(text.split(separator).map(Value::text).collect())
        }
        _ => Value::Unknown,
    }
}

fn joined(separator: &str, list: &Value) -> Value {
    let texts: Vec<_> = list.items().iter().map(Value::to_text).collect();
    Value::text(&texts.join(separator))
}

/// A negative index counts from the end.
fn item_at(items: &[Value], index: i64) -> Option<&Value> {
    let distance = usize::try_from(index.unsigned_abs()).ok()?;
    let at = if index < 0 { items.len().checked_sub(distance)? } else { distance };
    items.get(at)
}

fn parents(path: &str) -> Value {
    let mut parents = Vec::new();
    let mut path = path.to_owned();
    for _ in 0..MAX_PARENTS {
        path = paths::parent(&path);
        parents.push(Value::path(&path));
    }
    Value::list(parents)
}

/// The paths in `directory` that a glob matches.
fn matches_in(directory: &str, pattern: &str) -> Value {
    Value::many(Value::path(&paths::join(directory, &paths::with_holes(pattern))))
}
