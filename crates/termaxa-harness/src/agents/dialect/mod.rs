//! Each agent's payloads and answers, one module each.

mod bridge;
mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod opencode;
mod pi;

use std::path::PathBuf;

use serde_json::Value;

use crate::agents::json::Object;
use crate::answer::{Decision, Note};
use crate::{Agent, Event, Receipt, Reply, Request, ToolUse};

/// A request whose directory may still be relative, or what is wrong with the payload.
type Reading = Result<Request, String>;

/// Finds the dialect and reads the payload. The order matters: most agents imitate Claude Code,
/// so it is what remains when no other's mark is there.
pub(crate) fn read(payload: &Object<'_>) -> Reading {
    let has = |key| payload.has(key);
    let event = payload.string("hook_event_name").unwrap_or_default();
    if has("cursor_version") || has("workspace_roots") || cursor::names(&event) {
        cursor::read(payload, &event)
    } else if has("plugin") && (has("input") || has("event")) {
        opencode::read(payload)
    } else if has("ctx") && has("event") {
        pi::read(payload)
    } else if has("toolName") || has("sessionId") && !has("tool_name") {
        copilot::read(payload)
    } else if gemini::wrote(payload, &event) {
        gemini::read(payload, &event)
    } else if codex::wrote(payload) {
        codex::read(payload, &event)
    } else if has("timestamp") && !has("tool_use_id") && !has("transcript_path") {
        copilot::read_as_claude(payload, &event)
    } else {
        claude::read(payload, &event)
    }
}

pub(crate) fn decide(agent: Agent, decision: Decision, reason: &str) -> Reply {
    match agent {
        Agent::ClaudeCode => claude::decide(decision, reason),
        Agent::Codex => codex::decide(decision, reason),
        Agent::Cursor => cursor::decide(decision, reason),
        Agent::Copilot => copilot::decide(decision, reason),
        Agent::Gemini => gemini::decide(decision, reason),
        Agent::Pi | Agent::OpenCode => bridge::decide(decision, reason),
    }
}

pub(crate) fn note(request: &Request, note: Note) -> Reply {
    let mut body = match request.agent {
        Agent::ClaudeCode | Agent::Codex => claude::note(request, note),
        Agent::Cursor => cursor::note(&request.event, note),
        Agent::Copilot => copilot::note(&request.event, note),
        Agent::Gemini => gemini::note(&request.event, note),
        Agent::Pi | Agent::OpenCode => bridge::note(note),
    };
    match body.as_object_mut() {
        Some(fields) if fields.values().any(|value| !value.is_null()) => {
            fields.retain(|_, value| *value != Value::Null);
            Reply::json(&body)
        }
        _ => Reply::default(),
    }
}

/// A request with the fields that Claude Code named and most others copied.
fn common(agent: Agent, payload: &Object<'_>) -> Request {
    let mut request =
        Request::new(agent, Event::Nothing, payload.first(&["cwd"]).unwrap_or_default());
    request.session = payload.first(&["session_id", "sessionId"]);
    request.call_id = payload.first(&["tool_use_id"]);
    request.transcript = payload.first(&["transcript_path"]).map(PathBuf::from);
    request.approvals_off =
        payload.string("permission_mode").is_some_and(|mode| mode == "bypassPermissions");
    request
}

/// The number that follows the last `label` in `text`.
fn number_after(text: &str, label: &str) -> Option<i32> {
    let (_, rest) = text.rsplit_once(label)?;
    rest.split(|c: char| !c.is_ascii_digit() && c != '-').next()?.parse().ok()
}

impl Request {
    fn with_event(self, event: Event) -> Reading {
        Ok(Self { event, ..self })
    }

    /// Makes this a request about a tool: before it runs, or after it if there is a receipt.
    fn with_tool(
        mut self,
        tool: Option<String>,
        arguments: Option<&str>,
        receipt: Option<Receipt>,
    ) -> Reading {
        let tool = tool.ok_or("it names no tool")?;
        let read = ToolUse::read(self.agent, &tool, arguments.unwrap_or("{}"));
        let Some(used) = read.map_err(|error| error.to_string())? else {
            return self.with_event(Event::Nothing);
        };
        self.cwd.extend(used.workdir);
        self.with_event(match receipt {
            None => Event::Before(used.call),
            Some(receipt) if receipt.background || used.background => {
                Event::After(used.call, Receipt { exit_code: None, background: true, ..receipt })
            }
            Some(receipt) => Event::After(used.call, receipt),
        })
    }

    /// [`Self::with_tool`], for a payload with `tool_name` and `tool_input`.
    fn with_named_tool(self, payload: &Object<'_>, receipt: Option<Receipt>) -> Reading {
        self.with_tool(payload.string("tool_name"), payload.raw("tool_input"), receipt)
    }
}
