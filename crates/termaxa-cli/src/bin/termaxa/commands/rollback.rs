//! `termaxa rollback`

use std::path::PathBuf;

use termaxa_cli::Failure;

use crate::exit::Exit;
use termaxa_insure::{Backup, EditKind};

use crate::restoring::{Backups, Consent, ProjectArg, Scope};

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
    project: ProjectArg,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let (backups, backup) = self.project.find(&self.id)?;
        let mut selection = self.scope.selection()?;
        selection.everything = self.all;
        let restore = backups.store.plan_rollback(&backup, &selection)?;
        if !self.all && !restore.edits().iter().any(|edit| edit.kind == EditKind::Other) {
            check_that_it_changed(&selection.paths, &backup, &backups)?;
        }
        backups.introduce(&backup);
        backups.carry_out(restore, backup.id, &format!("rollback {}", backup.id), &self.consent)
    }
}

/// A mistyped path must not pass for one that needs no restoring.
fn check_that_it_changed(
    paths: &[PathBuf],
    backup: &Backup,
    backups: &Backups,
) -> Result<(), Failure> {
    for path in paths {
        if !backups.store.has_a_change_at(backup, path)? {
            return Err(Failure::usage(
                format!("that command did not change {}", backups.display_path(path)),
                format!("`termaxa diff {} --name-only` lists what it did.", backup.id),
            ));
        }
    }
    Ok(())
}
