//! The reply of a hook that could not get the gate's answer.

use super::dialect::{self, Decision};
use super::json::{self, Object};
use crate::Reply;
use crate::answer::signed;

/// Events at which a refusal would block the user's prompt, or send the agent back to work.
const TURN_EVENTS: &[&str] = &[
    "UserPromptSubmit",
    "Stop",
    "StopFailure",
    "SubagentStop",
    "Interrupt",
    "BeforeAgent",
    "AfterAgent",
    "beforeSubmitPrompt",
    "stop",
];
/// These give such an event away when its name is missing, or lies beyond a cut.
const TURN_KEYS: &[&str] = &["prompt", "prompt_response", "last_assistant_message", "stopReason"];
const CALL_KEYS: &[&str] = &["tool_name", "tool_input", "toolName", "toolArgs", "command"];

impl Reply {
    /// The reply to a payload that could not be judged, and may be cut short or damaged.
    ///
    /// It is a refusal, since an agent runs the call when its hook merely fails. At a prompt or a
    /// stop it is silence.
    pub fn for_failure(payload: &[u8], reason: &str) -> Self {
        let text = json::decode(payload);
        let payload = Object::parse_start(&text);
        if is_prompt_or_stop(&payload) {
            return dialect::silence(dialect::author(&payload));
        }
        dialect::decide(dialect::author(&payload), Decision::Deny, &signed(reason))
    }
}

fn is_prompt_or_stop(payload: &Object<'_>) -> bool {
    if TURN_EVENTS.contains(&dialect::event_name(payload).as_str()) {
        return true;
    }
    TURN_KEYS.iter().any(|key| payload.names(key))
        && !CALL_KEYS.iter().any(|key| payload.names(key))
}
