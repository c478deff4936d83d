//! Cursor, as its documentation describes it.
//!
//! It has two generations of events. The older are each for one kind of action, such as
//! `beforeShellExecution`. The newer, such as `preToolUse`, are for any tool.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};
use termaxa_parse::Call;

use super::common::{
    Decision, Note, Timing, Unrecognised, base_request, ended_with, with_event, with_named_tool,
    with_prompt, with_stop, with_tool,
};
use crate::agents::json::Object;
use crate::agents::tool::paths::without_file_scheme;
use crate::{Agent, Asking, Event, Receipt, Reply, Request};

pub(super) fn wrote(payload: &Object<'_>, event: &str) -> bool {
    payload.has("cursor_version")
        || payload.has("workspace_roots")
        || event.ends_with("ShellExecution")
        || event.ends_with("MCPExecution")
}

pub(super) fn read(payload: &Object<'_>, event: &str) -> Result<Request, Unrecognised> {
    let request = cursor_request(payload, event);
    let event = match event {
        "sessionStart" => Event::SessionStart,
        "sessionEnd" => Event::SessionEnd,
        "beforeSubmitPrompt" => return Ok(with_prompt(request, payload.string("prompt"))),
        "stop" => return Ok(with_stop(request)),
        "beforeShellExecution" => Event::Before(Call::shell(required(payload, event, "command")?)),
        "afterShellExecution" => {
            let call = Call::shell(required(payload, event, "command")?);
            Event::After(call, receipt(payload, event))
        }
        "beforeMCPExecution" => return read_mcp_event(request, payload, event, Timing::Before),
        "afterMCPExecution" => {
            return read_mcp_event(request, payload, event, Timing::After(receipt(payload, event)));
        }
        "beforeReadFile" => {
            Event::Before(Call::Read { path: required(payload, event, "file_path")? })
        }
        "afterFileEdit" => {
            let call = Call::Edit { path: required(payload, event, "file_path")? };
            Event::After(call, Receipt::default())
        }
        _ => return read_tool_event(request, payload, event),
    };
    Ok(with_event(request, event))
}

fn cursor_request(payload: &Object<'_>, event: &str) -> Request {
    let mut request = base_request(Agent::Cursor, payload);
    request.caller.hears_at_prompt = false;
    let roots = payload.strings("workspace_roots").unwrap_or_default();
    request.project_dir = roots.first().map(|root| native_path(root));
    request.cwd = request.project_dir.clone().unwrap_or_default();
    if let Some(cwd) = payload.non_empty("cwd") {
        request.cwd.push(native_path(&cwd));
    } else {
        request.other_roots = roots.iter().skip(1).map(|root| native_path(root)).collect();
    }
    // A command starts with an event that has no id, so its end must go by its text as well.
    if payload.says("tool_name", "Shell") {
        request.caller.delivery = request.caller.call_id.take();
    }
    if let Some(conversation) = payload.non_empty("conversation_id") {
        request.caller.session = Some(conversation);
    }
    request.caller.drops_notes = !matches!(event, "sessionStart" | "postToolUse" | "PostToolUse");
    // Only these two events wait for an ask, and Auto-review may answer it in the user's place.
    if matches!(event, "beforeShellExecution" | "beforeMCPExecution") {
        request.caller.asking = Asking::Anyone;
    }
    request
}

/// The tool gets the name that Claude Code would give it, so that one rule serves both.
fn read_mcp_event(
    request: Request,
    payload: &Object<'_>,
    event: &str,
    timing: Timing,
) -> Result<Request, Unrecognised> {
    let tool = required(payload, event, "tool_name")?;
    let name = match payload.non_empty("mcp_server_name") {
        Some(server) => format!("mcp__{server}__{tool}"),
        None => format!("MCP:{tool}"),
    };
    with_tool(request, Some(name), payload.raw("tool_input"), timing)
}

/// Reads one of the newer events, or one that we do not know.
fn read_tool_event(
    request: Request,
    payload: &Object<'_>,
    event: &str,
) -> Result<Request, Unrecognised> {
    if matches!(event, "postToolUse" | "postToolUseFailure" | "PostToolUse") {
        with_named_tool(request, payload, Timing::After(receipt(payload, event)))
    } else if payload.has("tool_name") {
        with_named_tool(request, payload, Timing::Before)
    } else if payload.has("command") {
        Err(Unrecognised::CommandWithoutTool)
    } else {
        Ok(with_event(request, Event::Nothing))
    }
}

/// The output is a string that holds JSON.
fn receipt(payload: &Object<'_>, event: &str) -> Receipt {
    let output = payload.string("tool_output").unwrap_or_default();
    let output = Object::parse(&output).unwrap_or_default();
    let mut receipt = ended_with(output.integer("exitCode"));
    if event == "postToolUseFailure" {
        receipt.failed = true;
    }
    // It is in milliseconds, perhaps with a fraction, and leaves out the wait for approval.
    let milliseconds = payload.raw("duration").and_then(|number| number.parse::<f64>().ok());
    receipt.ran_for =
        milliseconds.and_then(|number| Duration::try_from_secs_f64(number / 1000.0).ok());
    receipt
}

fn required(payload: &Object<'_>, event: &str, key: &'static str) -> Result<String, Unrecognised> {
    payload.string(key).ok_or_else(|| Unrecognised::MissingField { event: event.into(), key })
}

fn native_path(path: &str) -> PathBuf {
    without_file_scheme(path).into()
}

/// Reports differ on which of the two messages the model gets, so both hold the reason.
pub(super) fn decide(decision: Decision, reason: &str) -> Reply {
    let body = json!({"permission": decision, "user_message": reason, "agent_message": reason});
    match decision {
        Decision::Allow => Reply::json(&json!({"permission": decision})),
        Decision::Ask => Reply::json(&body),
        Decision::Deny => Reply::blocking(&body, reason),
    }
}

pub(super) fn note(event: &Event, note: Note) -> Value {
    match event {
        Event::SessionStart | Event::After(..) => {
            json!({"additional_context": note.context.or(note.message)})
        }
        _ => Value::Null,
    }
}
