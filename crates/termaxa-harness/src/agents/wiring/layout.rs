//! Where each agent keeps its hooks, and in what form.
//!
//! The policy must refuse an agent's edit of any of these files, or the agent could take the gate
//! out. `termaxa-parse` has the list of guarded paths, and a test holds these against it.

use std::fs;
use std::path::{Path, PathBuf};

use super::bridge::{self, Bridge};
use super::document::Document;
use super::events;
use super::files;
use super::hooks::HookTable;
use super::reach::Reach;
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

/// The folder in a project that belongs to an agent, and the hook's file in that or in the user's.
fn folder_and_file(agent: Agent) -> (&'static str, &'static str) {
    match agent {
        Agent::ClaudeCode => (".claude", "settings.json"),
        Agent::Codex => (".codex", "hooks.json"),
        Agent::Cursor => (".cursor", "hooks.json"),
        Agent::Copilot => (".github", "hooks/hooks.json"),
        Agent::Gemini => (".gemini", "settings.json"),
        Agent::Pi => (".pi", "extensions/termaxa.ts"),
        Agent::OpenCode => (".opencode", "plugins/termaxa.ts"),
        Agent::VsCode => (".github", "hooks/vscode.json"),
    }
}

/// The files in `project` that hold the hook. The first is the one that a team shares.
pub fn project_files(agent: Agent, project: &Path) -> Vec<PathBuf> {
    let (folder, file) = folder_and_file(agent);
    let mut files = vec![project.join(folder).join(file)];
    files.extend(local_file(agent, project));
    files
}

/// Started in a subdirectory or a linked worktree, Claude Code reads this file and not the shared
/// one. It gates a session that does not read the user's usual settings.
pub(super) fn local_file(agent: Agent, project: &Path) -> Option<PathBuf> {
    if agent == Agent::ClaudeCode {
        Some(project.join(".claude/settings.local.json"))
    } else {
        None
    }
}

/// The text of a file, if it registers the gate, whichever release wrote that.
pub(super) fn text_with_hook(agent: Agent, path: &Path) -> Option<String> {
    let text = files::read(path).ok()??;
    if registers_hook(agent, &text) { Some(text) } else { None }
}

/// Whether the text of one of an agent's hook files registers the gate.
pub fn registers_hook(agent: Agent, text: &str) -> bool {
    match format(agent) {
        Format::Hooks(table) => {
            Document::parse(text).is_ok_and(|document| !table.entries(&document.value).is_empty())
        }
        Format::Bridge(_) => bridge::is_ours(text),
    }
}

/// Whether `project` holds an entry of this release's for `agent`, as a teammate's clone does.
pub fn holds_hook(agent: Agent, project: &Path) -> bool {
    let mut candidates = project_files(agent, project);
    // Some agents load every file of a folder, so a team may have renamed ours.
    let (folder, file) = folder_and_file(agent);
    if let Some((subfolder, _)) = file.split_once('/') {
        let entries = fs::read_dir(project.join(folder).join(subfolder)).into_iter().flatten();
        candidates = entries.flatten().map(|entry| entry.path()).collect();
        candidates.retain(|path| path.extension() == Path::new(file).extension());
    }
    let reach = Reach::ProjectsOf(agent);
    candidates.iter().any(|path| {
        path.is_file() && fs::read_to_string(path).is_ok_and(|text| reach.is_named_in(&text))
    })
}

impl Site {
    /// The agents to wire when none is named: those that the project is set up for, or failing
    /// that, those that are installed.
    pub fn detect(&self, scope: Scope) -> Vec<Agent> {
        if scope == Scope::Project {
            let used = self.used_by_this_user();
            if !used.is_empty() {
                return used;
            }
        }
        Agent::ALL.iter().copied().filter(|&agent| self.is_installed(agent)).collect()
    }

    /// A project that a team has wired is also set up for agents that only the others have.
    fn used_by_this_user(&self) -> Vec<Agent> {
        let mut used = Agent::ALL.to_vec();
        used.retain(|&agent| self.is_used(agent));
        let mut wired = used.clone();
        wired.retain(|&agent| holds_hook(agent, &self.project));
        if wired.is_empty() {
            return used;
        }
        used.retain(|&agent| self.is_users(agent));
        if used.is_empty() { wired } else { used }
    }

    /// Whether this user has the agent, or has had it wired.
    pub fn is_users(&self, agent: Agent) -> bool {
        self.is_installed(agent) || self.ledger.expects_hook(&self.user_file(agent))
    }

    /// The files that hold the hook.
    pub(super) fn hook_files(&self, agent: Agent, scope: Scope) -> Vec<PathBuf> {
        if scope == Scope::Project {
            return project_files(agent, &self.project);
        }
        vec![self.user_file(agent)]
    }

    pub(super) fn user_file(&self, agent: Agent) -> PathBuf {
        let (_, file) = folder_and_file(agent);
        self.user_folder(agent).join(file)
    }

    /// The settings that Claude Code reads when it starts in `directory`, strongest first. The local
    /// ones of the project and of its main worktree count wherever it starts.
    pub(super) fn claude_settings_in(&self, directory: &Path) -> Vec<PathBuf> {
        let agent = Agent::ClaudeCode;
        let mut files = Vec::from_iter(local_file(agent, directory));
        files.extend(local_file(agent, &self.project));
        if let Some(checkout) = &self.checkout
            && let Some(main) = &checkout.main_worktree
        {
            files.extend(local_file(agent, main));
        }
        let (folder, file) = folder_and_file(agent);
        files.extend([directory.join(folder).join(file), self.user_file(agent)]);
        files
    }

    /// The scope of the hook in the user's own settings, if they hold one.
    pub fn user_scope(&self, agent: Agent) -> Option<Scope> {
        let text = text_with_hook(agent, &self.user_file(agent))?;
        if Reach::ProjectsOf(agent).is_named_in(&text) {
            Some(Scope::Backstop)
        } else {
            Some(Scope::User)
        }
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
