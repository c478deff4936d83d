//! The conditions that fail a replay in CI.

use serde::Serialize;
use termaxa_parse::Action;

use super::{Counts, Summary};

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
        if let Some(least) = fail_on {
            let count = at_least(least, self.shell) + at_least(least, self.tools);
            let failure = (count > 0).then(|| format!("calls that fail: {count}"));
            checks.push(Check::new(format!("--fail-on {least}"), failure));
        }
        if let Some(most) = max_ask_percent {
            let rate = self.shell.percent(self.shell.ask);
            let failure =
                (rate > most + TOLERANCE).then(|| format!("{rate:.2}% of shell commands ask"));
            checks.push(Check::new(format!("--max-ask-rate {most:.2}%"), failure));
        }
        // A job that was pointed at the wrong folder must not pass.
        if !checks.is_empty() && self.shell.calls + self.tools.calls == 0 {
            checks.push(Check::new("there are calls to judge", Some("none was found".into())));
        }
        checks
    }
}

fn at_least(least: Action, counts: Counts) -> u64 {
    match least {
        Action::Allow => counts.calls,
        Action::Ask => counts.ask + counts.deny,
        Action::Deny => counts.deny,
    }
}
