//! OpenCode. Its bridge sends the handler's arguments: `input` and `output` for a tool or a
//! prompt, and `event` for a session.

use std::path::PathBuf;

use super::common::{
    Timing, Unrecognised, ended_with, with_event, with_prompt, with_stop, with_tool,
};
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

    // A subagent has a session of its own, so the bridge adds the one that the user started.
    let root_session = plugin.non_empty("rootSession");
    request.caller.is_subagent = root_session.is_some();

    if payload.has("event") {
        return Ok(read_session_event(request, &payload.object("event")));
    }
    let input = payload.object("input");
    let output = payload.object("output");
    request.caller.session = root_session.or_else(|| input.non_empty("sessionID"));
    if output.has("parts") {
        Ok(read_prompt(request, &output))
    } else {
        read_tool_event(request, &input, &output)
    }
}

fn read_session_event(mut request: Request, event: &Object<'_>) -> Request {
    request.caller.session = event.object("properties").non_empty("sessionID");
    match event.string("type").as_deref() {
        Some("session.created") => with_event(request, Event::SessionStart),
        Some("session.deleted") => with_event(request, Event::SessionEnd),
        Some("session.idle") => with_stop(request),
        _ => request,
    }
}

/// The parts that OpenCode itself adds to a message are marked as synthetic.
fn read_prompt(request: Request, message: &Object<'_>) -> Request {
    let parts = message.objects("parts");
    match parts.iter().find(|part| !part.is_true("synthetic")) {
        Some(part) => with_prompt(request, part.string("text")),
        None => with_event(request, Event::Prompt { text: None }),
    }
}

fn read_tool_event(
    mut request: Request,
    input: &Object<'_>,
    output: &Object<'_>,
) -> Result<Request, Unrecognised> {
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
