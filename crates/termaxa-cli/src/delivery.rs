//! An event from one of the entries that `init` wires.
//!
//! An agent may run both the project's entry and the user's for one event, and it runs the user's in
//! projects that were never initialised too. Neither should cost more than the start of a process.

use termaxa_audit::{AnswerSlot, Home};
use termaxa_harness::wiring::Reach;
use termaxa_harness::{Answer, Event, GateRequest};

use crate::{consult, enrolment};

/// Like [`consult`], if the entry has work to do. `payload` is what the agent sent.
pub fn consult_entry(reach: Reach, request: &GateRequest, payload: &[u8]) -> Answer {
    if !enrolment::is_in_reach(reach, request) {
        return Answer::Silence;
    }
    let Some(mut slot) = slot_of(request, payload) else { return consult(request) };
    match slot.first_answer() {
        // A verdict is given again, in case the agent heeds only one hook. News is told once.
        Some(Answer::Note { .. }) => Answer::Silence,
        Some(verdict) => verdict,
        None => {
            let answer = consult(request);
            // Without it the other entry judges the call too, and the record still has it once.
            _ = slot.leave(&answer);
            answer
        }
    }
}

/// `None` if the event cannot be told from a real repeat, or the state folder is out of reach.
fn slot_of(request: &GateRequest, payload: &[u8]) -> Option<AnswerSlot> {
    let GateRequest { caller, event, cwd, .. } = request;
    if caller.is_dry_run() {
        return None;
    }
    let home = Home::locate().ok()?;
    match (event, &caller.delivery) {
        (Event::Nothing | Event::Unrecognised(_), _) => None,
        (Event::Before(_) | Event::After(..), None) => None,
        (_, None) => home.answer_slot(payload).ok(),
        // Copilot words one event differently for its own entries and for Claude Code's.
        (_, Some(delivery)) => {
            let key = (&caller.session, delivery, caller.asking, event, cwd.to_string_lossy());
            home.answer_slot(&serde_json::to_vec(&key).ok()?).ok()
        }
    }
}
