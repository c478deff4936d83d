//! Each agent's payloads and answers, one module each.
//!
//! A module has `read`, which turns a payload into a [`Request`], `decide`, which words an allow,
//! an ask or a deny, and `note`, which words what is said beside silence. One hook command serves
//! every agent, so nothing but the payload's own shape tells whose it is.

mod bridge;
mod claude;
mod codex;
mod common;
mod copilot;
mod cursor;
mod gemini;
mod opencode;
mod pi;
mod vscode;

use serde_json::{Value, json};

use self::common::Unrecognised;
pub(super) use self::common::{Decision, Note};
use super::json::Object;
use crate::{Agent, Reply, Request};

/// Whose dialect a payload is in.
///
/// The order matters. Most agents imitate Claude Code, so a payload is Claude Code's only when no
/// other agent's mark is on it.
pub(super) fn author(payload: &Object<'_>) -> Agent {
    let event = event_name(payload);
    if cursor::wrote(payload, &event) {
        Agent::Cursor
    } else if opencode::wrote(payload) {
        Agent::OpenCode
    } else if pi::wrote(payload) {
        Agent::Pi
    } else if vscode::wrote(payload) {
        Agent::VsCode
    } else if copilot::wrote(payload) {
        Agent::Copilot
    } else if gemini::wrote(payload, &event) {
        Agent::Gemini
    } else if codex::wrote(payload) {
        Agent::Codex
    } else {
        Agent::ClaudeCode
    }
}

/// Reads a payload in its author's dialect. The request's directory may still be relative.
pub(super) fn read(payload: &Object<'_>) -> Result<Request, Unrecognised> {
    let event = event_name(payload);
    match author(payload) {
        Agent::ClaudeCode if copilot::wrote_as_claude(payload) => {
            copilot::read_as_claude(payload, &event)
        }
        Agent::ClaudeCode => claude::read(payload, &event),
        Agent::Codex => codex::read(payload, &event),
        Agent::Cursor => cursor::read(payload, &event),
        Agent::Copilot => copilot::read(payload),
        Agent::Gemini => gemini::read(payload, &event),
        Agent::Pi => pi::read(payload),
        Agent::OpenCode => opencode::read(payload),
        Agent::VsCode => vscode::read(payload, &event),
    }
}

pub(super) fn event_name(payload: &Object<'_>) -> String {
    payload.first_non_empty(&["hook_event_name", "hookEventName"]).unwrap_or_default()
}

pub(super) fn decide(agent: Agent, decision: Decision, reason: &str) -> Reply {
    let mut reply = match agent {
        Agent::ClaudeCode => claude::decide(decision, reason),
        Agent::Codex => codex::decide(decision, reason),
        Agent::Cursor => cursor::decide(decision, reason),
        Agent::Copilot => copilot::decide(decision, reason),
        Agent::Gemini => gemini::decide(decision, reason),
        Agent::VsCode => vscode::decide(decision, reason),
        Agent::Pi | Agent::OpenCode => bridge::decide(decision, reason),
    };
    if decision != Decision::Allow {
        reply.objection = Some(reason.to_owned());
    }
    reply
}

pub(super) fn note(request: &Request, note: Note) -> Reply {
    let body = match request.agent {
        Agent::ClaudeCode | Agent::Codex | Agent::VsCode => claude::note(request, note),
        Agent::Cursor => cursor::note(&request.event, note),
        Agent::Copilot => copilot::note(&request.event, note),
        Agent::Gemini => gemini::note(&request.event, note),
        Agent::Pi | Agent::OpenCode => bridge::note(note),
    };
    // A dialect gives null for whatever it has no channel or no words for.
    let Value::Object(mut fields) = body else {
        return silence(request.agent);
    };
    fields.retain(|_, value| !value.is_null());
    if fields.is_empty() {
        return silence(request.agent);
    }
    Reply::json(&Value::Object(fields))
}

/// The reply that leaves an agent to go on as if there were no hook.
pub(super) fn silence(agent: Agent) -> Reply {
    match agent {
        // Some versions of Cursor take no output for invalid JSON, and block the call.
        Agent::Cursor => Reply::json(&json!({})),
        _ => Reply::default(),
    }
}
