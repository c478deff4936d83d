//! OpenCode. Its bridge sends the handler's arguments as `input` and `output`, or `event`.

use std::path::PathBuf;

use super::Reading;
use crate::agents::json::Object;
use crate::{Agent, Event, Receipt, Request};

pub(super) fn read(payload: &Object<'_>) -> Reading {
    let plugin = payload.object("plugin");
    let directory = plugin.first(&["directory"]).unwrap_or_default();
    let mut request = Request::new(Agent::OpenCode, Event::Nothing, directory);
    // Outside a repository, the worktree is given as `/`.
    request.project_dir = plugin.first(&["worktree"]).filter(|dir| dir != "/").map(PathBuf::from);

    if payload.has("event") {
        let event = payload.object("event");
        request.session = event.object("properties").first(&["sessionID"]);
        return request.with_event(match event.string("type").as_deref() {
            Some("session.created") => Event::SessionStart,
            Some("session.deleted") => Event::SessionEnd,
            _ => Event::Nothing,
        });
    }

    let (input, output) = (payload.object("input"), payload.object("output"));
    request.session = input.first(&["sessionID"]);
    request.call_id = input.first(&["callID"]);
    if !input.has("tool") {
        request.with_event(Event::Nothing)
    } else if output.has("args") || !input.has("args") {
        request.with_tool(input.string("tool"), output.raw("args"), None)
    } else {
        let receipt = Receipt::new(output.object("metadata").integer("exit"), false);
        request.with_tool(input.string("tool"), input.raw("args"), Some(receipt))
    }
}
