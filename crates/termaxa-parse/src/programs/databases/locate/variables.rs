//! The variables that a framework sees: the line's, the inherited ones, and those of files.

use std::collections::BTreeMap;

use super::{Value, dotenv, within};
use crate::model::word::{HOLE, escape, is_hole};
use crate::programs::args::Args;
use crate::reader::Reader;
use crate::text::listed;
use crate::{Step, Word};

/// Programs that start another with variables from somewhere that cannot be read, such as a vault.
const INJECTORS: &str = "doppler railway op bw infisical heroku vercel netlify fly flyctl chamber \
    aws-vault sops teller envdir direnv foreman sail ddev lando symfony sudo doas su";
/// Task runners, with the files in which they may set variables or load them.
const RUNNERS: [(&str, &str); 4] = [
    ("make", "GNUmakefile Makefile makefile"),
    ("just", "justfile Justfile .justfile"),
    ("task", "Taskfile.yml Taskfile.yaml taskfile.yml taskfile.yaml"),
    ("mise", "mise.toml .mise.toml mise.local.toml"),
];
const ENV_FILE_OPTIONS: &str = "--env-file --env-file-if-exists --envfile --dotenv-path";
/// A longer file is no list of settings, and expanding its values takes quadratic time.
const LONGEST_FILE: usize = 64 << 10;

/// Whether a file's variables beat those that are set already.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rank {
    Lowest,
    Highest,
}

#[derive(Default)]
pub(super) struct Variables {
    overriding: BTreeMap<String, String>,
    defaults: BTreeMap<String, String>,
    /// Whether something that cannot be read may have set any variable.
    has_unknown_source: bool,
    has_read_a_file: bool,
    /// The text of the task runners' files. A variable that one assigns may have any value.
    recipes: String,
}

impl Variables {
    /// What the current step gets from the programs that start it, and from the steps before it.
    pub(super) fn of_step(reader: &Reader<'_>) -> Self {
        let mut variables = Self::default();
        let mut steps: Vec<_> = reader.recent_steps().collect();
        steps.reverse();
        for step in steps {
            variables.add_exports(reader, step);
        }
        let mut lineage: Vec<_> = reader.lineage().collect();
        lineage.reverse();
        for step in lineage {
            variables.add_launcher(reader, step);
        }
        variables
    }

    pub(super) fn get(&self, reader: &Reader<'_>, name: &str) -> Value {
        if let Some(value) = self.overriding.get(name) {
            return Value::text(value);
        }
        if let Some(word) = reader.scope.environment.get(name) {
            return resolve(reader, word).or(self.in_files(name));
        }
        if self.has_unknown_source || assigns(&self.recipes, name) {
            return Value::Unknown;
        }
        match reader.world.variable(name) {
            Some(value) => Value::text(&escape(value.as_bytes())),
            None => self.in_files(name),
        }
    }

    fn in_files(&self, name: &str) -> Value {
        self.defaults.get(name).map_or(Value::Unset, |value| Value::text(value))
    }

    pub(super) fn set(&mut self, name: &str, value: &str) {
        self.overriding.insert(name.to_owned(), value.to_owned());
    }

    pub(super) fn has_read_a_file(&self) -> bool {
        self.has_read_a_file
    }

    pub(super) fn add_unknown_source(&mut self) {
        self.has_unknown_source = true;
    }

    /// A file that is not there sets nothing.
    pub(super) fn load(&mut self, reader: &Reader<'_>, file: &Word, rank: Rank) {
        let is_missing = file.known().is_some() && reader.entry(file).is_none();
        // A Python environment is often a folder named `.env`.
        if is_missing || reader.is_directory(file) {
            return;
        }
        let text = reader.text_of(file);
        let Some(text) = text.filter(|it| it.len() <= LONGEST_FILE && !it.contains(is_hole)) else {
            return self.add_unknown_source();
        };
        self.has_read_a_file = true;
        let assignments = dotenv::parse(&text, &|name| match self.get(reader, name) {
            Value::Unset => None,
            value => Some(value.into_text().unwrap_or(HOLE.to_string())),
        });
        if rank == Rank::Highest {
            return self.overriding.extend(assignments);
        }
        for (name, value) in assignments.into_iter().rev() {
            self.defaults.entry(name).or_insert(value);
        }
    }

    /// Follows `export $(xargs < .env)` and the like, where the names are not known to the shell's reader.
    fn add_exports(&mut self, reader: &Reader<'_>, step: &Step) {
        let Some((program, words)) = step.words.split_first() else { return };
        if !listed("export env eval source .", program.text()) {
            return;
        }
        for word in words.iter().filter(|word| word.text().starts_with(is_hole)) {
            let written = word.written();
            let mut parts = written.split([' ', '(', ')', '<', '"', '\'', '|', '`']);
            match parts.find(|part| is_env_file(part)) {
                Some(name) => self.load(reader, &within(&step.directory, name), Rank::Highest),
                None => self.add_unknown_source(),
            }
        }
    }

    fn add_launcher(&mut self, reader: &Reader<'_>, step: &Step) {
        let program = step.program.as_deref().unwrap_or_default();
        let words = step.words.get(1..).unwrap_or_default();
        if listed(INJECTORS, program) {
            self.add_unknown_source();
        } else if listed("dotenv dotenvx env-cmd godotenv", program) {
            self.add_loader(reader, step, words);
        } else if program == "pipenv" {
            self.load(reader, &step.directory.join(".env"), Rank::Highest);
        } else if let Some((_, files)) = RUNNERS.iter().find(|(name, _)| *name == program) {
            self.add_runner(reader, step, files);
        }
        let args = Args::parse(words, ENV_FILE_OPTIONS);
        let files: Vec<_> = args.values(ENV_FILE_OPTIONS).collect();
        for file in files.into_iter().rev() {
            self.load(reader, &within(&step.directory, file.text()), Rank::Lowest);
        }
    }

    fn add_loader(&mut self, reader: &Reader<'_>, step: &Step, words: &[Word]) {
        const VALUED: &str = "-e -f --file --env-file -v -c -q --quote";
        let mut args = Args::leading(words, VALUED);
        let is_run = args.operand(0) == "run";
        if is_run {
            let more = Args::leading(&args.operands[1..], VALUED);
            args.options.extend(more.options);
        }
        // env-cmd and Python's `dotenv run` override by default, and the others only when told to.
        let overrides = match step.program.as_deref() {
            Some("env-cmd") => !args.has("--no-override"),
            Some("dotenv") if is_run => !args.has("--no-override"),
            _ => args.has("-o --override --overload"),
        };
        let rank = if overrides { Rank::Highest } else { Rank::Lowest };
        let mut names: Vec<String> = Vec::new();
        for value in args.values("-e -f --file --env-file") {
            names.extend(value.text().split(',').map(str::to_owned));
        }
        if names.is_empty() {
            names.push(".env".to_owned());
        }
        for name in names {
            for name in cascade(&name, &args) {
                self.load(reader, &within(&step.directory, &name), rank);
            }
        }
        for (name, value) in args.values("-v").filter_map(|word| word.text().split_once('=')) {
            self.set(name, value);
        }
    }

    fn add_runner(&mut self, reader: &Reader<'_>, step: &Step, files: &str) {
        for name in files.split_ascii_whitespace() {
            let Some(text) = reader.text_of(&step.directory.join(name)) else { continue };
            for line in text.lines() {
                let loads = ["include ", "-include ", "dotenv:", "set dotenv-", "_.file"];
                if loads.iter().any(|start| line.trim_start().starts_with(start)) {
                    self.load_files_named(reader, &step.directory, line);
                } else if !line.starts_with('\t') {
                    // The lines of make's recipes are the shell's, and have been read as such.
                    self.recipes.extend([line, "\n"]);
                }
            }
        }
    }

    fn load_files_named(&mut self, reader: &Reader<'_>, folder: &Word, line: &str) {
        for name in line.split([' ', '"', '\'', ',', '[', ']']).filter(|it| is_env_file(it)) {
            if name.contains(['$', '{']) {
                self.add_unknown_source();
            }
            self.load(reader, &within(folder, name), Rank::Lowest);
        }
    }
}

/// A word, with the variables that the command inherits filled in.
pub(super) fn resolve(reader: &Reader<'_>, word: &Word) -> Value {
    let text = word.resolve(|name| Some(escape(reader.world.variable(name)?.as_bytes()).into()));
    text.map_or(Value::Unknown, Value::Text)
}

/// The files that dotenv-cli's `-c` makes of one, the weightiest first.
fn cascade(file: &str, args: &Args) -> Vec<String> {
    let suffixes = match args.value("-c").map(Word::text) {
        None => vec![String::new()],
        Some("--") => vec![".local".to_owned(), String::new()],
        Some(name) => {
            vec![format!(".{name}.local"), ".local".to_owned(), format!(".{name}"), String::new()]
        }
    };
    suffixes.iter().map(|suffix| format!("{file}{suffix}")).collect()
}

fn is_env_file(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or_default();
    name.starts_with(".env") || name.ends_with(".env")
}

/// Whether a line of a task runner's file gives the variable a value.
fn assigns(recipes: &str, name: &str) -> bool {
    recipes.lines().any(|line| {
        let after_name = line.trim_start().trim_start_matches("export ").strip_prefix(name);
        after_name.is_some_and(|rest| rest.trim_start().starts_with([':', '=', '?']))
    })
}
