//! Finds the database that a framework's command will use, the way that framework does.
//!
//! [`table`] says where each framework looks: at options, at [`variables`], and in a [`config`] file,
//! which is evaluated and never run. What that gives is a [`Value`], which [`address`] makes a
//! database of. Where a config may mean several databases, the step is exposed to them all.

mod address;
mod config;
mod dotenv;
mod goose;
mod javascript;
mod others;
mod python;
mod table;
mod value;
mod variables;

use address::Found;
use table::Framework;
use value::Value;
use variables::Variables;

use crate::programs::args::Args;
use crate::programs::table::Command;
use crate::programs::words::{base_name, has_word};
use crate::reader::Reader;
use crate::text::listed;
use crate::{Database, Hazard, Kind, Word, is_named_for_tests};

/// The scripts through which a framework is started, with the way from each to its project.
const LAUNCHERS: [(&str, &str); 4] =
    [("manage.py", ".."), ("artisan", ".."), ("rails", "../.."), ("rake", "../..")];
/// How far up a framework is followed when it looks for its config.
const MOST_FOLDERS_UP: usize = 6;

/// The environment, such as `test`, whose databases are looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Environment {
    /// The one that the command works in.
    AsGiven,
    /// The one that it would work in if it named none.
    Default,
}

/// One search for a command's databases.
struct Search<'a, 'w> {
    reader: &'a Reader<'w>,
    framework: &'static Framework,
    args: &'a Args,
    /// The folder that the framework works in.
    folder: Word,
    /// The folders besides that one in which a SQLite file's relative path may start.
    sqlite_folders: Vec<Word>,
    variables: Variables,
    environment: Environment,
    /// The functions that are being evaluated, the outermost first.
    frames: Vec<config::Frame>,
    /// How deep the evaluation is in expressions, base classes and imports.
    depth: usize,
    /// How many more expressions may be evaluated.
    work_left: usize,
}

/// Notes on the current step which databases it may change, if it is a framework's task that does.
pub(crate) fn expose_databases(reader: &mut Reader<'_>, command: Command<'_>) {
    if reader.effects_so_far().iter().all(|effect| effect.kind() == Kind::Read) {
        return;
    }
    let Some(framework) = table::find(command.name) else { return };
    let args = framework.parse(command.args);
    let only_looks = has_word(command.args, "--help -h --dry-run --pretend --plan --check");
    if only_looks {
        return;
    }
    if !has_task(framework, &args, framework.tasks) && !args.has(table::SHADOW_OPTION) {
        if framework.has_own_tasks && is_named_for_data(args.operand(0)) {
            expose_as_guess(reader, framework, &args);
        }
        return;
    }
    let is_drop = has_task(framework, &args, framework.dropping);
    let hazard = if is_drop { Hazard::Drop } else { Hazard::Change };
    let mut found = search_both_ways(reader, framework, &args, Environment::AsGiven);
    reader.spend(config::MOST_WORK / 4);
    let is_in_doubt = found.contains(&Found::Unknown);
    if found.is_empty() {
        found.push(Found::Unknown);
    }
    for found in found {
        let database = match found {
            Found::Database(database) => database,
            Found::Unknown => Database::Other { name: framework.name.to_owned() },
        };
        reader.expose(database, hazard.clone());
    }
    // A config that cannot be followed most often comes down to the usual variable all the same.
    if is_in_doubt {
        expose_as_guess(reader, &table::CONVENTION, &Args::parse(&[], ""));
    }
}

/// Notes the project's database on the current step, if that runs a script such as `seed.ts`.
pub(crate) fn expose_to_script(reader: &mut Reader<'_>, file: &Word) {
    let mut names = file.text().rsplit(['/', '\\']);
    let name = names.next().unwrap_or_default();
    let folder = names.next().filter(|it| listed("db database prisma", it)).unwrap_or_default();
    if is_named_for_data(&format!("{folder}/{name}")) {
        expose_as_guess(reader, &table::SCRIPT, &Args::parse(&[], ""));
    }
}

/// Whether a command for the test environment would work on the development database, as it does
/// where that environment has no settings of its own, or a variable beats them.
pub(super) fn tests_use_development_database(
    reader: &mut Reader<'_>,
    program: &str,
    words: &[Word],
) -> bool {
    let Some(framework) = table::find(program) else { return false };
    let args = framework.parse(words);
    let in_tests = search_both_ways(reader, framework, &args, Environment::AsGiven);
    let in_development = search_both_ways(reader, framework, &args, Environment::Default);
    reader.spend(config::MOST_WORK / 2);
    in_tests.iter().any(|found| {
        found.name().is_some_and(|name| !is_named_for_tests(&name))
            && in_development.iter().any(|other| other.is_same_database(found))
    })
}

fn expose_as_guess(reader: &mut Reader<'_>, framework: &'static Framework, args: &Args) {
    for found in search_both_ways(reader, framework, args, Environment::AsGiven) {
        if let Found::Database(database) = found {
            reader.expose(database, Hazard::Guess);
        }
    }
    reader.spend(config::MOST_WORK / 4);
}

/// Whether the name of a script or a task says that it migrates, seeds or empties a database.
fn is_named_for_data(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let says = |list| name.split(|c: char| !c.is_ascii_alphabetic()).any(|it| listed(list, it));
    let is_harmless = says(table::REPORTING) || says("test spec");
    let changes_it = says("reset drop clear clean truncate wipe purge init setup push")
        && says("db database prisma data schema tables");
    let is_one_word = says("resetdb dropdb initdb cleardb resetdatabase");
    !is_harmless
        && (changes_it || is_one_word || says("migrate migration migrations seed seeds reseed"))
}

/// A task counts under a longer name too, as `db:migrate:redo`, unless that one only reports.
fn has_task(framework: &Framework, args: &Args, tasks: &str) -> bool {
    let mut has_task = false;
    for operand in args.operands.iter().map(Word::text) {
        let operand = operand.trim_end_matches(',');
        if listed(table::REPORTING, operand.rsplit(':').next().unwrap_or_default()) {
            // After a task, the same word may name a revision, an app or a file: `upgrade heads`.
            if operand.contains(':') || (has_task && !framework.has_subtasks) {
                continue;
            }
            return false;
        }
        has_task |= listed(tasks, operand);
        has_task |= operand.match_indices(':').any(|(at, _)| listed(tasks, &operand[..at]));
    }
    has_task
}

/// A project may load its `.env` by means that are not read here, such as a task runner or one of
/// its own modules. So if nothing is seen to load it, what it would lead to counts as well.
fn search_both_ways(
    reader: &Reader<'_>,
    framework: &'static Framework,
    args: &Args,
    environment: Environment,
) -> Vec<Found> {
    if reader.scope.directory.known().is_none() {
        return Vec::new();
    }
    let mut plain = Search::new(reader, framework, args, environment);
    let without = plain.run();
    let Some(file) = plain.nearest(".env") else { return without };
    if plain.variables.has_read_a_file() {
        return without;
    }
    let mut loaded = Search::new(reader, framework, args, environment);
    loaded.variables.load(reader, &file, variables::Rank::Lowest);
    let mut found = loaded.run();
    for other in without {
        if other != Found::Unknown && !found.iter().any(|known| known.is_same_database(&other)) {
            found.push(other);
        }
    }
    found
}

impl<'a, 'w> Search<'a, 'w> {
    fn new(
        reader: &'a Reader<'w>,
        framework: &'static Framework,
        args: &'a Args,
        environment: Environment,
    ) -> Self {
        Self {
            reader,
            framework,
            args,
            folder: project_folder(reader),
            sqlite_folders: Vec::new(),
            variables: Variables::of_step(reader),
            environment,
            frames: Vec::new(),
            depth: 0,
            work_left: config::MOST_WORK,
        }
    }

    fn run(&mut self) -> Vec<Found> {
        for name in self.framework.env_files.split_ascii_whitespace() {
            if let Some(file) = self.nearest(name) {
                self.load_env_file(&file);
            }
        }
        let values = match self.args.value(self.framework.url_options) {
            Some(url) => vec![self.value_of(url)],
            None => (self.framework.read)(self),
        };
        let mut found = Vec::new();
        for value in &values {
            for one in address::databases(value, self) {
                if !found.contains(&one) {
                    found.push(one);
                }
            }
        }
        found
    }

    fn variable(&self, name: &str) -> Value {
        self.variables.get(self.reader, name)
    }

    /// What nearly every framework's config comes down to. It stands in where there is no config.
    fn by_convention(&self) -> Vec<Value> {
        vec![self.variable("DATABASE_URL")]
    }

    fn load_env_file(&mut self, file: &Word) {
        self.variables.load(self.reader, file, variables::Rank::Lowest);
    }

    /// A word of the command line, with the variables that it inherits filled in.
    fn value_of(&self, word: &Word) -> Value {
        variables::resolve(self.reader, word)
    }

    /// The name of the environment to work in, such as `development`.
    fn environment(&self, options: &str, variables: &str, default: &str) -> Option<String> {
        if self.environment == Environment::Default {
            return Some(default.to_owned());
        }
        let mut value = self.args.value(options).map_or(Value::Unset, |it| self.value_of(it));
        for name in variables.split_ascii_whitespace() {
            value = value.or(self.variable(name));
        }
        value.or(Value::text(default)).into_text()
    }

    /// The config file that an option names, or else the first of `names` that there is.
    fn config_file(&self, names: &str) -> Option<Word> {
        match self.args.value(self.framework.config_options) {
            Some(file) => Some(self.reader.absolute(file)),
            None => self.first_of(names),
        }
    }

    fn first_of(&self, names: &str) -> Option<Word> {
        let mut files = names.split_ascii_whitespace().map(|name| self.folder.join(name));
        files.find(|file| self.exists(file))
    }

    /// The first of `names` in the framework's folder, or in the nearest above it in the project.
    fn nearest(&self, names: &str) -> Option<Word> {
        let mut folder = self.folder.clone();
        for _ in 0..MOST_FOLDERS_UP {
            let mut files = names.split_ascii_whitespace().map(|name| folder.join(name));
            if let Some(file) = files.find(|file| self.exists(file)) {
                return Some(file);
            }
            if self.exists(&folder.join(".git")) {
                break;
            }
            folder = parent_of(&folder);
        }
        None
    }

    fn exists(&self, file: &Word) -> bool {
        self.reader.entry(file).is_some()
    }

    /// Whether a file in the framework's folder holds `text`.
    fn mentions(&self, name: &str, text: &str) -> bool {
        self.reader.text_of(&self.folder.join(name)).is_some_and(|it| it.contains(text))
    }
}

/// `python api/manage.py` works in `api`.
fn project_folder(reader: &Reader<'_>) -> Word {
    for step in reader.lineage().take(2) {
        for word in step.words.iter().take(3).filter(|word| word.text().contains('/')) {
            let launcher = LAUNCHERS.iter().find(|(name, _)| *name == base_name(word));
            if let Some((_, way_up)) = launcher
                && let Some(folder) = reader.path(&word.join(way_up))
                && (*way_up == ".."
                    || reader.entry(&Word::from_path(folder.join("config"))).is_some())
            {
                return Word::from_path(folder);
            }
        }
    }
    reader.scope.directory.clone()
}

fn parent_of(path: &Word) -> Word {
    let parent = path.text().trim_end_matches('/').rsplit_once(['/', '\\']);
    Word::new(parent.map_or("", |(parent, _)| parent))
}

/// `path`, taken from `folder` if it is relative.
fn within(folder: &Word, path: &str) -> Word {
    let is_absolute = path.starts_with(['/', '\\']) || path.get(1..2) == Some(":");
    if is_absolute { Word::new(path) } else { folder.join(path) }
}
