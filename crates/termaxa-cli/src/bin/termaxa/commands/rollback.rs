//! `termaxa rollback`

use std::path::PathBuf;

use termaxa_cli::Failure;

use crate::exit::Exit;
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
        if restore.other_edits().is_empty() && !selection.paths.is_empty() && !self.all {
            // A mistyped path must not pass for one that needs no restoring.
            let changed = shelf.store.changes(&backup)?.files;
            let is_foreign = |path: &&PathBuf| changed.iter().all(|it| !it.path.starts_with(path));
            if let Some(path) = selection.paths.iter().find(is_foreign) {
                let (path, id) = (shelf.shown(path, false), backup.id);
                return Err(Failure::usage(
                    format!("that command did not change {path}"),
                    format!("`termaxa diff {id} --name-only` lists what it did."),
                ));
            }
        }
        shelf.introduce(&backup);
        if restore.is_against_present() {
            say_against_present();
        }
        shelf.carry_out(restore, backup.id, &format!("rollback {}", backup.id), &self.consent)
    }
}
