//! `termaxa status`

use std::process::ExitCode;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use termaxa_cli::Failure;
use termaxa_insure::{Changes, OnlyCopy, Span, Turn};
use termaxa_preview::counted;

use crate::clock;
use crate::exit::Exit;
use crate::out::{BOLD, DIM, WARN, printable, say};
use crate::restoring::span::{prompt_of, worker_of};
use crate::restoring::{Backups, ProjectArg, timestamp};

/// A session that was at work this recently is shown. So is the latest, however old.
const RECENT: Duration = Duration::from_secs(24 * 60 * 60);
/// How many lines of one kind are shown.
const SHOWN: usize = 15;

/// Show what agents have changed lately, and what now exists only in a backup
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  termaxa status\n  termaxa status --json")]
pub(crate) struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: ProjectArg,
}

/// Where one project stands.
struct Status<'a> {
    backups: &'a Backups,
    sessions: Vec<Session<'a>>,
    only_copies: Vec<OnlyCopy>,
}

/// One session's work that has not been taken back.
struct Session<'a> {
    id: &'a str,
    latest: &'a Turn,
    turns: usize,
    changes: Changes,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let projects = self.project.open_with_those_below()?;
        let turns = Backups::turns_of_each(&projects)?;
        let mut statuses = Vec::new();
        for (backups, turns) in projects.iter().zip(&turns) {
            statuses.push(Status::of(backups, turns)?);
        }
        statuses.retain(|status| !status.sessions.is_empty() || !status.only_copies.is_empty());
        if self.json {
            say!("{}", as_json(&statuses));
        } else if statuses.is_empty() {
            say!("No agent's change stands here. `termaxa timeline` shows what has happened.");
        } else {
            for status in &statuses {
                status.show();
            }
            say!(
                "\n`termaxa diff --turn` shows the last prompt's changes, and `termaxa undo --turn` takes them back."
            );
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl<'a> Status<'a> {
    fn of(backups: &'a Backups, turns: &'a [Turn]) -> Result<Self, Failure> {
        let mut sessions: Vec<Session<'a>> = Vec::new();
        for turn in turns.iter().rev().filter(|turn| turn.has_changes() && !turn.is_undone()) {
            let Some(id) = &turn.session else { continue };
            if let Some(session) = sessions.iter_mut().find(|session| session.id == id) {
                session.turns += 1;
            } else if sessions.is_empty() || turn.last_active() + RECENT > SystemTime::now() {
                let changes = backups.store.changes_in(&Span::Session(id.clone()), turns)?;
                sessions.push(Session { id, latest: turn, turns: 1, changes });
            }
        }
        sessions.retain(|session| !session.changes.is_empty());
        sessions.reverse();
        let only_copies = backups.store.only_copies(&turns.iter().collect::<Vec<_>>())?;
        Ok(Self { backups, sessions, only_copies })
    }

    fn show(&self) {
        if self.backups.is_elsewhere() {
            say!("{DIM}in {}{DIM:#}", self.backups.display_path(self.backups.store.project()));
        }
        for Session { latest, turns, changes, .. } in &self.sessions {
            let turns = counted(*turns as u64, "turn");
            let age = clock::age(latest.last_active());
            say!(
                "{BOLD}{}{BOLD:#}  {DIM}{turns}, the last {age}:{DIM:#} {}",
                worker_of(latest),
                prompt_of(latest)
            );
            show_some(&self.backups.list_changes(changes));
        }
        if !self.only_copies.is_empty() {
            say!("{WARN}Only in a backup now:{WARN:#}");
        }
        let lines: Vec<_> = self.only_copies.iter().map(|copy| self.describe(copy)).collect();
        show_some(&lines);
    }

    fn describe(&self, copy: &OnlyCopy) -> String {
        let path = self.backups.display_path(&copy.path);
        let command = self.backups.way_back_to(copy);
        format!("  {:<10} {path}  {DIM}{}{DIM:#}", copy.fate(), printable(&command))
    }
}

fn show_some(lines: &[String]) {
    for line in lines.iter().take(SHOWN) {
        say!("{line}");
    }
    if lines.len() > SHOWN {
        say!("  {DIM}and {} more, which --json lists{DIM:#}", lines.len() - SHOWN);
    }
}

fn as_json(statuses: &[Status<'_>]) -> Value {
    let mut sessions = Vec::new();
    let mut only_copies = Vec::new();
    for status in statuses {
        for Session { id, latest, turns, changes } in &status.sessions {
            sessions.push(json!({
                "session": id,
                "agent": latest.agent,
                "project": status.backups.store.project().to_string_lossy(),
                "turns": turns,
                "last_prompt": latest.prompt,
                "ts": timestamp(latest.last_active()).to_string(),
                "changes": changes,
            }));
        }
        for copy in &status.only_copies {
            let path = copy.path.to_string_lossy();
            only_copies
                .push(json!({ "path": path, "backup": copy.backup, "deleted": copy.is_deleted }));
        }
    }
    json!({ "sessions": sessions, "only_in_a_backup": only_copies })
}
