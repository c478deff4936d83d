//! From the gate's [`Answer`] to the [`Reply`] that the calling agent obeys.

use super::dialect;
use crate::answer::{Decision, Note, signed};
use crate::{Answer, Event, Reply, Request};

impl Request {
    /// Puts `answer` in the caller's dialect. A decision counts only before a call.
    pub fn reply(&self, answer: &Answer) -> Reply {
        let before = matches!(self.event, Event::Before(_));
        let (decision, reason) = match answer {
            Answer::Deny(reason) if before => (Decision::Deny, reason.as_str()),
            // A probe is not recorded, so it must never be a way to run something.
            _ if before && self.probe => (Decision::Deny, "This call is a probe."),
            Answer::Ask(reason) if before && self.can_ask() => (Decision::Ask, reason.as_str()),
            Answer::Ask(reason) if before => (Decision::Deny, reason.as_str()),
            Answer::Allow(reason) if before => (Decision::Allow, reason.as_str()),
            Answer::Note { context, message } => {
                let [context, message] = [context, message].map(|text| text.as_deref().map(signed));
                return dialect::note(self, Note { context, message });
            }
            _ => return Reply::default(),
        };
        dialect::decide(self.agent, decision, &signed(reason))
    }
}
