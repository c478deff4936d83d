//! Which rule of one file decides one effect.

use std::cell::OnceCell;
use std::sync::Arc;

use termaxa_parse::{Act, Action, Cause, Effect, Kind, Manner, Plan, Signal, Step, Via};

use super::readings::{self, Readings};
use crate::harm::{READS, destroys, is_scratch};
use crate::{DecidedBy, PolicyFile, Rule, pattern};

const PROTECTED_BRANCHES: [&str; 4] = ["main", "master", "production", "release"];

/// One file's answer for one effect.
#[derive(Clone, Copy)]
pub(super) struct Hit<'p> {
    pub(super) action: Action,
    pub(super) rule: Option<&'p Arc<Rule>>,
    pub(super) by: DecidedBy,
}

impl<'p> Hit<'p> {
    fn of(rule: &'p Arc<Rule>) -> Self {
        Self { action: rule.action, rule: Some(rule), by: DecidedBy::Rule }
    }

    pub(super) fn without_rule(action: Action, by: DecidedBy) -> Self {
        Self { action, rule: None, by }
    }

    /// The severer of two, and this one on a tie unless only the other is a floor.
    pub(super) fn or_worse(self, other: Self) -> Self {
        let weight = |hit: &Self| (hit.action, hit.rule.is_some_and(|rule| rule.is_floor()));
        if weight(&other) > weight(&self) { other } else { self }
    }

    pub(super) fn is_by_text(&self) -> bool {
        self.rule.is_some_and(|rule| rule.text.is_some())
    }
}

/// A plan, with its readings worked out only if some rule wants text.
pub(super) struct Matcher<'a> {
    plan: &'a Plan,
    readings: OnceCell<Vec<Readings>>,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(plan: &'a Plan) -> Self {
        Self { plan, readings: OnceCell::new() }
    }

    fn readings(&self, step: usize) -> &Readings {
        &self.readings.get_or_init(|| readings::of_plan(self.plan))[step]
    }

    pub(super) fn decide<'p>(&self, file: &'p PolicyFile, at: usize, effect: &Effect) -> Hit<'p> {
        let step = &self.plan.steps[at];
        let rules = &file.rules;
        let by_effect = first_by_effect(rules, step, effect);
        let by_text = self.worst_by_text(rules, at, effect);
        let hit = match by_text.into_iter().chain(by_effect).min() {
            Some(index) => Hit::of(&rules[index]),
            None if effect.kind() == Kind::Nothing && self.readings(at).is_scaffolding => {
                Hit::without_rule(Action::Allow, DecidedBy::Default)
            }
            None => Hit::without_rule(file.default, DecidedBy::Default),
        };
        let by_effect = by_effect.map(|index| Hit::of(&rules[index]));
        let stands_anyway =
            |hit: &Hit<'_>| hit.rule.is_some_and(|rule| rule.is_floor() || rule.guards_paths());
        let hit = by_effect.filter(stands_anyway).map_or(hit, |guard| hit.or_worse(guard));
        if hit.action == Action::Allow && self.is_more_than_was_meant(file, hit, effect) {
            let asks = Hit { action: Action::Ask, by: DecidedBy::Context, ..hit };
            return by_effect.map_or(asks, |other| asks.or_worse(other));
        }
        hit
    }

    /// Each reading takes its first matching rule, and the severest of those wins.
    fn worst_by_text(&self, rules: &[Arc<Rule>], at: usize, effect: &Effect) -> Option<usize> {
        let is_shell = !effect.via.contains(Via::FileTool);
        let textual = |(_, rule): &(usize, &Arc<Rule>)| {
            is_shell && rule.text.is_some() && rule.admits(&self.plan.steps[at], effect)
        };
        let candidates: Vec<_> = rules.iter().enumerate().filter(textual).collect();
        if candidates.is_empty() {
            return None;
        }
        let mut found = Vec::new();
        for step in std::iter::successors(Some(at), |&step| {
            self.plan.steps[step].parent.map(|(parent, _)| parent)
        }) {
            let readings = self.readings(step);
            let in_reach = candidates.iter().filter(|(_, rule)| reaches(rule, readings, effect));
            for text in &readings.plain {
                let mut matching = in_reach.clone().filter(|(_, rule)| sees(rule, readings, text));
                found.extend(matching.next());
                found.extend(matching.find(|(_, rule)| rule.is_floor()));
            }
            let mut denies = in_reach.filter(|(_, rule)| rule.action == Action::Deny);
            found.extend(
                readings
                    .by_name
                    .as_ref()
                    .and_then(|text| denies.find(|(_, rule)| sees(rule, readings, text))),
            );
        }
        let weight = |&(index, rule): &(usize, &Arc<Rule>)| {
            (rule.action, rule.is_floor(), std::cmp::Reverse(index))
        };
        found.into_iter().max_by_key(weight).map(|(index, _)| index)
    }

    /// Whether an allow by wildcard has caught a destructive form that it does not name.
    fn is_more_than_was_meant(&self, file: &PolicyFile, hit: Hit<'_>, effect: &Effect) -> bool {
        let is_drastic = effect.manner.contains(Manner::Production)
            || destroys(effect)
                && (effect.manner.contains(Manner::Forced) || effect.target().is_none());
        let signals = || self.plan.signals.iter();
        if file.is_textual() {
            let is_protected = |signal: &Signal| matches!(signal, Signal::Branch(name) if PROTECTED_BRANCHES.contains(&&**name));
            return is_drastic || effect.kind() == Kind::Push && signals().any(is_protected);
        }
        let Some(pattern) =
            hit.rule.filter(|rule| !rule.selects_effects()).and_then(|rule| rule.text.as_ref())
        else {
            return false;
        };
        let is_named = |signal: &Signal| match signal {
            Signal::DestructiveFlag(word) | Signal::Production(word) => {
                pattern.to_lowercase().contains(&word.to_lowercase())
            }
            _ => false,
        };
        is_drastic && pattern.contains('*') && !signals().any(is_named)
    }
}

/// The first rule that matches with no look at the text. Among bare `match_path` rules the severest wins.
fn first_by_effect(rules: &[Arc<Rule>], step: &Step, effect: &Effect) -> Option<usize> {
    let matches = |rule: &Rule| {
        let by_path =
            if rule.path.is_some() { rule.matches_path(effect) } else { rule.text.is_none() };
        by_path && rule.admits(step, effect)
    };
    let first = rules.iter().position(|rule| matches(rule))?;
    let by_path_alone = |&index: &usize| !rules[index].selects_effects() && matches(&rules[index]);
    let is_binding =
        |&index: &usize| rules[index].action == Action::Deny || !rules[first].selects_effects();
    let later = (first + 1..rules.len()).filter(by_path_alone).filter(is_binding);
    later.rev().chain([first]).max_by_key(|&index| rules[index].action)
}

fn sees(rule: &Rule, readings: &Readings, text: &str) -> bool {
    let Some(pattern) = &rule.text else { return false };
    let hunts_anywhere = rule.action != Action::Allow && pattern.starts_with('*');
    let text = readings.without_data.as_deref().filter(|_| hunts_anywhere).unwrap_or(text);
    pattern::text(pattern, text, rule.case_sensitive)
}

/// Whether a rule that matches a step's text has a say over an effect that the step leads to.
fn reaches(rule: &Rule, step: &Readings, effect: &Effect) -> bool {
    let is_routine = (READS | Kind::RunCode | Kind::Install | Kind::GitLocal)
        .contains(effect.kind())
        || is_scratch(effect);
    let hidden_by = effect.via - step.via - Via::Wrapper - Via::Remote;
    if rule.action != Action::Allow && step.via.contains(Via::Script) && is_routine {
        // A build script's own `rm -rf dist` is not what a rule against `rm -rf` is about.
        return false;
    }
    match &effect.act {
        _ if rule.action == Action::Deny => true,
        Act::Unknown { cause: Cause::Syntax(_) | Cause::Limit(_), .. } => false,
        _ if hidden_by.is_empty() => true,
        _ if hidden_by.contains(Via::Script) => !destroys(effect),
        _ => is_routine && !hidden_by.contains(Via::Substitution),
    }
}
