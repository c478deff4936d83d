//! Where each agent keeps a user's own files.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::Agent;

/// The folder of a user's configuration for `agent`. Most agents keep their sessions there too.
///
/// `variable` looks up an environment variable, since most agents let one move the folder.
pub(super) fn user_folder(
    agent: Agent,
    home: &Path,
    variable: impl Fn(&str) -> Option<OsString>,
) -> PathBuf {
    match agent {
        Agent::ClaudeCode => moved_or(variable("CLAUDE_CONFIG_DIR"), home.join(".claude")),
        Agent::Codex => moved_or(variable("CODEX_HOME"), home.join(".codex")),
        Agent::Cursor => home.join(".cursor"),
        Agent::Copilot => moved_or(variable("COPILOT_HOME"), home.join(".copilot")),
        // VS Code reads a user's hooks from Copilot's usual folder.
        Agent::VsCode => home.join(".copilot"),
        Agent::Gemini => moved_or(variable("GEMINI_CLI_HOME"), home.into()).join(".gemini"),
        Agent::Pi => moved_or(variable("PI_CODING_AGENT_DIR"), home.join(".pi/agent")),
        Agent::OpenCode => {
            moved_or(variable("XDG_CONFIG_HOME"), home.join(".config")).join("opencode")
        }
    }
}

/// The folder that a variable's value names, or the usual one if the value is missing or empty.
pub(super) fn moved_or(value: Option<OsString>, usual: PathBuf) -> PathBuf {
    match value {
        Some(folder) if !folder.is_empty() => folder.into(),
        _ => usual,
    }
}
