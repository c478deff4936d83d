//! Settings and file forms that keep a registered hook from firing.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::command::Invocation;
use super::document::{Document, Laxity, settings};
use super::files;
use super::finding::Finding;
use super::site::{Scope, Site};
use crate::Agent;

/// A setting that can switch an agent's hooks off.
struct Switch {
    /// The files that may set it. The first that does overrides the rest.
    files: Vec<PathBuf>,
    /// Its key, with a dot for each level.
    key: &'static str,
    off_when: OffWhen,
}

/// The value with which a [`Switch`] turns the gate's hook off.
#[derive(Clone, Copy)]
enum OffWhen {
    True,
    False,
    /// It is a list of commands, and the gate's is among them.
    ListsTheGate,
}

impl Switch {
    fn new(files: &[&PathBuf], key: &'static str, off_when: OffWhen) -> Self {
        Self { files: files.iter().map(PathBuf::from).collect(), key, off_when }
    }

    /// The file that has switched the hook off, if one has.
    fn switched_off_in(&self) -> Option<&Path> {
        let pointer = format!("/{}", self.key.replace('.', "/"));
        for file in &self.files {
            let settings = settings(file);
            let Some(value) = settings.pointer(&pointer) else { continue };
            let is_off = match self.off_when {
                OffWhen::True => value == true,
                OffWhen::False => value == false,
                OffWhen::ListsTheGate => lists_the_gate(value),
            };
            return if is_off { Some(file) } else { None };
        }
        None
    }
}

impl Site {
    /// The settings and variables that have switched an agent's hook off, or that weaken it.
    pub(super) fn switches(&self, agent: Agent, scope: Scope) -> Vec<Finding> {
        let mut findings = Vec::new();
        for switch in self.switching_settings(agent, scope) {
            if let Some(file) = switch.switched_off_in() {
                let key = switch.key;
                let name = self.display(file);
                findings.push(Finding::problem(
                    format!("`{key}` in {name} switches {agent}'s hook off"),
                    format!("remove `{key}` from {name}"),
                ));
            }
        }
        for name in switching_variables(agent, scope) {
            if self.is_switched_on(name) {
                findings.push(Finding::problem(
                    format!("{name} is set, which switches {agent}'s hook off"),
                    format!("unset {name}"),
                ));
            }
        }
        // We do not know of a file that tells Cursor's mode, so every user of it is warned.
        if agent == Agent::Cursor {
            findings.push(Finding::warning(
                "in Cursor's Auto-review mode, the reviewer can overrule an ask (a deny always holds)",
                "use Cursor's Allowlist or Run Everything mode",
            ));
        }
        findings
    }

    fn switching_settings(&self, agent: Agent, scope: Scope) -> Vec<Switch> {
        match agent {
            Agent::ClaudeCode => {
                let managed = &managed_claude_settings();
                let local = &self.project.join(".claude/settings.local.json");
                let shared = &self.project.join(".claude/settings.json");
                let user = &self.user_folder(agent).join("settings.json");
                vec![
                    Switch::new(&[managed, local, shared, user], "disableAllHooks", OffWhen::True),
                    Switch::new(&[managed], "allowManagedHooksOnly", OffWhen::True),
                ]
            }
            Agent::Codex => {
                let project = &self.project.join(".codex/config.toml");
                let user = &self.user_folder(agent).join("config.toml");
                vec![
                    Switch::new(&[project, user], "features.hooks", OffWhen::False),
                    Switch::new(&[project, user], "features.codex_hooks", OffWhen::False),
                ]
            }
            Agent::Copilot => {
                let local = &self.project.join(".github/copilot/settings.local.json");
                let shared = &self.project.join(".github/copilot/settings.json");
                let hook_files = self.hook_files(agent, scope);
                vec![
                    Switch::new(&[local, shared], "disableAllHooks", OffWhen::True),
                    Switch { files: hook_files, key: "disableAllHooks", off_when: OffWhen::True },
                ]
            }
            Agent::Gemini => {
                let project = &self.project.join(".gemini/settings.json");
                let user = &self.user_folder(agent).join("settings.json");
                vec![
                    Switch::new(&[project, user], "hooksConfig.enabled", OffWhen::False),
                    // These two lists add up, and neither overrides the other.
                    Switch::new(&[project], "hooksConfig.disabled", OffWhen::ListsTheGate),
                    Switch::new(&[user], "hooksConfig.disabled", OffWhen::ListsTheGate),
                ]
            }
            Agent::Cursor | Agent::OpenCode | Agent::Pi => Vec::new(),
        }
    }

    fn is_switched_on(&self, variable: &str) -> bool {
        self.variable(variable)
            .is_some_and(|value| value == "1" || value.eq_ignore_ascii_case("true"))
    }

    /// Why `agent` would pass over a hook file that is otherwise right.
    pub(super) fn ignored_file(&self, agent: Agent, file: &Path) -> Option<Finding> {
        let name = self.display(file);
        if agent == Agent::Cursor && file.is_symlink() {
            let text = format!("Cursor does not follow {name}, which is a symbolic link");
            return Some(Finding::problem(text, "replace the link with a copy of the file"));
        }
        let tolerated: &[Laxity] = match agent {
            Agent::ClaudeCode => &[Laxity::ByteOrderMark],
            Agent::Gemini | Agent::Cursor => &[Laxity::Comment],
            Agent::Codex | Agent::Copilot | Agent::Pi | Agent::OpenCode => &[],
        };
        let Ok(Some(text)) = files::read(file) else { return None };
        let document = Document::parse(&text).ok()?;
        let laxity = document.laxities.iter().find(|laxity| !tolerated.contains(laxity))?;
        let text = format!("{agent} does not load {name}, because of its {laxity}");
        Some(Finding::problem(text, format!("remove the {laxity}")))
    }
}

fn switching_variables(agent: Agent, scope: Scope) -> &'static [&'static str] {
    match (agent, scope) {
        (Agent::ClaudeCode, _) => &["CLAUDE_CODE_SIMPLE"],
        (Agent::OpenCode, Scope::Project) => &["OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG"],
        (Agent::OpenCode, Scope::User) => &["OPENCODE_PURE"],
        _ => &[],
    }
}

fn lists_the_gate(disabled: &Value) -> bool {
    let Some(commands) = disabled.as_array() else { return false };
    commands.iter().filter_map(Value::as_str).any(|command| Invocation::parse(command).is_some())
}

/// The settings that an administrator lays down for every user of the machine.
fn managed_claude_settings() -> PathBuf {
    let folder = if cfg!(target_os = "macos") {
        "/Library/Application Support/ClaudeCode"
    } else if cfg!(windows) {
        r"C:\Program Files\ClaudeCode"
    } else {
        "/etc/claude-code"
    };
    Path::new(folder).join("managed-settings.json")
}
