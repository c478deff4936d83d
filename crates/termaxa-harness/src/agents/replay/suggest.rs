//! Narrow rules that would remove asks.
//!
//! Every rule names the kind of effect that it allows, so it cannot admit a delete or a drop however
//! the command is spelt. An unknown program has no known effects, so its words are all there is to
//! go by: one that was ever seen with a destructive word gets no rule.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use termaxa_parse::{
    Act, Action, Anchors, Cause, Effect, FileOp, Kind, Manner, Place, Step, Target, redact,
};

/// The most distinct sets of rules, and of refused rules, that are kept.
const RULE_LIMIT: usize = 5000;

#[rustfmt::skip]
const DESTRUCTIVE_WORDS: &[&str] = &[
    "cancel", "clean", "cleanup", "clear", "del", "delete", "destroy", "discard", "down", "drop", "erase", "flush", "force",
    "hard", "kill", "nuke", "overwrite", "prune", "purge", "remove", "reset", "revoke", "rm", "rmdir", "rollback",
    "teardown", "terminate", "trash", "truncate", "uninstall", "wipe",
];

/// Subcommands whose arguments, or whose input, decide what they do.
const OPEN_ENDED_WORDS: &[&str] =
    &["api", "apply", "call", "exec", "invoke", "push", "run", "sync"];

/// A folder with fewer components could be a home directory, or all of one program's settings.
const LEAST_FOLDER_DEPTH: usize = 5;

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
    pub(super) fn new(action: Action, objections: &[(&Step, &Effect)], anchors: &Anchors) -> Self {
        let mut rules = BTreeSet::new();
        let mut refused = Vec::new();
        let mut every_effect_has_a_rule = true;
        for (step, effect) in objections {
            let Some(rule) = rule_for(step, effect, anchors) else {
                every_effect_has_a_rule = false;
                continue;
            };
            if action == Action::Deny || sounds_destructive(step, effect) {
                refused.push(rule.clone());
            }
            rules.insert(rule);
        }
        Self { rules: if every_effect_has_a_rule { Some(rules) } else { None }, refused }
    }

    /// Its rules, if this call alone shows all of them to be safe.
    pub(super) fn safe_rules(&self) -> Option<Vec<String>> {
        let rules = self.rules.as_ref().filter(|_| self.refused.is_empty())?;
        Some(rules.iter().cloned().collect())
    }
}

/// The remedies of all the calls so far.
#[derive(Debug, Default)]
pub(super) struct Remedies {
    /// How many asks each set of rules would remove, if all of the set were added.
    asks: BTreeMap<BTreeSet<String>, u64>,
    refused: BTreeSet<String>,
}

impl Remedies {
    pub(super) fn add(&mut self, remedy: Remedy) {
        // A rule that holds a secret cannot be shown, and would match nothing once redacted.
        if let Some(rules) = remedy.rules
            && rules.iter().all(|rule| redact(rule) == *rule)
            && self.has_room_for(&rules)
        {
            *self.asks.entry(rules).or_default() += 1;
        }
        for rule in remedy.refused {
            if self.refused.len() < RULE_LIMIT {
                self.refused.insert(rule);
            } else {
                self.asks.retain(|rules, _| !rules.contains(&rule));
            }
        }
    }

    /// Once refusals can no longer be remembered, no more asks are counted: one of their rules
    /// might be a refused one.
    fn has_room_for(&self, rules: &BTreeSet<String>) -> bool {
        self.refused.len() < RULE_LIMIT
            && (self.asks.len() < RULE_LIMIT || self.asks.contains_key(rules))
    }

    /// Chooses up to `limit` rules, one at a time.
    pub(super) fn best(&self, limit: usize) -> Vec<Suggestion> {
        let mut chosen = BTreeSet::new();
        let mut suggestions = Vec::new();
        while suggestions.len() < limit
            && let Some(suggestion) = self.best_after(&chosen)
        {
            chosen.insert(suggestion.rule.clone());
            suggestions.push(suggestion);
        }
        suggestions
    }

    /// The rule that is the last one missing for the most asks. Of equals, the first by its text.
    fn best_after(&self, chosen: &BTreeSet<String>) -> Option<Suggestion> {
        let mut gains: BTreeMap<&String, u64> = BTreeMap::new();
        for (rules, count) in &self.asks {
            if !rules.is_disjoint(&self.refused) {
                continue;
            }
            let missing: Vec<_> = rules.difference(chosen).collect();
            if let [last_missing] = missing[..] {
                *gains.entry(last_missing).or_default() += count;
            }
        }
        let most = *gains.values().max()?;
        let (rule, _) = gains.into_iter().find(|(_, gain)| *gain == most)?;
        Some(Suggestion { rule: rule.clone(), removes: most })
    }
}

/// The narrowest rule that allows `effect`, if it is of a kind that is safe to allow.
fn rule_for(step: &Step, effect: &Effect, anchors: &Anchors) -> Option<String> {
    // Any manner but running in the background, such as force, is a reason to go on asking.
    if !(effect.manner - Manner::Background).is_empty() {
        return None;
    }
    let kind = effect.kind();
    let selectors = match &effect.act {
        Act::Unknown { cause: Cause::Program(_), .. } => {
            format!("effect: {kind}, {}", select_by_words(step, 2, anchors)?)
        }
        Act::Resource { .. } if kind == Kind::RemoteChange && names_one_operation(step) => {
            format!("effect: {kind}, {}", select_by_words(step, 3, anchors)?)
        }
        Act::Mcp { name, .. } if !name.contains('*') => format!("mcp: {}", quoted(name)),
        Act::File { op: FileOp::Create | FileOp::Edit, target, .. } => {
            select_by_folder(target, anchors)?
        }
        _ => return None,
    };
    Some(format!("{{ {selectors}, unless: {{ manner: [forced, production] }}, action: allow }}"))
}

/// `gh pr create` names one operation. `curl` and `gh api graphql` could change anything at all.
fn names_one_operation(step: &Step) -> bool {
    let words = command_words(step);
    words.len() >= 3 && !words.iter().any(|word| OPEN_ENDED_WORDS.contains(word))
}

/// Selects a step by its program and up to `count` words in all.
fn select_by_words(step: &Step, count: usize, anchors: &Anchors) -> Option<String> {
    // A `*` would be a wildcard in the rule.
    let program = step.program.as_deref().filter(|name| !name.contains('*'))?;
    let mut selectors = format!("program: {}", quoted(program));
    let mut words = command_words(step);
    words.truncate(count);
    if words.len() > 1 {
        let pattern = format!("{} {}*", anchors.portable_word(words[0]), words[1..].join(" "));
        selectors.push_str(&format!(", match: {}", quoted(&pattern)));
    }
    Some(selectors)
}

/// Selects creates and edits in the folder of a file that is outside the project.
fn select_by_folder(target: &Target, anchors: &Anchors) -> Option<String> {
    if !matches!(target.place, Place::Home | Place::Outside) {
        return None;
    }
    let folder = target.path()?.parent()?;
    if folder.components().count() < LEAST_FOLDER_DEPTH {
        return None;
    }
    let folder = anchors.portable_name(folder).filter(|folder| !folder.contains('*'))?;
    let pattern = quoted(&format!("{folder}/*"));
    Some(format!("effect: [create, edit], place: {}, match_path: {pattern}", target.place))
}

/// The program and the subcommands that follow it directly.
fn command_words(step: &Step) -> Vec<&str> {
    let mut words = Vec::new();
    if let Some(program) = step.words.first().and_then(|word| word.known()) {
        words.push(program);
    }
    for word in step.words.iter().skip(1) {
        match word.known() {
            Some(word) if looks_like_subcommand(word) => words.push(word),
            _ => break,
        }
    }
    words
}

fn looks_like_subcommand(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_lowercase())
        && word.chars().all(|c| c.is_ascii_lowercase() || matches!(c, '-' | ':'))
}

/// Up to three words that name what a step does, such as `gh pr create`.
pub(super) fn leading_words(step: &Step) -> Option<String> {
    let mut words = command_words(step);
    words.truncate(3);
    let text = words.join(" ");
    if text.is_empty() { None } else { Some(text) }
}

fn sounds_destructive(step: &Step, effect: &Effect) -> bool {
    match &effect.act {
        Act::Mcp { name, .. } => has_destructive_word(name),
        // Only subcommands count here. Prose, such as a pull request's title, is no instruction.
        Act::Resource { .. } => command_words(step).into_iter().any(has_destructive_word),
        Act::Unknown { .. } => {
            step.words.iter().filter_map(|word| word.known()).any(has_destructive_word)
        }
        _ => false,
    }
}

fn has_destructive_word(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphabetic())
        .any(|word| DESTRUCTIVE_WORDS.contains(&word.to_ascii_lowercase().as_str()))
}

/// `text` as a JSON string, which is a YAML string too.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
