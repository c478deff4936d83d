//! Tests a policy against its own examples, and finds rules that can never fire.

mod index;

use std::fmt;
use std::path::Path;

use enumset::{EnumSet, EnumSetType};
use index::RuleIndex;
use termaxa_parse::{Action, Call, World, read};

use crate::file::rule::Exceptions;
use crate::judge::spellings::all_texts;
use crate::{Policy, PolicyFile, Rule, Ruling, Verdict, pattern};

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
    /// Judges every rule's examples as if typed in `cwd`, and looks for rules that can never fire.
    pub fn problems(&self, cwd: &Path, world: &dyn World) -> Vec<Problem> {
        Linter::new(Policy::new(self.clone()), Role::Main, self, cwd, world).problems()
    }

    /// How many examples and counterexamples the rules carry.
    pub fn example_count(&self) -> usize {
        self.rules().map(|rule| rule.examples.len() + rule.counterexamples.len()).sum()
    }
}

impl Policy {
    /// The same as [`PolicyFile::problems`] for the user's own file, as it fares beneath this project's.
    pub fn user_problems(&self, cwd: &Path, world: &dyn World) -> Vec<Problem> {
        let Some(file) = &self.user else { return Vec::new() };
        Linter::new(self.clone(), Role::User, file, cwd, world).problems()
    }
}

/// Which file of a policy is checked.
#[derive(Clone, Copy)]
enum Role {
    Main,
    User,
}

/// One file of a policy, and the place where its examples are judged.
struct Linter<'a> {
    /// For each trial, its copy of the file is cut down to the rules that could matter.
    policy: Policy,
    role: Role,
    file: &'a PolicyFile,
    is_textual: bool,
    index: RuleIndex,
    cwd: &'a Path,
    world: &'a dyn World,
}

impl<'a> Linter<'a> {
    fn new(
        policy: Policy,
        role: Role,
        file: &'a PolicyFile,
        cwd: &'a Path,
        world: &'a dyn World,
    ) -> Self {
        let index = RuleIndex::of(file);
        Self { policy, role, file, is_textual: file.is_textual(), index, cwd, world }
    }

    fn problems(mut self) -> Vec<Problem> {
        let mut problems = Vec::new();
        for (index, rule) in self.file.own_rules().enumerate() {
            let mut messages = self.wrong_examples(rule);
            messages.extend(self.why_dead(index, rule));
            for message in messages {
                problems.push(Problem { position: index + 1, rule: rule.to_string(), message });
            }
        }
        problems
    }

    fn judge(&mut self, command: &str) -> Verdict {
        let plan = read(&Call::shell(command), self.cwd, self.world);
        let positions = self.index.rules_for(&all_texts(&plan));
        let own_rules = self.file.own_rules().len();
        let copy = match (self.role, &mut self.policy.user) {
            (Role::User, Some(user)) => user,
            _ => &mut self.policy.main,
        };
        copy.rules = positions.iter().map(|position| self.file.rules[*position].clone()).collect();
        copy.preset_rules = positions.iter().filter(|position| **position >= own_rules).count();
        // The rules about effects may be among those that were left out.
        copy.is_beneath_effect_rules = !self.is_textual;
        self.policy.judge_in(&plan, self.world)
    }

    fn wrong_examples(&mut self, rule: &Rule) -> Vec<String> {
        let mut messages = Vec::new();
        for example in &rule.examples {
            let verdict = self.judge(example);
            let action = verdict.action();
            if !has_a_say(rule, &verdict) || action != rule.action {
                let decider = match verdict.governing().and_then(Ruling::rule) {
                    Some(other) => format!("`{other}`"),
                    None => "the default".to_owned(),
                };
                messages.push(format!("its example `{example}` gets {action} from {decider}."));
            }
        }
        for example in &rule.counterexamples {
            if has_a_say(rule, &self.judge(example)) {
                messages.push(format!("it decides its counterexample `{example}`."));
            }
        }
        messages
    }

    /// Why the rule at `index` does not fire, if that can be shown.
    fn why_dead(&mut self, index: usize, rule: &Rule) -> Option<String> {
        let file = self.file;
        let rivals = self.index.rules_for(&rule.text);
        let mut earlier = rivals.iter().take_while(|at| **at < index).map(|at| &*file.rules[*at]);
        if let Some(earlier) = earlier.find(|earlier| shadows(earlier, rule)) {
            return Some(format!(
                "it can never fire, because `{earlier}` matches first. Move it up or remove it."
            ));
        }
        if let Some(why) = why_nothing_matches(rule) {
            return Some(format!("it can never fire: {why}"));
        }
        // Selectors do not show that an effect rule hides a `match` rule, so that takes a trial.
        if self.is_textual {
            return None;
        }
        let command = plainest_match(rule)?;
        let verdict = self.judge(&command);
        if has_a_say(rule, &verdict) {
            return None;
        }
        let decider = verdict.governing()?.rule()?;
        let is_in_this_file = file.own_rules().any(|other| std::ptr::eq(other, decider));
        // Where another file comes to the same answer, the rule is only not needed in this project.
        if !is_in_this_file && verdict.action() == rule.action {
            return None;
        }
        let advice = if is_in_this_file {
            "Move it up."
        } else if decider.action == Action::Deny {
            "It cannot lift that deny, so remove it."
        } else {
            "That rule is in the project's own file. If it is a copy of a preset's, run `termaxa policy upgrade`."
        };
        Some(format!("it does not fire for `{command}`, which `{decider}` decides. {advice}"))
    }
}

/// Whether this very rule, and not only an equal one, decides some effect. A copy of a file shares
/// its rules, so their addresses tell.
fn has_a_say(rule: &Rule, verdict: &Verdict) -> bool {
    verdict.rulings().iter().filter_map(Ruling::rule).any(|decider| std::ptr::eq(decider, rule))
}

/// The command that a `match` rule most plainly means, if it has no wildcard but at its end.
fn plainest_match(rule: &Rule) -> Option<String> {
    if rule.selects_effects() || rule.path.is_some() {
        return None;
    }
    let pattern = rule.text.as_ref()?;
    let command = match pattern.strip_suffix('*') {
        // The wildcard stands for an argument, or the rest of one.
        Some(stem) if stem.ends_with([' ', '/', '-', '=', ':']) => format!("{stem}x"),
        Some(stem) => stem.to_owned(),
        None => pattern.clone(),
    };
    if command.is_empty() || command.contains('*') { None } else { Some(command) }
}

fn why_nothing_matches(rule: &Rule) -> Option<&'static str> {
    let mut patterns = [&rule.text, &rule.path, &rule.mcp].into_iter().flatten();
    if patterns.any(|pattern| pattern.starts_with(['“', '‘', '„', '«'])) {
        return Some("its pattern is in typographic quotes, so use straight ones.");
    }
    // A rule with both patterns needs only one of them to match.
    match (&rule.text, &rule.path) {
        (None, Some(path)) if !pattern::has_a_start(path) => {
            Some("start `match_path` with `./` for the project, `~/` for the home, `*/` or `/`.")
        }
        (Some(text), None) if pattern::spans_steps(text) => {
            Some("`match` sees one step at a time, so leave out `&&`, `|` and `;`.")
        }
        _ => None,
    }
}

/// Whether `earlier` decides everything that `later` matches.
fn shadows(earlier: &Rule, later: &Rule) -> bool {
    !may_overtake(later, earlier)
        && covers(earlier.effect, later.effect)
        && covers(earlier.place, later.place)
        && covers(earlier.content, later.content)
        && covers(earlier.via, later.via)
        && earlier.manner.is_subset(later.manner)
        && covers_programs(&earlier.program, &later.program)
        && (earlier.unless == Exceptions::default() || earlier.unless == later.unless)
        && covers_patterns(earlier, later)
}

/// Whether `later` is of a kind that can win although `earlier` matches first.
fn may_overtake(later: &Rule, earlier: &Rule) -> bool {
    let holds_below_text = earlier.text.is_some() && later.holds_below_text();
    earlier.action != Action::Deny && (holds_below_text || later.path.is_some())
}

/// An empty selector selects everything.
fn covers<T: EnumSetType>(wide: EnumSet<T>, narrow: EnumSet<T>) -> bool {
    wide.is_empty() || (!narrow.is_empty() && wide.is_superset(narrow))
}

fn covers_programs(wide: &[String], narrow: &[String]) -> bool {
    wide.is_empty() || (!narrow.is_empty() && narrow.iter().all(|name| wide.contains(name)))
}

fn covers_patterns(earlier: &Rule, later: &Rule) -> bool {
    for (wide, narrow) in [(&earlier.mcp, &later.mcp), (&earlier.text, &later.text)] {
        let Some(wide) = wide else { continue };
        let Some(narrow) = narrow else { return false };
        // A pattern that matches another as plain text matches all that the other does.
        if !pattern::matches_text(wide, narrow, earlier.case()) {
            return false;
        }
    }
    let has_no_pattern = earlier.text.is_none() && earlier.path.is_none();
    has_no_pattern || earlier.path == later.path
}
