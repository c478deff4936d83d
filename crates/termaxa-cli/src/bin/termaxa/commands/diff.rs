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
use crate::restoring::{AGAINST_PRESENT, Backups, ProjectArg, absolute, heading_of};
use crate::{clock, pager};

/// Show what a command, a prompt or a session changed. Secret files' content is never shown
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa diff
  termaxa diff --turn
  termaxa diff --since 20m src --name-only
  termaxa diff b-hpm3")]
pub(crate) struct Args {
    /// A backup's id, or the start of one. By default, the last command that changed something
    id: Option<String>,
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
        let mut found = match self.span.choice()? {
            None => self.changes_of_command()?,
            Some(choice) => {
                // A span needs no id, so the first word is a path too.
                self.paths.extend(self.id.take().map(PathBuf::from));
                changes_of_span(&choice, self.project.open_with_those_below()?)?
            }
        };
        let paths = absolute(&self.paths)?;
        if !paths.is_empty() {
            for (_, changes) in &mut found.changes {
                changes
                    .files
                    .retain(|change| paths.iter().any(|path| change.path.starts_with(path)));
                changes.other.clear();
            }
        }
        if self.json { print_json(found) } else { self.show(found) }
    }

    fn changes_of_command(&self) -> Result<Found, Failure> {
        let (backups, backup) = match &self.id {
            Some(id) => self.project.find(id)?,
            None => self.project.find_last_command()?,
        };
        let mut heading = vec![heading_of(&backup)];
        heading.extend(backup.notes.iter().map(|note| printable(&redact(note)).into_owned()));
        let changes = backups.store.changes(&backup)?;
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
            if backups.is_elsewhere() {
                lines.push(format!("in {}", backups.display_path(backups.store.project())));
            }
            lines.extend(backups.list_changes(changes));
            if !self.name_only {
                lines.extend(backups.list_patches(changes)?);
            }
        }
        pager::show(&lines);
        Ok(ExitCode::SUCCESS)
    }
}

fn changes_of_span(choice: &Choice<'_>, projects: Vec<Backups>) -> Result<Found, Failure> {
    let turns = Backups::turns_of_each(&projects)?;
    let mut found = Found { heading: Vec::new(), changes: Vec::new() };
    let spans = match choice {
        Choice::LastTurn => {
            let standing =
                turns.iter().flatten().filter(|turn| turn.has_changes() && !turn.is_undone());
            let Some(turn) = standing.max_by_key(|turn| Turn::last_active(turn)) else {
                return Ok(found);
            };
            found.heading.push(span::heading_of(turn));
            span::spans_of_prompt(turn, &turns)
        }
        Choice::Session(prefix) => {
            let session = span::find_session(prefix, &turns)?;
            found.heading.push(format!("{BOLD}session {}{BOLD:#}", printable(&session)));
            vec![Some(Span::Session(session)); projects.len()]
        }
        Choice::Since(time) => {
            found.heading.push(format!("{BOLD}since {}{BOLD:#}", clock::local(*time)));
            vec![Some(Span::Since(*time)); projects.len()]
        }
    };
    for ((backups, turns), span) in projects.into_iter().zip(&turns).zip(spans) {
        let Some(span) = span else { continue };
        let evicted = backups.store.count_evicted(&span)?;
        if evicted > 0 {
            let calls = counted(evicted as u64, "call");
            found.heading.push(format!(
                "{WARN}This leaves out {calls} that `retention` has removed.{WARN:#}"
            ));
        }
        let changes = backups.store.changes_in(&span, turns)?;
        found.changes.push((backups, changes));
    }
    Ok(found)
}

fn print_json(found: Found) -> Exit {
    let mut all = Changes::default();
    for (_, changes) in found.changes {
        all.files.extend(changes.files);
        all.other.extend(changes.other.iter().map(|line| redact(line).to_string()));
        all.against_present |= changes.against_present;
    }
    say!("{}", serde_json::to_string(&all)?);
    Ok(ExitCode::SUCCESS)
}
