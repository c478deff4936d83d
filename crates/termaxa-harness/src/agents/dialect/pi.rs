//! Pi. Its bridge sends the handler's arguments as `event` and `ctx`.

use std::path::PathBuf;

use super::{Reading, common};
use crate::agents::json::Object;
use crate::{Agent, Asking, Event, Receipt};

pub(super) fn read(payload: &Object<'_>) -> Reading {
    let (event, context) = (payload.object("event"), payload.object("ctx"));
    let mut request = common(Agent::Pi, &context);
    request.call_id = event.first(&["toolCallId"]);
    request.transcript = context.first(&["sessionFile"]).map(PathBuf::from);
    request.asking = match context.string("mode").as_deref() {
        _ if !context.is_true("hasUI") => Asking::Impossible,
        Some("tui") => Asking::Person,
        _ => Asking::Anyone,
    };
    let receipt = match event.string("type").as_deref() {
        Some("tool_call") => None,
        Some("tool_result") => {
            let code = event.object("structuredContent").integer("exit_code");
            Some(Receipt::new(code, event.is_true("isError")))
        }
        Some("session_start") => return request.with_event(Event::SessionStart),
        Some("session_shutdown") => return request.with_event(Event::SessionEnd),
        _ => return request.with_event(Event::Nothing),
    };
    request.with_tool(event.string("toolName"), event.raw("input"), receipt)
}
