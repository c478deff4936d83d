//! `termaxa status`

use std::collections::HashSet;
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use termaxa_cli::Failure;
use termaxa_insure::{Below, Changes, OnlyCopy, Span, Turn};
use termaxa_preview::counted;

use crate::clock;
use crate::exit::Exit;
use crate::out::{BOLD, DIM, WARN, printable, say};
use crate::restoring::span::{below_the_first, prompt_of, worker_of};
use crate::restoring::{Backups, ProjectArg, redacted, timestamp};

/// A session that was at work this recently is shown. So is the latest, however old.
const RECENT: Duration = Duration::from_secs(24 * 60 * 60);
/// Working out a session's changes takes time, so only the latest few sessions have theirs listed.
/// The others are only named, except in JSON.
const SESSIONS_WITH_CHANGES: usize = 3;
/// How many lines of one kind are shown.
const LINES_SHOWN: usize = 15;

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
    /// `None` for an earlier session that is only named.
    changes: Option<Changes>,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let projects = self.project.open_with_related()?;
        let mut turns = Vec::new();
        let mut overwritten = Vec::new();
        for backups in &projects {
            let (its_turns, restores) =
                backups.store.turns_and_restores(Some(&backups.context.cwd))?;
            turns.push(its_turns);
            overwritten.push(backups.store.overwritten_by(&restores)?);
        }
        let with_changes = if self.json { usize::MAX } else { SESSIONS_WITH_CHANGES };
        let mut statuses = Vec::new();
        for position in 0..projects.len() {
            statuses.push(Status::of(&projects, &turns, position, with_changes)?);
        }
        // A folder's checkpoints also see what is lost in the repositories below it.
        let mut listed = HashSet::new();
        for status in statuses.iter_mut().rev() {
            status.only_copies.retain(|copy| listed.insert(copy.path.clone()));
        }
        for (status, copies) in statuses.iter_mut().zip(overwritten) {
            status.only_copies.splice(..0, copies);
        }
        statuses.retain(|status| !status.sessions.is_empty() || !status.only_copies.is_empty());
        if self.json {
            say!("{}", as_json(&statuses));
        } else if statuses.is_empty() {
            say!(
                "No change by an agent is in place here. `termaxa timeline` shows what has happened."
            );
        } else {
            for status in &statuses {
                status.show();
            }
            if statuses.iter().any(|status| !status.sessions.is_empty()) {
                say!(
                    "\n`termaxa diff --turn` shows the last prompt's changes, and `termaxa undo --turn` takes them back."
                );
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl<'a> Status<'a> {
    /// Of the project at `position`. `all_turns` are each project's. The latest `with_changes`
    /// sessions get their changes worked out.
    fn of(
        projects: &'a [Backups],
        all_turns: &'a [Vec<Turn>],
        position: usize,
        with_changes: usize,
    ) -> Result<Self, Failure> {
        let backups = &projects[position];
        let turns = &all_turns[position];
        let mut sessions: Vec<Session<'a>> = Vec::new();
        for turn in turns.iter().rev().filter(|turn| may_stand(turn)) {
            let Some(id) = &turn.session else { continue };
            if let Some(session) = sessions.iter_mut().find(|session| session.id == id) {
                session.turns += 1;
            } else if sessions.is_empty() || turn.last_active() + RECENT > SystemTime::now() {
                sessions.push(Session { id, latest: turn, turns: 1, changes: None });
            }
        }
        for session in sessions.iter_mut().take(with_changes) {
            let span = Span::Session(session.id.to_owned());
            let mut below = Below::default();
            if position == 0 {
                let spans = vec![Some(span.clone()); projects.len()];
                below = below_the_first(projects, &spans, all_turns)?;
            }
            session.changes = Some(backups.store.standing_changes(&span, turns, &below)?);
        }
        sessions.retain(|session| !session.changes.as_ref().is_some_and(Changes::is_empty));
        sessions.reverse();
        let only_copies = backups.store.only_copies(&turns.iter().collect::<Vec<_>>())?;
        Ok(Self { backups, sessions, only_copies })
    }

    fn show(&self) {
        if self.backups.is_elsewhere() {
            say!("{DIM}in {}{DIM:#}", self.backups.display_root());
        }
        for Session { latest, turns, changes, .. } in &self.sessions {
            let turns = counted(*turns as u64, "turn");
            let age = clock::age(latest.last_active());
            say!(
                "{BOLD}{}{BOLD:#}  {DIM}{turns}, the last {age}:{DIM:#} {}",
                worker_of(latest),
                prompt_of(latest)
            );
            match changes {
                Some(changes) => show_some(&self.backups.list_changes(changes)),
                None => say!("  {DIM}`termaxa diff --session` and --json list its changes{DIM:#}"),
            }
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

/// A call in the background may have changed something since its turn ended.
fn may_stand(turn: &Turn) -> bool {
    let has_a_running_call = turn.calls().any(|call| call.outcome.is_none());
    (turn.has_changes() || has_a_running_call) && !turn.is_undone()
}

fn show_some(lines: &[String]) {
    for line in lines.iter().take(LINES_SHOWN) {
        say!("{line}");
    }
    if lines.len() > LINES_SHOWN {
        say!("  {DIM}and {} more, which --json lists{DIM:#}", lines.len() - LINES_SHOWN);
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
                "changes": changes.clone().map(redacted),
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
