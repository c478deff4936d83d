//! Codex CLI. It takes any decision but a deny for a broken hook, and then runs the call.

use std::path::PathBuf;

use termaxa_parse::{Call, Tool, ToolAction};

use super::claude;
use super::common::{Decision, Unrecognised, base_request, ended_with, number_after};
use crate::agents::json::Object;
use crate::{Agent, Event, Receipt, Reply, Request};

pub(super) fn wrote(payload: &Object<'_>) -> bool {
    if payload.has("turn_id") {
        return true;
    }
    // A session event has no turn, and differs from Claude Code's only in the transcript's name.
    let transcript = payload.string("transcript_path").unwrap_or_default();
    let file_name = transcript.rsplit(['/', '\\']).next().unwrap_or_default();
    file_name.starts_with("rollout-")
}

pub(super) fn read(payload: &Object<'_>, event: &str) -> Result<Request, Unrecognised> {
    let mut request = base_request(Agent::Codex, payload);
    request.project_dir = payload.non_empty("workspace_cwd").map(PathBuf::from);
    // A review of a recorded call runs nothing, and no end of it is ever reported.
    if payload.is_true("review_only") {
        return Ok(request);
    }
    let mut request = claude::read_event(request, payload, event, receipt)?;
    if payload.is_true("tool_target_is_remote")
        && let Event::Before(call) | Event::After(call, _) = &mut request.event
    {
        move_to_remote_host(call, payload.string("tool_name").unwrap_or_default());
    }
    Ok(request)
}

/// Files of the same names on this machine must be neither previewed nor taken for a backup.
fn move_to_remote_host(call: &mut Call, tool_name: String) {
    let action = match call {
        Call::Shell { command, shell } => {
            ToolAction::Command { text: command.clone(), shell: *shell }
        }
        Call::Patch { text } => ToolAction::Patch(text.clone()),
        _ => return,
    };
    let mut tool = Tool::new(tool_name, vec![action]);
    tool.host = Some("a remote environment".into());
    *call = Call::Tool(tool);
}

/// Only a patch reports its status. A command's response is nothing but its output.
fn receipt(payload: &Object<'_>) -> Receipt {
    if !payload.says("tool_name", "apply_patch") {
        return ended_with(None);
    }
    let response = payload.string("tool_response").unwrap_or_default();
    let first_line = response.lines().next().unwrap_or_default();
    ended_with(number_after(first_line, "Exit code: "))
}

pub(super) fn decide(decision: Decision, reason: &str) -> Reply {
    match decision {
        Decision::Allow => Reply::default(),
        Decision::Ask | Decision::Deny => {
            Reply::json(&claude::decision_body(Decision::Deny, reason))
        }
    }
}
