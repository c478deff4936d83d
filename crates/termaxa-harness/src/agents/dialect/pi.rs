//! Pi. Its bridge sends the handler's arguments as `event` and `ctx`.

use std::path::PathBuf;

use super::common::{
    Timing, Unrecognised, base_request, ended_with, with_event, with_prompt, with_stop, with_tool,
};
use crate::agents::json::Object;
use crate::{Agent, Asking, Event, Receipt, Request};

pub(super) fn wrote(payload: &Object<'_>) -> bool {
    payload.has("ctx") && payload.has("event")
}

pub(super) fn read(payload: &Object<'_>) -> Result<Request, Unrecognised> {
    let event = payload.object("event");
    let context = payload.object("ctx");
    let mut request = base_request(Agent::Pi, &context);
    request.caller.call_id = event.non_empty("toolCallId");
    request.caller.transcript = context.non_empty("sessionFile").map(PathBuf::from);
    request.caller.asking = asking(&context);

    let timing = match event.string("type").as_deref() {
        Some("tool_call") => Timing::Before,
        Some("tool_result") => Timing::After(receipt(&event)),
        Some("input") if event.says("source", "extension") => {
            return Ok(with_event(request, Event::Prompt { text: None }));
        }
        Some("input") => return Ok(with_prompt(request, event.string("text"))),
        Some("agent_end") => return Ok(with_stop(request)),
        Some("session_start") => return Ok(with_event(request, Event::SessionStart)),
        Some("session_shutdown") => return Ok(with_event(request, Event::SessionEnd)),
        _ => return Ok(with_event(request, Event::Nothing)),
    };
    with_tool(request, event.string("toolName"), event.raw("input"), timing)
}

/// Away from the terminal, Pi's interface is another program, which may answer by itself.
fn asking(context: &Object<'_>) -> Asking {
    if !context.is_true("hasUI") {
        Asking::Impossible
    } else if context.says("mode", "tui") {
        Asking::Person
    } else {
        Asking::Anyone
    }
}

fn receipt(event: &Object<'_>) -> Receipt {
    let mut receipt = ended_with(event.object("structuredContent").integer("exit_code"));
    receipt.failed |= event.is_true("isError");
    receipt
}
