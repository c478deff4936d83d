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

/// The gate's own variables that can loosen it, each with the values that do not.
const LOOSENING_VARIABLES: [(&str, &[&str]); 2] =
    [("TERMAXA_MODE", &["enforce"]), ("TERMAXA_WRAP_PRESET", &["strict", "read-only"])];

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
                let finding = Finding::problem(
                    format!("`{key}` in {name} switches {agent}'s hook off"),
                    format!("remove `{key}` from {name}"),
                );
                if !findings.contains(&finding) {
                    findings.push(finding);
                }
            }
        }
        for name in switching_variables(agent, scope) {
            if self.variable(name).is_some_and(|value| is_on(agent, &value.to_string_lossy())) {
                findings.push(Finding::problem(
                    format!("{name} is set, which switches {agent}'s hook off"),
                    format!("unset {name}"),
                ));
            }
        }
        if agent == Agent::ClaudeCode {
            findings.extend(self.variables_in_claude_settings());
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

    /// Claude Code sets the variables under `env`, for itself and for its hooks.
    fn variables_in_claude_settings(&self) -> Vec<Finding> {
        let agent = Agent::ClaudeCode;
        let mut findings = Vec::new();
        // It takes its own switches from no file of a project's.
        let mut outer_files = managed_claude_settings();
        outer_files.push(self.user_file(agent));
        for variable in switching_variables(agent, Scope::User) {
            if let Some((file, value)) = variable_in(&outer_files, variable)
                && is_on(agent, &value)
            {
                let name = self.display(file);
                findings.push(Finding::problem(
                    format!("{variable} in {name} switches {agent}'s hook off"),
                    format!("remove it from `env` in {name}"),
                ));
            }
        }
        let files = [managed_claude_settings(), self.claude_settings_in(&self.directory)].concat();
        for (variable, harmless) in LOOSENING_VARIABLES {
            if let Some((file, value)) = variable_in(&files, variable)
                && !value.is_empty()
                && !harmless.contains(&value.as_str())
            {
                let name = self.display(file);
                findings.push(Finding::warning(
                    format!(
                        "{name} sets {variable} to {value}, which overrides the policy for {agent}"
                    ),
                    format!("unless that is meant, remove it from `env` in {name}"),
                ));
            }
        }
        findings
    }

    fn switching_settings(&self, agent: Agent, scope: Scope) -> Vec<Switch> {
        let managed =
            if agent == Agent::ClaudeCode { managed_claude_settings() } else { Vec::new() };
        let mut switches = Vec::new();
        for setting in off_switches::of(agent.program()).settings {
            let key = setting.key;
            let off_when = setting.off_when;
            if agent == Agent::ClaudeCode {
                for start in [&self.project, &self.directory] {
                    let files = [managed.clone(), self.claude_settings_in(start)].concat();
                    switches.push(Switch { files, key, off_when });
                }
            } else {
                let files = setting.files.iter().map(|file| self.settings_file(agent, file));
                switches.push(Switch { files: files.collect(), key, off_when });
            }
        }
        // `off_switches` lists only files that need guarding for a switch's sake. Claude Code's and
        // Copilot's below are guarded anyway, and the editor's settings are edited every day.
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

/// Whether `agent` takes a variable with this value for switched on.
fn is_on(agent: Agent, value: &str) -> bool {
    match value.trim().to_ascii_lowercase().as_str() {
        "1" | "true" => true,
        "yes" | "on" => agent == Agent::ClaudeCode,
        _ => false,
    }
}

/// The first of Claude Code's `files` that sets `variable`, and the value.
fn variable_in<'a>(files: &'a [PathBuf], variable: &str) -> Option<(&'a Path, String)> {
    for file in files {
        match &settings(file)["env"][variable] {
            Value::Null => {}
            Value::String(text) => return Some((file, text.clone())),
            other => return Some((file, other.to_string())),
        }
    }
    None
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
