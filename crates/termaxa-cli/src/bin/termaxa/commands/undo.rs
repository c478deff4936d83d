//! `termaxa undo`

use std::process::ExitCode;

use crate::exit::Exit;
use crate::out::{DIM, display_command, say};
use crate::restoring::{Consent, ProjectArg, Scope};

/// Revert the last command that changed something. Repeat it to go further back
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa undo
  termaxa undo --dry-run
  termaxa undo notes.txt --yes")]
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
        let backups = self.project.open()?;
        let undo = backups.store.plan_undo(&self.scope.selection()?)?;
        for backup in &undo.passed_over {
            let id = backup.id;
            let command = display_command(&backup.command);
            say!(
                "{DIM}Passing over {id}, which is not known to have changed anything: {command}{DIM:#}"
            );
        }
        let Some((backup, restore)) = undo.next else {
            say!("There is nothing to undo. `termaxa backups` lists what can be rolled back.");
            backups.mention_predecessor()?;
            return Ok(ExitCode::FAILURE);
        };
        backups.introduce(&backup);
        backups.carry_out(restore, backup.id, "undo", &self.consent)
    }
}
