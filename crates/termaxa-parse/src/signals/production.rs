//! Finds the steps that change something which the command names as production.

use std::rc::Rc;

use enumset::{EnumSet, enum_set};

use crate::model::word::show;
use crate::text::{listed, without_secrets};
use crate::{Act, Effect, Kind, Manner, Plan, Signal, Step, Via, Word};

/// What changes something that is shared with others.
const SHARED_CHANGES: EnumSet<Kind> = enum_set!(
    Kind::Push
        | Kind::SqlWrite
        | Kind::SqlDelete
        | Kind::SqlDrop
        | Kind::RemoteChange
        | Kind::RemoteDestroy
        | Kind::Wipe
);
/// The tasks by which project code changes a deployment or its data.
const CHANGING_TASKS: &str =
    "deploy migrate seed loaddata rollback provision promote console runner";
/// These win over the list above, as in `migrate:status`.
const HARMLESS_TASKS: &str = "status check lint build generate";
/// Parts of the names of variables that choose a database.
const DATABASE_VARIABLES: &str = "DATABASE DB PGHOST PGDATABASE POSTGRES MYSQL MONGO MONGODB REDIS";
/// Programs that run a command with the variables of a file.
const ENV_LOADERS: &str = "dotenv dotenvx env-cmd env godotenv";
/// Words that make a command a build, besides [`HARMLESS_TASKS`].
const BUILDERS: &str = "tsc webpack rollup esbuild typecheck config";
/// Options whose value is prose or a local name, and not a target.
const PROSE_OPTIONS: &str = "-m --message -t --title -b --body --head -k --grep";

/// The place where a command names production.
#[derive(Clone)]
struct Mention {
    word: Rc<str>,
    /// It chooses a database, which any code may change: even a test suite empties its tables. A
    /// file of production's settings does that too.
    is_database: bool,
    /// It is a file of settings, which builds load too.
    is_file: bool,
}

/// Gives [`Manner::Production`] to each effect that changes production, with a signal for each.
pub(super) fn mark(plan: &mut Plan) -> Vec<Signal> {
    let mut signals = Vec::new();
    let mut mention_of_step: Vec<Option<Mention>> = Vec::new();
    let mut is_in_build: Vec<bool> = Vec::new();
    let mut exported = None;
    for step in &mut plan.steps {
        let assigned = mention_in_assignments(step);
        if assigned.is_some() && step.text.starts_with("export ") {
            exported.clone_from(&assigned);
        }
        let env_file = mention_of_env_file(step);
        if env_file.is_some() && loads_into_shell(step) {
            exported.clone_from(&env_file);
        }
        let inherited = step.parent.and_then(|(parent, _)| mention_of_step[parent].clone());
        let mention = assigned
            .or(env_file)
            .or(inherited)
            .or(exported.clone())
            .or_else(|| mention_in_arguments(step));
        let mention = mention_in_exposures(step).or(mention);
        let is_under_build = step.parent.is_some_and(|(parent, _)| is_in_build[parent]);
        if let Some(mention) = &mention {
            let runs_nothing_risky =
                mention.is_file && (is_under_build || only_builds(step) || loads_into_shell(step));
            for effect in &mut step.effects {
                let is_excused = runs_nothing_risky && effect.kind() == Kind::RunCode;
                if !is_excused && changes_what_is_named(effect, mention) {
                    effect.manner |= Manner::Production;
                    signals.push(Signal::Production(mention.word.to_string()));
                }
            }
        }
        // What a build starts is part of the build.
        let is_build = mention.as_ref().is_some_and(|mention| mention.is_file && only_builds(step));
        is_in_build.push(is_build || is_under_build);
        mention_of_step.push(mention);
    }
    signals
}

fn changes_what_is_named(effect: &Effect, mention: &Mention) -> bool {
    if let Act::RunCode { what } = &effect.act {
        let task = what.rsplit('/').next().unwrap_or_default();
        return !has_part(task, HARMLESS_TASKS)
            && (mention.is_database || has_part(task, CHANGING_TASKS));
    }
    match effect.kind() {
        // On this machine, a file with `prod` in its name is only a file.
        Kind::Delete | Kind::Replace | Kind::Edit | Kind::Signal | Kind::System => {
            effect.via.contains(Via::Remote)
        }
        kind => SHARED_CHANGES.contains(kind),
    }
}

/// An assignment before a command, or after `export`, whose value names production. Of several it
/// is the last, unless only an earlier one chooses a database.
fn mention_in_assignments(step: &Step) -> Option<Mention> {
    let text = step.text.trim_start_matches("export ").trim_start_matches("env ");
    let mut found: Option<Mention> = None;
    for word in text.split_whitespace() {
        let Some((name, value)) = word.split_once('=') else { break };
        if !names_production(value) {
            continue;
        }
        let is_database = has_part(name, DATABASE_VARIABLES);
        if is_database || found.as_ref().is_none_or(|earlier| !earlier.is_database) {
            let word = format!("{name}={}", without_login(value)).into();
            found = Some(Mention { word, is_database, is_file: false });
        }
    }
    found
}

/// A file such as `.env.production` or `prod.env` that a step loads for the code that it runs.
fn mention_of_env_file(step: &Step) -> Option<Mention> {
    let is_loader = loads_into_shell(step) || listed(ENV_LOADERS, program_of(step));
    let mut previous = String::new();
    for word in step.words.iter().skip(1) {
        let written = word.written();
        let is_loaded = is_loader || [&previous, &written].iter().any(|text| is_env_option(text));
        // In `export $(cat .env.production)`, the name is inside the word.
        for path in written.split([' ', '=', '(', ')', '<', '"']) {
            let name = path.rsplit('/').next().unwrap_or_default();
            if is_loaded && has_part(name, "env") && names_production(name) {
                return Some(Mention { word: path.into(), is_database: true, is_file: true });
            }
        }
        previous = written;
    }
    None
}

fn program_of(step: &Step) -> &str {
    step.words.first().map_or("", Word::text)
}

fn loads_into_shell(step: &Step) -> bool {
    listed("source . export", program_of(step))
}

fn is_env_option(word: &str) -> bool {
    ["--env-file", "--envfile", "--dotenv", "dotenv_config_path="]
        .iter()
        .any(|start| word.starts_with(start))
}

fn only_builds(step: &Step) -> bool {
    let says = |tasks| step.words.iter().any(|word| has_part(word.text(), tasks));
    (says(HARMLESS_TASKS) || says(BUILDERS)) && !says(CHANGING_TASKS)
}

/// The server or the name of the database that a framework's config leads to. Where that may be one
/// of several, each must name production.
fn mention_in_exposures(step: &Step) -> Option<Mention> {
    let mut mention = None;
    for exposure in &step.exposures {
        let settings = exposure.database.settings()?.iter();
        let mut names = settings.filter(|(name, _)| listed("host dbname", name));
        // The folder of a socket is only a path on this machine.
        let (_, name) =
            names.find(|(_, it)| !it.text().starts_with('/') && names_production(it.text()))?;
        let word = without_login(&name.to_string()).into();
        mention = Some(Mention { word, is_database: true, is_file: false });
    }
    mention
}

/// The first word of a step that names production as a target.
fn mention_in_arguments(step: &Step) -> Option<Mention> {
    let is_push = step.effects.iter().any(|effect| effect.kind() == Kind::Push);
    let mut previous = "";
    for word in &step.words {
        let text = show(word.text());
        let is_prose = listed(PROSE_OPTIONS, previous) || text.contains(char::is_whitespace);
        // `fix-prod-login` is a topic branch, and `production` is not.
        let last_name = text.rsplit([':', '/']).next().unwrap_or_default();
        let is_topic_branch = is_push && !listed("prod production", last_name);
        if !is_prose && !is_topic_branch && names_production(&text) {
            return Some(Mention {
                word: without_login(&text).into(),
                is_database: false,
                is_file: false,
            });
        }
        previous = word.text();
    }
    None
}

/// Whether `prod` is a word of its own in `text`, as in `prod-eu` and not `products` or `pre-prod`.
fn names_production(text: &str) -> bool {
    let mut previous = "";
    for part in parts(text) {
        if is_any(part, &["prod", "production", "prd"]) && !is_any(previous, &["non", "pre", "not"])
        {
            return true;
        }
        previous = part;
    }
    false
}

fn is_any(part: &str, names: &[&str]) -> bool {
    names.iter().any(|name| part.eq_ignore_ascii_case(name))
}

fn has_part(text: &str, list: &str) -> bool {
    parts(text).any(|part| listed(list, part))
}

/// The runs of letters in `text`.
fn parts(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphabetic()).filter(|part| !part.is_empty())
}

/// A signal is shown and recorded, and a URL may hold a password or a token.
fn without_login(text: &str) -> &str {
    without_secrets(text).trim_matches(['"', '\''])
}
