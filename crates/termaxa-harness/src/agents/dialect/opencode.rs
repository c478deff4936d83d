//! OpenCode. Its bridge sends the handler's arguments: `input` and `output` for a tool, and `event`
//! for a session.

use std::path::PathBuf;

use super::common::{Timing, Unrecognised, ended_with, with_event, with_tool};
use crate::agents::json::Object;
use crate::{Agent, Event, Request};

pub(super) fn wrote(payload: &Object<'_>) -> bool {
    payload.has("plugin") && (payload.has("input") || payload.has("event"))
}

pub(super) fn read(payload: &Object<'_>) -> Result<Request, Unrecognised> {
    let plugin = payload.object("plugin");
    let directory = plugin.string("directory").unwrap_or_default();
    let mut request = Request::new(Agent::OpenCode, Event::Nothing, directory);
    // Outside a repository, the worktree is given as `/`.
    request.project_dir = plugin.non_empty("worktree").filter(|dir| dir != "/").map(PathBuf::from);

    if payload.has("event") {
        Ok(read_session_event(request, &payload.object("event")))
    } else {
        read_tool_event(request, &payload.object("input"), &payload.object("output"))
    }
}

fn read_session_event(mut request: Request, event: &Object<'_>) -> Request {
    request.caller.session = event.object("properties").non_empty("sessionID");
    request.event = match event.string("type").as_deref() {
        Some("session.created") => Event::SessionStart,
        Some("session.deleted") => Event::SessionEnd,
        _ => Event::Nothing,
    };
    request
}

fn read_tool_event(
    mut request: Request,
    input: &Object<'_>,
    output: &Object<'_>,
) -> Result<Request, Unrecognised> {
    request.caller.session = input.non_empty("sessionID");
    request.caller.call_id = input.non_empty("callID");
    if !input.has("tool") {
        return Ok(with_event(request, Event::Nothing));
    }
    // Before a call its arguments are in `output`, where a plugin may change them. Afterwards they
    // are in `input`.
    let has_run = input.has("args") && !output.has("args");
    if has_run {
        let receipt = ended_with(output.object("metadata").integer("exit"));
        with_tool(request, input.string("tool"), input.raw("args"), Timing::After(receipt))
    } else {
        with_tool(request, input.string("tool"), output.raw("args"), Timing::Before)
    }
}
