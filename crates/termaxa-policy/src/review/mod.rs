//! What a change to a policy file does, worked out from the two files alone.
//!
//! A replay shows only what some transcript happens to reach, and nobody's transcript wipes a disk.
//! So [`settings`] compares the keys, [`rules`] looks for an effect that the two lists of rules
//! decide differently, and [`probes`] judges real commands for what selectors cannot show.
//!
//! Each of them only finds what is laxer. What is stricter is what would be laxer on the way back.

mod lines;
mod probes;
mod rules;
mod settings;

use serde::Serialize;
use termaxa_parse::{Action, redact};

use crate::{PolicyFile, Rule};

/// One way in which a policy differs from its baseline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PolicyChange {
    /// Whether it lets more through, or protects less.
    pub is_looser: bool,
    /// What it was and what it is now, redacted.
    pub what: String,
    /// The line of the new file that is responsible, or else the nearest, counted from 1.
    pub line: usize,
}

/// What decides an effect in one file: a rule, or else the default.
#[derive(Clone, Copy, PartialEq)]
struct Decider<'p> {
    rule: Option<&'p Rule>,
    action: Action,
}

/// Something that one file decides more strictly than another.
struct Gap<'p> {
    strict: Decider<'p>,
    lax: Decider<'p>,
    /// An effect or a command that shows it.
    example: String,
}

impl PolicyFile {
    /// How this file differs from `baseline`, with what is looser first.
    pub fn changes_from(&self, baseline: &Self) -> Vec<PolicyChange> {
        let mut changes = Vec::new();
        if self.means_the_same_as(baseline) {
            return changes;
        }
        for setting in settings::laxer(baseline, self) {
            let what = format!("`{}`: {} -> {}", setting.key, setting.strict, setting.lax);
            changes.push(PolicyChange::looser(&what, self.line_of_key(setting.key)));
        }
        for gap in gaps(baseline, self) {
            let what =
                format!("{} -> {}, as for {}", gap.strict.name(), gap.lax.name(), gap.example);
            changes.push(PolicyChange::looser(
                &what,
                self.line_to_blame(baseline, gap.lax, gap.strict),
            ));
        }
        for setting in settings::laxer(self, baseline) {
            let what = format!("`{}`: {} -> {}", setting.key, setting.lax, setting.strict);
            changes.push(PolicyChange::stricter(&what, self.line_of_key(setting.key)));
        }
        for gap in gaps(self, baseline) {
            let what =
                format!("{} -> {}, as for {}", gap.lax.name(), gap.strict.name(), gap.example);
            changes.push(PolicyChange::stricter(
                &what,
                self.line_to_blame(baseline, gap.strict, gap.lax),
            ));
        }
        changes
    }

    /// The line of the rule that decides now if it is new, else of what became of the earlier rule.
    fn line_to_blame(&self, baseline: &Self, now: Decider<'_>, before: Decider<'_>) -> usize {
        let new_rule = now.rule.filter(|rule| !baseline.has_rule(rule));
        self.line_of_rule(new_rule.or(before.rule).map(ToString::to_string).as_deref())
    }
}

/// One gap for each rule of `strict` that has lost ground, and for each rule that beats its default.
fn gaps<'p>(strict: &'p PolicyFile, lax: &'p PolicyFile) -> Vec<Gap<'p>> {
    let mut gaps: Vec<Gap<'p>> = Vec::new();
    // A real command is the better example, so the probes come first.
    for gap in probes::gaps(strict, lax).into_iter().chain(rules::gaps(strict, lax)) {
        let is_between_defaults = gap.strict.rule.is_none() && gap.lax.rule.is_none();
        if !is_between_defaults && !gaps.iter().any(|known| known.is_about_the_same_rule(&gap)) {
            gaps.push(gap);
        }
    }
    gaps
}

impl PolicyChange {
    fn looser(what: &str, line: usize) -> Self {
        Self { is_looser: true, what: redact(what), line }
    }

    fn stricter(what: &str, line: usize) -> Self {
        Self { is_looser: false, what: redact(what), line }
    }
}

impl Gap<'_> {
    fn is_about_the_same_rule(&self, other: &Self) -> bool {
        self.strict.rule == other.strict.rule
            && (self.strict.rule.is_some() || self.lax.rule == other.lax.rule)
    }
}

impl Decider<'_> {
    /// Such as ``deny by the floor rule `machine` ``.
    fn name(self) -> String {
        let action = self.action;
        let Some(rule) = self.rule else { return format!("{action} by default") };
        if rule.is_floor() {
            format!("{action} by the floor rule `{rule}`")
        } else if rule.confirm && action == Action::Deny {
            format!("{action} unless confirmed, by the rule `{rule}`")
        } else {
            format!("{action} by the rule `{rule}`")
        }
    }
}
