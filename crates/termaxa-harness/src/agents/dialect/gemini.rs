//! Gemini CLI. An ask hangs a headless session and no payload says which kind this is, so it is
//! never asked.

use serde_json::{Value, json};

use super::{Reading, common, number_after};
use crate::agents::json::Object;
use crate::answer::{Decision, Note};
use crate::{Agent, Event, Receipt, Reply};

pub(super) fn wrote(payload: &Object<'_>, event: &str) -> bool {
    match event {
        "BeforeTool" | "AfterTool" | "BeforeAgent" | "AfterAgent" => true,
        "SessionStart" | "SessionEnd" => payload.has("timestamp") && payload.has("transcript_path"),
        _ => false,
    }
}

pub(super) fn read(payload: &Object<'_>, event: &str) -> Reading {
    let mut request = common(Agent::Gemini, payload);
    request.delivery = payload.first(&["timestamp"]);
    match event {
        "BeforeTool" => request.with_named_tool(payload, None),
        "AfterTool" => request.with_named_tool(payload, Some(receipt(payload))),
        "SessionStart" => request.with_event(Event::SessionStart),
        "SessionEnd" => request.with_event(Event::SessionEnd),
        _ => request.with_event(Event::Nothing),
    }
}

/// A command's status is a line of the text for the model, left out when it is 0.
fn receipt(payload: &Object<'_>) -> Receipt {
    let response = payload.object("tool_response");
    let failed = response.has("error");
    if payload.string("tool_name").as_deref() != Some("run_shell_command") {
        return Receipt::new(None, failed);
    }
    let text = response.string("llmContent").unwrap_or_default();
    let exited = !failed && text.contains("\nProcess Group PGID: ") && !text.contains("\nSignal: ");
    Receipt {
        background: text.contains("\nBackground PIDs: "),
        ..Receipt::new(number_after(&text, "\nExit Code: ").or(exited.then_some(0)), failed)
    }
}

pub(super) fn decide(decision: Decision, reason: &str) -> Reply {
    match decision {
        Decision::Allow => Reply::default(),
        Decision::Ask | Decision::Deny => {
            Reply::json(&json!({"decision": "deny", "reason": reason}))
        }
    }
}

pub(super) fn note(event: &Event, note: Note) -> Value {
    let event = match event {
        Event::SessionStart => Some("SessionStart"),
        Event::After(..) => Some("AfterTool"),
        _ => None,
    };
    let context = event
        .zip(note.context)
        .map(|(event, text)| json!({"hookEventName": event, "additionalContext": text}));
    json!({"systemMessage": note.message, "hookSpecificOutput": context})
}
