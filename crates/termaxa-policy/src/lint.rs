//! Tests a policy against its own examples, and finds rules that can never fire.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use enumset::{EnumSet, EnumSetType};
use termaxa_parse::{Action, Call, World, read};

use crate::{Policy, PolicyFile, Rule, pattern};

/// Something wrong with a rule of a valid policy.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// The rule's position, counted from 1.
    pub position: usize,
    /// Its name.
    pub rule: String,
    /// What is wrong, and what to do.
    pub message: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "rule {} (`{}`): {}", self.position, self.rule, self.message)
    }
}

impl PolicyFile {
    /// Runs every rule's examples as if typed in `cwd`, and looks for rules that can never fire.
    pub fn problems(&self, cwd: &Path, world: &dyn World) -> Vec<Problem> {
        let policy = Policy::new(self.clone());
        let deciders = |command: &str| {
            let verdict = policy.judge(&read(&Call::shell(command), cwd, world));
            (
                verdict.rulings.iter().filter_map(|ruling| ruling.rule.clone()).collect::<Vec<_>>(),
                verdict,
            )
        };
        let mut problems = Vec::new();
        for (index, rule) in self.rules.iter().enumerate() {
            let mut report = |message| {
                problems.push(Problem { position: index + 1, rule: rule.to_string(), message })
            };
            let is_among = |rules: &[Arc<Rule>]| rules.iter().any(|other| Arc::ptr_eq(other, rule));
            for example in &rule.examples {
                let (rules, verdict) = deciders(example);
                if !is_among(&rules) || verdict.action() != rule.action {
                    let by = verdict.governing().and_then(|ruling| ruling.rule());
                    let by = by.map_or("the default".to_owned(), |rule| format!("`{rule}`"));
                    report(format!("its example `{example}` gets {} from {by}.", verdict.action()));
                }
            }
            for example in
                rule.counterexamples.iter().filter(|example| is_among(&deciders(example).0))
            {
                report(format!("it decides its counterexample `{example}`."));
            }
            if let Some(earlier) = self.rules[..index].iter().find(|earlier| shadows(earlier, rule))
            {
                report(format!(
                    "it can never fire, because `{earlier}` matches first. Move it up or remove it."
                ));
            } else if let Some(why) = is_void(rule) {
                report(format!("it can never fire: {why}"));
            } else if let Some(command) = plainest_match(rule).filter(|_| !self.is_textual())
                && let (rules, _) = deciders(&command)
                && let Some(earlier) = rules.first().filter(|_| !is_among(&rules))
            {
                report(format!(
                    "it does not fire for `{command}`, which `{earlier}` decides. Move it up."
                ));
            }
        }
        problems
    }

    /// How many examples and counterexamples the rules carry.
    pub fn example_count(&self) -> usize {
        self.rules().map(|rule| rule.examples.len() + rule.counterexamples.len()).sum()
    }
}

/// The command that a `match` rule most plainly means, if it only ends in a wildcard.
fn plainest_match(rule: &Rule) -> Option<String> {
    let pattern = rule.text.as_ref().filter(|_| !rule.selects_effects() && rule.path.is_none())?;
    let command = pattern.strip_suffix('*').map_or(pattern.clone(), |stem| {
        if stem.ends_with([' ', '/', '-', '=', ':']) { format!("{stem}x") } else { stem.to_owned() }
    });
    (!command.is_empty() && !command.contains('*')).then_some(command)
}

fn is_void(rule: &Rule) -> Option<&'static str> {
    let mut patterns = [&rule.text, &rule.path, &rule.mcp].into_iter().flatten();
    if patterns.any(|pattern| pattern.starts_with(['“', '‘', '„', '«'])) {
        return Some("its pattern is in typographic quotes, so use straight ones.");
    }
    let is_relative = |path: &String| !path.starts_with(['/', '\\', '*']) && !path.contains(':');
    if rule.text.is_none() && rule.path.as_ref().is_some_and(is_relative) {
        return Some("`match_path` is compared with absolute paths, so start it with `/` or `*/`.");
    }
    let has_operator = |text: &String| {
        [" && ", " || ", " | ", "; "].iter().any(|operator| text.contains(operator))
    };
    let spans_steps = rule.path.is_none() && rule.text.as_ref().is_some_and(has_operator);
    spans_steps.then_some("`match` sees one step at a time, so leave out `&&`, `|` and `;`.")
}

/// Whether `earlier` matches everything that `later` does.
fn shadows(earlier: &Rule, later: &Rule) -> bool {
    fn covers<T: EnumSetType>(wide: EnumSet<T>, narrow: EnumSet<T>) -> bool {
        wide.is_empty() || !narrow.is_empty() && wide.is_superset(narrow)
    }
    let covers_text = |wide: &Option<String>, narrow: &Option<String>| {
        wide.as_ref().is_none_or(|wide| {
            narrow
                .as_ref()
                .is_some_and(|narrow| pattern::text(wide, narrow, earlier.case_sensitive))
        })
    };
    let outranks = earlier.action != Action::Deny
        && (earlier.text.is_some() && (later.is_floor() || later.guards_paths())
            || later.path.is_some());
    !outranks
        && covers(earlier.effect, later.effect)
        && covers(earlier.place, later.place)
        && covers(earlier.content, later.content)
        && covers(earlier.via, later.via)
        && earlier.manner.is_subset(later.manner)
        && (earlier.program.is_empty()
            || !later.program.is_empty()
                && later.program.iter().all(|name| earlier.program.contains(name)))
        && (earlier.unless == Default::default() || earlier.unless == later.unless)
        && covers_text(&earlier.mcp, &later.mcp)
        && covers_text(&earlier.text, &later.text)
        && (earlier.path.is_none() && (earlier.text.is_none() || later.path.is_none())
            || earlier.path == later.path)
}
