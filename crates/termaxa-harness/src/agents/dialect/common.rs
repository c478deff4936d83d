//! What the dialects share.

use std::path::PathBuf;

use serde::Serialize;

use crate::agents::json::Object;
use crate::agents::tool::{ToolUse, UnreadableTool};
use crate::{Agent, Event, Receipt, Request};

/// The most of a prompt that is kept.
const PROMPT_CHARACTERS: usize = 2_000;

/// How a prompt starts when it is the agent's own notice, which has no other mark.
const NOTICE_TAGS: &[&str] =
    &["<task-notification>", "<subagent_notification>", "<system_notification>"];

/// The word that every dialect uses for a decision.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Decision {
    Allow,
    Ask,
    Deny,
}

/// What the gate has to say when it decides nothing.
pub(crate) struct Note {
    /// For the model.
    pub(crate) context: Option<String>,
    /// For the user.
    pub(crate) message: Option<String>,
}

/// What is wrong with a payload. It never holds the call's arguments, which may be secret.
#[derive(Debug, thiserror::Error)]
pub(in crate::agents) enum Unrecognised {
    #[error("it names no tool")]
    NoTool,
    #[error("it has a command but names no tool")]
    CommandWithoutTool,
    #[error("`{event}` has no `{key}`")]
    MissingField { event: String, key: &'static str },
    #[error(transparent)]
    Tool(#[from] UnreadableTool),
}

/// Whether a payload comes before its tool runs, or after.
pub(super) enum Timing {
    Before,
    After(Receipt),
}

/// A request with no event yet, and with the fields that Claude Code named and most others copied.
pub(super) fn base_request(agent: Agent, payload: &Object<'_>) -> Request {
    let cwd = payload.string("cwd").unwrap_or_default();
    let mut request = Request::new(agent, Event::Nothing, cwd);
    request.caller.session = payload.first_non_empty(&["session_id", "sessionId"]);
    request.caller.turn = payload.first_non_empty(&["prompt_id", "turn_id", "generation_id"]);
    request.caller.is_subagent = payload.non_empty("agent_id").is_some();
    request.caller.call_id = payload.non_empty("tool_use_id");
    request.caller.transcript = payload.non_empty("transcript_path").map(PathBuf::from);
    request
}

pub(super) fn with_event(mut request: Request, event: Event) -> Request {
    request.event = event;
    request
}

/// Makes `request` one about a prompt. The text is kept only if it is the user's.
pub(super) fn with_prompt(request: Request, text: Option<String>) -> Request {
    let text = text.unwrap_or_default();
    let is_notice = NOTICE_TAGS.iter().any(|tag| text.trim_start().starts_with(tag));
    if is_notice || request.caller.is_subagent {
        return with_event(request, Event::Prompt { text: None });
    }
    let start = text.chars().take(PROMPT_CHARACTERS).collect();
    with_event(request, Event::Prompt { text: Some(start) })
}

/// Makes `request` one about a stop. A subagent's stop does not end the user's turn.
pub(super) fn with_stop(request: Request) -> Request {
    let event = if request.caller.is_subagent { Event::Nothing } else { Event::Stop };
    with_event(request, event)
}

/// Makes `request` one about a use of `tool`, whose `arguments` are JSON text.
pub(super) fn with_tool(
    mut request: Request,
    tool: Option<String>,
    arguments: Option<&str>,
    timing: Timing,
) -> Result<Request, Unrecognised> {
    let tool = tool.ok_or(Unrecognised::NoTool)?;
    let Some(tool_use) = ToolUse::read(request.agent, &tool, arguments.unwrap_or("{}"))? else {
        return Ok(with_event(request, Event::Nothing));
    };
    if let Some(workdir) = tool_use.workdir {
        request.cwd.push(workdir);
    }
    let event = match timing {
        Timing::Before => Event::Before(tool_use.call),
        Timing::After(mut receipt) => {
            if receipt.background || tool_use.background {
                // Any status that the agent gives is that of the launch, and not of the command.
                receipt.exit_code = None;
                receipt.background = true;
            }
            Event::After(tool_use.call, receipt)
        }
    };
    Ok(with_event(request, event))
}

/// Like [`with_tool`], for a payload that has Claude Code's `tool_name` and `tool_input`.
pub(super) fn with_named_tool(
    request: Request,
    payload: &Object<'_>,
    timing: Timing,
) -> Result<Request, Unrecognised> {
    with_tool(request, payload.string("tool_name"), payload.raw("tool_input"), timing)
}

/// The number that follows the last `label` in `text`.
pub(super) fn number_after(text: &str, label: &str) -> Option<i32> {
    let (_, rest) = text.rsplit_once(label)?;
    let number = rest.split(|c: char| !c.is_ascii_digit() && c != '-').next()?;
    number.parse().ok()
}

/// The receipt of a call that ran in the foreground. Any status but 0 is a failure.
pub(super) fn ended_with(exit_code: Option<i32>) -> Receipt {
    let failed = exit_code.is_some_and(|code| code != 0);
    Receipt { exit_code, failed, ..Receipt::default() }
}
