//! Context: the current branch, destructive flags and production targets.

use enumset::{EnumSet, enum_set};

use crate::args::listed;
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
const FLAGS: &str = "--force --force-with-lease --force-reset --hard --mirror --delete --prune --no-verify \
    --no-preserve-root -auto-approve --auto-approve --accept-data-loss --skip-final-snapshot --volumes -D";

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
const CHANGING_TASKS: &str = "deploy migrate seed rollback provision promote";
/// Options whose value is prose or a local name, and not a target.
const PROSE: &str = "-m --message -t --title -b --body --head -k --grep";

pub(crate) fn annotate(plan: &mut Plan, world: &dyn World) {
    let mut signals: Vec<_> = branch(plan, world).into_iter().collect();
    let mut exported = None;
    for index in 0..plan.steps.len() {
        let step = &plan.steps[index];
        signals.extend(destructive_flags(step));
        if step.text.starts_with("export ") {
            exported = production_setting(step).or(exported);
        }
        if !step.effects.iter().any(|effect| changes_shared(step, effect)) {
            continue;
        }
        let mut lineage =
            std::iter::successors(Some(step), |step| Some(&plan.steps[step.parent?.0]));
        let Some(word) = lineage.find_map(production_target).or_else(|| exported.clone()) else {
            continue;
        };
        let changing: Vec<_> =
            step.effects.iter().map(|effect| changes_shared(step, effect)).collect();
        for (effect, _) in plan.steps[index].effects.iter_mut().zip(changing).filter(|(_, is)| *is)
        {
            effect.manner |= Manner::Production;
        }
        signals.push(Signal::Production(word));
    }
    for signal in signals {
        if plan.signals.len() < MOST_SIGNALS && !plan.signals.contains(&signal) {
            plan.signals.push(signal);
        }
    }
}

/// More than a person would read.
const MOST_SIGNALS: usize = 16;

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

fn changes_shared(step: &Step, effect: &Effect) -> bool {
    match effect.kind() {
        Kind::RunCode => {
            let names =
                step.words.iter().take(4).map(Word::text).filter(|word| !word.starts_with('-'));
            let mut parts = names.filter_map(|word| word.rsplit('/').next()).flat_map(parts);
            parts.clone().any(|part| listed(CHANGING_TASKS, part))
                && !parts.any(|part| listed("test spec pytest status check lint", part))
        }
        Kind::Delete | Kind::Replace | Kind::Edit | Kind::Signal | Kind::System => {
            effect.via.contains(Via::Remote)
        }
        kind => CHANGING.contains(kind),
    }
}

fn parts(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(|c: char| !c.is_ascii_alphabetic()).filter(|part| !part.is_empty())
}

fn names_production(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let before = std::iter::once("").chain(parts(&text));
    parts(&text)
        .zip(before)
        .any(|(part, before)| listed("prod production prd", part) && !listed("non pre not", before))
}

/// An assignment before a command, or after `export`, whose value names production.
fn production_setting(step: &Step) -> Option<String> {
    let words = step.text.trim_start_matches("export ").split_whitespace();
    let mut settings = words.map_while(|word| word.split_once('='));
    let (name, value) = settings.find(|(_, value)| names_production(value))?;
    Some(format!("{name}={}", without_login(value)))
}

fn production_target(step: &Step) -> Option<String> {
    let words: Vec<_> = step.words.iter().map(ToString::to_string).collect();
    let before = std::iter::once("").chain(words.iter().map(String::as_str));
    let named = words.iter().zip(before).find(|(word, before)| {
        !word.contains(char::is_whitespace) && !listed(PROSE, before) && names_production(word)
    });
    production_setting(step).or_else(|| named.map(|(word, _)| without_login(word).to_owned()))
}

/// A signal is shown and recorded, and a URL may hold a password or a token.
fn without_login(text: &str) -> &str {
    let address = text.split('?').next().unwrap_or(text);
    address.rsplit('@').next().unwrap_or(address).trim_matches(['"', '\''])
}
