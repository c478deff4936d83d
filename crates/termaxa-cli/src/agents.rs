//! What `init`, `doctor` and `uninstall` share: the agent flags, the project, and their lines.

use std::path::PathBuf;

use termaxa_harness::Agent;
use termaxa_harness::wiring::{self, Change, Edit, Finding, Level};
use termaxa_policy::Surroundings;

use crate::failure::Failure;
use crate::out::{BAD, DIM, GOOD, WARN, printable, say};
use crate::site::Site;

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
        ];
        let named: Vec<_> =
            flags.into_iter().filter_map(|(set, agent)| set.then_some(agent)).collect();
        (!named.is_empty()).then_some(named)
    }
}

/// The folder to wire: the nearest with a policy or a `.git`, since that is where an agent starts.
pub(crate) fn project(site: &Site) -> Option<PathBuf> {
    let around = Surroundings::of(&site.cwd, site.layout.home.as_deref());
    let marked = around.policies.first().into_iter().chain(&around.git_root);
    let nearest = marked.max_by_key(|folder| folder.components().count());
    nearest.map(PathBuf::as_path).or(around.project()).map(PathBuf::from)
}

/// The agents' configuration, as seen from `site`.
pub(crate) fn configuration(site: &Site) -> Result<wiring::Site, Failure> {
    let home = site.layout.home.as_deref();
    let home = home.ok_or_else(|| Failure::new("there is no home directory. Set HOME."))?;
    let project = project(site).unwrap_or_else(|| home.into());
    let ledger = site.home()?.path().join("wiring");
    Ok(wiring::Site::new(home, &project, &std::env::current_exe()?, &ledger).with_environment())
}

pub(crate) fn show(finding: &Finding) {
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

pub(crate) fn show_edit(configuration: &wiring::Site, agent: Agent, edit: &Edit) {
    let done = match edit.change {
        Change::Created => "created",
        Change::Updated => "updated",
        Change::Removed => "removed",
        Change::Unchanged => "already wired in",
    };
    show(&Finding::ok(format!("{agent}: {done} {}", configuration.display(&edit.path))));
    if let Some(backup) = edit.backup.as_ref().filter(|_| edit.change == Change::Updated) {
        say!("  {DIM}the earlier text is in {}{DIM:#}", printable(&configuration.display(backup)));
    }
}
