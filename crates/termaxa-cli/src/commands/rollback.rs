//! `termaxa rollback`

use crate::failure::Exit;
use crate::restoring::{Consent, Scope, Whose, say_against_present};

/// Revert what one command changed, keeping later work. Exits 1 if declined or incomplete
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa rollback b-hpm3k2x9qa
  termaxa rollback b-hpm3 --dry-run
  termaxa rollback b-hpm3 src/main.rs --yes")]
pub(crate) struct Args {
    /// A backup's id, or the start of one
    id: String,
    #[command(flatten)]
    scope: Scope,
    /// Compare the backup with the present, and not with the end of its command
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    consent: Consent,
    #[command(flatten)]
    whose: Whose,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let (shelf, backup) = self.whose.find(&self.id)?;
        let mut selection = self.scope.selection()?;
        selection.everything = self.all;
        let restore = shelf.store.plan_rollback(&backup, &selection)?;
        shelf.introduce(&backup);
        if restore.is_against_present() {
            say_against_present();
        }
        shelf.carry_out(restore, backup.id, &format!("rollback {}", backup.id), &self.consent)
    }
}
