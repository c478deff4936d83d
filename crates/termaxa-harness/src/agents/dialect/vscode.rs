//! The agent in VS Code's chat, as its documentation describes it.
//!
//! It loads Claude Code's and Copilot's hook files as well as its own, and sends all of them Claude
//! Code's events with its own tools.

use super::claude;
use super::common::{Decision, Unrecognised, base_request};
use crate::agents::json::Object;
use crate::{Agent, Asking, Receipt, Reply, Request};

/// Of the agents that send a time, it alone gives its calls an id. Its other events are known by
/// the folder of their transcript, or by the camel case that its first releases used.
pub(super) fn wrote(payload: &Object<'_>) -> bool {
    if !payload.has("timestamp") || payload.has("prompt_id") || payload.has("turn_id") {
        return false;
    }
    let transcript = payload.string("transcript_path").unwrap_or_default();
    let folder = transcript.rsplit(['/', '\\']).nth(1);
    payload.has("tool_use_id") || payload.has("hookEventName") || folder == Some("transcripts")
}

pub(super) fn read(payload: &Object<'_>, event: &str) -> Result<Request, Unrecognised> {
    let mut request = base_request(Agent::VsCode, payload);
    // No payload says whether the session approves everything by itself.
    request.caller.asking = Asking::Anyone;
    claude::read_event(request, payload, event, |_| Receipt::default())
}

/// Its terminal keeps a directory that no payload gives, so no call is known well enough to skip
/// the user's own prompt.
pub(super) fn decide(decision: Decision, reason: &str) -> Reply {
    match decision {
        Decision::Allow => Reply::default(),
        Decision::Ask | Decision::Deny => Reply::json(&claude::decision_body(decision, reason)),
    }
}
