//! What `init`, `doctor` and `uninstall` share: the flags that name agents, and their lines of output.

use termaxa_cli::Context;
use termaxa_harness::Agent;
use termaxa_harness::wiring::{self, ConfigEdit, EditKind, Finding, Level};

use crate::out::{BAD, DIM, GOOD, WARN, note, printable, say};

#[derive(clap::Args)]
#[command(next_help_heading = "Agents")]
pub(crate) struct Flags {
    /// Claude Code
    #[arg(long, alias = "claude")]
    claude_code: bool,
    /// Codex CLI
    #[arg(long)]
    codex: bool,
    /// Cursor
    #[arg(long)]
    cursor: bool,
    /// GitHub Copilot CLI
    #[arg(long)]
    copilot: bool,
    /// Pi
    #[arg(long)]
    pi: bool,
    /// Gemini CLI
    #[arg(long)]
    gemini: bool,
    /// OpenCode
    #[arg(long)]
    opencode: bool,
    /// The agent in VS Code's chat
    #[arg(long)]
    vscode: bool,
}

impl Flags {
    /// The agents that were named, if any was.
    pub(crate) fn named(&self) -> Option<Vec<Agent>> {
        let flags = [
            (self.claude_code, Agent::ClaudeCode),
            (self.codex, Agent::Codex),
            (self.cursor, Agent::Cursor),
            (self.copilot, Agent::Copilot),
            (self.pi, Agent::Pi),
            (self.gemini, Agent::Gemini),
            (self.opencode, Agent::OpenCode),
            (self.vscode, Agent::VsCode),
        ];
        let mut named = Vec::new();
        for (is_named, agent) in flags {
            if is_named {
                named.push(agent);
            }
        }
        if named.is_empty() { None } else { Some(named) }
    }
}

pub(crate) fn show_finding(finding: &Finding) {
    let (style, mark) = match finding.level {
        Level::Ok => (GOOD, '✓'),
        Level::Note => (DIM, '·'),
        Level::Warning => (WARN, '!'),
        Level::Problem => (BAD, '✗'),
    };
    say!("{style}{mark}{style:#} {}", printable(&finding.text));
    if let Some(fix) = &finding.fix {
        say!("  → {}", printable(fix));
    }
}

pub(crate) fn show_edit(wiring: &wiring::Site, agent: Agent, edit: &ConfigEdit) {
    let done = match edit.kind {
        EditKind::Created => "created",
        EditKind::Updated => "updated",
        EditKind::Removed => "removed",
        EditKind::Unchanged => "already wired in",
    };
    show_finding(&Finding::ok(format!("{agent}: {done} {}", wiring.display(&edit.path))));
    if edit.kind == EditKind::Updated
        && let Some(backup) = &edit.backup
    {
        say!("  {DIM}the earlier text is in {}{DIM:#}", printable(&wiring.display(backup)));
    }
}

/// Someone who has switched from Termaxa 0.21 will miss their earlier backups and record here.
pub(crate) fn show_news_of_namesake(context: &Context) {
    if let Some(news) = context.news_of_namesake() {
        note!("{}.", printable(&news));
    }
}
