//! Context: the current branch, destructive flags and production targets.

use std::rc::Rc;

use enumset::{EnumSet, enum_set};

use crate::model::word::show;
use crate::text::listed;
use crate::{Act, Effect, Kind, Manner, Plan, Signal, Step, Via, Word, World};

const DESTRUCTIVE: EnumSet<Kind> = enum_set!(
    Kind::Delete
        | Kind::GitDiscard
        | Kind::GitDeleteRef
        | Kind::GitPrune
        | Kind::Push
        | Kind::SqlDelete
        | Kind::SqlDrop
        | Kind::RemoteChange
        | Kind::RemoteDestroy
        | Kind::Wipe
);
const FLAGS: &str = "--force --force-with-lease --force-reset --hard --mirror --delete --prune \
    --no-verify --no-preserve-root -auto-approve --auto-approve --accept-data-loss \
    --skip-final-snapshot --volumes -D";

/// What changes something that is shared with others.
const CHANGING: EnumSet<Kind> = enum_set!(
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
const HARMLESS_TASKS: &str = "status check lint build generate";
/// Parts of the names of variables that choose a database.
const DATABASES: &str = "DATABASE DB PGHOST PGDATABASE POSTGRES MYSQL MONGO MONGODB REDIS";
/// Options whose value is prose or a local name, and not a target.
const PROSE: &str = "-m --message -t --title -b --body --head -k --grep";

/// More than a person would read.
const MOST_SIGNALS: usize = 16;

pub(crate) fn annotate(plan: &mut Plan, world: &dyn World) {
    let mut signals: Vec<_> = branch(plan, world).into_iter().collect();
    signals.extend(plan.steps.iter().flat_map(destructive_flags));
    signals.extend(mark_production(plan).into_iter().map(Signal::Production));
    for signal in signals {
        if plan.signals.len() < MOST_SIGNALS && !plan.signals.contains(&signal) {
            plan.signals.push(signal);
        }
    }
}

/// What a step says about production, or inherits from the step that starts it.
#[derive(Clone)]
struct Aim {
    word: Rc<str>,
    /// A database is set, which any code may change: even a test suite empties its tables.
    is_database: bool,
}

/// Marks the effects that change production, and returns the words that name it.
fn mark_production(plan: &mut Plan) -> Vec<String> {
    let (mut aims, mut exported, mut words) = (Vec::<Option<Aim>>::new(), None, Vec::new());
    for step in &mut plan.steps {
        let set = production_setting(step);
        if step.text.starts_with("export ") {
            exported = set.clone().or(exported);
        }
        let inherited = step.parent.and_then(|(parent, _)| aims[parent].clone());
        let aim = set.or(inherited).or(exported.clone()).or_else(|| production_word(step));
        if let Some(aim) = &aim {
            for effect in step.effects.iter_mut().filter(|effect| changes(effect, aim)) {
                effect.manner |= Manner::Production;
                words.push(aim.word.to_string());
            }
        }
        aims.push(aim);
    }
    words
}

fn branch(plan: &Plan, world: &dyn World) -> Option<Signal> {
    let directory = plan.effects().find_map(|effect| match &effect.act {
        Act::Git(change) => change.directory.path(),
        _ => None,
    })?;
    world.branch(directory).map(Signal::Branch)
}

fn destructive_flags(step: &Step) -> impl Iterator<Item = Signal> {
    let destructive = || step.effects.iter().filter(|effect| DESTRUCTIVE.contains(effect.kind()));
    let is_forced = destructive().any(|effect| effect.manner.contains(Manner::Forced));
    let words = if destructive().next().is_some() { &step.words[..] } else { &[] };
    let is_destructive = move |flag: &&str| {
        let is_cluster = flag.len() <= 5 && flag.starts_with('-') && !flag.starts_with("--");
        listed(FLAGS, flag) || is_forced && is_cluster && flag.contains('f')
    };
    let flags = words.iter().filter_map(Word::known).filter(is_destructive);
    flags.map(|flag| Signal::DestructiveFlag(flag.to_owned()))
}

fn changes(effect: &Effect, aim: &Aim) -> bool {
    match (&effect.act, effect.kind()) {
        (Act::RunCode { what }, _) => {
            let mut parts = parts(what.rsplit('/').next().unwrap_or_default());
            let is_harmless = parts.clone().any(|part| listed(HARMLESS_TASKS, part));
            !is_harmless && (aim.is_database || parts.any(|part| listed(CHANGING_TASKS, part)))
        }
        (_, Kind::Delete | Kind::Replace | Kind::Edit | Kind::Signal | Kind::System) => {
            effect.via.contains(Via::Remote)
        }
        (_, kind) => CHANGING.contains(kind),
    }
}

fn parts(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(|c: char| !c.is_ascii_alphabetic()).filter(|part| !part.is_empty())
}

fn names_production(text: &str) -> bool {
    let is_any =
        |part: &str, names: [&str; 3]| names.iter().any(|name| part.eq_ignore_ascii_case(name));
    let before = std::iter::once("").chain(parts(text));
    parts(text).zip(before).any(|(part, before)| {
        is_any(part, ["prod", "production", "prd"]) && !is_any(before, ["non", "pre", "not"])
    })
}

/// An assignment before a command, or after `export`, whose value names production.
fn production_setting(step: &Step) -> Option<Aim> {
    let words =
        step.text.trim_start_matches("export ").trim_start_matches("env ").split_whitespace();
    let settings =
        words.map_while(|word| word.split_once('=')).filter(|(_, value)| names_production(value));
    let aims = settings.map(|(name, value)| Aim {
        word: format!("{name}={}", without_login(value)).into(),
        is_database: parts(name).any(|part| listed(DATABASES, part)),
    });
    aims.max_by_key(|aim| aim.is_database)
}

fn production_word(step: &Step) -> Option<Aim> {
    // `fix-prod-login` is a topic branch, and `production` is not.
    let is_push = step.effects.iter().any(|effect| effect.kind() == Kind::Push);
    let before = std::iter::once("").chain(step.words.iter().map(Word::text));
    let word = step.words.iter().zip(before).find_map(|(word, before)| {
        let text = show(word.text());
        let target = text.rsplit([':', '/']).next().unwrap_or_default();
        let is_target = names_production(&text)
            && !text.contains(char::is_whitespace)
            && !listed(PROSE, before)
            && (!is_push || listed("prod production", target));
        is_target.then(|| without_login(&text).into())
    });
    word.map(|word| Aim { word, is_database: false })
}

/// A signal is shown and recorded, and a URL may hold a password or a token.
fn without_login(text: &str) -> &str {
    let address = text.split('?').next().unwrap_or(text);
    address.rsplit('@').next().unwrap_or(address).trim_matches(['"', '\''])
}
