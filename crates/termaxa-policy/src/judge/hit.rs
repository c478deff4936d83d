//! An answer for one effect, while it is still being weighed against others.

use std::sync::Arc;

use termaxa_parse::Action;

use crate::{DecidedBy, Rule};

#[derive(Clone, Copy)]
pub(super) struct Hit<'p> {
    pub(super) action: Action,
    pub(super) rule: Option<&'p Arc<Rule>>,
    pub(super) by: DecidedBy,
}

impl<'p> Hit<'p> {
    pub(super) fn of(rule: &'p Arc<Rule>) -> Self {
        Self { action: rule.action, rule: Some(rule), by: DecidedBy::Rule }
    }

    pub(super) fn without_rule(action: Action, by: DecidedBy) -> Self {
        Self { action, rule: None, by }
    }

    /// The severer of two, where a floor is severer than another deny. On a tie it is this one.
    pub(super) fn or_worse(self, other: Self) -> Self {
        if other.severity() > self.severity() { other } else { self }
    }

    /// Whether it comes from a rule with a `match`.
    pub(super) fn is_by_text(self) -> bool {
        self.rule.is_some_and(|rule| rule.text.is_some())
    }

    fn severity(self) -> (Action, bool) {
        (self.action, self.rule.is_some_and(|rule| rule.is_floor()))
    }
}
