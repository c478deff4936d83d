//! Copilot CLI, through its own hook files and through a project's `.claude/` settings.

use serde_json::{Value, json};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use super::{Reading, claude, common, number_after};
use crate::agents::json::Object;
use crate::answer::{Decision, Note};
use crate::{Agent, Asking, Event, Receipt, Reply, Request};

/// Its own payloads name no event, so the fields have to tell.
pub(super) fn read(payload: &Object<'_>) -> Reading {
    let request = start(payload);
    if payload.has("hookName") && !payload.has("toolArgs") {
        request.with_event(Event::Nothing)
    } else if payload.has("toolName") {
        let ended = payload.has("toolResult") || payload.has("error");
        let receipt = ended.then(|| receipt(payload));
        request.with_tool(payload.string("toolName"), payload.raw("toolArgs"), receipt)
    } else if payload.has("source") {
        request.with_event(Event::SessionStart)
    } else if payload.has("reason") {
        request.with_event(Event::SessionEnd)
    } else if ["prompt", "stopReason", "error"].iter().any(|key| payload.has(key)) {
        request.with_event(Event::Nothing)
    } else {
        Err("it names no tool".into())
    }
}

pub(super) fn read_as_claude(payload: &Object<'_>, event: &str) -> Reading {
    claude::read_event(start(payload), payload, event, || receipt(payload))
}

fn start(payload: &Object<'_>) -> Request {
    let mut request = common(Agent::Copilot, payload);
    request.asking = Asking::Person;
    request.delivery = milliseconds(payload);
    request
}

/// Every hook gets the same instant for one event, as a number or as a date.
fn milliseconds(payload: &Object<'_>) -> Option<String> {
    let Some(date) = payload.string("timestamp") else {
        return payload.raw("timestamp").map(str::to_owned);
    };
    let instant = OffsetDateTime::parse(&date, &Rfc3339).ok()?;
    Some((instant.unix_timestamp_nanos() / 1_000_000).to_string())
}

fn receipt(payload: &Object<'_>) -> Receipt {
    let result =
        payload.object(if payload.has("toolResult") { "toolResult" } else { "tool_result" });
    let kind = result.first(&["resultType", "result_type"]);
    let text = result.first(&["textResultForLlm", "text_result_for_llm"]).unwrap_or_default();
    let trailer = text.lines().next_back().filter(|line| line.starts_with('<')).unwrap_or_default();
    let failed = payload.has("error") || kind.is_some_and(|kind| kind != "success");
    Receipt {
        background: trailer.contains("still running"),
        ..Receipt::new(number_after(trailer, "with exit code "), failed)
    }
}

pub(super) fn decide(decision: Decision, reason: &str) -> Reply {
    Reply::json(&json!({"permissionDecision": decision, "permissionDecisionReason": reason}))
}

/// It shows a hook's words only to the model, which is left to pass a message on.
pub(super) fn note(event: &Event, note: Note) -> Value {
    match event {
        Event::SessionStart | Event::After(..) => {
            json!({"additionalContext": note.context.or(note.message)})
        }
        _ => Value::Null,
    }
}
