//! The answers that the Pi and OpenCode bridges read. `bridges/gate.ts` is the other end.

use serde_json::{Value, json};

use super::common::{Decision, Note};
use crate::Reply;

pub(super) fn decide(decision: Decision, reason: &str) -> Reply {
    match decision {
        Decision::Allow => Reply::default(),
        Decision::Ask | Decision::Deny => {
            Reply::json(&json!({"decision": decision, "reason": reason}))
        }
    }
}

pub(super) fn note(note: Note) -> Value {
    json!({"context": note.context, "message": note.message})
}
