//! Config files that are programs, evaluated as far as that is possible without running them.
//!
//! Such files are much alike in JavaScript, Python, PHP, Ruby and Elixir: tables of strings, with
//! defaults, paths and look-ups of variables. So one small evaluator serves for all. It starts at
//! the expression that a framework reads and follows names back to their assignments. Whatever else
//! it meets is [`Value::Unknown`].

mod calls;
mod expression;
mod tokens;

use calls::Arguments;
use expression::Cursor;
use tokens::{Kind, Language, Token};

use super::variables::Rank;
use super::{Search, Value, parent_of, within};
use crate::Word;
use crate::text::listed;

/// How many tokens and values one search may handle.
pub(super) const MOST_WORK: usize = 200_000;
/// How deep expressions, names and imports may nest, all together.
const DEEPEST: usize = 48;
const MOST_STAR_IMPORTS: usize = 8;

const JAVASCRIPT_SUFFIXES: [&str; 8] =
    ["", ".ts", ".js", ".cjs", ".mjs", ".json", "/index.ts", "/index.js"];

/// One config file.
pub(super) struct Config {
    file: Word,
    language: Language,
    tokens: Vec<Token>,
    /// How deep the evaluation was that led here.
    depth: usize,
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
        Self::open_at(file, 0, search)
    }

    fn open_at(file: &Word, depth: usize, search: &mut Search<'_, '_>) -> Option<Self> {
        let language = Language::of(file);
        let tokens = scan_file(file, search)?;
        let mut config = Self { file: file.clone(), language, tokens, depth };
        if language == Language::Python {
            config.splice_star_imports(search);
        }
        config.load_env_files(search);
        Some(config)
    }

    /// The value of a Ruby expression, as a template holds one.
    pub(super) fn evaluate_ruby(text: &str, search: &mut Search<'_, '_>) -> Value {
        let language = Language::Ruby;
        let tokens = tokens::scan(text, language);
        Self { file: Word::unknown(), language, tokens, depth: 0 }.statement_at(0, 0, search)
    }

    /// What a JavaScript, JSON or PHP file gives to whoever loads it.
    pub(super) fn exported(&self, search: &mut Search<'_, '_>) -> Value {
        let starts = [&["export", "default"][..], &["module", ".", "exports", "="], &["return"]];
        for start in starts {
            let mut found = self.after(start);
            found.retain(|&at| !self.tokens[at - 1].is_indented);
            if let Some(at) = found.pop() {
                return self.statement_at(at, self.depth, search);
            }
        }
        self.statement_at(0, self.depth, search)
    }

    /// The value of a name once the file has run.
    pub(super) fn value_of(&self, name: &str, search: &mut Search<'_, '_>) -> Value {
        self.lookup(name, self.tokens.len(), self.depth, search).unwrap_or(Value::Unset)
    }

    /// Every assignment to `name` or below it, in order.
    pub(super) fn assignments(&self, name: &str, search: &mut Search<'_, '_>) -> Vec<Assignment> {
        self.assignments_before(name, self.tokens.len(), self.depth, search)
    }

    /// The positional arguments of each call of one of `functions`.
    pub(super) fn calls(&self, functions: &str, search: &mut Search<'_, '_>) -> Vec<Vec<Value>> {
        let mut calls = Vec::new();
        for function in functions.split_ascii_whitespace() {
            for at in self.after(&[function, "("]) {
                calls.push(Cursor::new(self, at, self.depth, search).arguments(")").positional);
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
                let value = Cursor::new(self, end + 1, self.depth, search).keyword_list();
                let is_certain = !self.tokens[start].is_indented;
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

    fn statement_at(&self, at: usize, depth: usize, search: &mut Search<'_, '_>) -> Value {
        Cursor::new(self, at, depth, search).statement()
    }

    /// The value that a name has at position `end`. `None` if the file does not define it.
    fn lookup(
        &self,
        name: &str,
        end: usize,
        depth: usize,
        search: &mut Search<'_, '_>,
    ) -> Option<Value> {
        let mut value = None;
        for assignment in self.assignments_before(name, end, depth, search) {
            let new = match (&assignment.keys[..], value.clone()) {
                ([], _) => assignment.value,
                ([key], Some(table)) => Value::with(table, key, assignment.value),
                _ => Value::Unknown,
            };
            let is_settled = assignment.is_certain || value.as_ref().is_none_or(|it| *it == new);
            value = Some(if is_settled { new } else { Value::Unknown });
        }
        value.or_else(|| self.imported(name, depth, search))
    }

    fn assignments_before(
        &self,
        name: &str,
        end: usize,
        depth: usize,
        search: &mut Search<'_, '_>,
    ) -> Vec<Assignment> {
        let mut assignments = Vec::new();
        if !search.spend(end / 16) {
            return vec![Assignment { keys: Vec::new(), value: Value::Unknown, is_certain: true }];
        }
        for at in (0..end).filter(|&at| self.tokens[at].text == name) {
            let Some((keys, start)) = self.target_at(at) else { continue };
            let is_update = self.is_at(start - 1, "(");
            let mut cursor = Cursor::new(self, start, depth + 1, search);
            // In `url = url.strip()`, the second `url` is the one from before.
            cursor.names_end = at;
            let value = cursor.statement();
            let is_certain = !self.tokens[at].is_indented && !is_update;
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
        if is_argument || !(token.starts_line || listed("const let var { ;", previous)) {
            return None;
        }
        let mut keys = Vec::new();
        let mut next = at + 1;
        while self.is_at(next, "[") && self.is_at(next + 2, "]") {
            keys.push(self.text_at(next + 1)?.to_owned());
            next += 3;
        }
        if self.is_at(next, ".") && self.is_at(next + 1, "update") && self.is_at(next + 2, "(") {
            return Some((keys, next + 3));
        }
        // A type may stand between the name and the sign.
        if self.is_at(next, ":") && (previous == "const" || self.language == Language::Python) {
            let mut line = self.tokens[next..].iter().take_while(|it| !it.starts_line);
            next += line.position(|it| it.is("="))?;
        }
        if self.is_at(next, "=") { Some((keys, next + 1)) } else { None }
    }

    /// The value of a name that comes from another of the project's files.
    fn imported(&self, name: &str, depth: usize, search: &mut Search<'_, '_>) -> Option<Value> {
        for start in self.after(&["import"]) {
            let rest = &self.tokens[start..];
            let is_python = self.language == Language::Python;
            let mut names = rest.iter().take_while(|token| {
                token.kind != Kind::Text && !(is_python && token.starts_line && !token.is_indented)
            });
            if !names.any(|token| token.is(name)) {
                continue;
            }
            let file = if is_python {
                self.python_module_before(start - 1, search)?.0
            } else {
                let path = rest.iter().find(|token| token.kind == Kind::Text)?;
                self.javascript_module(&path.text, search)?
            };
            let module = Self::open_nested(&file, depth, search)?;
            if !is_python && self.is_at(start, name) {
                return Some(module.exported(search));
            }
            return module.lookup(name, module.tokens.len(), module.depth, search);
        }
        None
    }

    fn open_nested(file: &Word, depth: usize, search: &mut Search<'_, '_>) -> Option<Self> {
        if depth > DEEPEST { None } else { Self::open_at(file, depth + 4, search) }
    }

    fn javascript_module(&self, path: &str, search: &Search<'_, '_>) -> Option<Word> {
        if !path.starts_with('.') {
            return None;
        }
        let folder = parent_of(&self.file);
        // TypeScript imports a file by the name that it will have when it is compiled.
        let stem = path.strip_suffix(".js").unwrap_or(path);
        let mut files = JAVASCRIPT_SUFFIXES.iter().map(|it| folder.join(&format!("{stem}{it}")));
        let file = files.find(|file| search.exists(file) && !search.reader.is_directory(file))?;
        Some(Word::from_path(search.reader.path(&file)?))
    }

    /// The file of `from MODULE`, which ends before position `end`, and where that clause starts.
    fn python_module_before(&self, end: usize, search: &Search<'_, '_>) -> Option<(Word, usize)> {
        let start = self.tokens[..end].iter().rposition(|token| token.starts_line)?;
        if !self.is_at(start, "from") || self.tokens[end].starts_line {
            return None;
        }
        let name: String = self.tokens[start + 1..end].iter().map(|it| it.text.as_str()).collect();
        let module = name.trim_start_matches('.');
        let mut folder = if module == name { search.folder.clone() } else { self.file.clone() };
        for _ in module.len()..name.len() {
            folder = parent_of(&folder);
        }
        Some((python_module(&folder, module, search)?, start))
    }

    /// Puts the tokens of `base.py` in place of `from .base import *`.
    fn splice_star_imports(&mut self, search: &mut Search<'_, '_>) {
        for _ in 0..MOST_STAR_IMPORTS {
            let Some(&end) = self.after(&["import", "*"]).first() else { return };
            let module = self.python_module_before(end - 2, search);
            let start = module.as_ref().map_or(end - 2, |(_, start)| *start);
            let tokens = module.and_then(|(file, _)| scan_file(&file, search));
            self.tokens.splice(start..end, tokens.unwrap_or_default());
        }
    }

    fn load_env_files(&self, search: &mut Search<'_, '_>) {
        let imports = |name: &str| self.tokens.iter().any(|token| token.text == name);
        let mut loaders = vec!["load_dotenv", "read_env", "loadEnvFile"];
        if self.language == Language::JavaScript && imports("dotenv") {
            loaders.push("config");
        }
        for at in 1..self.tokens.len() {
            if self.is_at(at, "(") && loaders.iter().any(|name| self.is_at(at - 1, name)) {
                let arguments = Cursor::new(self, at + 1, self.depth, search).arguments(")");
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

/// The file of the Python module `a.b` below `folder`.
pub(super) fn python_module(folder: &Word, name: &str, search: &Search<'_, '_>) -> Option<Word> {
    let path = name.replace('.', "/");
    let names = [format!("{path}.py"), format!("{path}/__init__.py"), format!("src/{path}.py")];
    names.iter().map(|name| folder.join(name)).find(|file| search.exists(file))
}

fn scan_file(file: &Word, search: &mut Search<'_, '_>) -> Option<Vec<Token>> {
    let text = search.reader.text_of(file)?;
    if search.spend(text.len() / 4) { Some(tokens::scan(&text, Language::of(file))) } else { None }
}

impl Search<'_, '_> {
    /// Takes `work` from what is left, and says whether there was that much.
    fn spend(&mut self, work: usize) -> bool {
        self.work_left = self.work_left.saturating_sub(work);
        self.work_left > 0
    }
}
