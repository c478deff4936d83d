//! The conditions that fail a replay in CI.

use serde::Serialize;
use termaxa_parse::Action;

use super::summary::{Counts, Summary};

/// Keeps a rate that equals its limit from failing on rounding.
const TOLERANCE: f64 = 1e-9;

/// A condition that a replay was asked to hold.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// What it demands.
    pub name: String,
    /// Why it does not hold, if it does not.
    pub failure: Option<String>,
}

impl Check {
    /// A condition that has failed if there is a `failure` to tell.
    pub fn new(name: impl Into<String>, failure: Option<String>) -> Self {
        Self { name: name.into(), failure }
    }
}

impl Summary {
    /// Checks that no call got `fail_on` or a harsher verdict, and that at most `max_ask_percent`
    /// of shell commands ask.
    pub fn checks(&self, fail_on: Option<Action>, max_ask_percent: Option<f64>) -> Vec<Check> {
        let mut checks = Vec::new();
        if let Some(threshold) = fail_on {
            checks.push(self.check_verdicts(threshold));
        }
        if let Some(limit) = max_ask_percent {
            checks.push(self.check_ask_rate(limit));
        }
        checks
    }

    /// What any other check relies on. A job must not pass because it was pointed at the wrong
    /// folder, or because its transcripts were checked out as pointers.
    pub fn checks_of_input(&self) -> Vec<Check> {
        let mut checks = Vec::new();
        if self.shell.calls + self.tools.calls == 0 {
            checks.push(Check::new("there are calls to judge", Some("none was found".into())));
        }
        for file in &self.unread_files {
            checks.push(Check::new("every transcript can be read", Some(file.clone())));
        }
        checks
    }

    fn check_verdicts(&self, threshold: Action) -> Check {
        let count = at_or_above(threshold, self.shell) + at_or_above(threshold, self.tools);
        let failure = if count > 0 { Some(format!("calls that fail: {count}")) } else { None };
        Check::new(format!("--fail-on {threshold}"), failure)
    }

    fn check_ask_rate(&self, limit: f64) -> Check {
        let rate = self.shell.percent(self.shell.ask);
        let failure = if rate > limit + TOLERANCE {
            Some(format!("{rate:.2}% of shell commands ask"))
        } else {
            None
        };
        Check::new(format!("--max-ask-rate {limit:.2}%"), failure)
    }
}

/// How many calls got `threshold` or a harsher verdict.
fn at_or_above(threshold: Action, counts: Counts) -> u64 {
    match threshold {
        Action::Allow => counts.calls,
        Action::Ask => counts.ask + counts.deny,
        Action::Deny => counts.deny,
    }
}
