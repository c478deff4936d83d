//! Settings and file forms that keep a registered hook from firing.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use termaxa_parse::off_switches::{self, OffWhen};

use super::command::Invocation;
use super::document::{Document, Laxity, settings};
use super::files;
use super::finding::Finding;
use super::site::{Scope, Site};
use crate::Agent;
use crate::agents::folders;

/// A setting that can switch an agent's hooks off, with its files as they are on this machine.
struct Switch {
    /// The files that may set it. The first that does overrides the rest.
    files: Vec<PathBuf>,
    /// Its key, with a dot for each level.
    key: &'static str,
    off_when: OffWhen,
}

impl Switch {
    /// The file that has switched the hook off, if one has.
    fn switched_off_in(&self) -> Option<&Path> {
        let pointer = format!("/{}", self.key.replace('.', "/"));
        for file in &self.files {
            let settings = settings(file);
            // VS Code keeps the dots in its keys.
            let Some(value) = settings.pointer(&pointer).or(settings.get(self.key)) else {
                continue;
            };
            let is_off = match self.off_when {
                OffWhen::True => value == true,
                OffWhen::False => value == false,
                OffWhen::ListsTheGate => lists_the_gate(value),
                OffWhen::ExcludesTheBridge => excludes_the_bridge(value),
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
        let managed =
            if agent == Agent::ClaudeCode { managed_claude_settings() } else { Vec::new() };
        let mut switches = Vec::new();
        for setting in off_switches::of(agent.program()).settings {
            let mut files = managed.clone();
            files.extend(setting.files.iter().map(|file| self.settings_file(agent, file)));
            switches.push(Switch { files, key: setting.key, off_when: setting.off_when });
        }
        // The guard has no need to list the first two, whose files are the system's or hold hooks.
        // It leaves the editor's settings open, since they are everyday work.
        let (files, key, off_when) = match agent {
            Agent::ClaudeCode => (managed, "allowManagedHooksOnly", OffWhen::True),
            Agent::Copilot => (self.hook_files(agent, scope), "disableAllHooks", OffWhen::True),
            Agent::VsCode => {
                let project = self.project.join(".vscode/settings.json");
                let user = self.vs_code_user_folder().join("settings.json");
                (vec![project, user], "chat.useHooks", OffWhen::False)
            }
            _ => return switches,
        };
        switches.push(Switch { files, key, off_when });
        switches
    }

    /// Where a listed file is, given that a variable may have moved the agent's folder.
    fn settings_file(&self, agent: Agent, listed: &str) -> PathBuf {
        let usual_folder = folders::user_folder(agent, Path::new("~"), |_| None);
        match Path::new(listed).strip_prefix(usual_folder) {
            Ok(inside) => self.user_folder(agent).join(inside),
            Err(_) => self.project.join(listed),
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
            Agent::Gemini | Agent::Cursor | Agent::VsCode => &[Laxity::Comment],
            Agent::Codex | Agent::Copilot | Agent::Pi | Agent::OpenCode => &[],
        };
        let Ok(Some(text)) = files::read(file) else { return None };
        let document = Document::parse(&text).ok()?;
        let laxity = document.laxities.iter().find(|laxity| !tolerated.contains(laxity))?;
        let text = format!("{agent} does not load {name}, because of its {laxity}");
        Some(Finding::problem(text, format!("remove the {laxity}")))
    }
}

fn switching_variables(agent: Agent, scope: Scope) -> Vec<&'static str> {
    let switches = off_switches::of(agent.program());
    match scope {
        Scope::Project => [switches.variables, switches.project_variables].concat(),
        Scope::Backstop | Scope::User => switches.variables.to_vec(),
    }
}

/// Pi leaves out what matches a pattern that starts with `-` or `!`.
fn excludes_the_bridge(patterns: &Value) -> bool {
    let Some(patterns) = patterns.as_array() else { return false };
    let excluded = patterns.iter().filter_map(|pattern| pattern.as_str()?.strip_prefix(['-', '!']));
    let mut names = excluded.filter_map(|pattern| pattern.rsplit('/').next());
    names.any(|name| name.starts_with("termaxa") || matches!(name, "*" | "**" | "*.ts"))
}

fn lists_the_gate(disabled: &Value) -> bool {
    let Some(commands) = disabled.as_array() else { return false };
    commands.iter().filter_map(Value::as_str).any(|command| Invocation::parse(command).is_some())
}

/// The settings that an administrator lays down for every user of the machine, strongest first.
fn managed_claude_settings() -> Vec<PathBuf> {
    let folder = if cfg!(target_os = "macos") {
        "/Library/Application Support/ClaudeCode"
    } else if cfg!(windows) {
        r"C:\Program Files\ClaudeCode"
    } else {
        "/etc/claude-code"
    };
    let drop_ins = fs::read_dir(Path::new(folder).join("managed-settings.d"));
    let mut files: Vec<_> =
        drop_ins.into_iter().flatten().flatten().map(|file| file.path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
    files.sort();
    files.reverse();
    files.push(Path::new(folder).join("managed-settings.json"));
    files
}
