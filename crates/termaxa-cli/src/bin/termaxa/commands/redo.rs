//! `termaxa redo`

use std::process::ExitCode;

use crate::exit::Exit;
use crate::out::say;
use crate::restoring::{Consent, Planned, ProjectArg, Queue, Scope, carry_out, introduce};

/// Take back the last undo, or any other restore. Repeat it for the one before
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa redo
  termaxa redo src/cart.py --yes")]
pub(crate) struct Args {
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
        let mut candidates = Vec::new();
        for backups in &projects {
            if let Some((backup, restore)) =
                backups.store.plan_redo(&self.scope.selection(backups)?)?
            {
                candidates.push((backup, Planned { backups, restore }));
            }
        }
        let newest = candidates.iter().map(|(backup, _)| backup).max_by_key(|backup| backup.time());
        let Some(newest) = newest.cloned() else {
            say!("There is nothing to redo. `termaxa timeline` shows what has happened here.");
            return Ok(ExitCode::FAILURE);
        };
        introduce(&newest);
        candidates.retain(|(backup, _)| backup.step() == newest.step());
        carry_out(
            candidates.into_iter().map(|(_, plan)| plan).collect(),
            queue,
            "redo",
            &self.consent,
        )
    }
}
