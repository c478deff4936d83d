//! Cursor, from its documentation: the events for one kind of action, and the later ones for any tool.

use std::path::PathBuf;

use serde_json::{Value, json};
use termaxa_parse::Call;

use super::{Reading, common};
use crate::agents::json::Object;
use crate::answer::{Decision, Note};
use crate::{Agent, Asking, Event, Receipt, Reply};

/// Whether only Cursor has an event of this name.
pub(super) fn names(event: &str) -> bool {
    event.ends_with("ShellExecution") || event.ends_with("MCPExecution")
}

pub(super) fn read(payload: &Object<'_>, event: &str) -> Reading {
    let mut request = common(Agent::Cursor, payload);
    let root = payload.strings("workspace_roots").and_then(|roots| roots.into_iter().next());
    request.project_dir = root.as_deref().map(native);
    request.cwd = request.project_dir.clone().unwrap_or_default();
    request.cwd.extend(payload.first(&["cwd"]).as_deref().map(native));
    request.session = payload.first(&["conversation_id"]).or(request.session);
    // Only these hold for an ask, and there Auto-review may answer in the user's place.
    if matches!(event, "beforeShellExecution" | "beforeMCPExecution") {
        request.asking = Asking::Anyone;
    }

    let field = |key| payload.string(key).ok_or_else(|| format!("`{event}` has no `{key}`"));
    let ended = |call| Event::After(call, Receipt::default());
    let event = match event {
        "beforeShellExecution" => Event::Before(Call::shell(field("command")?)),
        "afterShellExecution" => ended(Call::shell(field("command")?)),
        "beforeMCPExecution" => Event::Before(Call::Mcp { name: field("tool_name")? }),
        "afterMCPExecution" => ended(Call::Mcp { name: field("tool_name")? }),
        "beforeReadFile" => Event::Before(Call::Read { path: field("file_path")? }),
        "afterFileEdit" => ended(Call::Edit { path: field("file_path")? }),
        "sessionStart" => Event::SessionStart,
        "sessionEnd" => Event::SessionEnd,
        "postToolUse" | "postToolUseFailure" | "PostToolUse" => {
            let output = payload.string("tool_output").unwrap_or_default();
            let code = Object::parse(&output).and_then(|output| output.integer("exitCode"));
            let receipt = Receipt::new(code, event == "postToolUseFailure");
            return request.with_named_tool(payload, Some(receipt));
        }
        _ if payload.has("tool_name") => return request.with_named_tool(payload, None),
        _ if payload.has("command") => return Err("it has a command but names no tool".into()),
        _ => Event::Nothing,
    };
    request.with_event(event)
}

/// On Windows a root is written `/C:/…`.
fn native(path: &str) -> PathBuf {
    match path.as_bytes() {
        [b'/', b'A'..=b'Z' | b'a'..=b'z', b':', ..] if cfg!(windows) => path[1..].into(),
        _ => path.into(),
    }
}

/// Reports differ on which message the model gets, so both hold the reason.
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
