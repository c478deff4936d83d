//! The events for which the hook is registered, in each agent that lists its hooks in JSON.
//!
//! Pi and OpenCode have no such list. Their bridges, under `bridges/`, subscribe in code.

use super::command::IfMissing;
use super::hooks::{HookTable, Shape, Subscription};

/// An agent runs the call when its hook times out, so this is well over the 45 seconds within which
/// the gate answers.
const TIMEOUT_SECONDS: u64 = 60;

/// With no matcher the hook sees every tool, including one that is added or renamed later.
const fn on(event: &'static str) -> Subscription {
    Subscription {
        event,
        matcher: None,
        earlier_matcher: None,
        timeout: TIMEOUT_SECONDS,
        is_essential: true,
        if_missing: IfMissing::Pass,
    }
}

const fn before_call(event: &'static str) -> Subscription {
    Subscription { if_missing: IfMissing::Refuse, ..on(event) }
}

const fn session_start(event: &'static str) -> Subscription {
    Subscription { if_missing: IfMissing::Tell, ..on(event) }
}

/// An event at the start or the end of a turn.
const fn turn(event: &'static str) -> Subscription {
    Subscription { is_essential: false, ..on(event) }
}

impl Subscription {
    /// Gemini counts its timeouts in milliseconds.
    const fn in_milliseconds(self) -> Self {
        Self { timeout: self.timeout * 1000, ..self }
    }

    /// Codex allows no more than three seconds for an event that the user is waiting behind.
    const fn briefly(self) -> Self {
        Self { timeout: 3, ..self }
    }

    /// Narrows one of Cursor's events for any tool, by a JavaScript regular expression.
    const fn matching(self, matcher: &'static str) -> Self {
        let earlier = "Write|Edit|StrReplace|Delete|Read|Grep|WebFetch";
        Self { matcher: Some(matcher), earlier_matcher: Some(earlier), ..self }
    }
}

pub(super) const CLAUDE_CODE: HookTable = HookTable {
    shape: Shape::Grouped,
    timeout_key: "timeout",
    events: &[
        before_call("PreToolUse"),
        on("PostToolUse"),
        on("PostToolUseFailure"),
        session_start("SessionStart"),
        on("SessionEnd"),
        turn("UserPromptSubmit"),
        turn("Stop"),
    ],
    retired_events: &[],
};

pub(super) const CODEX: HookTable = HookTable {
    events: &[
        before_call("PreToolUse"),
        on("PostToolUse"),
        session_start("SessionStart"),
        on("SessionEnd").briefly(),
        turn("UserPromptSubmit"),
        turn("Stop"),
        turn("Interrupt").briefly(),
    ],
    ..CLAUDE_CODE
};

pub(super) const GEMINI: HookTable = HookTable {
    events: &[
        before_call("BeforeTool").in_milliseconds(),
        on("AfterTool").in_milliseconds(),
        session_start("SessionStart").in_milliseconds(),
        on("SessionEnd").in_milliseconds(),
        turn("BeforeAgent").in_milliseconds(),
        turn("AfterAgent").in_milliseconds(),
    ],
    ..CLAUDE_CODE
};

pub(super) const COPILOT: HookTable = HookTable {
    shape: Shape::Flat,
    timeout_key: "timeoutSec",
    events: &[
        before_call("preToolUse"),
        on("postToolUse"),
        on("postToolUseFailure"),
        session_start("sessionStart"),
        on("sessionEnd"),
        turn("userPromptSubmitted"),
        turn("agentStop"),
    ],
    retired_events: &[],
};

pub(super) const VS_CODE: HookTable = HookTable {
    shape: Shape::Flat,
    timeout_key: "timeout",
    events: &[
        before_call("PreToolUse"),
        on("PostToolUse"),
        session_start("SessionStart"),
        turn("UserPromptSubmit"),
        turn("Stop"),
    ],
    retired_events: &[],
};

/// Commands and MCP calls start with events of their own, since only those can show an ask. A
/// command ends with the event for any tool, since only that can tell the model of a loss.
pub(super) const CURSOR: HookTable = HookTable {
    shape: Shape::Flat,
    timeout_key: "timeout",
    events: &[
        before_call("beforeShellExecution"),
        before_call("beforeMCPExecution"),
        on("afterMCPExecution"),
        before_call("preToolUse").matching("^(?!Shell$|MCP:)"),
        on("postToolUse").matching("^(?!MCP:)"),
        on("postToolUseFailure").matching("^(?!MCP:)"),
        session_start("sessionStart"),
        on("sessionEnd"),
        turn("beforeSubmitPrompt"),
        turn("stop"),
    ],
    retired_events: &["afterShellExecution"],
};
