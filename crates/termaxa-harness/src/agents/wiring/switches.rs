//! Settings and file forms that keep a registered hook from firing.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::command::Invocation;
use super::document::{self, Document, Liberty, settings};
use super::trust::toml_settings;
use super::{Finding, Scope, Site};
use crate::Agent;

impl Site {
    pub(super) fn switches(&self, agent: Agent, scope: Scope) -> Vec<Finding> {
        let user = |name| self.user_folder(agent).join(name);
        let project = |name| self.project.join(name);
        let switch =
            |files: &[PathBuf], key, off: fn(&Value) -> bool| self.switch(agent, files, key, off);
        let (on, off) = (|value: &Value| *value == true, |value: &Value| *value == false);
        let findings = match agent {
            Agent::ClaudeCode => {
                let files = [
                    managed_claude_settings(),
                    project(".claude/settings.local.json"),
                    project(".claude/settings.json"),
                    user("settings.json"),
                ];
                vec![
                    switch(&files, "disableAllHooks", on),
                    switch(&files[..1], "allowManagedHooksOnly", on),
                    self.switching_variable(agent, "CLAUDE_CODE_SIMPLE"),
                ]
            }
            Agent::Codex => {
                let files = [project(".codex/config.toml"), user("config.toml")];
                vec![
                    switch(&files, "features.hooks", off),
                    switch(&files, "features.codex_hooks", off),
                ]
            }
            Agent::Copilot => {
                let files = [
                    project(".github/copilot/settings.local.json"),
                    project(".github/copilot/settings.json"),
                ];
                let hooks = self.files(agent, scope);
                vec![switch(&files, "disableAllHooks", on), switch(&hooks, "disableAllHooks", on)]
            }
            Agent::Gemini => {
                let files = [project(".gemini/settings.json"), user("settings.json")];
                vec![
                    switch(&files, "hooksConfig.enabled", off),
                    switch(&files[..1], "hooksConfig.disabled", lists_the_gate),
                    switch(&files[1..], "hooksConfig.disabled", lists_the_gate),
                ]
            }
            Agent::OpenCode => vec![
                self.switching_variable(agent, "OPENCODE_PURE"),
                self.switching_variable(agent, "OPENCODE_DISABLE_PROJECT_CONFIG")
                    .filter(|_| scope == Scope::Project),
            ],
            Agent::Cursor => vec![Some(Finding::warning(
                "in Cursor's Auto-review mode, the reviewer can overrule an ask (a deny always holds)",
                "use Cursor's Allowlist or Run Everything mode",
            ))],
            Agent::Pi => Vec::new(),
        };
        findings.into_iter().flatten().collect()
    }

    /// Looks at the first of `files` that sets the dotted `key`, since it overrides the rest.
    fn switch(
        &self,
        agent: Agent,
        files: &[PathBuf],
        key: &str,
        disables: fn(&Value) -> bool,
    ) -> Option<Finding> {
        let (file, value) = files.iter().find_map(|file| {
            let is_toml = file.extension().is_some_and(|kind| kind == "toml");
            let mut all = if is_toml { toml_settings(file) } else { settings(file) };
            Some((file, all.pointer_mut(&format!("/{}", key.replace('.', "/")))?.take()))
        })?;
        let name = self.display(file);
        disables(&value).then(|| {
            let text = format!("`{key}` in {name} switches {agent}'s hook off");
            Finding::problem(text, format!("remove `{key}` from {name}"))
        })
    }

    fn switching_variable(&self, agent: Agent, name: &str) -> Option<Finding> {
        self.variable(name).filter(|value| *value == "1" || value.eq_ignore_ascii_case("true"))?;
        let text = format!("{name} is set, which switches {agent}'s hook off");
        Some(Finding::problem(text, format!("unset {name}")))
    }
}

/// Why `agent` would pass over a file that is otherwise right.
pub(super) fn unreadable(agent: Agent, file: &Path, name: &str) -> Option<Finding> {
    if agent == Agent::Cursor && file.is_symlink() {
        let text = format!("Cursor does not follow {name}, which is a symbolic link");
        return Some(Finding::problem(text, "replace the link with a copy of the file"));
    }
    let tolerated: &[Liberty] = match agent {
        Agent::ClaudeCode => &[Liberty::ByteOrderMark],
        Agent::Gemini | Agent::Cursor => &[Liberty::Comment],
        _ => &[],
    };
    let document = Document::parse(&document::read(file).ok()??).ok()?;
    let liberty = document.liberties.into_iter().find(|liberty| !tolerated.contains(liberty))?;
    let text = format!("{agent} does not load {name}, because of its {liberty}");
    Some(Finding::problem(text, format!("remove the {liberty}")))
}

fn lists_the_gate(disabled: &Value) -> bool {
    let mut commands = disabled.as_array().into_iter().flatten().filter_map(Value::as_str);
    commands.any(|command| Invocation::parse(command).is_some())
}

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
