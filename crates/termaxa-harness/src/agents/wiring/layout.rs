//! Where each agent keeps its hooks, and in what form.

use std::path::PathBuf;

use super::bridge::{self, Bridge};
use super::hooks::{Shape, Subscription, Table};
use super::{Scope, Site};
use crate::Agent;

/// How a file registers the hook.
#[derive(Clone, Copy)]
pub(super) enum Format {
    Hooks(&'static Table),
    Bridge(&'static Bridge),
}

/// A timeout passes the call, so this is well over the 45 seconds within which the gate answers.
const SECONDS: u64 = 60;

/// With no matcher the hook sees every tool, including one that is added or renamed later.
const fn on(event: &'static str) -> Subscription {
    Subscription { event, matcher: None, timeout: SECONDS }
}

const fn in_milliseconds(event: &'static str) -> Subscription {
    Subscription { timeout: SECONDS * 1000, ..on(event) }
}

/// Cursor's commands and MCP calls have events of their own, where an ask is shown.
const fn for_file_tools(event: &'static str) -> Subscription {
    Subscription { matcher: Some("Write|Edit|StrReplace|Delete|Read|Grep|WebFetch"), ..on(event) }
}

const CLAUDE_CODE: Table = Table {
    shape: Shape::Grouped,
    timeout_key: "timeout",
    events: &[
        on("PreToolUse"),
        on("PostToolUse"),
        on("PostToolUseFailure"),
        on("SessionStart"),
        on("SessionEnd"),
    ],
};

const CODEX: Table = Table {
    events: &[
        on("PreToolUse"),
        on("PostToolUse"),
        on("SessionStart"),
        // Codex allows no more here.
        Subscription { timeout: 3, ..on("SessionEnd") },
    ],
    ..CLAUDE_CODE
};

const GEMINI: Table = Table {
    events: &[
        in_milliseconds("BeforeTool"),
        in_milliseconds("AfterTool"),
        in_milliseconds("SessionStart"),
        in_milliseconds("SessionEnd"),
    ],
    ..CLAUDE_CODE
};

const COPILOT: Table = Table {
    shape: Shape::Flat,
    timeout_key: "timeoutSec",
    events: &[
        on("preToolUse"),
        on("postToolUse"),
        on("postToolUseFailure"),
        on("sessionStart"),
        on("sessionEnd"),
    ],
};

const CURSOR: Table = Table {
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
    ],
};

pub(super) fn format(agent: Agent) -> Format {
    match agent {
        Agent::ClaudeCode => Format::Hooks(&CLAUDE_CODE),
        Agent::Codex => Format::Hooks(&CODEX),
        Agent::Cursor => Format::Hooks(&CURSOR),
        Agent::Copilot => Format::Hooks(&COPILOT),
        Agent::Gemini => Format::Hooks(&GEMINI),
        Agent::Pi => Format::Bridge(&bridge::PI),
        Agent::OpenCode => Format::Bridge(&bridge::OPENCODE),
    }
}

impl Site {
    /// The files that hold the hook.
    pub(super) fn files(&self, agent: Agent, scope: Scope) -> Vec<PathBuf> {
        let (in_project, file) = match agent {
            Agent::ClaudeCode => (".claude", "settings.json"),
            Agent::Codex => (".codex", "hooks.json"),
            Agent::Cursor => (".cursor", "hooks.json"),
            Agent::Copilot => (".github", "hooks/hooks.json"),
            Agent::Gemini => (".gemini", "settings.json"),
            Agent::Pi => (".pi", "extensions/termaxa.ts"),
            Agent::OpenCode => (".opencode", "plugins/termaxa.ts"),
        };
        let folder = match scope {
            Scope::Project => self.project.join(in_project),
            Scope::User => self.user_folder(agent),
        };
        let mut files = vec![folder.join(file)];
        // Started in a subdirectory, Claude Code reads only the local file. Started at the root it
        // reads both, and runs an identical command once.
        if (agent, scope) == (Agent::ClaudeCode, Scope::Project) {
            files.push(folder.join("settings.local.json"));
        }
        files
    }

    /// The folder of the user's own configuration for an agent.
    pub(super) fn user_folder(&self, agent: Agent) -> PathBuf {
        let folder = |variable, default| {
            self.variable(variable).map_or_else(|| self.home.join(default), PathBuf::from)
        };
        match agent {
            Agent::ClaudeCode => folder("CLAUDE_CONFIG_DIR", ".claude"),
            Agent::Codex => folder("CODEX_HOME", ".codex"),
            Agent::Cursor => self.home.join(".cursor"),
            Agent::Copilot => folder("COPILOT_HOME", ".copilot"),
            Agent::Gemini => folder("GEMINI_CLI_HOME", "").join(".gemini"),
            Agent::Pi => folder("PI_CODING_AGENT_DIR", ".pi/agent"),
            Agent::OpenCode => folder("XDG_CONFIG_HOME", ".config").join("opencode"),
        }
    }

    /// Whether the project holds configuration for the agent.
    pub(super) fn is_used(&self, agent: Agent) -> bool {
        let marks: &[&str] = match agent {
            Agent::ClaudeCode => &[".claude", "CLAUDE.md"],
            Agent::Codex => &[".codex"],
            Agent::Cursor => &[".cursor", ".cursorrules"],
            Agent::Copilot => &[".github/hooks", ".github/copilot-instructions.md"],
            Agent::Gemini => &[".gemini", "GEMINI.md"],
            Agent::Pi => &[".pi"],
            Agent::OpenCode => &[".opencode", "opencode.json", "opencode.jsonc"],
        };
        marks.iter().any(|mark| self.project.join(mark).exists())
    }

    pub(super) fn is_installed(&self, agent: Agent) -> bool {
        let program = if agent == Agent::ClaudeCode { "claude" } else { agent.id() };
        self.user_folder(agent).is_dir() || self.on_path(program).is_some()
    }
}
