//! Gemini CLI. An ask hangs a headless session, and no payload says whether the session is one, so
//! Gemini is never sent an ask.

use serde_json::{Value, json};

use super::common::{
    Decision, Note, Timing, Unrecognised, base_request, ended_with, number_after, with_event,
    with_named_tool, with_prompt, with_stop,
};
use crate::agents::json::Object;
use crate::{Agent, Event, Receipt, Reply, Request};

pub(super) fn wrote(payload: &Object<'_>, event: &str) -> bool {
    match event {
        "BeforeTool" | "AfterTool" | "BeforeAgent" | "AfterAgent" => true,
        // Claude Code sends no time with these, and Copilot's imitation of it no transcript.
        "SessionStart" | "SessionEnd" => payload.has("timestamp") && payload.has("transcript_path"),
        _ => false,
    }
}

pub(super) fn read(payload: &Object<'_>, event: &str) -> Result<Request, Unrecognised> {
    let mut request = base_request(Agent::Gemini, payload);
    // Calls have no id, but every hook gets the same instant for one event.
    request.caller.delivery = payload.non_empty("timestamp");
    match event {
        "BeforeTool" => with_named_tool(request, payload, Timing::Before),
        "AfterTool" => with_named_tool(request, payload, Timing::After(receipt(payload))),
        "BeforeAgent" => Ok(with_prompt(request, payload.string("prompt"))),
        "AfterAgent" => Ok(with_stop(request)),
        "SessionStart" => Ok(with_event(request, Event::SessionStart)),
        "SessionEnd" => Ok(with_event(request, Event::SessionEnd)),
        _ => Ok(with_event(request, Event::Nothing)),
    }
}

/// How a command ended is told in lines of the text for the model.
fn receipt(payload: &Object<'_>) -> Receipt {
    let response = payload.object("tool_response");
    let has_error = response.has("error");
    if !payload.says("tool_name", "run_shell_command") {
        return Receipt { failed: has_error, ..Receipt::default() };
    }

    let text = response.string("llmContent").unwrap_or_default();
    let mut exit_code = number_after(&text, "\nExit Code: ");
    // The status is left out when it is 0.
    let has_exited = text.contains("\nProcess Group PGID: ") && !text.contains("\nSignal: ");
    if exit_code.is_none() && has_exited && !has_error {
        exit_code = Some(0);
    }
    let mut receipt = ended_with(exit_code);
    receipt.failed |= has_error;
    receipt.background = text.contains("\nBackground PIDs: ");
    receipt
}

pub(super) fn decide(decision: Decision, reason: &str) -> Reply {
    match decision {
        Decision::Allow => Reply::default(),
        Decision::Ask | Decision::Deny => {
            Reply::json(&json!({"decision": "deny", "reason": reason}))
        }
    }
}

/// The user can be told something at any event, and the model only at three.
pub(super) fn note(event: &Event, note: Note) -> Value {
    let event = match event {
        Event::SessionStart => "SessionStart",
        Event::Prompt { .. } => "BeforeAgent",
        Event::After(..) => "AfterTool",
        _ => return json!({"systemMessage": note.message}),
    };
    let context =
        note.context.map(|text| json!({"hookEventName": event, "additionalContext": text}));
    json!({"systemMessage": note.message, "hookSpecificOutput": context})
}
