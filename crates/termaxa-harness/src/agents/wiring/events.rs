//! The events for which the hook is registered, in each agent that lists its hooks in JSON.
//!
//! Pi and OpenCode have no such list. Their bridges, under `bridges/`, subscribe in code.

use super::hooks::{HookTable, Shape, Subscription};

/// An agent runs the call when its hook times out, so this is well over the 45 seconds within which
/// the gate answers.
const TIMEOUT_SECONDS: u64 = 60;

/// With no matcher the hook sees every tool, including one that is added or renamed later.
const fn on(event: &'static str) -> Subscription {
    Subscription { event, matcher: None, timeout: TIMEOUT_SECONDS, is_essential: true }
}

/// An event at the start or the end of a turn.
const fn for_turns(subscription: Subscription) -> Subscription {
    Subscription { is_essential: false, ..subscription }
}

/// Codex allows no more than three seconds for an event that the user is waiting behind.
const fn briefly(event: &'static str) -> Subscription {
    Subscription { timeout: 3, ..on(event) }
}

/// Gemini counts its timeouts in milliseconds.
const fn in_milliseconds(event: &'static str) -> Subscription {
    Subscription { timeout: TIMEOUT_SECONDS * 1000, ..on(event) }
}

/// Cursor's commands and MCP calls have events of their own, where an ask is shown. So its event
/// for any tool is wanted only for the rest.
const fn for_file_tools(event: &'static str) -> Subscription {
    Subscription { matcher: Some("Write|Edit|StrReplace|Delete|Read|Grep|WebFetch"), ..on(event) }
}

pub(super) const CLAUDE_CODE: HookTable = HookTable {
    shape: Shape::Grouped,
    timeout_key: "timeout",
    events: &[
        on("PreToolUse"),
        on("PostToolUse"),
        on("PostToolUseFailure"),
        on("SessionStart"),
        on("SessionEnd"),
        for_turns(on("UserPromptSubmit")),
        for_turns(on("Stop")),
    ],
};

pub(super) const CODEX: HookTable = HookTable {
    events: &[
        on("PreToolUse"),
        on("PostToolUse"),
        on("SessionStart"),
        briefly("SessionEnd"),
        for_turns(on("UserPromptSubmit")),
        for_turns(on("Stop")),
        for_turns(briefly("Interrupt")),
    ],
    ..CLAUDE_CODE
};

pub(super) const GEMINI: HookTable = HookTable {
    events: &[
        in_milliseconds("BeforeTool"),
        in_milliseconds("AfterTool"),
        in_milliseconds("SessionStart"),
        in_milliseconds("SessionEnd"),
        for_turns(in_milliseconds("BeforeAgent")),
        for_turns(in_milliseconds("AfterAgent")),
    ],
    ..CLAUDE_CODE
};

pub(super) const COPILOT: HookTable = HookTable {
    shape: Shape::Flat,
    timeout_key: "timeoutSec",
    events: &[
        on("preToolUse"),
        on("postToolUse"),
        on("postToolUseFailure"),
        on("sessionStart"),
        on("sessionEnd"),
        for_turns(on("userPromptSubmitted")),
        for_turns(on("agentStop")),
    ],
};

pub(super) const CURSOR: HookTable = HookTable {
    shape: Shape::Flat,
    timeout_key: "timeout",
    events: &[
        on("beforeShellExecution"),
        on("afterShellExecution"),
        on("beforeMCPExecution"),
        on("afterMCPExecution"),
        for_file_tools("preToolUse"),
        for_file_tools("postToolUse"),
        for_file_tools("postToolUseFailure"),
        on("sessionStart"),
        on("sessionEnd"),
        for_turns(on("beforeSubmitPrompt")),
        for_turns(on("stop")),
    ],
};
