//! Claude Code, whose events and answers the others imitate.

use std::time::Duration;

use serde_json::{Value, json};

use super::common::{
    Decision, Note, Timing, Unrecognised, base_request, ended_with, number_after, with_event,
    with_named_tool, with_prompt, with_stop,
};
use crate::agents::json::Object;
use crate::{Agent, Asking, Event, Receipt, Reply, Request};

pub(super) fn read(payload: &Object<'_>, event: &str) -> Result<Request, Unrecognised> {
    let mut request = base_request(Agent::ClaudeCode, payload);
    // In any other mode, such as `auto`, something other than a person may answer an ask.
    request.caller.asking = match payload.string("permission_mode").as_deref() {
        Some("default" | "acceptEdits" | "plan" | "bypassPermissions") => Asking::Person,
        _ => Asking::Anyone,
    };
    read_event(request, payload, event, receipt)
}

/// Reads an event that goes by one of Claude Code's names. The agents that share those names still
/// differ in how they say that a call ended, which `read_receipt` knows.
pub(super) fn read_event(
    request: Request,
    payload: &Object<'_>,
    event: &str,
    read_receipt: fn(&Object<'_>) -> Receipt,
) -> Result<Request, Unrecognised> {
    match event {
        "SessionStart" => return Ok(with_event(request, Event::SessionStart)),
        "SessionEnd" => return Ok(with_event(request, Event::SessionEnd)),
        "UserPromptSubmit" => return Ok(with_prompt(request, payload.string("prompt"))),
        "Stop" | "StopFailure" | "Interrupt" => return Ok(with_stop(request)),
        // These name a tool, but its call has been judged already.
        "PermissionRequest" | "PermissionDenied" => return Ok(with_event(request, Event::Nothing)),
        _ => {}
    }

    // A payload that names a tool is judged whatever its event is called, so that an agent which
    // renames an event does not switch the gate off.
    let is_post_event = matches!(event, "PostToolUse" | "PostToolUseFailure");
    if is_post_event || payload.has("tool_name") {
        let timing = if is_post_event || payload.has("tool_response") {
            Timing::After(read_receipt(payload))
        } else {
            Timing::Before
        };
        with_named_tool(request, payload, timing)
    } else if matches!(event, "" | "PreToolUse") {
        Err(Unrecognised::NoTool)
    } else if payload.has("command") {
        Err(Unrecognised::CommandWithoutTool)
    } else {
        Ok(with_event(request, Event::Nothing))
    }
}

fn receipt(payload: &Object<'_>) -> Receipt {
    let mut receipt = if payload.says("hook_event_name", "PostToolUseFailure") {
        failure_receipt(payload)
    } else {
        success_receipt(&payload.object("tool_response"))
    };
    let milliseconds = payload.integer("duration_ms").and_then(|number| number.try_into().ok());
    receipt.ran_for = milliseconds.map(Duration::from_millis);
    receipt
}

fn failure_receipt(payload: &Object<'_>) -> Receipt {
    let error = payload.string("error").unwrap_or_default();
    let first_line = error.lines().next().unwrap_or_default();
    Receipt { failed: true, ..ended_with(number_after(first_line, "Exit code ")) }
}

fn success_receipt(response: &Object<'_>) -> Receipt {
    // A status that is no error for its program, such as grep's 1, comes as an interpretation with
    // no number. So only a plain response means 0.
    let exited_with_zero = response.has("stdout")
        && !response.is_true("interrupted")
        && !response.has("returnCodeInterpretation");
    let exit_code = if exited_with_zero { Some(0) } else { None };
    Receipt { background: response.has("backgroundTaskId"), ..ended_with(exit_code) }
}

pub(super) fn decision_body(decision: Decision, reason: &str) -> Value {
    json!({"hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
    }})
}

pub(super) fn decide(decision: Decision, reason: &str) -> Reply {
    let body = decision_body(decision, reason);
    match decision {
        Decision::Deny => Reply::blocking(&body, reason),
        Decision::Allow | Decision::Ask => Reply::json(&body),
    }
}

/// The answer has to name the event that it answers. Codex shares this shape.
pub(super) fn note(request: &Request, note: Note) -> Value {
    let event = match request.event {
        Event::Before(_) => "PreToolUse",
        Event::After(_, receipt) if receipt.failed && request.agent == Agent::ClaudeCode => {
            "PostToolUseFailure"
        }
        Event::After(..) => "PostToolUse",
        Event::SessionStart => "SessionStart",
        Event::Prompt { .. } => "UserPromptSubmit",
        // Context at a stop would send the agent back to work.
        Event::Stop => return json!({"systemMessage": note.message}),
        Event::SessionEnd | Event::Nothing | Event::Unrecognised(_) => return Value::Null,
    };
    let context =
        note.context.map(|text| json!({"hookEventName": event, "additionalContext": text}));
    json!({"systemMessage": note.message, "hookSpecificOutput": context})
}
