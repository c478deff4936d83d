//! `match` rules, the only ones that look at a step's text, and how far their say reaches.

use std::cmp::Reverse;
use std::sync::Arc;

use termaxa_parse::{Act, Action, Cause, Effect, Kind, Step, Via};

use super::spellings::Spellings;
use crate::Rule;
use crate::harm::{READS, destroys, is_scratch};

/// A `match` rule, with its position in its file.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'p> {
    pub(super) index: usize,
    rule: &'p Rule,
}

/// The `match` rules whose other selectors hold for an effect, in order.
pub(super) fn candidates<'p>(
    rules: &'p [Arc<Rule>],
    step: &Step,
    effect: &Effect,
) -> Vec<Candidate<'p>> {
    let mut candidates = Vec::new();
    for (index, rule) in rules.iter().enumerate() {
        if rule.text.is_some() && rule.admits(step, effect) {
            candidates.push(Candidate { index, rule });
        }
    }
    candidates
}

/// The rules that claim an effect by the text of one step, which has the effect or leads to it.
///
/// Each spelling of the step brings its first matching rule, and its first matching floor.
pub(super) fn matching<'p>(
    candidates: &[Candidate<'p>],
    step: &Spellings,
    effect: &Effect,
) -> Vec<Candidate<'p>> {
    let mut in_reach = candidates.iter().filter(|it| reaches(it.rule, step, effect));
    let mut found = Vec::new();
    for text in &step.plain {
        let mut matches = in_reach.clone().filter(|it| matches_text(it.rule, step, text));
        found.extend(matches.next());
        found.extend(matches.find(|it| it.rule.is_floor()));
    }
    found.extend(in_reach.clone().find(|it| matches_with_tildes(it.rule, step)));
    found.extend(in_reach.clone().find(|it| matches_with_dots(it.rule, step)));
    if let Some(text) = &step.by_usual_name {
        found.extend(
            in_reach.find(|it| it.rule.action == Action::Deny && matches_text(it.rule, step, text)),
        );
    }
    found
}

/// The asks and denies that match a step only once some of its options are left out.
///
/// An earlier rule that matches the step, or the same spelling of it, still comes first.
pub(super) fn objecting_without_options<'p>(
    candidates: &[Candidate<'p>],
    step: &Step,
    spellings: &Spellings,
    effect: &Effect,
) -> Vec<Candidate<'p>> {
    let in_reach = candidates.iter().filter(|it| reaches(it.rule, spellings, effect));
    let mut found = Vec::new();
    for candidate in in_reach.clone().filter(|it| it.rule.action != Action::Allow) {
        let rule = candidate.rule;
        let mut texts = spellings.without_options(step, rule.text.as_deref().unwrap_or_default());
        texts.retain(|text| rule.matches_text(text));
        if texts.is_empty() || matches_as_written(rule, spellings) {
            continue;
        }
        if !rule.is_floor() {
            for earlier in in_reach.clone().take_while(|it| it.index < candidate.index) {
                if matches_as_written(earlier.rule, spellings) {
                    texts.clear();
                }
                texts.retain(|text| !earlier.rule.matches_text(text));
            }
        }
        if !texts.is_empty() {
            found.push(*candidate);
        }
    }
    found
}

/// The index of the severest rule, and of the earliest among equals.
pub(super) fn severest(found: Vec<Candidate<'_>>) -> Option<usize> {
    let severest = found
        .into_iter()
        .max_by_key(|it| (it.rule.action, it.rule.is_floor(), Reverse(it.index)))?;
    Some(severest.index)
}

fn matches_as_written(rule: &Rule, step: &Spellings) -> bool {
    step.plain.iter().any(|text| matches_text(rule, step, text))
        || matches_with_tildes(rule, step)
        || matches_with_dots(rule, step)
}

/// Only a path that is spelt out counts. `rm -rf ~*` is not about all that lies in the home.
fn matches_with_tildes(rule: &Rule, step: &Spellings) -> bool {
    let (Some(pattern), Some(text)) = (&rule.text, &step.with_tildes) else { return false };
    let is_spelt_out = pattern.split(' ').all(|word| !word.contains('~') || !word.contains('*'));
    pattern.contains('~') && is_spelt_out && rule.matches_text(text)
}

/// Likewise for the project: `frob .*` is not about all that lies in it.
fn matches_with_dots(rule: &Rule, step: &Spellings) -> bool {
    let (Some(pattern), Some(text)) = (&rule.text, &step.with_dots) else { return false };
    let is_anchored =
        |word: &&str| word.starts_with('.') || word.contains("=.") || word.contains('~');
    let paths: Vec<_> = pattern.split(' ').filter(is_anchored).collect();
    let is_spelt_out = !paths.is_empty() && paths.iter().all(|path| !path.contains('*'));
    is_spelt_out && rule.matches_text(text)
}

fn matches_text(rule: &Rule, step: &Spellings, text: &str) -> bool {
    let Some(pattern) = &rule.text else { return false };
    // A rule against `*rm -rf*` is not about a commit message that mentions it.
    let looks_anywhere = rule.action != Action::Allow && pattern.starts_with('*');
    match &step.without_data {
        Some(without_data) if looks_anywhere => rule.matches_text(without_data),
        _ => rule.matches_text(text),
    }
}

/// Whether a rule that matches a step's text has a say over an effect that the step leads to.
fn reaches(rule: &Rule, step: &Spellings, effect: &Effect) -> bool {
    // A build script's own `rm -rf dist` is not what a rule against `rm -rf` is about.
    if rule.action != Action::Allow && step.via.contains(Via::Script) && is_routine(effect) {
        return false;
    }
    if rule.action == Action::Deny {
        return true;
    }
    // Whoever wrote the rule cannot have meant text that could not be read.
    if matches!(effect.act, Act::Unknown { cause: Cause::Syntax(_) | Cause::Limit(_), .. }) {
        return false;
    }
    // The ways between the step and the effect that keep the effect out of the step's own words.
    let hidden_by = effect.via - step.via - Via::Wrapper - Via::Remote;
    if hidden_by.is_empty() {
        true
    } else if hidden_by.contains(Via::Script) {
        !destroys(effect)
    } else {
        is_routine(effect) && !hidden_by.contains(Via::Substitution)
    }
}

fn is_routine(effect: &Effect) -> bool {
    let routine = READS | Kind::RunCode | Kind::Install | Kind::GitLocal;
    routine.contains(effect.kind()) || is_scratch(effect)
}
