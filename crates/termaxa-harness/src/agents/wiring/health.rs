//! Whether an agent really is gated.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::command::Invocation;
use super::document::{self, Document};
use super::layout::{self, Format};
use super::{Finding, Scope, Site, WiringError, probe, same_file, switches};
use crate::Agent;

/// A hook as a file registers it.
struct Registered {
    invocation: Invocation,
    /// The line that a shell is given, unless a bridge starts the program itself.
    line: Option<String>,
}

impl Registered {
    /// Starts it as the agent would. Without a POSIX shell, `program` gets the line's last word.
    fn command(&self, program: &Path) -> Command {
        let (program, arguments) = match &self.line {
            Some(line) if cfg!(unix) => (Path::new("/bin/sh"), vec!["-c", line.as_str()]),
            Some(line) => (program, line.rsplit(' ').take(1).collect()),
            None => (program, vec!["hook"]),
        };
        let mut command = Command::new(program);
        command.args(arguments);
        command
    }
}

impl Site {
    /// Checks an agent's hooks by running them, then everything else that could keep them from
    /// firing. An agent with no hook is a problem if it is `required`, a warning if it is present,
    /// and otherwise passed over.
    pub fn examine(&self, agent: Agent, required: bool) -> Vec<Finding> {
        let mut findings = Vec::new();
        for scope in self.scopes() {
            let files = self.files(agent, scope);
            let found: Vec<_> =
                files.iter().map(|file| self.examine_file(agent, scope, file)).collect();
            if found.iter().all(Vec::is_empty) {
                continue;
            }
            findings.extend(found.into_iter().flatten());
            findings.extend(self.obstacles(agent, scope));
        }
        if findings.is_empty() && (required || self.is_used(agent) || self.is_installed(agent)) {
            let finding = if required { Finding::problem } else { Finding::warning };
            let scope = self.scopes().next().unwrap_or(Scope::User);
            findings.push(finding(format!("{agent} is not gated"), rewire(agent, scope)));
        }
        let mut distinct = Vec::new();
        for finding in findings {
            if !distinct.contains(&finding) {
                distinct.push(finding);
            }
        }
        distinct
    }

    /// What still stands between an installed hook and the agent obeying it: trust that the user
    /// has yet to give, and settings that switch hooks off.
    pub fn obstacles(&self, agent: Agent, scope: Scope) -> Vec<Finding> {
        let mut findings = self.trust(agent, scope);
        findings.extend(self.switches(agent, scope));
        findings.extend(self.subdirectory_gap(agent, scope));
        for file in self.files(agent, scope) {
            findings.extend(switches::unreadable(agent, &file, &self.display(&file)));
        }
        findings
    }

    /// Some agents look for a project's hooks only in the folder where they start.
    fn subdirectory_gap(&self, agent: Agent, scope: Scope) -> Option<Finding> {
        let wired = |scope| {
            let text =
                self.files(agent, scope).pop().and_then(|file| fs::read_to_string(file).ok());
            text.is_some_and(|text| text.contains("termaxa"))
        };
        let remedy = match agent {
            _ if scope == Scope::User || wired(Scope::User) => return None,
            Agent::Pi | Agent::Gemini => Scope::User,
            Agent::ClaudeCode if !self.project.join(".git").exists() => Scope::User,
            Agent::ClaudeCode if !wired(Scope::Project) => Scope::Project,
            _ => return None,
        };
        let text = format!("{agent} is not gated when it starts in a subdirectory");
        Some(Finding::warning(text, rewire(agent, remedy)))
    }

    /// In the home directory, a project's files would be the user's.
    fn scopes(&self) -> impl Iterator<Item = Scope> {
        let in_project = self.project != self.home;
        in_project.then_some(Scope::Project).into_iter().chain([Scope::User])
    }

    fn examine_file(&self, agent: Agent, scope: Scope, file: &Path) -> Vec<Finding> {
        let (name, fix) = (self.display(file), rewire(agent, scope));
        let expected = self.ledger.expects(file);
        let broken = |cause: String| {
            let text = format!("{agent} cannot load {name}: {cause}");
            let finding = if expected { Finding::problem } else { Finding::warning };
            vec![finding(text, format!("mend the file, then {fix}"))]
        };
        let text = match document::read(file) {
            Ok(text) => text.unwrap_or_default(),
            Err(WiringError::Malformed { cause, .. }) => return broken(cause),
            Err(WiringError::Io { source, .. }) => return broken(source.to_string()),
        };

        let mut findings = Vec::new();
        let mut hooks = Vec::new();
        match layout::format(agent) {
            Format::Bridge(_) if text.is_empty() => {}
            Format::Bridge(bridge) => match bridge.program(&text) {
                Some(program) => {
                    let program = if program.exists() { program } else { "termaxa".into() };
                    let invocation = Invocation { folder: None, program };
                    hooks.push(Registered { invocation, line: None });
                }
                None => {
                    let text = format!("{agent}'s bridge in {name} is changed or out of date");
                    return vec![Finding::problem(text, fix)];
                }
            },
            Format::Hooks(table) => {
                let document = match Document::parse(&text) {
                    Ok(document) => document,
                    Err(cause) => return broken(cause),
                };
                let entries = table.entries(&document.value);
                let mut lines: Vec<_> = entries.iter().map(|entry| entry.command).collect();
                lines.sort_unstable();
                lines.dedup();
                hooks.extend(lines.into_iter().filter_map(|line| {
                    Some(Registered {
                        invocation: Invocation::parse(line)?,
                        line: Some(line.into()),
                    })
                }));
                let gaps = table.gaps(&entries).join(", ");
                if !entries.is_empty() && !gaps.is_empty() {
                    let text = format!("{agent}'s hook in {name} is missing or limited for {gaps}");
                    findings.push(Finding::problem(text, &fix));
                }
            }
        }
        if hooks.is_empty() && expected {
            let undo = init_flags(agent, scope);
            let fix = format!("{fix}, or `termaxa uninstall {undo}` if that was meant");
            findings.push(Finding::problem(format!("{agent}'s hook is gone from {name}"), fix));
        }
        findings.extend(hooks.iter().map(|hook| match self.try_hook(agent, hook) {
            Ok(program) if same_file(&program, &self.program) => {
                Finding::ok(format!("{agent}'s hook in {name} is live"))
            }
            Ok(other) => {
                let other = other.display();
                Finding::warning(
                    format!("{agent}'s hook in {name} runs another copy, {other}"),
                    &fix,
                )
            }
            Err(cause) => Finding::problem(format!("{agent}'s hook in {name} {cause}"), &fix),
        }));
        findings
    }

    /// Probes a hook, and says which program refused the call.
    fn try_hook(&self, agent: Agent, hook: &Registered) -> Result<PathBuf, String> {
        let written = hook.invocation.program.display();
        let program = self
            .locate(&hook.invocation)
            .ok_or_else(|| format!("runs `{written}`, which cannot be found"))?;
        // A checkup of a fresh clone must not run a program that came with it.
        let inside = |path: PathBuf| self.project != self.home && path.starts_with(&self.project);
        if dunce::canonicalize(&program).is_ok_and(inside) && !same_file(&program, &self.program) {
            return Err(format!("runs `{written}` from inside the project, and was not tried"));
        }
        probe::fire(agent, hook.command(&program), &self.project).map(|()| program)
    }

    /// The file that a shell in the project would start.
    fn locate(&self, Invocation { folder, program }: &Invocation) -> Option<PathBuf> {
        let absolute = |path: &Path| match path.strip_prefix("~") {
            Ok(inside) => self.home.join(inside),
            Err(_) => self.project.join(path),
        };
        if program.components().count() > 1 {
            return Some(absolute(program)).filter(|path| path.is_file());
        }
        let first = folder.as_ref().map(|folder| self.project.join(folder).join(program));
        first.filter(|path| path.is_file()).or_else(|| self.on_path(program.to_str()?))
    }
}

fn init_flags(agent: Agent, scope: Scope) -> String {
    format!("--{}{}", agent.id(), if scope == Scope::User { " --global" } else { "" })
}

fn rewire(agent: Agent, scope: Scope) -> String {
    format!("run `termaxa init {}`", init_flags(agent, scope))
}
