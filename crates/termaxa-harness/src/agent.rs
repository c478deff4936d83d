//! The coding agents that can be gated.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A coding agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Agent {
    /// Claude Code.
    ClaudeCode,
    /// Codex CLI.
    Codex,
    /// Cursor.
    Cursor,
    /// GitHub Copilot CLI.
    Copilot,
    /// Pi.
    Pi,
    /// Gemini CLI.
    Gemini,
    /// OpenCode.
    #[serde(rename = "opencode")]
    OpenCode,
    /// The agent in VS Code's chat.
    #[serde(rename = "vscode")]
    VsCode,
}

impl Agent {
    /// Every agent.
    pub const ALL: &[Self] = &[
        Self::ClaudeCode,
        Self::Codex,
        Self::Cursor,
        Self::Copilot,
        Self::Pi,
        Self::Gemini,
        Self::OpenCode,
        Self::VsCode,
    ];

    /// Its name in flags and in the record, such as `claude-code`.
    pub fn id(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::Cursor => "cursor",
            Self::Copilot => "copilot",
            Self::Pi => "pi",
            Self::Gemini => "gemini",
            Self::OpenCode => "opencode",
            Self::VsCode => "vscode",
        }
    }

    /// The command that starts it.
    pub(crate) fn program(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude",
            Self::VsCode => "code",
            _ => self.id(),
        }
    }
}

/// Its name for people, such as `Claude Code`.
impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex CLI",
            Self::Cursor => "Cursor",
            Self::Copilot => "Copilot CLI",
            Self::Pi => "Pi",
            Self::Gemini => "Gemini CLI",
            Self::OpenCode => "OpenCode",
            Self::VsCode => "VS Code",
        })
    }
}
