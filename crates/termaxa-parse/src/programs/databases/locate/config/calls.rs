//! The functions that config files call: for variables, for paths, and to convert a value.

use super::Config;
use super::expression::Cursor;
use super::tokens::Language;
use crate::Word;
use crate::programs::databases::locate::python::ALEMBIC_URL;
use crate::programs::databases::locate::{Value, parent_of, within};
use crate::text::listed;

/// Functions that give a variable, with a default as their second argument.
const GETTERS: &str = "env getenv get_env fetch_env get_env_variable config";
/// Functions whose result is their first argument, for the purpose of finding a database.
const CONVERTERS: &str = "Number parseInt int str String to_integer defineConfig DataSource freeze \
    parse Path abspath realpath normpath create_engine create_async_engine make_url";
/// Methods whose result is their receiver, for the same purpose.
const SELF_CONVERTERS: &str = "resolve absolute toString trim strip as_posix render_as_string \
    unicode_string get_secret_value";

/// What stands between a pair of brackets.
#[derive(Default)]
pub(in crate::programs::databases::locate) struct Arguments {
    pub(in crate::programs::databases::locate) positional: Vec<Value>,
    pub(super) named: Vec<(String, Value)>,
    /// Whether a table that is not known was spread among them.
    pub(super) has_unknown_keys: bool,
}

impl Arguments {
    pub(in crate::programs::databases::locate) fn at(&self, position: usize) -> Value {
        self.positional.get(position).cloned().unwrap_or(Value::Unset)
    }

    pub(in crate::programs::databases::locate) fn get(&self, name: &str) -> Value {
        let entry = self.named.iter().find(|(other, _)| other == name);
        entry.map_or(Value::Unset, |(_, value)| value.clone())
    }

    /// PHP and Elixir write a table in a list's brackets.
    pub(super) fn into_value(self) -> Value {
        if self.named.is_empty() { Value::List(self.positional) } else { self.into_table() }
    }

    pub(super) fn into_table(self) -> Value {
        if self.has_unknown_keys { Value::Unknown } else { Value::Table(self.named) }
    }
}

impl Cursor<'_, '_, '_> {
    /// The result of `owner.name(arguments)`, where `receiver` is the value of `owner`.
    pub(super) fn call(
        &mut self,
        owner: &str,
        name: &str,
        receiver: &Value,
        arguments: &Arguments,
    ) -> Value {
        let gives_url = (owner == "dj_database_url" && name == "config")
            || (owner == "env" && name.starts_with("db"));
        if gives_url {
            let variable = arguments.at(0).or(arguments.get("env")).or(Value::text("DATABASE_URL"));
            return self.variable(variable, arguments);
        }
        let is_nests_getter = listed("get getOrThrow", name)
            && !self.config.after(&["new", "ConfigService"]).is_empty();
        let is_getter = listed(GETTERS, name) || owner == "env" || *receiver == Value::Environment;
        if (is_getter || is_nests_getter)
            && let variable @ Value::Text(_) = arguments.at(0)
        {
            let value = self.variable(variable, arguments);
            // django-environ may have been given the default beforehand.
            let has_other_default = self.config.language == Language::Python
                && (name == "env" || owner == "env")
                && arguments.positional.len() + arguments.named.len() == 1;
            return if has_other_default && value == Value::Unset { Value::Unknown } else { value };
        }
        if let Some(value) = method(receiver, name, arguments) {
            return value;
        }
        match name {
            "require" => self.require(arguments.at(0)),
            "array" | "dict" => Value::Table(arguments.named.clone()),
            "get_main_option" => self.search.variable(ALEMBIC_URL),
            "find_dotenv" => arguments.at(0),
            "replace" if only_respells(&arguments.at(0)) => receiver.clone(),
            "assign" if owner == "Object" => merged(&arguments.positional),
            "build" | "create" if owner == "URL" || owner.ends_with("Dsn") => built_url(arguments),
            "Field" => {
                let alias = arguments.get("validation_alias").or(arguments.get("alias"));
                match alias.or(arguments.get("env")) {
                    Value::Unset => arguments.at(0).or(arguments.get("default")),
                    name => self
                        .variable(name, &Arguments::default())
                        .or(arguments.at(0))
                        .or(arguments.get("default")),
                }
            }
            _ if listed(SELF_CONVERTERS, name) && arguments.positional.is_empty() => {
                receiver.clone()
            }
            // An address is decoded afterwards, so what is encoded for one must be so here too.
            "quote" | "quote_plus" | "encodeURIComponent" => match arguments.at(0) {
                Value::Text(text) => Value::Text(text.replace('%', "%25")),
                other => other,
            },
            _ if listed(CONVERTERS, name) => arguments.at(0),
            _ if owner.is_empty()
                && let Some(value) = self.config.call_own(name, arguments, self.search) =>
            {
                value
            }
            _ => self.path(name, arguments).map_or(Value::Unknown, |it| Value::text(it.text())),
        }
    }

    fn variable(&self, name: Value, arguments: &Arguments) -> Value {
        let value = name.into_text().map_or(Value::Unknown, |name| self.search.variable(&name));
        // Laravel has a word for a variable that is set to nothing.
        if self.config.language == Language::Php && value == Value::text("null") {
            return Value::Unset;
        }
        value.or(arguments.at(1)).or(arguments.get("default"))
    }

    fn require(&mut self, path: Value) -> Value {
        let file = path.into_text().and_then(|it| self.config.javascript_module(&it, self.search));
        let Some(file) = file else { return Value::Unknown };
        let exports =
            Config::in_module(&file, self.search, |module, search| Some(module.exported(search)));
        exports.unwrap_or(Value::Unknown)
    }

    fn path(&self, function: &str, arguments: &Arguments) -> Option<Word> {
        let parts: Option<Vec<_>> =
            arguments.positional.iter().map(|part| part.clone().into_text()).collect();
        let folder = &self.search.folder;
        match (function, &parts?[..]) {
            ("cwd" | "getcwd", []) => Some(folder.clone()),
            ("dirname", [path]) => Some(parent_of(&Word::new(path))),
            ("expand", [path, start]) => Some(within(&Word::new(start), path)),
            ("database_path", [path]) => Some(folder.join("database").join(path)),
            ("join" | "resolve" | "base_path", parts @ [_, ..]) => {
                Some(parts.iter().fold(folder.clone(), |path, part| within(&path, part)))
            }
            _ => None,
        }
    }
}

/// The result of a method of a text or a table, if it is one that is followed.
fn method(receiver: &Value, name: &str, arguments: &Arguments) -> Option<Value> {
    Some(match (receiver, name, &arguments.positional[..]) {
        (Value::Text(text), "lower" | "toLowerCase", []) => Value::Text(text.to_lowercase()),
        (Value::Text(text), "startswith" | "startsWith", [Value::Text(start)]) => {
            Value::Flag(text.starts_with(start.as_str()))
        }
        (Value::Text(text), "replace", [from @ Value::Text(old), Value::Text(new), ..])
            if !only_respells(from) =>
        {
            Value::Text(text.replacen(old.as_str(), new, 1))
        }
        (Value::Table(_), "get", [Value::Text(key), ..]) => receiver.get(key).or(arguments.at(1)),
        (Value::Table(_), _, []) if receiver.get(name) != Value::Unset => receiver.get(name),
        _ => return None,
    })
}

fn merged(tables: &[Value]) -> Value {
    let mut entries = Vec::new();
    for table in tables {
        let Value::Table(more) = table else { return Value::Unknown };
        entries.extend(more.iter().cloned());
    }
    Value::Table(entries)
}

/// An address that pydantic or SQLAlchemy puts together from its parts.
fn built_url(arguments: &Arguments) -> Value {
    let driver = arguments.at(0).or(arguments.get("scheme")).or(arguments.get("drivername"));
    let name = match arguments.get("path") {
        Value::Text(path) => Value::text(path.trim_start_matches('/')),
        other => other.or(arguments.get("database")),
    };
    Value::Table(arguments.named.clone()).with("driver", driver).with("database", name)
}

/// Whether replacing this text in an address only changes its driver, or its escaping.
fn only_respells(text: &Value) -> bool {
    let Value::Text(text) = text else { return false };
    text == "%" || text.starts_with('+') || text.ends_with("://")
}
