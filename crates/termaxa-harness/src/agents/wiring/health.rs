//! Whether an agent really is gated.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::bridge::{Bridge, Edition};
use super::command::{self, Invocation};
use super::document::Document;
use super::files::{self, same_file};
use super::finding::Finding;
use super::hooks::HookTable;
use super::layout::{self, Format};
use super::probe;
use super::site::{Scope, Site};
use crate::Agent;

/// One of the files that should hold an agent's hook.
struct HookFile {
    agent: Agent,
    scope: Scope,
    /// Its path, as it is shown.
    name: String,
    /// Whether `init` put a hook there that `uninstall` has not taken out.
    is_expected: bool,
}

/// A hook as a file registers it.
struct RegisteredHook {
    invocation: Invocation,
    /// The line that a shell is given, unless a bridge starts the program itself.
    line: Option<String>,
}

impl Site {
    /// Checks an agent's hooks by running them, then everything else that could keep them from
    /// firing. An agent that is present but has no hook is a warning, and an absent one is passed over.
    pub fn examine(&self, agent: Agent) -> Vec<Finding> {
        let findings = self.examine_hooks(agent);
        if findings.is_empty() && (self.is_used(agent) || self.is_installed(agent)) {
            return vec![Finding::warning(not_gated(agent), rewire(agent, self.scopes()[0]))];
        }
        findings
    }

    /// Like [`Self::examine`], for an agent that the user has named. Having no hook is a problem.
    pub fn examine_required(&self, agent: Agent) -> Vec<Finding> {
        let findings = self.examine_hooks(agent);
        if findings.is_empty() {
            return vec![Finding::problem(not_gated(agent), rewire(agent, self.scopes()[0]))];
        }
        findings
    }

    /// What still stands between an installed hook and the agent obeying it: trust that the user
    /// has yet to give, and settings that switch hooks off.
    pub fn obstacles(&self, agent: Agent, scope: Scope) -> Vec<Finding> {
        let mut findings = self.missing_trust(agent, scope);
        findings.extend(self.switches(agent, scope));
        findings.extend(self.subdirectory_gap(agent, scope));
        for file in self.hook_files(agent, scope) {
            findings.extend(self.ignored_file(agent, &file));
        }
        findings
    }

    /// The scopes that can hold a hook here, the nearest first.
    fn scopes(&self) -> &'static [Scope] {
        if self.has_project() { &[Scope::Project, Scope::User] } else { &[Scope::User] }
    }

    /// Empty if the agent has no hook in any scope.
    fn examine_hooks(&self, agent: Agent) -> Vec<Finding> {
        let mut findings = Vec::new();
        for &scope in self.scopes() {
            let mut in_scope = Vec::new();
            for path in self.hook_files(agent, scope) {
                in_scope.extend(self.examine_file(agent, scope, &path));
            }
            if in_scope.is_empty() {
                continue;
            }
            in_scope.extend(self.obstacles(agent, scope));
            // One setting can stand in the way of both scopes, and is told once.
            for finding in in_scope {
                if !findings.contains(&finding) {
                    findings.push(finding);
                }
            }
        }
        findings
    }

    fn examine_file(&self, agent: Agent, scope: Scope, path: &Path) -> Vec<Finding> {
        let is_expected = self.ledger.expects_hook(path);
        let file = HookFile { agent, scope, name: self.display(path), is_expected };
        let text = match files::read(path) {
            Ok(text) => text.unwrap_or_default(),
            Err(error) => return vec![file.cannot_load(&error.cause())],
        };
        let findings = match layout::format(agent) {
            Format::Bridge(bridge) => self.examine_bridge(&file, bridge, &text),
            Format::Hooks(table) => self.examine_entries(&file, table, &text),
        };
        if findings.is_empty() && is_expected {
            return vec![file.hook_is_gone()];
        }
        findings
    }

    fn examine_bridge(&self, file: &HookFile, bridge: &Bridge, text: &str) -> Vec<Finding> {
        if text.is_empty() {
            return Vec::new();
        }
        let Some((mut program, edition)) = bridge.recognise(text) else {
            let text = format!("{}'s bridge in {} is changed", file.agent, file.name);
            return vec![Finding::problem(text, file.fix())];
        };
        // The bridge falls back on `PATH` in the same way.
        if !program.exists() {
            program = "termaxa".into();
        }
        let hook = RegisteredHook { invocation: Invocation { folder: None, program }, line: None };
        let mut findings = vec![self.examine_hook(file, &hook)];
        if edition == Edition::Earlier {
            findings.push(file.is_dated());
        }
        findings
    }

    fn examine_entries(&self, file: &HookFile, table: &HookTable, text: &str) -> Vec<Finding> {
        let document = match Document::parse(text) {
            Ok(document) => document,
            Err(cause) => return vec![file.cannot_load(&cause.to_string())],
        };
        let entries = table.entries(&document.value);
        if entries.is_empty() {
            return Vec::new();
        }

        let mut findings = Vec::new();
        let unserved = table.unserved_events(&entries);
        let lacks_fallback =
            cfg!(unix) && entries.iter().any(|entry| !command::has_fallback(entry.command));
        if !unserved.iter().all(|wanted| table.once_served(&entries, wanted)) {
            let events: Vec<_> = unserved.iter().map(|wanted| wanted.event).collect();
            let text =
                format!("{} is missing or limited for {}", file.its_hook(), events.join(", "));
            findings.push(Finding::problem(text, file.fix()));
        } else if !unserved.is_empty() || lacks_fallback {
            findings.push(file.is_dated());
        }
        let mut lines: Vec<_> = entries.iter().map(|entry| entry.command).collect();
        lines.sort_unstable();
        lines.dedup();
        for line in lines {
            if let Some(invocation) = Invocation::parse(line) {
                let hook = RegisteredHook { invocation, line: Some(line.into()) };
                // The events' lines differ in their fallbacks, and most often say the same.
                let finding = self.examine_hook(file, &hook);
                if !findings.contains(&finding) {
                    findings.push(finding);
                }
            }
        }
        findings
    }

    /// Runs a hook, and says whether it refused a call that it must refuse.
    fn examine_hook(&self, file: &HookFile, hook: &RegisteredHook) -> Finding {
        let its_hook = file.its_hook();
        let written = hook.invocation.program.display();
        let Some(program) = self.locate(&hook.invocation) else {
            let text = format!("{its_hook} runs `{written}`, which cannot be found");
            return Finding::problem(text, file.fix());
        };
        let is_this_program = same_file(&program, &self.program);
        // A checkup of a fresh clone must not run a program that came with the clone.
        if !is_this_program && self.is_inside_project(&program) {
            let text =
                format!("{its_hook} runs `{written}` from inside the project, and was not tried");
            return Finding::problem(text, file.fix());
        }
        if let Err(failure) = probe::fire(file.agent, hook.command(&program), &self.project) {
            return Finding::problem(format!("{its_hook} {failure}"), file.fix());
        }
        if is_this_program {
            Finding::ok(format!("{its_hook} is live"))
        } else {
            let text = format!("{its_hook} runs another copy, {}", program.display());
            Finding::warning(text, file.fix())
        }
    }

    fn is_inside_project(&self, path: &Path) -> bool {
        self.has_project()
            && dunce::canonicalize(path).is_ok_and(|path| path.starts_with(&self.project))
    }

    /// The file that a shell in the project would start.
    fn locate(&self, invocation: &Invocation) -> Option<PathBuf> {
        let program = &invocation.program;
        if program.components().count() > 1 {
            let path = match program.strip_prefix("~") {
                Ok(in_home) => self.home.join(in_home),
                Err(_) => self.project.join(program),
            };
            return if path.is_file() { Some(path) } else { None };
        }
        if let Some(folder) = &invocation.folder {
            let path = self.project.join(folder).join(program);
            if path.is_file() {
                return Some(path);
            }
        }
        self.on_path(program.to_str()?)
    }

    /// Some agents look for a project's hooks only in the folder where they start.
    fn subdirectory_gap(&self, agent: Agent, scope: Scope) -> Option<Finding> {
        if scope == Scope::User || self.is_wired_for_subdirectories(agent, Scope::User) {
            return None;
        }
        let scope_to_wire = match agent {
            Agent::Pi | Agent::Gemini => Scope::User,
            // Claude Code finds the project's local settings by way of the repository's root.
            Agent::ClaudeCode if !self.project.join(".git").exists() => Scope::User,
            Agent::ClaudeCode if !self.is_wired_for_subdirectories(agent, scope) => Scope::Project,
            _ => return None,
        };
        let text = format!("{agent} is not gated when it starts in a subdirectory");
        Some(Finding::warning(text, rewire(agent, scope_to_wire)))
    }

    /// Where a scope has two files, the last is the one that is read from a subdirectory.
    fn is_wired_for_subdirectories(&self, agent: Agent, scope: Scope) -> bool {
        let files = self.hook_files(agent, scope);
        let text = files.last().and_then(|file| fs::read_to_string(file).ok());
        text.is_some_and(|text| text.contains("termaxa"))
    }
}

impl HookFile {
    /// How a finding about its hook begins.
    fn its_hook(&self) -> String {
        format!("{}'s hook in {}", self.agent, self.name)
    }

    fn fix(&self) -> String {
        rewire(self.agent, self.scope)
    }

    fn cannot_load(&self, cause: &str) -> Finding {
        let text = format!("{} cannot load {}: {cause}", self.agent, self.name);
        let fix = format!("mend the file, then {}", self.fix());
        if self.is_expected { Finding::problem(text, fix) } else { Finding::warning(text, fix) }
    }

    fn is_dated(&self) -> Finding {
        let text =
            format!("{} works, but lacks what this release adds, such as prompts", self.its_hook());
        Finding::warning(text, self.fix())
    }

    fn hook_is_gone(&self) -> Finding {
        let flags = flags(self.agent, self.scope);
        Finding::problem(
            format!("{}'s hook is gone from {}", self.agent, self.name),
            format!("{}, or `termaxa uninstall {flags}` if that was meant", self.fix()),
        )
    }
}

impl RegisteredHook {
    /// Starts the hook as the agent would. `program` is where its invocation leads.
    fn command(&self, program: &Path) -> Command {
        if cfg!(unix)
            && let Some(line) = &self.line
        {
            let mut shell = Command::new("/bin/sh");
            shell.arg("-c").arg(line);
            return shell;
        }
        // With no POSIX shell to read the line, its last word is taken for the subcommand.
        let subcommand = self.line.as_deref().and_then(|line| line.rsplit(' ').next());
        let mut command = Command::new(program);
        command.arg(subcommand.unwrap_or("hook"));
        command
    }
}

fn not_gated(agent: Agent) -> String {
    format!("{agent} is not gated")
}

/// The flags with which `init` and `uninstall` act on this agent in this scope.
fn flags(agent: Agent, scope: Scope) -> String {
    match scope {
        Scope::Project => format!("--{}", agent.id()),
        Scope::User => format!("--{} --global", agent.id()),
    }
}

fn rewire(agent: Agent, scope: Scope) -> String {
    format!("run `termaxa init {}`", flags(agent, scope))
}
