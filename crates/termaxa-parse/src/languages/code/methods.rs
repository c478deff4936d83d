//! The members and methods of values.

use super::Language;
use super::library::{self, Op};
use super::machine::Machine;
use super::value::{self, Arguments, Origin, Value};
use crate::Word;
use crate::model::word::{FRESH_HOLE, NAME_HOLE};
use crate::reader::Source;
use crate::text::listed;

/// Longer dotted names come from loops, and mean nothing.
const NAME_BYTES: usize = 200;
const SQL_METHODS: &str =
    "execute executemany executescript exec sql query run prepare all get each fetch unsafe";

impl Machine<'_, '_> {
    /// The value of a global or an imported name.
    pub(super) fn library(&mut self, name: &str) -> Value {
        let script = || self.code.file.map(|file| self.reader.absolute(file));
        let arguments = |leading: usize| {
            let leading = std::iter::repeat_n(Value::text("script"), leading);
            Value::list(
                leading.chain(self.code.args.iter().map(|arg| Value::text(arg.text()))).collect(),
            )
        };
        match name {
            "__name__" if self.code.import.is_some() => Value::text("module"),
            "__name__" => Value::text("__main__"),
            "__file__" | "__filename" | "import.meta.url" | "import.meta.filename" => {
                script().map_or(Value::Unknown, |file| Value::text(file.text()))
            }
            "__dirname" | "import.meta.dirname" | "import.meta.dir" => {
                Value::text(&script().map_or_else(|| ".".into(), |file| value::parent(file.text())))
            }
            "sys.argv" => arguments(1),
            "Deno.args" => arguments(0),
            "process.argv" | "Bun.argv" => {
                let is_given =
                    self.code.file.is_none() && self.reader.scope.via.contains(crate::Via::Inline);
                arguments(if is_given { 1 } else { 2 })
            }
            "sys.executable" => Value::text("python"),
            "process.execPath" => Value::text("node"),
            "os.sep" | "path.sep" => Value::text("/"),
            "sys.stdin" if self.reader.scope.stdin.source == Source::Download => {
                Value::Opaque(Origin::Download)
            }
            _ if name.len() > NAME_BYTES => Value::Unknown,
            _ => Value::Library(name.into()),
        }
    }

    pub(super) fn variable(&self, name: &str) -> Value {
        let word = match (self.reader.scope.environment.get(name), name) {
            (Some(word), _) => word.clone(),
            (None, "HOME" | "USERPROFILE") => self.home(),
            (None, "PWD") => self.reader.scope.directory.clone(),
            (None, _) => Word::inherited(name),
        };
        Value::text(word.text())
    }

    pub(super) fn home(&self) -> Word {
        let home = self.reader.world.layout().home.as_ref();
        home.map_or_else(Word::unknown, Word::from_path)
    }

    pub(super) fn member(&mut self, object: &Value, name: &str) -> Value {
        match (object, name) {
            (Value::OneOf(choices), _) => {
                Value::one_of(choices.iter().map(|one| self.member(one, name)).collect::<Vec<_>>())
            }
            (Value::Object(frame), _) => {
                self.members(*frame).get(name).cloned().unwrap_or_default()
            }
            (Value::Library(parent), _) if listed("process.env Bun.env", parent) => {
                self.variable(name)
            }
            (Value::Library(parent), _) => self.library(&library::within(parent, name)),
            (Value::Path(path), "parent") => Value::path(&value::parent(path)),
            (Value::Path(path), "parents") => {
                let parents = std::iter::successors(Some(value::parent(path)), |path| {
                    Some(value::parent(path))
                });
                Value::list(parents.take(8).map(|path| Value::path(&path)).collect())
            }
            // A temporary file's name is all of its path.
            (Value::Path(path), "name") if value::file_name(path).starts_with(FRESH_HOLE) => {
                object.clone()
            }
            (Value::Path(path) | Value::Text(path), "name") => Value::text(value::file_name(path)),
            (Value::Path(_), "stem") => Value::text(&NAME_HOLE.to_string()),
            (Value::Path(_) | Value::Text(_), "path" | "pathname")
            | (Value::Opaque(_) | Value::Connection(_), _) => object.clone(),
            _ => Value::Unknown,
        }
    }

    pub(super) fn index(&mut self, object: &Value, index: &Value) -> Value {
        match (object, index, index.known()) {
            (Value::OneOf(choices), ..) => {
                Value::one_of(choices.iter().map(|one| self.index(one, index)).collect::<Vec<_>>())
            }
            (Value::List(items), Value::Number(at), _) => {
                let from_end = items.len().checked_sub(at.unsigned_abs() as usize);
                let at = usize::try_from(*at).ok().or(from_end);
                at.and_then(|at| items.get(at)).cloned().unwrap_or(Value::Missing)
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
        if !self.spend() {
            return Value::Unknown;
        }
        match object {
            Value::OneOf(choices) => {
                let results = choices.iter().map(|one| self.method(one, name, arguments));
                Value::one_of(results.collect::<Vec<_>>())
            }
            Value::Object(frame) => self.object_method(*frame, name, arguments),
            _ if listed("then catch finally", name) => {
                let result = if name == "then" { object.clone() } else { Value::Unknown };
                self.perhaps(|machine| machine.call(arguments.at(0), &Arguments::of(vec![result])))
            }
            Value::Library(parent) if library::find(&library::within(parent, name)).is_some() => {
                let callee = library::within(parent, name);
                // `requests.Session()` is as good as the module, and is no request.
                if callee == **parent {
                    object.clone()
                } else {
                    self.call_library(&callee, arguments)
                }
            }
            Value::Connection(database) => {
                if listed(SQL_METHODS, name) {
                    self.sql(database.as_deref(), arguments.at(0));
                }
                self.perform(Op::Callback, arguments);
                object.clone()
            }
            Value::Path(path) => self.path_method(path, name, arguments),
            Value::Text(text) => text_method(text, name, arguments),
            Value::File(path) if name == "delete" => self.path_method(path, "unlink", arguments),
            Value::File(_) if listed("read text toString decode strip trim", name) => {
                object.clone()
            }
            _ => self.loose_method(object, name, arguments),
        }
    }

    fn object_method(&mut self, frame: usize, name: &str, arguments: &Arguments) -> Value {
        let members = self.members(frame);
        match (members.get(name).cloned(), name) {
            (Some(Value::Function(function, scope)), _) if function.is_method => {
                let mut arguments = arguments.clone();
                arguments.positional.insert(0, Value::Object(frame));
                self.call(&Value::Function(function, scope), &arguments)
            }
            (Some(member), _) => self.call(&member, arguments),
            (None, "values") => Value::list(members.values().cloned().collect()),
            (None, "keys") => Value::list(members.keys().map(|key| Value::text(key)).collect()),
            (None, "items") => {
                let pair = |(key, value): (&String, &Value)| {
                    Value::list(vec![Value::text(key), value.clone()])
                };
                Value::list(members.iter().map(pair).collect())
            }
            (None, _) => Value::Unknown,
        }
    }

    /// A method of a list, or of something of which little is known.
    fn loose_method(&mut self, object: &Value, name: &str, arguments: &Arguments) -> Value {
        let receiver = if let Value::Library(name) = object { name } else { "" };
        if let Some(op) = library::find_method(receiver, name) {
            self.perform(op, arguments);
        } else if !receiver.is_empty() {
            self.call_unlisted(&format!("{receiver}.{name}"), arguments);
        }
        // GitPython's `repo.git.reset("--hard")`.
        if receiver.starts_with("git.Repo") && receiver.ends_with(".git") {
            self.run_like(&format!("git {}", name.replace('_', "-")), arguments);
        }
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
            (_, "map") if is_python => self.perform(Op::Map, arguments),
            (_, "submit") => {
                let rest = arguments.positional.iter().skip(1).cloned().collect();
                self.call(arguments.at(0), &Arguments::of(rest))
            }
            (_, "forEach" | "map" | "flatMap") => {
                self.perform(Op::Map, &Arguments::of(vec![arguments.at(0).clone(), object.clone()]))
            }
            (Value::List(_), "includes") => object.holds(arguments.at(0)).into(),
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

    fn path_method(&mut self, path: &str, name: &str, arguments: &Arguments) -> Value {
        let mut on_path = |op| {
            let mut arguments = arguments.clone();
            arguments.positional.insert(0, Value::path(path));
            self.perform(op, &arguments)
        };
        let first = arguments.at(0).to_text();
        let as_path = |value: Value| Value::path(&value.to_text());
        let matches =
            |pattern: &str| Value::many(Value::path(&value::join(path, &value::matched(pattern))));
        match name {
            "unlink" => on_path(Op::Delete),
            "write_text" | "write_bytes" => on_path(Op::Write),
            "read_text" | "read_bytes" => on_path(Op::Read),
            "open" => on_path(Op::Open),
            "rename" | "replace" => on_path(Op::Move),
            "chmod" => on_path(Op::Chmod),
            "mkdir" => on_path(Op::MakeDirectory),
            "walk" => on_path(Op::Walk),
            "joinpath" => on_path(Op::ToPath),
            "expanduser" => as_path(on_path(Op::ExpandUser)),
            "resolve" | "absolute" => Value::path(self.reader.absolute(&Word::new(path)).text()),
            "as_posix" => Value::text(path),
            "iterdir" => matches("*"),
            "glob" => matches(&first),
            "rglob" => matches(&format!("*/{first}")),
            "with_name" => Value::path(&value::join(&value::parent(path), &first)),
            "with_suffix" => {
                let suffix = value::file_name(path).rfind('.').filter(|&dot| dot > 0);
                let suffix = suffix.map_or("", |dot| &value::file_name(path)[dot..]);
                Value::path(&format!("{}{first}", path.strip_suffix(suffix).unwrap_or(path)))
            }
            _ => Value::Unknown,
        }
    }
}

fn text_method(text: &str, name: &str, arguments: &Arguments) -> Value {
    match (name, arguments.at(0).known(), arguments.at(1).known()) {
        ("format", ..) => value::format(text, '{', arguments),
        ("join", ..) => joined(text, arguments.at(0)),
        ("strip" | "trim" | "rstrip" | "lstrip", None, _) => Value::text(text.trim()),
        ("encode" | "decode" | "toString", ..) => Value::text(text),
        ("replace" | "replaceAll", Some(old), Some(new))
            if !old.is_empty() && new.len() < NAME_BYTES =>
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
