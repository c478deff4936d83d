//! What taking some calls back should come to, worked out with no help from the store.

use std::collections::{BTreeMap, BTreeSet};

/// The value of everything that a restore promises to bring back: files, git's state, and rows.
pub(super) type State = BTreeMap<String, String>;

/// What one call or one restore did.
#[derive(Clone)]
pub(super) struct Effect {
    pub(super) before: State,
    pub(super) after: State,
}

/// Whether a restore may also bring back what is missing and none of its calls took. It may where
/// there is no telling who took it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Missing {
    StaysMissing,
    MayComeBack,
}

/// Checks that going from `now` to `result` took back `effects`, oldest first, and nothing else.
pub(super) fn check_reverted(effects: &[&Effect], now: &State, result: &State, missing: Missing) {
    let states =
        effects.iter().flat_map(|effect| [&effect.before, &effect.after]).chain([now, result]);
    let subjects: BTreeSet<_> = states.flat_map(State::keys).collect();
    for subject in subjects {
        let mut expected = now.get(subject).cloned();
        for (before, after) in runs(effects, subject).into_iter().rev() {
            expected = match (before, after, expected) {
                (before, after, expected) if before == after => expected,
                (Some(before), Some(after), Some(now)) if subject.starts_with("file ") => {
                    Some(merge(before, after, &now))
                }
                (before, ..) => before.cloned(),
            };
        }
        if expected.is_some() || missing == Missing::StaysMissing {
            assert_eq!(
                result.get(subject),
                expected.as_ref(),
                "{subject}, which was {:?}",
                now.get(subject)
            );
        }
    }
}

/// The changes to one subject, with those that follow on from each other as one.
fn runs<'a>(
    effects: &[&'a Effect],
    subject: &str,
) -> Vec<(Option<&'a String>, Option<&'a String>)> {
    let mut runs: Vec<(Option<&String>, Option<&String>)> = Vec::new();
    for effect in effects {
        let before = effect.before.get(subject);
        let after = effect.after.get(subject);
        if before == after {
            continue;
        }
        match runs.last_mut() {
            Some(run) if run.1 == before => run.1 = after,
            _ => runs.push((before, after)),
        }
    }
    runs
}

/// All the files have the same number of lines, so a merge goes line by line.
fn merge(before: &str, after: &str, now: &str) -> String {
    let lines = before.lines().zip(after.lines()).zip(now.lines());
    lines
        .flat_map(|((before, after), now)| [if before == after { now } else { before }, "\n"])
        .collect()
}
