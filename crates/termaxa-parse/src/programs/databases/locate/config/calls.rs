//! The functions that config files call: for variables, for paths, and to convert a value.

use super::Config;
use super::expression::Cursor;
use crate::Word;
use crate::programs::databases::locate::python::ALEMBIC_URL;
use crate::programs::databases::locate::{Value, parent_of, within};
use crate::text::listed;

/// Functions that give a variable, with a default as their second argument.
const GETTERS: &str = "env getenv get_env fetch_env get_env_variable config";
/// Functions whose result is their first argument, for the purpose of finding a database.
const CONVERTERS: &str = "Number parseInt int str String to_integer defineConfig DataSource freeze \
    parse Path abspath realpath normpath";
/// Methods whose result is their receiver, for the same purpose.
const SELF_CONVERTERS: &str = "resolve absolute toString trim strip as_posix";

/// What stands between a pair of brackets.
#[derive(Default)]
pub(super) struct Arguments {
    pub(super) positional: Vec<Value>,
    pub(super) named: Vec<(String, Value)>,
    /// Whether a table that is not known was spread among them.
    pub(super) has_unknown_keys: bool,
}

impl Arguments {
    pub(super) fn at(&self, position: usize) -> Value {
        self.positional.get(position).cloned().unwrap_or(Value::Unset)
    }

    fn get(&self, name: &str) -> Value {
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
        let is_getter = listed(GETTERS, name) || owner == "env" || *receiver == Value::Environment;
        if is_getter && let variable @ Value::Text(_) = arguments.at(0) {
            return self.variable(variable, arguments);
        }
        match name {
            "require" => self.require(arguments.at(0)),
            "array" | "dict" => Value::Table(arguments.named.clone()),
            "get_main_option" => self.search.variable(ALEMBIC_URL),
            "find_dotenv" => arguments.at(0),
            "replace" if only_respells(&arguments.at(0)) => receiver.clone(),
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
                && let Some(value) = self.own_function(name) =>
            {
                value
            }
            _ => self.path(name, arguments).map_or(Value::Unknown, |it| Value::text(it.text())),
        }
    }

    fn variable(&self, name: Value, arguments: &Arguments) -> Value {
        let value = name.into_text().map_or(Value::Unknown, |name| self.search.variable(&name));
        value.or(arguments.at(1)).or(arguments.get("default"))
    }

    fn require(&mut self, path: Value) -> Value {
        let file = path.into_text().and_then(|it| self.config.javascript_module(&it, self.search));
        let module = file.and_then(|file| Config::open_nested(&file, self.depth, self.search));
        module.map_or(Value::Unknown, |module| module.exported(self.search))
    }

    /// The result of one of the file's own functions, if that has a single `return`.
    fn own_function(&mut self, name: &str) -> Option<Value> {
        let config = self.config;
        self.search.spend(config.tokens.len() / 8);
        let mut definitions = config.after(&["def", name, "(", ")"]);
        definitions.extend(config.after(&["function", name, "(", ")"]));
        let body = definitions.pop()?..config.tokens.len();
        let is_in_body =
            |&at: &usize| config.tokens[at].is_indented || !config.tokens[at].starts_line;
        let returns: Vec<_> =
            body.take_while(is_in_body).filter(|&at| config.is_at(at, "return")).collect();
        let [at] = returns[..] else { return Some(Value::Unknown) };
        Some(config.statement_at(at + 1, self.depth + 1, self.search))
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

/// Whether replacing this text in an address only changes its driver, or its escaping.
fn only_respells(text: &Value) -> bool {
    let Value::Text(text) = text else { return false };
    text == "%" || text.starts_with('+') || text.ends_with("://")
}
