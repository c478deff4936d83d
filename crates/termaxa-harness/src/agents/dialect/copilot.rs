//! Copilot CLI. It speaks its own dialect to the hooks in its own files, and imitates Claude Code
//! for those in a project's `.claude/` settings.

use serde_json::{Value, json};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use super::claude;
use super::common::{
    Decision, Note, Timing, Unrecognised, base_request, ended_with, number_after, with_event,
    with_prompt, with_stop, with_tool,
};
use crate::agents::json::Object;
use crate::{Agent, Asking, Event, Receipt, Reply, Request};

/// Its own dialect is the one with keys in camel case.
pub(super) fn wrote(payload: &Object<'_>) -> bool {
    payload.has("toolName") || (payload.has("sessionId") && !payload.has("tool_name"))
}

/// Its imitation adds a time. It has no call id, and no transcript but its own log of events.
pub(super) fn wrote_as_claude(payload: &Object<'_>) -> bool {
    let transcript = payload.string("transcript_path");
    let has_other_transcript = transcript.is_some_and(|path| !path.ends_with("events.jsonl"));
    payload.has("timestamp") && !payload.has("tool_use_id") && !has_other_transcript
}

/// Its own payloads name no event, so the fields have to tell.
pub(super) fn read(payload: &Object<'_>) -> Result<Request, Unrecognised> {
    let request = copilot_request(payload);
    if payload.has("hookName") && !payload.has("toolArgs") {
        Ok(with_event(request, Event::Nothing))
    } else if payload.has("toolName") {
        let timing = if payload.has("toolResult") || payload.has("error") {
            Timing::After(receipt(payload))
        } else {
            Timing::Before
        };
        with_tool(request, payload.string("toolName"), payload.raw("toolArgs"), timing)
    } else if payload.has("prompt") {
        Ok(with_prompt(request, payload.string("prompt")))
    } else if payload.has("stopReason") && !payload.has("agentName") {
        Ok(with_stop(request))
    } else if payload.has("source") {
        Ok(with_event(request, Event::SessionStart))
    } else if payload.has("reason") {
        Ok(with_event(request, Event::SessionEnd))
    } else if payload.has("agentName") || payload.has("error") {
        Ok(with_event(request, Event::Nothing))
    } else {
        Err(Unrecognised::NoTool)
    }
}

pub(super) fn read_as_claude(payload: &Object<'_>, event: &str) -> Result<Request, Unrecognised> {
    claude::read_event(copilot_request(payload), payload, event, receipt)
}

fn copilot_request(payload: &Object<'_>) -> Request {
    let mut request = base_request(Agent::Copilot, payload);
    request.caller.asking = Asking::Person;
    // Calls have no id, but every hook gets the same instant for one event.
    request.caller.delivery = timestamp_in_milliseconds(payload);
    request
}

/// The time is a number in Copilot's own dialect, and a date in its imitation.
fn timestamp_in_milliseconds(payload: &Object<'_>) -> Option<String> {
    let Some(date) = payload.string("timestamp") else {
        return payload.raw("timestamp").map(str::to_owned);
    };
    let instant = OffsetDateTime::parse(&date, &Rfc3339).ok()?;
    Some((instant.unix_timestamp_nanos() / 1_000_000).to_string())
}

/// A command's status is in the last line of the text for the model, between angle brackets.
fn receipt(payload: &Object<'_>) -> Receipt {
    let result_key = if payload.has("toolResult") { "toolResult" } else { "tool_result" };
    let result = payload.object(result_key);
    let result_type = result.first_non_empty(&["resultType", "result_type"]);
    let text = result.first_non_empty(&["textResultForLlm", "text_result_for_llm"]);
    let last_line = text.as_deref().and_then(|text| text.lines().next_back());
    let trailer = last_line.filter(|line| line.starts_with('<')).unwrap_or_default();

    let mut receipt = ended_with(number_after(trailer, "with exit code "));
    if payload.has("error") || result_type.is_some_and(|kind| kind != "success") {
        receipt.failed = true;
    }
    receipt.background = trailer.contains("still running");
    receipt
}

pub(super) fn decide(decision: Decision, reason: &str) -> Reply {
    Reply::json(&json!({"permissionDecision": decision, "permissionDecisionReason": reason}))
}

/// It shows a hook's words only to the model, so a message for the user goes there too.
pub(super) fn note(event: &Event, note: Note) -> Value {
    match event {
        Event::SessionStart | Event::Prompt { .. } | Event::After(..) => {
            json!({"additionalContext": note.context.or(note.message)})
        }
        _ => Value::Null,
    }
}
