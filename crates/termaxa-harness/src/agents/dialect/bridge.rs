//! The answers that the Pi and OpenCode bridges read.

use serde_json::{Value, json};

use crate::Reply;
use crate::answer::{Decision, Note};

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
