//! Adds to a finished plan what a person would want to be told: the current branch, destructive
//! flags and production targets.

mod production;

use enumset::{EnumSet, enum_set};

use crate::text::listed;
use crate::{Act, Kind, Manner, Plan, Signal, Step, Word, World};

/// A flag is worth showing only on a step that has one of these effects.
const DESTRUCTIVE_KINDS: EnumSet<Kind> = enum_set!(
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
const DESTRUCTIVE_FLAGS: &str = "--force --force-with-lease --force-reset --hard --mirror --delete \
    --prune --no-verify --no-preserve-root -auto-approve --auto-approve --accept-data-loss \
    --skip-final-snapshot --volumes -D";

/// A person would not read more than this many.
const MOST_SIGNALS: usize = 16;

pub(crate) fn annotate(plan: &mut Plan, world: &dyn World) {
    let mut signals = Vec::new();
    signals.extend(branch(plan, world));
    signals.extend(plan.steps.iter().flat_map(destructive_flags));
    signals.extend(production::mark(plan));
    for signal in signals {
        if plan.signals.len() < MOST_SIGNALS && !plan.signals.contains(&signal) {
            plan.signals.push(signal);
        }
    }
}

/// The branch that is checked out where the plan first changes a repository.
fn branch(plan: &Plan, world: &dyn World) -> Option<Signal> {
    let directory = plan.effects().find_map(|effect| match &effect.act {
        Act::Git(change) => change.directory.path(),
        _ => None,
    })?;
    world.branch(directory).map(Signal::Branch)
}

fn destructive_flags(step: &Step) -> Vec<Signal> {
    let destructive: Vec<_> =
        step.effects.iter().filter(|effect| DESTRUCTIVE_KINDS.contains(effect.kind())).collect();
    if destructive.is_empty() {
        return Vec::new();
    }
    // `-f` often names a file, so it counts only where the program took it for force.
    let is_forced = destructive.iter().any(|effect| effect.manner.contains(Manner::Forced));
    step.words
        .iter()
        .filter_map(Word::known)
        .filter(|word| listed(DESTRUCTIVE_FLAGS, word) || (is_forced && has_short_f(word)))
        .map(|flag| Signal::DestructiveFlag(flag.to_owned()))
        .collect()
}

/// Whether a word is a few short options of which one is `f`, as `-rf`.
fn has_short_f(word: &str) -> bool {
    word.len() <= 5 && word.starts_with('-') && !word.starts_with("--") && word.contains('f')
}
