//! The functions and the classes that a project's own files define.

use std::ops::Range;

use super::Config;
use super::calls::Arguments;
use super::expression::Cursor;
use super::tokens::{Kind, Language};
use crate::Word;
use crate::programs::databases::locate::{Search, Value, within};

/// The parameters of a function that is being evaluated.
pub(in crate::programs::databases::locate) struct Frame {
    file: Word,
    body: Range<usize>,
    parameters: Vec<(String, Value)>,
}

impl Config {
    /// The result of one of the project's functions, or an instance of one of its classes.
    pub(super) fn call_own(
        &self,
        name: &str,
        arguments: &Arguments,
        search: &mut Search<'_, '_>,
    ) -> Option<Value> {
        if !search.spend(self.tokens.len() / 8) {
            return Some(Value::Unknown);
        }
        for start in [
            &["def", name, "("][..],
            &["function", name, "("],
            &[name, "=", "("],
            &[name, "=", "async", "("],
        ] {
            if let Some(at) = self.after(start).pop() {
                return Some(self.call_at(at, arguments, search));
            }
        }
        self.instance(name, search).or_else(|| {
            let (file, name) = self.origin(name, search)?;
            Self::in_module(&file, search, |module, search| {
                module.call_own(&name?, arguments, search)
            })
        })
    }

    /// The value of a parameter at position `at`, and where its function's body starts.
    pub(super) fn parameter(
        &self,
        name: &str,
        at: usize,
        search: &Search<'_, '_>,
    ) -> Option<(Value, usize)> {
        let frame =
            search.frames.iter().rfind(|it| it.file == self.file && it.body.contains(&at))?;
        let (_, value) = frame.parameters.iter().find(|(other, _)| other == name)?;
        Some((value.clone(), frame.body.start))
    }

    /// The result of the function whose parameters start at `start`.
    fn call_at(&self, start: usize, arguments: &Arguments, search: &mut Search<'_, '_>) -> Value {
        let (items, end) = self.items_from(start);
        let mut parameters = Vec::new();
        for (position, item) in items.into_iter().enumerate() {
            let name = self.tokens[item.start].text.clone();
            let mut value = arguments.at(position).or(arguments.get(&name));
            if value == Value::Unset {
                value = self.default_in(item, search);
            }
            parameters.push((name, value));
        }
        let body = self.block(start - 1, end);
        search.frames.push(Frame { file: self.file.clone(), body: body.clone(), parameters });
        let result = self.result_of(body, search);
        search.frames.pop();
        result
    }

    fn result_of(&self, body: Range<usize>, search: &mut Search<'_, '_>) -> Value {
        let mut first_line = body.clone().take_while(|&at| !self.tokens[at].starts_line);
        if let Some(sign) = first_line.find(|&at| self.is_at(at, "=>") || self.is_at(at, "{"))
            && self.is_at(sign, "=>")
            && !self.is_at(sign + 1, "{")
        {
            return self.statement_at(sign + 1, search);
        }
        let mut result = None;
        for at in body.clone().filter(|&at| self.is_at(at, "return")) {
            if !search.spend(1) {
                return Value::Unknown;
            }
            let runs = self.runs(at, body.start, search);
            if runs == Some(false) {
                continue;
            }
            let value = self.statement_at(at + 1, search);
            if result.as_ref().is_some_and(|earlier| *earlier != value) {
                return Value::Unknown;
            }
            result = Some(value);
            if runs == Some(true) {
                break;
            }
        }
        result.unwrap_or(Value::Unknown)
    }

    /// A Python class as a table of its attributes, and of its methods that take no argument.
    pub(super) fn instance(&self, class: &str, search: &mut Search<'_, '_>) -> Option<Value> {
        if self.language != Language::Python {
            return None;
        }
        let start = self.after(&["class", class]).pop()?;
        let mut instance = Value::Table(Vec::new());
        if !search.spend(self.tokens.len() / 8) {
            return Some(Value::Unknown);
        }
        if self.is_at(start, "(")
            && let Some(base) = self.tokens.get(start + 1)
            && let Some(Some(table @ Value::Table(_))) =
                search.deeper(|search| self.lookup(&base.text, start, search))
        {
            instance = table;
        }
        let prefix = self.load_pydantic_variables(search);
        let mut lines: Vec<_> =
            self.block(start - 1, start).filter(|&at| self.tokens[at].starts_line).collect();
        let indent = self.tokens[*lines.first()?].indent;
        lines.retain(|&at| self.tokens[at].indent == indent && self.tokens[at].kind == Kind::Name);

        for &at in lines.iter().filter(|&&at| self.is_at(at + 1, ":") || self.is_at(at + 1, "=")) {
            if !search.spend(1 + instance.size() / 8) {
                return Some(Value::Unknown);
            }
            let name = &self.tokens[at].text;
            let mut value = match self.target_at(at) {
                Some((_, start)) => self.statement_at(start, search),
                None => Value::Unset,
            };
            if let Some(prefix) = &prefix {
                // A field with no value is one that a validator fills in.
                let variable = search.variable(&format!("{prefix}{name}").to_ascii_uppercase());
                value = variable.or(value);
                if value == Value::Unset {
                    value = Value::Unknown;
                }
            }
            instance = instance.with(name, value);
        }
        for &at in &lines {
            if self.is_at(at, "def") && self.is_at(at + 3, "self") && self.is_at(at + 4, ")") {
                if !search.spend(instance.size()) {
                    return Some(Value::Unknown);
                }
                let arguments =
                    Arguments { positional: vec![instance.clone()], ..Arguments::default() };
                let value = self.call_at(at + 3, &arguments, search);
                instance = instance.with(&self.tokens[at + 1].text, value);
            }
        }
        Some(instance)
    }

    /// If the file's classes are pydantic's settings: the prefix of the variables that fill them.
    fn load_pydantic_variables(&self, search: &mut Search<'_, '_>) -> Option<String> {
        self.after(&["BaseSettings"]).first()?;
        let files = match self.first_given("env_file", search) {
            Value::List(files) => files,
            file => vec![file],
        };
        for file in files.into_iter().rev().filter_map(Value::into_text) {
            search.load_env_file(&within(&search.folder, &file));
        }
        Some(self.first_given("env_prefix", search).into_text().unwrap_or_default())
    }

    /// What `const { KEY: name = default } = source` gives to `name`, before position `end`.
    pub(super) fn destructured(
        &self,
        name: &str,
        end: usize,
        search: &mut Search<'_, '_>,
    ) -> Option<Value> {
        for start in ["const", "let", "var"].iter().flat_map(|it| self.after(&[*it, "{"])) {
            let (items, after) = self.items_from(start);
            if !search.spend(after - start) {
                return Some(Value::Unknown);
            }
            if after >= end || !self.is_at(after, "=") {
                continue;
            }
            for item in items {
                let local = item.start + if self.is_at(item.start + 1, ":") { 2 } else { 0 };
                if self.is_at(local, name) {
                    let source = self.statement_at(after + 1, search);
                    let value = source.member(&self.tokens[item.start].text, search);
                    return Some(value.or(self.default_in(item, search)));
                }
            }
        }
        None
    }

    fn default_in(&self, mut item: Range<usize>, search: &mut Search<'_, '_>) -> Value {
        match item.find(|&at| self.is_at(at, "=")) {
            Some(sign) => Cursor::new(self, sign + 1, search).item(),
            None => Value::Unset,
        }
    }

    /// The items between a pair of brackets, from the first on, and the position after the pair.
    fn items_from(&self, start: usize) -> (Vec<Range<usize>>, usize) {
        let mut items = Vec::new();
        let mut item = start;
        let mut open = 0_usize;
        for (at, token) in self.tokens.iter().enumerate().skip(start) {
            if open == 0 && (token.is(",") || token.is_closer()) {
                if item < at {
                    items.push(item..at);
                }
                if token.is_closer() {
                    return (items, at + 1);
                }
                item = at + 1;
            } else if token.is_closer() {
                open -= 1;
            } else if token.is_opener() {
                open += 1;
            }
        }
        (items, self.tokens.len())
    }
}
