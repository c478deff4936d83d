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

use serde_json::Value;

use self::common::Unrecognised;
pub(super) use self::common::{Decision, Note};
use super::json::Object;
use crate::{Agent, Reply, Request};

/// Finds the dialect and reads the payload. The request's directory may still be relative.
///
/// The order matters. Most agents imitate Claude Code, so a payload is Claude Code's only when no
/// other agent's mark is on it.
pub(super) fn read(payload: &Object<'_>) -> Result<Request, Unrecognised> {
    let event = payload.string("hook_event_name").unwrap_or_default();
    if cursor::wrote(payload, &event) {
        cursor::read(payload, &event)
    } else if opencode::wrote(payload) {
        opencode::read(payload)
    } else if pi::wrote(payload) {
        pi::read(payload)
    } else if copilot::wrote(payload) {
        copilot::read(payload)
    } else if gemini::wrote(payload, &event) {
        gemini::read(payload, &event)
    } else if codex::wrote(payload) {
        codex::read(payload, &event)
    } else if copilot::wrote_as_claude(payload) {
        copilot::read_as_claude(payload, &event)
    } else {
        claude::read(payload, &event)
    }
}

pub(super) fn decide(agent: Agent, decision: Decision, reason: &str) -> Reply {
    match agent {
        Agent::ClaudeCode => claude::decide(decision, reason),
        Agent::Codex => codex::decide(decision, reason),
        Agent::Cursor => cursor::decide(decision, reason),
        Agent::Copilot => copilot::decide(decision, reason),
        Agent::Gemini => gemini::decide(decision, reason),
        Agent::Pi | Agent::OpenCode => bridge::decide(decision, reason),
    }
}

pub(super) fn note(request: &Request, note: Note) -> Reply {
    let body = match request.agent {
        Agent::ClaudeCode | Agent::Codex => claude::note(request, note),
        Agent::Cursor => cursor::note(&request.event, note),
        Agent::Copilot => copilot::note(&request.event, note),
        Agent::Gemini => gemini::note(&request.event, note),
        Agent::Pi | Agent::OpenCode => bridge::note(note),
    };
    // A dialect gives null for whatever it has no channel or no words for.
    let Value::Object(mut fields) = body else {
        return Reply::default();
    };
    fields.retain(|_, value| !value.is_null());
    if fields.is_empty() {
        return Reply::default();
    }
    Reply::json(&Value::Object(fields))
}
