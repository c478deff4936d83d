//! Whether the hook in one file works.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::bridge::{Bridge, Edition};
use super::command::{self, Invocation};
use super::document::Document;
use super::files::{self, same_file};
use super::finding::Finding;
use super::hooks::HookTable;
use super::layout::{self, Format};
use super::reach::Reach;
use super::site::{Scope, Site};
use super::{link, probe};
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
    /// Checks the hook in a file by running it. Empty if the file holds none.
    pub(super) fn examine_file(&self, agent: Agent, scope: Scope, path: &Path) -> Vec<Finding> {
        let is_expected = self.ledger.expects_hook(path);
        let file = HookFile { agent, scope, name: self.display(path), is_expected };
        let text = match files::read(path) {
            Ok(text) => text.unwrap_or_default(),
            Err(error) => return vec![file.cannot_load(&error.cause())],
        };
        match layout::format(agent) {
            Format::Bridge(bridge) => self.examine_bridge(&file, bridge, &text),
            Format::Hooks(table) => self.examine_entries(&file, table, &text),
        }
    }

    fn examine_bridge(&self, file: &HookFile, bridge: &Bridge, text: &str) -> Vec<Finding> {
        if text.is_empty() {
            return Vec::new();
        }
        let Some((mut program, edition)) = bridge.recognise(text) else {
            let text = format!("{}'s bridge in {} is changed", file.agent, file.name);
            return vec![Finding::problem(text, file.fix())];
        };
        // The bridge looks for the program in this order too.
        if edition == Edition::Current
            && let Some(linked) = link::program_in(&self.state)
        {
            program = linked;
        } else if !program.is_absolute() || !program.exists() {
            program = "termaxa".into();
        }
        let invocation = Invocation::Direct { folder: None, program };
        let hook = RegisteredHook { invocation, line: None };
        let mut findings = vec![self.examine_hook(file, &hook)];
        if edition == Edition::Earlier {
            findings.push(file.outdated_warning());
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
        let lacks_reach = entries.iter().any(|entry| !entry.command.contains(Reach::OPTION));
        if !unserved.iter().all(|wanted| table.once_served(&entries, wanted)) {
            let events: Vec<_> = unserved.iter().map(|wanted| wanted.event).collect();
            let text =
                format!("{} is missing or limited for {}", file.its_hook(), events.join(", "));
            findings.push(Finding::problem(text, file.fix()));
        } else if !unserved.is_empty() || lacks_reach {
            findings.push(file.outdated_warning());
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
        let written = match &hook.invocation {
            Invocation::Linked => "termaxa".into(),
            Invocation::Direct { program, .. } => program.to_string_lossy(),
            Invocation::Altered => {
                let text = format!("{its_hook} is changed, and was not tried");
                return Finding::problem(text, file.fix());
            }
        };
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
        let Invocation::Direct { folder, program } = invocation else {
            return link::program_in(&self.home.join(".termaxa"))
                .or_else(|| link::program_in(&self.state))
                .or_else(|| self.on_path("termaxa"));
        };
        if program.components().count() > 1 {
            let path = match program.strip_prefix("~") {
                Ok(in_home) => self.home.join(in_home),
                Err(_) => self.project.join(program),
            };
            return if path.is_file() { Some(path) } else { None };
        }
        if let Some(folder) = folder {
            let path = self.project.join(folder).join(program);
            if path.is_file() {
                return Some(path);
            }
        }
        self.on_path(program.to_str()?)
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

    fn outdated_warning(&self) -> Finding {
        let text =
            format!("{} works, but lacks what this release adds, such as prompts", self.its_hook());
        Finding::warning(text, self.fix())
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
        // With no POSIX shell to read the line, the program is started by itself.
        let arguments = self.line.as_deref().and_then(command::arguments).unwrap_or("hook");
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace());
        command
    }
}

/// The flags with which `init` and `uninstall` act on this agent in this scope.
pub(super) fn flags(agent: Agent, scope: Scope) -> String {
    match scope {
        Scope::Project | Scope::Backstop => format!("--{}", agent.id()),
        Scope::User => format!("--{} --global", agent.id()),
    }
}

pub(super) fn rewire(agent: Agent, scope: Scope) -> String {
    format!("run `termaxa init {}`", flags(agent, scope))
}
