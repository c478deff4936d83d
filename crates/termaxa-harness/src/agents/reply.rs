//! From the gate's [`Answer`] to the [`Reply`] that the calling agent obeys.

use super::dialect::{self, Decision, Note};
use crate::answer::signed;
use crate::{Answer, Event, Reply, Request};

impl Request {
    /// Puts `answer` in the caller's dialect. A decision counts only before a call.
    pub fn reply(&self, answer: &Answer) -> Reply {
        if matches!(self.event, Event::Before(_))
            && let Some((decision, reason)) = self.decision_for(answer)
        {
            return dialect::decide(self.agent, decision, &signed(reason));
        }
        let Answer::Note { context, message } = answer else {
            return dialect::silence(self.agent);
        };
        let context = context.as_deref().map(signed);
        let message = message.as_deref().map(signed);
        dialect::note(self, Note { context, message })
    }

    /// The decision to send for `answer`, and its reason. `None` leaves the call to the agent.
    fn decision_for<'a>(&self, answer: &'a Answer) -> Option<(Decision, &'a str)> {
        // A probe is not recorded, so it must never be a way to run something.
        if self.is_probe() && !matches!(answer, Answer::Deny(_)) {
            return Some((Decision::Deny, "This call is a probe."));
        }
        match answer {
            Answer::Allow(reason) => Some((Decision::Allow, reason)),
            Answer::Ask(reason) if self.caller.can_ask() => Some((Decision::Ask, reason)),
            Answer::Ask(reason) | Answer::Deny(reason) => Some((Decision::Deny, reason)),
            Answer::Silence | Answer::Note { .. } => None,
        }
    }
}
