//! `termaxa undo`

use std::process::ExitCode;

use termaxa_cli::Failure;
use termaxa_insure::{Backup, BackupId, EditKind, Span, Turn};

use crate::clock;
use crate::exit::Exit;
use crate::out::{BOLD, DIM, display_command, printable, say};
use crate::progress::{PLANNING, spinning};
use crate::restoring::span::{self, Choice, SpanArgs};
use crate::restoring::{
    Backups, Consent, Planned, ProjectArg, Queue, Scope, absolute, carry_out, explain_untouched,
    introduce,
};

/// Take back the last command, prompt or session. Repeat it to go further back
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa undo
  termaxa undo --turn
  termaxa undo --session 3f2a
  termaxa undo --since 20m --dry-run
  termaxa undo notes.txt --yes")]
pub(crate) struct Args {
    #[command(flatten)]
    span: SpanArgs,
    #[command(flatten)]
    scope: Scope,
    #[command(flatten)]
    consent: Consent,
    #[command(flatten)]
    project: ProjectArg,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let projects = self.project.open_with_related()?;
        let queue = Queue::join(&projects)?;
        let plans = match self.span.choice(&projects[0])? {
            None => self.plan_last_command(&projects)?,
            Some(choice) => self.plan_span(&choice, &projects)?,
        };
        if plans.is_empty() {
            self.say_that_there_is_nothing(&projects)?;
            return Ok(ExitCode::FAILURE);
        }
        self.check_paths(&plans, &projects)?;
        carry_out(plans, queue, "undo", &self.consent)
    }

    fn say_that_there_is_nothing(&self, projects: &[Backups]) -> Result<(), Failure> {
        if let Some(why) = explain_untouched(&absolute(&self.scope.paths)?, projects)? {
            say!("There is nothing to undo: {why}");
        } else if !self.span.is_given() && self.last_turn(projects)?.is_some() {
            say!(
                "There is nothing to undo in any one command. With `--turn`, this takes back what else the last prompt changed."
            );
        } else {
            say!("There is nothing to undo. `termaxa timeline` shows what has happened here.");
        }
        projects[0].mention_predecessor()
    }

    /// A mistyped path among several must not pass for one that is restored.
    fn check_paths(&self, plans: &[Planned<'_>], projects: &[Backups]) -> Result<(), Failure> {
        let mut edits = plans.iter().flat_map(|plan| plan.restore.edits());
        // A path may also stand for its entry in git's index.
        if edits.any(|edit| edit.kind == EditKind::Other) {
            return Ok(());
        }
        let mut doubtful = absolute(&self.scope.paths)?;
        doubtful.retain(|path| {
            path.symlink_metadata().is_err() && !plans.iter().any(|plan| plan.restore.changes(path))
        });
        match explain_untouched(&doubtful, projects)? {
            Some(failure) => Err(failure),
            None => Ok(()),
        }
    }

    fn plan_last_command<'a>(&self, projects: &'a [Backups]) -> Result<Vec<Planned<'a>>, Failure> {
        let mut newest: Option<(Backup, Planned<'a>)> = None;
        let mut passed_over = Vec::new();
        for backups in projects {
            let selection = self.scope.selection(backups)?;
            let undo = spinning(PLANNING, || backups.store.plan_undo(&selection))?;
            passed_over.extend(undo.passed_over);
            if let Some((backup, restore)) = undo.next
                && newest.as_ref().is_none_or(|(other, _)| other.time() < backup.time())
            {
                newest = Some((backup, Planned { backups, restore }));
            }
        }
        for backup in passed_over {
            let command = display_command(&backup.command);
            say!(
                "{DIM}Passing over {}, which is not known to have changed anything: {command}{DIM:#}",
                backup.id
            );
        }
        let Some((backup, plan)) = newest else { return Ok(Vec::new()) };
        introduce(&backup);
        Ok(vec![plan])
    }

    fn plan_span<'a>(
        &self,
        choice: &Choice<'_>,
        projects: &'a [Backups],
    ) -> Result<Vec<Planned<'a>>, Failure> {
        let turns = Backups::turns_of_each(projects)?;
        let spans = match choice {
            Choice::LastTurn => {
                let Some(id) = self.last_turn(projects)? else { return Ok(Vec::new()) };
                let Some(turn) = turns.iter().flatten().find(|turn| turn.id == id) else {
                    return Ok(Vec::new());
                };
                span::introduce_turn(turn);
                span::spans_of_prompt(turn, &turns)
            }
            Choice::Session(prefix) => {
                let session = span::find_session(prefix, &turns)?;
                say!("{BOLD}session {}{BOLD:#}", printable(&session));
                vec![Some(Span::Session(session)); projects.len()]
            }
            Choice::Since(time) => {
                say!("{BOLD}since {}{BOLD:#}", clock::local(*time));
                vec![Some(Span::Since(*time)); projects.len()]
            }
        };
        let mut below = span::below_the_first(projects, &spans, &turns)?;
        // Each plan lists the turns again, and a long history is not to be held twice.
        drop(turns);
        let mut plans = Vec::new();
        for (backups, span) in projects.iter().zip(spans) {
            let mut selection = self.scope.selection(backups)?;
            selection.below = std::mem::take(&mut below);
            let Some(span) = span else { continue };
            if let Some(restore) =
                spinning(PLANNING, || backups.store.plan_span(&span, &selection))?
            {
                plans.push(Planned { backups, restore });
            }
        }
        Ok(plans)
    }

    fn last_turn(&self, projects: &[Backups]) -> Result<Option<BackupId>, Failure> {
        let mut turns = Vec::new();
        for backups in projects {
            turns.extend(backups.store.last_turn(&self.scope.selection(backups)?)?);
        }
        Ok(turns.into_iter().max_by_key(Turn::last_active).map(|turn| turn.id))
    }
}
