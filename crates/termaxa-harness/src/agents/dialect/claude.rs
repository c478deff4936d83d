//! Claude Code, whose events and answers the others imitate.

use serde_json::{Value, json};

use super::{Reading, common, number_after};
use crate::agents::json::Object;
use crate::answer::{Decision, Note};
use crate::{Agent, Asking, Event, Receipt, Reply, Request};

pub(super) fn read(payload: &Object<'_>, event: &str) -> Reading {
    let mut request = common(Agent::ClaudeCode, payload);
    request.asking = match payload.string("permission_mode").as_deref() {
        Some("default" | "acceptEdits" | "plan" | "bypassPermissions") => Asking::Person,
        _ => Asking::Anyone,
    };
    read_event(request, payload, event, || receipt(payload, event))
}

/// Reads an event that goes by one of Claude Code's names.
pub(super) fn read_event(
    request: Request,
    payload: &Object<'_>,
    event: &str,
    receipt: impl FnOnce() -> Receipt,
) -> Reading {
    match event {
        "SessionStart" => request.with_event(Event::SessionStart),
        "SessionEnd" => request.with_event(Event::SessionEnd),
        "PostToolUse" | "PostToolUseFailure" => request.with_named_tool(payload, Some(receipt())),
        "PermissionRequest" | "PermissionDenied" => request.with_event(Event::Nothing),
        // Whatever a call's event is named, it is safer judged than passed.
        _ if payload.has("tool_name") => {
            request.with_named_tool(payload, payload.has("tool_response").then(receipt))
        }
        "" | "PreToolUse" => Err("it names no tool".into()),
        _ if payload.has("command") => Err("it has a command but names no tool".into()),
        _ => request.with_event(Event::Nothing),
    }
}

fn receipt(payload: &Object<'_>, event: &str) -> Receipt {
    let milliseconds = payload.integer("duration_ms").and_then(|number| number.try_into().ok());
    let ran_for = milliseconds.map(std::time::Duration::from_millis);
    if event == "PostToolUseFailure" {
        let error = payload.string("error").unwrap_or_default();
        let code = error.lines().next().and_then(|line| number_after(line, "Exit code "));
        return Receipt { ran_for, ..Receipt::new(code, true) };
    }
    let response = payload.object("tool_response");
    let interrupted = response.is_true("interrupted");
    // A status that is no error for its program, such as grep's 1, is explained and not given.
    let succeeded =
        response.has("stdout") && !interrupted && !response.has("returnCodeInterpretation");
    Receipt {
        background: response.has("backgroundTaskId"),
        ran_for,
        ..Receipt::new(succeeded.then_some(0), false)
    }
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

pub(super) fn note(request: &Request, note: Note) -> Value {
    let event = match request.event {
        Event::Before(_) => "PreToolUse",
        Event::After(_, receipt) if receipt.failed && request.agent == Agent::ClaudeCode => {
            "PostToolUseFailure"
        }
        Event::After(..) => "PostToolUse",
        Event::SessionStart => "SessionStart",
        Event::SessionEnd | Event::Nothing | Event::Unrecognised(_) => return Value::Null,
    };
    let context =
        note.context.map(|text| json!({"hookEventName": event, "additionalContext": text}));
    json!({"systemMessage": note.message, "hookSpecificOutput": context})
}
