//! Narrow rules that would remove asks.
//!
//! Every rule names the kind of effect that it allows, so it cannot admit a delete or a drop however
//! the command is spelt. An unknown program has no known effects, so its words are all there is to
//! go by: one that was ever seen with a destructive word gets no rule.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use termaxa_parse::{Act, Action, Cause, Effect, FileOp, Kind, Manner, Place, Step};

/// The most distinct sets of rules, and of refused rules, that are kept.
const LIMIT: usize = 5000;

#[rustfmt::skip]
const DESTRUCTIVE_WORDS: &[&str] = &[
    "cancel", "clean", "cleanup", "clear", "del", "delete", "destroy", "discard", "down", "drop", "erase", "flush", "force",
    "hard", "kill", "nuke", "overwrite", "prune", "purge", "remove", "reset", "revoke", "rm", "rmdir", "rollback",
    "teardown", "terminate", "trash", "truncate", "uninstall", "wipe",
];

/// Subcommands whose arguments, or whose input, decide what they do.
const OPEN_WORDS: &[&str] = &["api", "apply", "call", "exec", "invoke", "push", "run", "sync"];

/// A rule to put at the top of a policy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Suggestion {
    /// The rule, as one line of YAML.
    pub rule: String,
    /// How many asks it removes, given the suggestions before it.
    pub removes: u64,
}

/// What it would take to allow one call.
#[derive(Clone, Debug, Default)]
pub(super) struct Remedy {
    /// Every rule that is needed. `None` if some effect can have none.
    rules: Option<BTreeSet<String>>,
    /// Rules that this call shows to be unsafe.
    refused: Vec<String>,
}

impl Remedy {
    pub(super) fn of(action: Action, objections: &[(&Step, &Effect)]) -> Self {
        let rules: Vec<_> =
            objections.iter().map(|(step, effect)| rule_for(step, effect)).collect();
        let is_unsafe = |(step, effect): &(&Step, &Effect)| {
            action == Action::Deny || sounds_destructive(step, effect)
        };
        let refused = objections.iter().zip(&rules).filter(|(objection, _)| is_unsafe(objection));
        let refused = refused.filter_map(|(_, rule)| rule.clone()).collect();
        Self { rules: rules.into_iter().collect(), refused }
    }
}

#[derive(Debug, Default)]
pub(super) struct Remedies {
    asks: BTreeMap<BTreeSet<String>, u64>,
    refused: BTreeSet<String>,
}

impl Remedies {
    pub(super) fn add(&mut self, Remedy { rules, refused }: Remedy, redact: fn(&str) -> String) {
        if let Some(rules) = rules.filter(|rules| rules.iter().all(|rule| redact(rule) == *rule))
            && (self.asks.len() < LIMIT || self.asks.contains_key(&rules))
            && self.refused.len() < LIMIT
        {
            *self.asks.entry(rules).or_default() += 1;
        }
        for rule in refused {
            if self.refused.len() < LIMIT {
                self.refused.insert(rule);
            } else {
                self.asks.retain(|rules, _| !rules.contains(&rule));
            }
        }
    }

    /// Greedily: each time, the rule that is the last one missing for the most asks.
    pub(super) fn best(&self, limit: usize) -> Vec<Suggestion> {
        let mut chosen = BTreeSet::new();
        let next = || {
            let mut gains = BTreeMap::<_, u64>::new();
            for (rules, count) in
                self.asks.iter().filter(|(rules, _)| rules.is_disjoint(&self.refused))
            {
                if let [last] = rules.difference(&chosen).collect::<Vec<_>>()[..] {
                    *gains.entry(last.clone()).or_default() += count;
                }
            }
            let (rule, removes) = gains.into_iter().rev().max_by_key(|(_, gain)| *gain)?;
            chosen.insert(rule.clone());
            Some(Suggestion { rule, removes })
        };
        std::iter::from_fn(next).take(limit).collect()
    }
}

fn rule_for(step: &Step, effect: &Effect) -> Option<String> {
    if !(effect.manner - Manner::Background).is_empty() {
        return None;
    }
    let kind = effect.kind();
    let selectors = match &effect.act {
        Act::Unknown { cause: Cause::Program(_), .. } => {
            format!("effect: {kind}, {}", by_words(step, 2)?)
        }
        Act::Resource { .. } if kind == Kind::RemoteChange && names_one_operation(step) => {
            format!("effect: {kind}, {}", by_words(step, 3)?)
        }
        Act::Mcp { name, .. } if !name.contains('*') => format!("mcp: {}", quoted(name)),
        Act::File { op: FileOp::Create | FileOp::Edit, target, .. }
            if matches!(target.place, Place::Home | Place::Outside) =>
        {
            // Any shallower could be a home directory, or a whole folder of its settings.
            let folder = target.path()?.parent().filter(|folder| folder.iter().count() > 4)?;
            let folder = folder.to_str().filter(|folder| !folder.contains('*'))?;
            format!(
                "effect: [create, edit], place: {}, match_path: {}",
                target.place,
                quoted(&format!("{folder}/*"))
            )
        }
        _ => return None,
    };
    Some(format!("{{ {selectors}, unless: {{ manner: [forced, production] }}, action: allow }}"))
}

/// `gh pr create` does. `curl` and `gh api graphql` could change anything at all.
fn names_one_operation(step: &Step) -> bool {
    plain_words(step).count() >= 3 && !plain_words(step).any(|word| OPEN_WORDS.contains(&word))
}

/// Selects a step by its program and up to `count` words in all.
fn by_words(step: &Step, count: usize) -> Option<String> {
    let program = step.program.as_deref().filter(|name| !name.contains('*'))?;
    let words: Vec<_> = plain_words(step).take(count).collect();
    let by_text = if words.len() > 1 {
        format!(", match: {}", quoted(&format!("{}*", words.join(" "))))
    } else {
        String::new()
    };
    Some(format!("program: {}{by_text}", quoted(program)))
}

/// The program and the subcommands that follow it directly.
fn plain_words(step: &Step) -> impl Iterator<Item = &str> {
    let is_subcommand = |word: &&str| {
        word.starts_with(|c: char| c.is_ascii_lowercase())
            && word.chars().all(|c| c.is_ascii_lowercase() || "-:".contains(c))
    };
    let subcommands =
        step.words.iter().skip(1).map_while(move |word| word.known().filter(is_subcommand));
    step.words.first().and_then(|word| word.known()).into_iter().chain(subcommands)
}

/// Such as `gh pr create`.
pub(super) fn leading_words(step: &Step) -> Option<String> {
    Some(plain_words(step).take(3).collect::<Vec<_>>().join(" ")).filter(|words| !words.is_empty())
}

fn sounds_destructive(step: &Step, effect: &Effect) -> bool {
    let is_destructive = |text: &str| {
        let mut parts = text.split(|c: char| !c.is_ascii_alphabetic());
        parts.any(|part| DESTRUCTIVE_WORDS.iter().any(|word| part.eq_ignore_ascii_case(word)))
    };
    match &effect.act {
        Act::Mcp { name, .. } => is_destructive(name),
        // Prose, such as the title of a pull request, is not an instruction.
        Act::Resource { .. } => plain_words(step).any(is_destructive),
        Act::Unknown { .. } => {
            step.words.iter().filter_map(|word| word.known()).any(is_destructive)
        }
        _ => false,
    }
}

/// JSON's strings are YAML's too.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
