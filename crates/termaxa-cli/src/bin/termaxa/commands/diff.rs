//! `termaxa diff`

use std::path::PathBuf;
use std::process::ExitCode;

use termaxa_audit::redact;
use termaxa_cli::Failure;
use termaxa_insure::{Changes, Span, Turn};
use termaxa_preview::counted;

use crate::exit::Exit;
use crate::out::{BOLD, WARN, printable, say};
use crate::restoring::span::{self, Choice, SpanArgs};
use crate::restoring::{
    AGAINST_PRESENT, Backups, Detail, ProjectArg, absolute, heading_of, redacted,
};
use crate::{clock, pager};

/// Show what a command, a prompt or a session changed. Secret files' content is never shown
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa diff
  termaxa diff src/main.rs
  termaxa diff --turn
  termaxa diff --since 20m src --name-only
  termaxa diff b-hpm3")]
pub(crate) struct Args {
    /// A backup's id, or the start of one. By default, the last command that changed something
    id: Option<PathBuf>,
    /// Only these files and folders
    paths: Vec<PathBuf>,
    #[command(flatten)]
    span: SpanArgs,
    /// List what changed, without the lines
    #[arg(long)]
    name_only: bool,
    /// Print the list as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: ProjectArg,
}

/// What is to be shown.
struct Found {
    heading: Vec<String>,
    changes: Vec<(Backups, Changes)>,
}

impl Args {
    pub(crate) fn run(mut self) -> Exit {
        let found = if self.span.is_given() {
            // A span needs no id, so the first word is a path too.
            self.paths.extend(self.id.take());
            self.changes_of_span(&absolute(&self.paths)?)?
        } else {
            self.changes_of_command()?
        };
        if self.json { print_json(found) } else { self.show(found) }
    }

    fn changes_of_span(&self, paths: &[PathBuf]) -> Result<Found, Failure> {
        let projects = self.project.open_with_related()?;
        let turns = Backups::turns_of_each(&projects)?;
        let (heading, span) = match self.span.choice(&projects[0])? {
            Some(Choice::Session(prefix)) => {
                let session = span::find_session(prefix, &turns)?;
                (format!("session {}", printable(&session)), Span::Session(session))
            }
            Some(Choice::Since(time)) => {
                (format!("since {}", clock::local(time)), Span::Since(time))
            }
            Some(Choice::LastTurn) | None => return changes_of_last_turn(projects, &turns, paths),
        };
        let spans = vec![Some(span); projects.len()];
        let changes = changes_in_each(&projects, &spans, &turns, paths)?;
        Found::of_spans(format!("{BOLD}{heading}{BOLD:#}"), projects, &spans, changes)
    }

    fn changes_of_command(&mut self) -> Result<Found, Failure> {
        let found = self.project.find_or_last(self.id.as_deref(), &mut self.paths)?;
        let Some((backups, backup)) = found else {
            return Ok(Found { heading: Vec::new(), changes: Vec::new() });
        };
        let mut heading = vec![heading_of(&backup)];
        heading.extend(backup.notes.iter().map(|note| printable(&redact(note)).into_owned()));
        let changes = limited_to(&absolute(&self.paths)?, backups.store.changes(&backup)?);
        Ok(Found { heading, changes: vec![(backups, changes)] })
    }

    fn show(&self, mut found: Found) -> Exit {
        let mut lines = found.heading;
        if found.changes.iter().any(|(_, changes)| changes.against_present) {
            lines.push(format!("{WARN}{AGAINST_PRESENT}{WARN:#}"));
        }
        found.changes.retain(|(_, changes)| !changes.is_empty());
        if found.changes.is_empty() {
            lines.push("Nothing changed.".to_owned());
        }
        for (backups, changes) in &found.changes {
            lines.extend(backups.diff_lines(changes, Detail::from_flag(self.name_only))?);
        }
        pager::show(&lines);
        Ok(ExitCode::SUCCESS)
    }
}

impl Found {
    /// `spans` and `changes` are each project's.
    fn of_spans(
        heading: String,
        projects: Vec<Backups>,
        spans: &[Option<Span>],
        changes: Vec<Changes>,
    ) -> Result<Self, Failure> {
        let mut heading = vec![heading];
        let mut evicted = 0;
        for (backups, span) in projects.iter().zip(spans) {
            if let Some(span) = span {
                evicted += backups.store.count_evicted(span)?;
            }
        }
        if evicted > 0 {
            let calls = counted(evicted as u64, "call");
            heading.push(format!(
                "{WARN}This leaves out {calls} that `retention` has removed.{WARN:#}"
            ));
        }
        Ok(Self { heading, changes: projects.into_iter().zip(changes).collect() })
    }
}

/// As for `undo --turn`, the last turn is the latest of which something at `paths` still stands.
fn changes_of_last_turn(
    projects: Vec<Backups>,
    turns: &[Vec<Turn>],
    paths: &[PathBuf],
) -> Result<Found, Failure> {
    let mut candidates: Vec<&Turn> =
        turns.iter().flatten().filter(|turn| turn.awaits_an_undo()).collect();
    candidates.sort_by_key(|turn| turn.last_active());
    while let Some(turn) = candidates.pop() {
        let spans = span::spans_of_prompt(turn, turns);
        let changes = changes_in_each(&projects, &spans, turns, paths)?;
        if changes.iter().any(|changes| !changes.is_empty()) {
            return Found::of_spans(span::heading_of(turn), projects, &spans, changes);
        }
    }
    Ok(Found { heading: Vec::new(), changes: Vec::new() })
}

fn changes_in_each(
    projects: &[Backups],
    spans: &[Option<Span>],
    turns: &[Vec<Turn>],
    paths: &[PathBuf],
) -> Result<Vec<Changes>, Failure> {
    let all = span::standing_in_each(projects, spans, turns)?;
    Ok(all.into_iter().map(|changes| limited_to(paths, changes)).collect())
}

/// No paths mean no limit.
fn limited_to(paths: &[PathBuf], mut changes: Changes) -> Changes {
    if !paths.is_empty() {
        changes.files.retain(|change| paths.iter().any(|path| change.path.starts_with(path)));
        changes.other.clear();
    }
    changes
}

fn print_json(found: Found) -> Exit {
    let mut all = Changes::default();
    for (_, changes) in found.changes {
        all.files.extend(changes.files);
        all.other.extend(changes.other);
        all.against_present |= changes.against_present;
    }
    say!("{}", serde_json::to_string(&redacted(all))?);
    Ok(ExitCode::SUCCESS)
}
