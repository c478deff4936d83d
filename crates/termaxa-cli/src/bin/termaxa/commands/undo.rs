//! `termaxa undo`

use std::process::ExitCode;

use crate::exit::Exit;
use crate::out::{DIM, display_command, say};
use crate::restoring::{Consent, Scope, Whose, say_against_present};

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
    whose: Whose,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let shelf = self.whose.shelf()?;
        let undo = shelf.store.plan_undo(&self.scope.selection()?)?;
        for backup in &undo.passed_over {
            let (id, command) = (backup.id, display_command(&backup.command));
            say!(
                "{DIM}Passing over {id}, which is not known to have changed anything: {command}{DIM:#}"
            );
        }
        let Some((backup, restore)) = undo.next else {
            say!("There is nothing to undo. `termaxa backups` lists what can be rolled back.");
            return Ok(ExitCode::FAILURE);
        };
        shelf.introduce(&backup);
        if restore.is_against_present() {
            say_against_present();
        }
        let is_stuck = restore.is_empty() && !self.consent.is_dry();
        let status = shelf.carry_out(restore, backup.id, "undo", &self.consent)?;
        if is_stuck {
            say!("For an earlier command, see `termaxa backups` and use `termaxa rollback ID`.");
        }
        Ok(status)
    }
}
