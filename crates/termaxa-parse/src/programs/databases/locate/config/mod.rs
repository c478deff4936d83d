//! Config files that are programs, evaluated as far as that is possible without running them.
//!
//! Such files are much alike in JavaScript, Python, PHP, Ruby and Elixir: tables of strings, with
//! defaults, paths and look-ups of variables. So one small evaluator serves for all. It starts at
//! the expression that a framework reads and follows names back to their assignments. Whatever else
//! it meets is [`Value::Unknown`].

mod branches;
mod calls;
mod definitions;
mod expression;
mod imports;
mod tokens;

use std::ops::Range;

use calls::Arguments;
pub(super) use definitions::Frame;
use expression::Cursor;
pub(super) use imports::{javascript_file, python_module};
use tokens::{Kind, Language, Token};

use super::variables::Rank;
use super::{Search, Value, within};
use crate::Word;
use crate::text::listed;

/// How many tokens and values one search may handle.
pub(super) const MOST_WORK: usize = 200_000;
/// How deep expressions, base classes and imports may nest, all together.
const DEEPEST: usize = 48;
/// How many keys may stand between a name and the sign that assigns to it.
const MOST_KEYS: usize = 8;

/// One config file.
pub(super) struct Config {
    file: Word,
    language: Language,
    tokens: Vec<Token>,
}

/// A statement that gives a name, or a key below it, a value.
pub(super) struct Assignment {
    /// `["default"]` for `DATABASES["default"] = …`.
    pub(super) keys: Vec<String>,
    pub(super) value: Value,
    /// Whether it runs whatever happens, and replaces what was there.
    pub(super) is_certain: bool,
}

impl Config {
    /// Reads a file, and loads the files of variables that it would.
    pub(super) fn open(file: &Word, search: &mut Search<'_, '_>) -> Option<Self> {
        let language = Language::of(file);
        let tokens = scan_file(file, search)?;
        let mut config = Self { file: file.clone(), language, tokens };
        if language == Language::Python {
            config.splice_star_imports(search);
        }
        config.open_nameless_imports(search);
        config.load_env_files(search);
        Some(config)
    }

    /// The value of a Ruby expression, as a template holds one.
    pub(super) fn evaluate_ruby(text: &str, search: &mut Search<'_, '_>) -> Value {
        let language = Language::Ruby;
        let tokens = tokens::scan(text, language);
        Self { file: Word::unknown(), language, tokens }.statement_at(0, search)
    }

    /// What a JavaScript, JSON or PHP file gives to whoever loads it.
    pub(super) fn exported(&self, search: &mut Search<'_, '_>) -> Value {
        let starts = [&["export", "default"][..], &["module", ".", "exports", "="], &["return"]];
        for start in starts {
            let mut found = self.after(start);
            found.retain(|&at| self.tokens[at - 1].indent == 0);
            if let Some(at) = found.pop() {
                return self.statement_at(at, search);
            }
        }
        let mut exports = self.value_of("exports", search);
        for at in self.after(&["export", "const"]) {
            let Some(name) = self.tokens.get(at) else { continue };
            if !search.spend(exports.size()) {
                return Value::Unknown;
            }
            exports = exports.with(&name.text, self.value_of(&name.text, search));
        }
        exports.or(self.statement_at(0, search))
    }

    /// The first value that is given to `name`, wherever that is: in a block, or as an argument.
    pub(super) fn first_given(&self, name: &str, search: &mut Search<'_, '_>) -> Value {
        match self.after(&[name, "="]).first() {
            Some(&at) => Cursor::new(self, at, search).expression(),
            None => Value::Unset,
        }
    }

    /// The value of a name once the file has run.
    pub(super) fn value_of(&self, name: &str, search: &mut Search<'_, '_>) -> Value {
        self.lookup(name, self.tokens.len(), search).unwrap_or(Value::Unset)
    }

    /// Every assignment to `name` or below it, in order.
    pub(super) fn assignments(&self, name: &str, search: &mut Search<'_, '_>) -> Vec<Assignment> {
        self.assignments_in(name, 0..self.tokens.len(), search)
    }

    /// The arguments of each call of one of `functions` that may be made.
    pub(super) fn calls(&self, functions: &str, search: &mut Search<'_, '_>) -> Vec<Arguments> {
        let mut calls = Vec::new();
        for function in functions.split_ascii_whitespace() {
            for at in self.after(&[function, "("]) {
                if search.spend(1) && self.runs(at - 2, 0, search) == Some(false) {
                    continue;
                }
                calls.push(Cursor::new(self, at, search).arguments(")"));
            }
        }
        calls
    }

    /// The settings of each of Elixir's `config :app, App.Repo, key: value`, by the repo's name.
    pub(super) fn repos(&self, search: &mut Search<'_, '_>) -> Vec<(String, Assignment)> {
        let mut repos = Vec::new();
        for start in self.after(&["config", ":"]) {
            let mut commas = (start..self.tokens.len()).filter(|&at| self.tokens[at].is(","));
            let Some(end) = commas.nth(1) else { continue };
            if self.tokens[end - 1].text.ends_with("Repo") {
                let name = self.tokens[start..end].iter().map(|it| it.text.as_str()).collect();
                let value = Cursor::new(self, end + 1, search).keyword_list();
                let is_certain = self.tokens[start].indent == 0;
                repos.push((name, Assignment { keys: Vec::new(), value, is_certain }));
            }
        }
        repos
    }

    /// The position after each run of these names and signs.
    fn after(&self, run: &[&str]) -> Vec<usize> {
        let mut positions = Vec::new();
        for (at, window) in self.tokens.windows(run.len()).enumerate() {
            if window.iter().zip(run).all(|(token, text)| token.is(text)) {
                positions.push(at + run.len());
            }
        }
        positions
    }

    fn is_at(&self, at: usize, text: &str) -> bool {
        self.tokens.get(at).is_some_and(|token| token.is(text))
    }

    fn text_at(&self, at: usize) -> Option<&str> {
        self.tokens.get(at).filter(|token| token.kind == Kind::Text).map(|it| it.text.as_str())
    }

    fn statement_at(&self, at: usize, search: &mut Search<'_, '_>) -> Value {
        Cursor::new(self, at, search).statement()
    }

    /// The value that a name has at position `end`. `None` if the file does not define it.
    fn lookup(&self, name: &str, end: usize, search: &mut Search<'_, '_>) -> Option<Value> {
        if !search.spend(1 + self.tokens.len() / 32) {
            return Some(Value::Unknown);
        }
        if let Some(value) = self.destructured(name, end, search) {
            return Some(value);
        }
        let (mut value, start) = match self.parameter(name, end, search) {
            Some((value, start)) => (Some(value), start),
            None => (None, 0),
        };
        for assignment in self.assignments_in(name, start..end, search) {
            // Node starts a module off with an empty table of exports.
            let earlier = if name == "exports" { Value::Unset } else { Value::Unknown };
            let earlier = value.clone().unwrap_or(earlier);
            let new = earlier.with_below(&assignment.keys, assignment.value);
            if !search.spend(new.size()) {
                return Some(Value::Unknown);
            }
            let is_settled = assignment.is_certain || value.as_ref().is_none_or(|it| *it == new);
            value = Some(if is_settled { new } else { Value::Unknown });
        }
        value.or_else(|| self.instance(name, search)).or_else(|| self.imported(name, search))
    }

    fn assignments_in(
        &self,
        name: &str,
        range: Range<usize>,
        search: &mut Search<'_, '_>,
    ) -> Vec<Assignment> {
        let mut assignments = Vec::new();
        let unknown = || Assignment { keys: Vec::new(), value: Value::Unknown, is_certain: true };
        let end = range.end.min(self.tokens.len());
        if !search.spend(end / 32) {
            return vec![unknown()];
        }
        for at in (range.start..end).filter(|&at| self.tokens[at].text == name) {
            let Some((keys, start)) = self.target_at(at) else { continue };
            if !search.spend(1) {
                return vec![unknown()];
            }
            let runs = self.runs_before(at, end, search);
            if runs == Some(false) {
                continue;
            }
            let is_update = self.is_at(start - 1, "(");
            let mut cursor = Cursor::new(self, start, search);
            // In `url = url.strip()`, the second `url` is the one from before.
            cursor.names_end = at;
            let value = cursor.statement();
            let is_certain = runs == Some(true) && !is_update;
            assignments.push(Assignment { keys, value, is_certain });
        }
        assignments
    }

    /// If the token at `at` is assigned to: the keys that follow it, and where the value starts.
    fn target_at(&self, at: usize) -> Option<(Vec<String>, usize)> {
        let token = &self.tokens[at];
        if token.kind == Kind::Text {
            let is_key = self.is_at(at + 1, "]") && self.is_at(at + 2, "=");
            return if is_key { Some((Vec::new(), at + 3)) } else { None };
        }
        let previous = self.tokens.get(at.wrapping_sub(1)).map_or("", |it| it.text.as_str());
        let is_argument = listed("( ,", previous);
        if is_argument || !(token.starts_line || listed("const let var { ; ) else", previous)) {
            return None;
        }
        let mut keys = Vec::new();
        let mut next = at + 1;
        while keys.len() < MOST_KEYS {
            if self.is_at(next, "[") && self.is_at(next + 2, "]") {
                keys.push(self.text_at(next + 1)?.to_owned());
                next += 3;
            } else if !self.is_at(next, ".") {
                break;
            } else if self.is_at(next + 1, "update") && self.is_at(next + 2, "(") {
                return Some((keys, next + 3));
            } else {
                keys.push(self.tokens.get(next + 1)?.text.clone());
                next += 2;
            }
        }
        // A type may stand between the name and the sign.
        if self.is_at(next, ":") && (previous == "const" || self.language == Language::Python) {
            let mut line = self.tokens[next..].iter().take_while(|it| !it.starts_line);
            next += line.position(|it| it.is("="))?;
        }
        if self.is_at(next, "=") { Some((keys, next + 1)) } else { None }
    }

    fn load_env_files(&self, search: &mut Search<'_, '_>) {
        let imports = |name: &str| self.tokens.iter().any(|token| token.text == name);
        let mut loaders = vec!["load_dotenv", "read_env", "loadEnvFile"];
        if self.language == Language::JavaScript && imports("dotenv") {
            loaders.push("config");
        }
        for at in 1..self.tokens.len() {
            if self.is_at(at, "(") && loaders.iter().any(|name| self.is_at(at - 1, name)) {
                let arguments = Cursor::new(self, at + 1, search).arguments(")");
                self.load_env_file(&arguments, search);
            }
        }
        if imports("dotenv/config") || imports("decouple") {
            self.load_env_file(&Arguments::default(), search);
        }
        if imports("@next/env") {
            for name in [".env.development.local", ".env.local", ".env.development", ".env"] {
                search.load_env_file(&search.folder.join(name));
            }
        }
    }

    fn load_env_file(&self, arguments: &Arguments, search: &mut Search<'_, '_>) {
        let options = if self.language == Language::JavaScript
            && let table @ Value::Table(_) = arguments.at(0)
        {
            table
        } else {
            Value::Table(arguments.named.clone()).with("path", arguments.at(0))
        };
        let overrides = options.get("override overwrite").is_true() == Some(true);
        let rank = if overrides { Rank::Highest } else { Rank::Lowest };
        let paths = match options.get("path dotenv_path env_file") {
            Value::List(paths) => paths,
            // Python's libraries search upwards, and Node's does not.
            Value::Unset if self.language == Language::Python => {
                Vec::from_iter(search.nearest(".env").map(|file| Value::text(file.text())))
            }
            Value::Unset => vec![search.variable("DOTENV_CONFIG_PATH").or(Value::text(".env"))],
            path => vec![path],
        };
        for path in paths {
            match path.into_text() {
                Some(path) => {
                    search.variables.load(search.reader, &within(&search.folder, &path), rank)
                }
                None => search.variables.add_unknown_source(),
            }
        }
    }
}

fn scan_file(file: &Word, search: &mut Search<'_, '_>) -> Option<Vec<Token>> {
    let text = search.reader.text_of(file)?;
    if search.spend(text.len() / 4) { Some(tokens::scan(&text, Language::of(file))) } else { None }
}

impl Search<'_, '_> {
    /// Evaluates something one level further in. `None` if there is no depth or work left for it.
    fn deeper<T>(&mut self, evaluate: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if !self.descend() {
            return None;
        }
        let result = evaluate(self);
        self.ascend();
        Some(result)
    }

    /// Goes one level further in if it can, and says whether it did.
    fn descend(&mut self) -> bool {
        if self.depth > DEEPEST || !self.spend(1) {
            return false;
        }
        self.depth += 1;
        true
    }

    fn ascend(&mut self) {
        self.depth -= 1;
    }

    /// Takes `work` from what is left, and says whether there was that much.
    fn spend(&mut self, work: usize) -> bool {
        self.work_left = self.work_left.saturating_sub(work);
        self.work_left > 0
    }

    /// Typed settings, as in `env.DATABASE_URL` or `settings.database_url`, are filled from the
    /// variable of the same name. A plain word such as `user` says too little to go by.
    pub(super) fn namesake_variable(&self, name: &str) -> Value {
        if !name.contains('_') {
            return Value::Unknown;
        }
        self.variable(&name.to_ascii_uppercase()).or(Value::Unknown)
    }
}
