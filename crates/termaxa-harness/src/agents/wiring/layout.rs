//! Where each agent keeps its hooks, and in what form.
//!
//! The policy must refuse an agent's edit of any of these files, or the agent could take the gate
//! out. `termaxa-parse` has the list of guarded paths, and a test holds these against it.

use std::path::PathBuf;

use super::bridge::{self, Bridge};
use super::events;
use super::hooks::HookTable;
use super::site::{Scope, Site};
use crate::Agent;
use crate::agents::folders;

/// How a file registers the hook.
#[derive(Clone, Copy)]
pub(super) enum Format {
    /// Entries in a JSON file that also holds the user's own settings.
    Hooks(&'static HookTable),
    /// A plugin, which is ours from its first line to its last.
    Bridge(&'static Bridge),
}

pub(super) fn format(agent: Agent) -> Format {
    match agent {
        Agent::ClaudeCode => Format::Hooks(&events::CLAUDE_CODE),
        Agent::Codex => Format::Hooks(&events::CODEX),
        Agent::Cursor => Format::Hooks(&events::CURSOR),
        Agent::Copilot => Format::Hooks(&events::COPILOT),
        Agent::Gemini => Format::Hooks(&events::GEMINI),
        Agent::VsCode => Format::Hooks(&events::VS_CODE),
        Agent::Pi => Format::Bridge(&bridge::PI),
        Agent::OpenCode => Format::Bridge(&bridge::OPENCODE),
    }
}

impl Site {
    /// The agents to wire when none is named: those that the project is set up for, or failing
    /// that, those that are installed.
    pub fn detect(&self, scope: Scope) -> Vec<Agent> {
        if scope == Scope::Project {
            let used: Vec<_> =
                Agent::ALL.iter().copied().filter(|&agent| self.is_used(agent)).collect();
            if !used.is_empty() {
                return used;
            }
        }
        Agent::ALL.iter().copied().filter(|&agent| self.is_installed(agent)).collect()
    }

    /// The files that hold the hook.
    pub(super) fn hook_files(&self, agent: Agent, scope: Scope) -> Vec<PathBuf> {
        let (project_folder, file) = match agent {
            Agent::ClaudeCode => (".claude", "settings.json"),
            Agent::Codex => (".codex", "hooks.json"),
            Agent::Cursor => (".cursor", "hooks.json"),
            Agent::Copilot => (".github", "hooks/hooks.json"),
            Agent::Gemini => (".gemini", "settings.json"),
            Agent::Pi => (".pi", "extensions/termaxa.ts"),
            Agent::OpenCode => (".opencode", "plugins/termaxa.ts"),
            Agent::VsCode => (".github", "hooks/vscode.json"),
        };
        let folder = match scope {
            Scope::Project => self.project.join(project_folder),
            Scope::User => self.user_folder(agent),
        };
        let mut files = vec![folder.join(file)];
        // Started in a subdirectory, Claude Code reads only the local file. Started at the root it
        // reads both, and runs an identical command once.
        if agent == Agent::ClaudeCode && scope == Scope::Project {
            files.push(folder.join("settings.local.json"));
        }
        files
    }

    /// The folder of the user's own configuration for an agent.
    pub(super) fn user_folder(&self, agent: Agent) -> PathBuf {
        folders::user_folder(agent, &self.home, |name| self.variable(name).cloned())
    }

    /// The folder of the editor's own settings and state.
    pub(super) fn vs_code_user_folder(&self) -> PathBuf {
        let (variable, usual) = if cfg!(windows) {
            (self.variable("APPDATA"), "AppData/Roaming")
        } else if cfg!(target_os = "macos") {
            (None, "Library/Application Support")
        } else {
            (self.variable("XDG_CONFIG_HOME"), ".config")
        };
        folders::moved_or(variable.cloned(), self.home.join(usual)).join("Code/User")
    }

    /// Whether the project holds configuration or instructions for the agent.
    pub(super) fn is_used(&self, agent: Agent) -> bool {
        let signs: &[&str] = match agent {
            Agent::ClaudeCode => &[".claude", "CLAUDE.md"],
            Agent::Codex => &[".codex"],
            Agent::Cursor => &[".cursor", ".cursorrules"],
            Agent::Copilot => &[".github/hooks", ".github/copilot-instructions.md"],
            Agent::Gemini => &[".gemini", "GEMINI.md"],
            Agent::Pi => &[".pi"],
            Agent::OpenCode => &[".opencode", "opencode.json", "opencode.jsonc"],
            // A `.vscode` folder alone shows the editor, and not its agent.
            Agent::VsCode => &[".vscode/mcp.json", ".github/prompts", ".github/chatmodes"],
        };
        signs.iter().any(|sign| self.project.join(sign).exists())
    }

    pub(super) fn is_installed(&self, agent: Agent) -> bool {
        if agent == Agent::VsCode {
            return self.vs_code_user_folder().join("globalStorage/github.copilot-chat").is_dir();
        }
        self.user_folder(agent).is_dir() || self.on_path(agent.program()).is_some()
    }
}
